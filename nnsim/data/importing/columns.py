"""What each column holds: numbers, dates, categories or free text, with its gaps and its stray words."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, islice, repeat, tee
from operator import indexOf, methodcaller
from typing import Literal

import numpy as np

from nnsim.data.importing import dates, numerals
from nnsim.data.importing.cells import Cells
from nnsim.data.importing.grid import Grid
from nnsim.data.importing.labels import case_key, case_matters, case_variants, label_key, na_is_a_label
from nnsim.data.importing.options import Guess, Options, Progress, unwatched
from nnsim.data.points import LARGEST_VALUE
from nnsim.errors import UnclearDecimalMarkError
from nnsim.maths import Array
from nnsim.text import listed, precise

Kind = Literal["number", "category", "date", "text"]

MOST_CATEGORIES = 100
MOST_CLASSES = 1000
_USUAL_CATEGORIES = 50  # a column with more is taken for text
_SAMPLE = 300  # cells of each column that decide the decimal mark, and whether it holds dates


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    numbers: Array  # NaN for a gap or a word. A date is in years.
    words: Array  # the rows that hold a word
    gaps: Array  # (rows,), true for a gap
    kind: Kind
    keeps_case: bool = False
    gap_code: float | None = None  # a number that stands for a gap
    moments: Array | None = None  # of dates, in seconds
    guesses: tuple[Guess, ...] = ()

    @cached_property
    def categories(self) -> tuple[tuple[str, ...], Array]:
        """The different labels in order, and each row's place among them, or NaN. Each is spelt as it is most often."""
        if self.kind == "number" and not len(self.words):
            values, codes = np.unique(self.numbers[~self.gaps], return_inverse=True)
            places = np.full(len(self.cells), np.nan)
            places[~self.gaps] = codes
            return tuple(f"{value + 0.0:.12g}" for value in values), places
        key, counts = case_key if self.keeps_case else label_key, Counter(compress(self.cells, ~self.gaps))
        spellings: dict[str, str] = {}
        for cell, _ in counts.most_common():
            spellings.setdefault(key(cell), " ".join(cell.split()))
        order = {each: place for place, each in enumerate(sorted(spellings))}
        place_of = {cell: order[key(cell)] for cell in counts}
        places = np.fromiter(map(place_of.get, self.cells, repeat(np.nan)), float, len(self.cells))
        return tuple(spellings[each] for each in order), places

    @property
    def values(self) -> Array:
        """Its numbers, without the gaps."""
        values: Array = self.numbers[~np.isnan(self.numbers)]
        return values

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.values) if self.kind in ("number", "date") else set(compress(self.cells, ~self.gaps)))

    @cached_property
    def is_whole(self) -> bool:
        return self.kind == "number" and bool((self.values == self.values.round()).all())

    @cached_property
    def is_prose(self) -> bool:
        sample = self.first(2000) if self.kind == "text" else []
        return sum(len(cell.split()) for cell in sample) > 2.5 * len(sample)

    def first(self, count: int) -> list[str]:
        """Of its cells that are no gaps."""
        return list(islice(compress(self.cells, ~self.gaps), count))

    def with_guess(self, text: str, key: str = "", otherwise: str = "") -> "Column":
        return replace(self, guesses=(*self.guesses, Guess(f"“{self.name}”: {text}", key, otherwise)))


def read_columns(grid: Grid, progress: Progress = unwatched) -> tuple[list[Column], str | None]:
    """And the decimal mark, if the file shows or the user says which it is."""
    marks = numerals.marks_in(cell for cells in grid.columns for cell in islice(cells.holding(".", ","), _SAMPLE))
    mark = grid.options.decimal or (marks.pop() if len(marks) == 1 else None)
    columns: list[Column] = []
    for place, (name, cells) in enumerate(zip(grid.names, grid.columns, strict=True)):
        progress(len(columns) / len(grid.names))
        column = _as_dates(name, cells, grid.options) or _read_column(name, cells, grid, mark)
        is_coded = column.kind == "number" and place not in grid.declared.categories
        columns.append(_without_gap_code(column, grid.options) if is_coded else column)
    return columns, mark


def _as_dates(name: str, cells: Cells, options: Options) -> Column | None:
    spread = (cell for cell in islice(cells, 0, None, 1 + len(cells) // _SAMPLE) if not numerals.is_gap(cell))
    if not any(map(dates.is_date, sample := list(islice(spread, 3)))):
        return None
    sample += spread
    if sum(map(dates.is_date, sample)) < 0.9 * len(sample):
        return None
    texts, key = list(cells), f"day-first:{name}"
    day_first = shown = dates.day_comes_first(set(texts))
    if shown is None:  # the reading that makes the smaller jumps from row to row
        jumps = [np.nansum(np.abs(np.diff(dates.moments_of(texts[:5000], day_first=each)))) for each in (True, False)]
        day_first = options.turns(key, jumps[0] <= jumps[1])
    moments = dates.moments_of(texts, day_first=bool(day_first))
    if (unread := np.isnan(moments)).mean() > 0.5:
        return None
    gaps = unread.copy()
    gaps[unread] = [numerals.is_gap(cell) for cell in compress(texts, unread)]
    column = Column(name, cells, dates.in_years(moments), np.flatnonzero(unread & ~gaps), gaps, "date", moments=moments)
    if shown is not None:
        return column
    first, other = ("day", "month") if day_first else ("month", "day")
    return column.with_guess(f"the {first} comes first in {sample[0]}", key, f"The {other} does")


def _read_column(name: str, cells: Cells, grid: Grid, mark: str | None) -> Column:
    may_group = mark is None and grid.options.separator not in ("comma", None)
    if (
        not (may_group and numerals.grouping_mark(islice(cells, _SAMPLE)))
        and (numbers := _plain_numbers(cells, mark)) is not None
    ):
        return Column(name, cells, numbers, np.zeros(0, int), np.isnan(numbers), "number")
    counts = Counter(cells)
    unit = numerals.shared_unit([cell for cell in counts if not numerals.is_gap(cell)])
    found = {cell: numerals.readings(cell.removesuffix(unit)) for cell in counts}
    words = [cell for cell in counts if not found[cell] and not numerals.is_gap(cell)]
    numeric = [cell for cell in counts if found[cell]]
    word_rows, number_rows = (sum(counts[cell] for cell in part) for part in (words, numeric))
    # A few odd words among numbers are mistakes to report, and no reason to call every number a category.
    stray = word_rows <= max(1, 0.02 * number_rows) or (len(words) <= 3 and len(numeric) > 10)
    is_number = stray and number_rows >= 2 * word_rows
    own_marks = {each for cell in numeric if len(found[cell]) == 1 for each in found[cell]}
    mark = grid.options.decimal or (own_marks.pop() if len(own_marks) == 1 else mark)
    unclear = (
        next((cell for cell in numeric if len(set(found[cell].values())) > 1), None) if is_number and not mark else None
    )
    if unclear:
        mark = (
            numerals.grouping_mark(cell.removesuffix(unit) for cell in numeric) if may_group or "," in unclear else None
        )
    if unclear and not mark and "," in unclear:
        either = " or ".join(f"{value:g}" for value in sorted(found[unclear].values()))
        place = f"line {grid.lines[indexOf(cells, unclear)]}, column “{name}”"
        raise UnclearDecimalMarkError(f"{place}: “{unclear}” could be {either}. Choose the decimal mark.")
    values = {cell: found[cell].get(mark or "point", next(iter(found[cell].values()))) for cell in numeric}
    numbers = np.fromiter(map(values.get, cells, repeat(np.nan)), float, len(cells))
    numbers[np.abs(numbers) > LARGEST_VALUE] = np.nan
    if not is_number:
        return _as_labels(name, cells, numbers, counts, grid.options)
    gaps = _among(cells, filter(numerals.is_gap, counts))
    column = Column(name, cells, numbers, np.flatnonzero(np.isnan(numbers) & ~gaps), gaps, "number")
    return column.with_guess(f"{unclear} is read as {precise(values[unclear])}") if unclear and mark else column


def _as_labels(name: str, cells: Cells, numbers: Array, counts: Counter[str], options: Options) -> Column:
    na_key, case = f"na:{name}", f"case:{name}"
    has_na = "NA" in counts and options.turns(na_key, na_is_a_label(counts))
    blank = [cell for cell in counts if cell.casefold() in numerals.GAPS and not (has_na and cell == "NA")]
    gaps, filled = _among(cells, blank), Counter({cell: count for cell, count in counts.items() if cell not in blank})
    variants = case_variants(filled) if len(filled) <= 4 * MOST_CLASSES else []
    keeps_case = bool(variants) and options.turns(case, case_matters(filled))
    labels, rows = len(set(map(case_key if keeps_case else label_key, filled))), filled.total()
    few = labels <= _USUAL_CATEGORIES and labels <= max(0.6 * rows, min(4, rows - 1))
    is_repeated_prose = labels > 12 and sum(len(cell.split()) for cell in filled) > 5 * len(filled)
    kind: Kind = "category" if few and not is_repeated_prose else "text"
    column = Column(name, cells, numbers, np.flatnonzero(np.isnan(numbers) & ~gaps), gaps, kind, keeps_case)
    if variants and labels <= MOST_CLASSES and not column.is_prose:
        text = f"{listed(list(variants[0]))} are {'different labels' if keeps_case else 'one label'}"
        column = column.with_guess(text, case, "Join them" if keeps_case else "Keep them apart")
    if "NA" in counts and (
        has_na or na_key in options.overruled or all(len(cell) <= 3 and cell.isupper() for cell in filled)
    ):
        column = column.with_guess(
            f"NA is a {'label' if has_na else 'gap'}", na_key, f"It is a {'gap' if has_na else 'label'}"
        )
    return column


def _without_gap_code(column: Column, options: Options) -> Column:
    if (code := numerals.gap_code(column.numbers)) is None:
        return column
    if (key := f"gap:{column.name}") in options.overruled:
        return column.with_guess(f"{precise(code)} is a number like the others", key, "It stands for a gap")
    coded = column.numbers == code
    column = replace(column, numbers=np.where(coded, np.nan, column.numbers), gaps=column.gaps | coded, gap_code=code)
    return column.with_guess(f"{precise(code)} stands for a gap", key, "It is a number")


def _among(cells: Cells, some: Iterable[str]) -> Array:
    return np.fromiter(map(set(some).__contains__, cells), bool, len(cells))


def _plain_numbers(cells: Cells, mark: str | None) -> Array | None:
    """The usual case, with no Python for each cell: nothing but numbers and the commonest gaps."""
    if any(cells.holding("_", ".") if mark == "comma" else cells.holding("_")):
        return None
    filled: Iterable[str] = map(dict.fromkeys(["", "NA", "?"], "nan").get, *tee(cells))
    filled = map(methodcaller("replace", ",", "."), filled) if mark == "comma" else filled
    try:
        numbers = np.fromiter(map(float, filled), float, len(cells))
    except ValueError:
        return None
    return None if (np.abs(numbers) > LARGEST_VALUE).any() else numbers
