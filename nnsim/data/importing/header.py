"""Telling a table's header from a title above it, and from its first row of data."""

import re
from itertools import takewhile
from statistics import median

from nnsim.data.importing.numerals import is_gap, readings
from nnsim.data.importing.records import is_comment

_MOST_HEADER_LINES = 4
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
    first_lines = range(rows[0], len(head))[: _MOST_HEADER_LINES if table.numeric else 1]
    if wordy := list(takewhile(table.is_wordy, first_lines)):
        # Of a title, a header and a line of units, the header has the most different words.
        best = max(wordy, key=lambda place: (len(set(head[place]) - {""}), not _is_units(head[place]), place))
        return head[best], wordy[-1] + 1
    above = head[rows[0] - 1] if rows[0] else []
    if (above and is_comment(above)) or above[:1] == ["#"]:  # NumPy writes its header as a comment
        names = [cell for cell in [above[0].lstrip("#%/ "), *above[1:]] if cell]
        if len(names) == width:
            return names, rows[0]
    return (head[rows[0]], rows[0] + 1) if wanted else (None, rows[0])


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
        only_numbers = len(cells) == self._width and all(map(readings, filled))
        return only_numbers or len(filled) >= max(2, 0.55 * self._usually_filled)

    def is_wordy(self, place: int) -> bool:
        """It has words where the rows below have numbers, and none of their labels."""
        cells, below = self._rows[place], [row for row in self._rows[place + 1 :] if len(row) == self._width]
        if len(cells) < self._width:
            return not any(map(readings, cells))
        if not place and self._counts_columns(cells, below):
            return True
        labels = [index for index in range(self._width) if index not in self.numeric and not is_gap(cells[index])]
        if any(cells[index].casefold() == row[index].casefold() for index in labels for row in below):
            return False
        over_numbers = [cells[index] for index in self.numeric if not is_gap(cells[index])]
        words = [cell for cell in over_numbers if not readings(cell) or (not place and _is_year(cell, below))]
        return not self.numeric or len(words) > len(over_numbers) / 2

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
