"""What each column holds: numbers, categories or free text, with its gaps and its stray words."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

import numpy as np

from nnsim.data.importing import numerals
from nnsim.data.importing.grid import Grid
from nnsim.data.importing.options import Progress, unwatched
from nnsim.data.points import LARGEST_VALUE
from nnsim.errors import NnsimError
from nnsim.maths import Array

Kind = Literal["number", "category", "text"]

MOST_CATEGORIES = 100
_USUAL_CATEGORIES = 50  # a column with more is taken for text
_MARK_SAMPLE = 300  # cells of each column that decide the decimal mark


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Array
    numbers: Array  # NaN for a gap or a word
    words: Array  # the rows that hold a word
    gaps: Array  # (rows,), true for a gap
    kind: Kind

    def categories(self) -> tuple[tuple[str, ...], Array]:
        """The different labels in order, and each row's place among them, or NaN.

        Letter case, spacing and a final full stop make no new label. Each is spelt the way it is most often.
        """
        if self.kind == "number" and not len(self.words):
            values, codes = np.unique(self.numbers[~self.gaps], return_inverse=True)
            places = np.full(len(self.cells), np.nan)
            places[~self.gaps] = codes
            return tuple(f"{value + 0.0:.12g}" for value in values), places
        cells = self.cells.tolist()
        counts = Counter(self.cells[~self.gaps].tolist())
        spellings: dict[str, str] = {}
        for cell, _ in counts.most_common():
            spellings.setdefault(label_key(cell), " ".join(cell.split()))
        order = {key: place for place, key in enumerate(sorted(spellings))}
        place_of = {cell: order[label_key(cell)] for cell in counts}
        return tuple(spellings[key] for key in order), np.array([place_of.get(cell, np.nan) for cell in cells], float)


def label_key(cell: str) -> str:
    return " ".join(normalize("NFKC", cell).casefold().split()).removesuffix(".")


def read_columns(grid: Grid, progress: Progress = unwatched) -> tuple[list[Column], str | None]:
    """And the decimal mark, if the file shows or the user says which it is."""
    marks = numerals.marks_in(cell for cells in grid.columns for cell in _marked(cells)[:_MARK_SAMPLE].tolist())
    mark = grid.options.decimal or (marks.pop() if len(marks) == 1 else None)
    columns: list[Column] = []
    for name, cells in zip(grid.names, grid.columns, strict=True):
        progress(len(columns) / len(grid.names))
        columns.append(_read_column(name, cells, grid, mark))
    return columns, mark


def _marked(cells: Array) -> Array:
    """Those that hold a point or a comma."""
    found: Array = cells[(np.strings.find(cells, ".") >= 0) | (np.strings.find(cells, ",") >= 0)]
    return found


def _read_column(name: str, cells: Array, grid: Grid, mark: str | None) -> Column:
    if (numbers := _plain_numbers(cells, mark)) is not None:
        return Column(name, cells, numbers, np.zeros(0, int), np.isnan(numbers), "number")
    texts = cells.tolist()
    counts = Counter(texts)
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
    values = {}
    for cell in numeric:
        different = set(found[cell].values())
        if len(different) > 1 and mark is None and "," in cell and is_number:
            place = f"line {grid.lines[texts.index(cell)]}, column “{name}”"
            either = " or ".join(f"{value:g}" for value in sorted(different))
            raise NnsimError(f"{place}: “{cell}” could be {either}. Choose the decimal mark (--decimal).")
        values[cell] = found[cell].get(mark or "point", different.pop())
    numbers = np.array([values.get(cell, np.nan) for cell in texts])
    blank = {
        cell for cell in counts if cell.casefold() in (numerals.GAPS_AMONG_NUMBERS if is_number else numerals.GAPS)
    }
    gaps = np.array([cell in blank for cell in texts])
    numbers[np.abs(numbers) > LARGEST_VALUE] = np.nan
    labels = len({label_key(cell) for cell in counts if cell not in blank})
    few = labels <= _USUAL_CATEGORIES and labels <= max(0.6 * (~gaps).sum(), min(4, (~gaps).sum() - 1))
    kind: Kind = "number" if is_number else "category" if few else "text"
    return Column(name, cells, numbers, np.flatnonzero(np.isnan(numbers) & ~gaps), gaps, kind)


def _plain_numbers(cells: Array, mark: str | None) -> Array | None:
    """The usual case in a few array operations: nothing but numbers and the commonest gaps."""
    if (np.strings.find(cells, "_") >= 0).any() or (mark == "comma" and (np.strings.find(cells, ".") >= 0).any()):
        return None
    gaps = (cells == "") | (cells == "NA") | (cells == "?")
    numbers, filled = np.full(len(cells), np.nan), cells[~gaps]
    try:
        with np.errstate(all="ignore"):
            numbers[~gaps] = (np.strings.replace(filled, ",", ".") if mark == "comma" else filled).astype(float)
    except ValueError:
        return None
    return None if (np.abs(numbers) > LARGEST_VALUE).any() else numbers
