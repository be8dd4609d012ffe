"""Telling a table's header from a title above it, and from its first row of data."""

import re
from itertools import takewhile
from statistics import median

from nnsim.data.importing.declared import Declared
from nnsim.data.importing.numerals import is_gap, readings
from nnsim.data.importing.records import is_comment

_MOST_HEADER_LINES = 4
_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time", "basket"}  # Orange's
_FLAGS = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}
_UNIT = re.compile(r"\w{1,3}|.*[/°%^].*|[(\[].*|-?")


def find_header(head: list[list[str]], width: int, wanted: bool | None) -> tuple[list[str] | None, int]:
    """From the first rows: the header's cells, if there is one, and where the data starts."""
    table = Head(head, width)
    if width == 1:
        first = next(place for place, cells in enumerate(head) if len(cells) == 1 and readings(cells[0]))
        return head[first - 1] if first and wanted is not False else None, first
    rows = [place for place, cells in enumerate(head) if table.is_row(cells)] or [0]
    if wanted is False:
        return None, next((place for place in rows if len(head[place]) >= width), rows[0])
    first = rows[0] + (_numbers_the_columns(head[rows[0]]) and rows[0] + 2 < len(head) and table.is_wordy(rows[0] + 1))
    first_lines = range(first, len(head))[: _MOST_HEADER_LINES if table.numeric else 1]
    if wordy := list(takewhile(table.is_wordy, first_lines)):
        # Of a title, a header and a line of units, the header has the most different words.
        best = max(wordy, key=lambda place: (len(set(head[place]) - {""}), not _is_units(head[place]), place))
        names, start = _told_apart(head[best], [head[place] for place in wordy if place != best]), wordy[-1] + 1
        if start + 1 < len(head) and table.names_the_index(start):
            return [head[start][0], *names[1:]], start + 1
        return names, start
    above = head[rows[0] - 1] if rows[0] else []
    if (above and is_comment(above)) or above[:1] == ["#"]:  # NumPy writes its header as a comment
        names = [cell for cell in [above[0].lstrip("#%/ "), *above[1:]] if cell]
        if len(names) == width:
            return names, rows[0]
    return (head[rows[0]], rows[0] + 1) if wanted else (None, rows[0])


def declarations(head: list[list[str]], width: int) -> tuple[Declared, int]:
    """What Orange's two lines under the names say, and where the data starts. 0 if there are no such lines."""
    if len(head) < 3 or len(head[0]) != width:
        return Declared(), 0
    types, flags = ([*(cell.casefold() for cell in cells), *[""] * width][:width] for cells in head[1:3])
    known = sum(each in _TYPES for each in types)
    if known < width / 2 or not all(each in _TYPES or " " in each for each in types) or types in head[2:]:
        return Declared(), 0
    flags = [each.partition(" ")[0] for each in flags]
    if not (has_flags := set(flags) <= _FLAGS) and max(map(len, types)) == 1 and not any(map(readings, head[2])):
        return Declared(), 0
    flags = flags if has_flags else []
    return Declared(
        tuple(place for place, flag in enumerate(flags) if flag in ("class", "c")),
        frozenset(place for place, each in enumerate(types) if each in ("d", "discrete") or " " in each),
        frozenset(place for place, flag in enumerate(flags) if flag not in ("", "class", "c")),
    ), 2 + has_flags


def _numbers_the_columns(cells: list[str]) -> bool:
    filled = [cell.strip("()") for cell in cells if cell]
    return len(filled) > 1 and any(filled == [str(first + n) for n in range(len(filled))] for first in (0, 1))


def _told_apart(names: list[str], others: list[list[str]]) -> list[str]:
    """Where names recur, as prices do for several tickers, another line of the header may tell them apart."""
    for other in (other for other in others if len(other) == len(names) > len(set(names))):
        if len(set(zip(names, other, strict=True))) == len(names):
            return [
                f"{name} {more}".strip() if names.count(name) > 1 else name
                for name, more in zip(names, other, strict=True)
            ]
    return names


def _is_units(cells: list[str]) -> bool:
    return sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells) / 2


class Head:
    def __init__(self, rows: list[list[str]], width: int) -> None:
        self._rows, self._width = rows, width
        full = [cells for cells in rows if len(cells) == width and not is_comment(cells)]
        self._usually_filled = median(sum(map(bool, cells)) for cells in full)
        later = full[len(full) // 2 :]
        self.numeric = [index for index in range(width) if _is_numeric([cells[index] for cells in later])]

    def is_row(self, cells: list[str]) -> bool:
        """As against a title, which is narrow or nearly empty."""
        if len(cells) < self._width - 1 or any(cells[self._width :]) or is_comment(cells):
            return False
        filled = [cell for cell in cells if cell]
        fits = all(readings(cells[index]) for index in self.numeric if index < len(cells) and not is_gap(cells[index]))
        has_gaps = len(cells) == self._width and fits and any(map(readings, filled))
        return has_gaps or len(filled) >= max(2, 0.55 * self._usually_filled)

    def is_wordy(self, place: int) -> bool:
        """It has words where the rows below have numbers, and none of their labels."""
        cells, below = self._rows[place], [row for row in self._rows[place + 1 :] if len(row) == self._width]
        if len(cells) < self._width:
            return not any(map(readings, cells))
        if not place and self._counts_columns(cells, below):
            return True
        labels = [index for index in range(self._width) if index not in self.numeric and not is_gap(cells[index])]
        recurring = sum(any(cells[index].casefold() == row[index].casefold() for row in below) for index in labels)
        over_numbers = [cells[index] for index in self.numeric if not is_gap(cells[index])]
        words = [cell for cell in over_numbers if not readings(cell) or (not place and _is_year(cell, below))]
        if recurring and not 1 < len(words) == len(over_numbers) and (not self.numeric or 2 * recurring > len(labels)):
            return False  # though one may be named y, and hold y and n
        return not self.numeric or len(words) > len(over_numbers) / 2

    def names_the_index(self, place: int) -> bool:
        """Under a header of several lines, pandas gives the first column's name a line of its own."""
        first, *others = self._rows[place]
        is_a_value = any(map(str.isdigit, first)) or any(cells[0] == first for cells in self._rows[place + 1 :])
        return place > 1 and len(self.numeric) > 0 and not (any(others) or is_a_value)

    def _counts_columns(self, cells: list[str], below: list[list[str]]) -> bool:
        """pandas names unnamed columns 0, 1, 2, …. A row of data could do so only among other whole numbers."""
        names = cells[not cells[0] :]
        has_decimals = any(not cell.isdecimal() for row in below for cell in row)
        return len(names) > 2 and names == [str(number) for number in range(len(names))] and has_decimals


def _is_numeric(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_gap(cell)]
    return sum(bool(readings(cell)) for cell in filled) > 0.6 * len(filled) > 0


def _is_year(cell: str, below: list[list[str]]) -> bool:
    """As a column's name: it looks like a year, and nothing under it does."""

    def looks_so(text: str) -> bool:
        return len(text) == 4 and text.isdecimal() and text.startswith(("19", "20"))

    return (
        looks_so(cell)
        and len(below) > 4
        and not any(len(text) == 4 and text.isdecimal() for row in below for text in row)
    )
