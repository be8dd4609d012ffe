"""What a column is good for, going by itself alone."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nnsim.data.importing.columns import MOST_CATEGORIES, Column, Kind
from nnsim.data.importing.dates import is_time_of_day
from nnsim.data.importing.grid import Grid

Role = Literal["input", "target", "ignored"]

FREE_TEXT, MANY_VALUES = "free text", "too many different values"
_IDENTIFIER = re.compile(r"(^|[\W_])(id|idx|index|no|nr|number|row|unnamed)([\W_]|$)|^#$", re.IGNORECASE)


@dataclass(frozen=True)
class Use:
    kind: Kind
    role: Role
    reason: str = ""  # why it is left out


def usual_use(grid: Grid, column: Column, place: int) -> Use:
    if place in grid.declared.ignored:
        return Use(column.kind, "ignored", "marked so in the file")
    if grid.declared.all_used:
        is_words = column.kind not in ("number", "date")
        return Use("category" if place in grid.declared.categories else "text" if is_words else column.kind, "input")
    if column.gaps.mean() > 0.5:
        return Use(column.kind, "ignored", "empty" if column.gaps.all() else f"mostly empty ({column.gaps.mean():.0%})")
    if column.kind == "date":
        return Use("date", "ignored", "dates")
    if place in grid.declared.categories and column.distinct <= min(MOST_CATEGORIES, max(4, 0.6 * len(column.cells))):
        return Use("category", "input")
    if column.kind == "text":
        return Use("text", "ignored", _why_no_category(column))
    if reason := _as_identifier(column, place, len(grid.names), named=bool(grid.options.header)):
        return Use(column.kind, "ignored", reason)
    return Use(column.kind, "input")


def _why_no_category(column: Column) -> str:
    sample = column.first(2000)
    if all(map(is_time_of_day, sample)):
        return "times"
    if all(cell[0].isdecimal() and " " in cell for cell in sample):
        return "numbers with mixed units"
    if column.is_prose:
        return FREE_TEXT
    return "an identifier" if column.distinct > 0.9 * (~column.gaps).sum() else MANY_VALUES


def is_called_an_identifier(column: Column) -> bool:
    return bool(_IDENTIFIER.search(re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", column.name)))  # PassengerId is two words


def _as_identifier(column: Column, place: int, columns: int, *, named: bool) -> str:
    """Numbers that only tell rows apart. In a file sorted by class they would give the class away."""
    values = column.values
    if not column.is_whole or len(values) < 3:
        return ""
    distinct, steps = column.distinct, np.diff(values)
    says_so = is_called_an_identifier(column) or (named and column.name == "column 1")
    one_each = distinct == len(values) == values.max() - values.min() + 1 and values.min() in (0, 1)
    if says_so and distinct > 0.8 * len(values):
        return "row numbers" if one_each else "an identifier"
    if columns < 3:  # then it is the x of a curve
        return ""
    if one_each and (len(values) >= 20 or (not place and (steps > 0).all())):
        return "row numbers"
    counts_up = len(values) >= 20 and (steps > 0).all() and (not place or (steps == 1).all())
    long_codes = not (named or place) and distinct > 0.85 * len(values) and np.median(values) >= 10**5
    return "an identifier" if counts_up or long_codes else ""
