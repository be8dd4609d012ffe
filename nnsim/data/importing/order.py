"""When each row of a table happened, and so their order in time."""

import re
from dataclasses import dataclass

import numpy as np

from nnsim.data.importing import dates
from nnsim.data.importing.columns import Column
from nnsim.data.importing.labels import label_key
from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.text import listed

# From the longest to the shortest. A name must be the whole of one of these: a "lap time" says nothing of order.
_UNITS = (
    r"year|yr|date|datetime|timestamp",
    r"quarter",
    r"month|mo|mnth",
    r"week",
    r"day|day of (year|month)|doy",
    r"hour|hr|time|time of day|t",
    r"minute|min",
    r"second|sec",
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FEWEST_DATES = 10


@dataclass(frozen=True, eq=False)
class Timing:
    places: list[int]  # the columns that tell the time
    names: str
    ranks: Array  # of each row's moment, or NaN
    is_calendar: bool  # it has dates or years, and not only a count of days or seconds

    @property
    def steps(self) -> Array:
        steps: Array = np.diff(self.ranks[~np.isnan(self.ranks)])
        return steps

    @property
    def is_ordered(self) -> bool:
        """Either way round, perhaps starting again for each of a few shops or countries."""
        moves = np.sign(self.steps[self.steps != 0])
        return bool(np.nanmax(self.ranks) + 1 >= _FEWEST_DATES and abs(moves.mean()) >= 0.7)

    @property
    def filled(self) -> Array:
        """A row with no date lies between its neighbours."""
        rows, known = np.arange(len(self.ranks)), ~np.isnan(self.ranks)
        ranks: Array = np.interp(rows, rows[known], self.ranks[known])
        return ranks


def timing_of_rows(columns: list[Column], targets: tuple[int, ...]) -> Timing | None:
    others = {
        place: column for place, column in enumerate(columns) if place not in targets and column.gaps.mean() < 0.5
    }
    by_unit: dict[int, tuple[int, Array]] = {}
    for place, column in others.items():
        name = re.sub(r"\s*[(\[].*|s$", "", label_key(column.name).replace("_", " "))
        unit = next((n for n, names in enumerate(_UNITS) if re.fullmatch(names, name)), None)
        if unit is not None and (values := _values(column)) is not None:
            by_unit.setdefault(unit, (place, values))
    dated = [Timing([n], "", _ranks([each.moments]), True) for n, each in others.items() if each.moments is not None]
    if dated:  # what a date does not tell is the time of day
        place = max(dated, key=lambda clock: clock.is_ordered).places[0]
        by_unit = {unit: key for unit, key in by_unit.items() if unit > 4} | {0: (place, columns[place].numbers)}
    if not by_unit:
        return None
    places, keys = zip(*(by_unit[unit] for unit in sorted(by_unit)), strict=True)
    keys = tuple(key if (exact := columns[n].moments) is None else exact for n, key in zip(places, keys, strict=True))
    clock = Timing(list(places), listed([f"“{columns[n].name}”" for n in places]), _ranks(list(keys)), 0 in by_unit)
    return None if np.isnan(clock.ranks).all() else clock


def _values(column: Column) -> Array | None:
    if column.kind in ("number", "date"):
        return column.numbers
    sample = column.first(200)
    if all(map(dates.is_time_of_day, sample)):
        return dates.moments_of(list(column.cells), day_first=False)
    if all(cell[:3].casefold() in _MONTHS for cell in sample):
        months = {name: number for number, name in enumerate(_MONTHS)}
        return np.array([months.get(cell[:3].casefold(), np.nan) for cell in list(column.cells)], float)
    return None


def _ranks(keys: list[Array]) -> Array:
    known, ranks = ~np.isnan(keys).any(axis=0), np.zeros(len(keys[0]))
    for key in keys:
        values, places = np.unique(key[known], return_inverse=True)
        ranks[known] = np.unique(ranks[known] * len(values) + places, return_inverse=True)[1]
    return np.where(known, ranks, np.nan)


def time_order(clock: Timing | None, lines: Array) -> tuple[Array, str]:
    """The rows from oldest to newest, and how that differs from the file's order."""
    rows = np.arange(len(lines))
    if clock is None or (clock.steps >= 0).all():
        return rows, ""
    if (clock.steps <= 0).all():
        return rows[::-1], f"the rows are turned round, since {clock.names} has the newest first"
    repeats = np.nanmax(clock.ranks) + 1 < 0.9 * (~np.isnan(clock.ranks)).sum()
    if repeats and not clock.is_calendar:  # hours that come round again each day
        return rows, ""
    if repeats and not clock.is_ordered:
        raise NnsimError(f"The dates in {clock.names} recur and are not in order. Sort the rows by time.")
    if repeats:
        raise NnsimError(f"The dates in {clock.names} start again, so this is several series. Keep the rows of one.")
    if (unknown := np.isnan(clock.ranks)).any() and not clock.is_ordered:
        raise NnsimError(f"line {lines[unknown][0]}: It has no date, and the rows are not in order. Give it one.")
    return np.argsort(clock.filled, kind="stable"), f"the rows are sorted by {clock.names}"
