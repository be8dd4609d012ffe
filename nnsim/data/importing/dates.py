"""Dates and times of day as people write them."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta

import numpy as np

from nnsim.maths import Array

DAY = 86_400.0  # seconds
YEAR = 365.2425 * DAY

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.]) ?\d\d?\1 ?\d{{1,4}}|\d{{4}}[-/]\d\d?|\d\d?/\d{{4}}|\d{{4}}[- ]?q[1-4]|q[1-4][- ]?\d{{4}}"
    rf"|{_WEEKDAY}(?:{_MONTH}[-/ ]{_DAY},?(?:[-/ ]\d{{2,4}})?|(?:{_DAY}[-/ ]?)?{_MONTH},?[-/ ]?\d{{2,4}}"
    rf"|{_DAY}[-/ ]{_MONTH}|\d{{4}}[-/ ]{_MONTH}(?:[-/ ]{_DAY})?)",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(?:^|,? +|(?<=\d)T)(\d\d?)(?:[:.](\d\d)(?::(\d\d(?:[.,]\d+)?)|\.(\d\d))?|(?= ?[ap]\.?m))"
    r" ?(?:([ap])\.?m\.?)? ?(?:Z|UTC|GMT|([-+]\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_EITHER_WAY = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.]")
_START = datetime(1970, 1, 1)


def _parts(cell: str) -> tuple[str, float | None]:
    """Its date as written, and the seconds into that day."""
    if _DATE.fullmatch(cell) or not (clock := _CLOCK.search(cell)):
        return cell, None
    hour, minute, second, dotted_second, half, zone, zone_minutes = clock.groups()
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    hours -= int(zone or 0)
    minutes = int(minute or 0) - int(zone_minutes or 0) * (-1 if zone and zone[0] == "-" else 1)
    return cell[: clock.start()], 3600 * hours + 60 * minutes + float(
        (second or dotted_second or "0").replace(",", ".")
    )


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(_parts(cell)[0]) is not None


def is_time_of_day(cell: str) -> bool:
    date, seconds = _parts(cell)
    return not date and seconds is not None and (":" in cell or cell.count(".") == 2 or cell[-1] in "mM.")


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """In such dates as 3/4/2020, if any of them shows it."""
    pairs = {(int(match[1]), int(match[2])) for cell in cells if (match := _EITHER_WAY.match(cell))}
    if not pairs or any(second > 12 for _, second in pairs):
        return False
    return True if any(first > 12 for first, _ in pairs) else None


def moments_of(cells: list[str], *, day_first: bool) -> Array:
    """In seconds from 1970, or for times alone from midnight. NaN for whatever is neither."""
    days: dict[str, float] = {}

    def moment(cell: str) -> float:
        date, seconds = _parts(cell)
        if date not in days:
            days[date] = _midnight(date, day_first) if date else 0.0
        return days[date] + (seconds or 0) if cell else math.nan

    return np.array([moment(cell) for cell in cells])


def _midnight(date: str, day_first: bool) -> float:
    from dateutil.parser import parse

    if not _DATE.fullmatch(date):
        return math.nan
    if quarter := re.search(r"q([1-4])", date, re.IGNORECASE):
        date = f"{date.replace(quarter[0], '').strip('- ')}-{3 * int(quarter[1]) - 2}"
    try:
        if len(date) == 10 and date[4] == "-":
            return (datetime.fromisoformat(date) - _START).total_seconds()
        month_and_year = re.fullmatch(rf"{_MONTH}-\d\d", date, re.IGNORECASE)  # as Excel writes Jan-21
        first = day_first and not date[:4].isdecimal()
        found = parse(f"1-{date}" if month_and_year else date, default=datetime(2000, 1, 1), dayfirst=first)
    except (ValueError, OverflowError):
        return math.nan
    return float((found - _START).total_seconds())


def in_years(moments: Array) -> Array:
    """As a network takes a date: 1 July 2021 is about 2021.5."""
    years: Array = 1970 + moments / YEAR
    return years


def as_written(years: float) -> str:
    moment = _START + timedelta(seconds=round((min(max(years, 2), 9998) - 1970) * YEAR))
    return moment.isoformat(" ").removesuffix(" 00:00:00")
