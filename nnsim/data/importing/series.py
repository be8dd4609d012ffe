"""One column as a series in time."""

import re

import numpy as np

from nnsim.data.importing.plan import TIME, Plan
from nnsim.errors import NnsimError
from nnsim.maths import Array

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOMENT = re.compile(rf"\d{{1,4}}[-/.]\d{{1,2}}|\b({'|'.join(_MONTHS)})[a-z]*\W+\d|\d\W+({'|'.join(_MONTHS)})", re.I)


def in_time_order(plan: Plan, values: Array) -> Array:
    """Oldest first, by the first column of dates or times if there is one, with each gap filled from before it."""
    for place, column in enumerate(plan.columns):
        if place == plan.target or column.gaps.any():
            continue
        if column.kind == "number" and TIME.search(column.name):
            values = values[np.argsort(column.numbers, kind="stable")]
            break
        if column.kind != "number" and all(map(_MOMENT.search, column.cells[:200].tolist())):
            values = values[_by_date(column.name, column.cells.tolist())]
            break
    known = np.maximum.accumulate(np.where(np.isnan(values), -1, np.arange(len(values))))
    filled: Array = values[known[known >= 0]]
    return filled


def _fields(cell: str) -> tuple[int, ...]:
    """Its numbers. With a month's name, they come as year, month and day."""
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", cell)]
    month = next((number for number, name in enumerate(_MONTHS) if name in cell.lower()), None)
    if month is None:
        return tuple(numbers)
    year, *day = numbers[:2] if numbers[:1] > [31] else numbers[:2][::-1] or [0]
    return year, month, *day, *numbers[2:]


def _by_date(name: str, cells: list[str]) -> Array:
    """3/4/2020 can be read two ways, so the reading that puts the rows in order, either way round, is taken."""
    dates, rows = [_fields(cell) for cell in cells], np.arange(len(cells))
    year_first = all(date[:1] > (31,) for date in dates)
    readings = [dates]
    if not year_first:
        readings = [[(*date[:3][::-1], *date[3:]) for date in dates], [(*date[2:3], *date) for date in dates], dates]
    for moments in readings:
        if moments == (ordered := sorted(moments)):
            return rows
        if moments[::-1] == ordered:
            return rows[::-1]
    if not year_first:
        raise NnsimError(f"The dates in “{name}” are not in order. Sort the rows by date, or write the year first.")
    return np.array(sorted(rows, key=dates.__getitem__))
