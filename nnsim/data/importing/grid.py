"""A file's table as cells of text: found among its titles, comments and empty lines."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from operator import countOf

import numpy as np

from nnsim.data.importing import records
from nnsim.data.importing.cells import Cells
from nnsim.data.importing.containers import format_of
from nnsim.data.importing.declared import Declared, Listing, arrays_in, listing_in, listing_of
from nnsim.data.importing.header import declarations, find_header
from nnsim.data.importing.numerals import readings
from nnsim.data.importing.options import ENCODINGS, Options, Progress, unwatched
from nnsim.data.importing.records import Record, check_extent, is_comment
from nnsim.data.importing.workbooks import workbook_records
from nnsim.errors import NnsimError, TooLargeError
from nnsim.maths import Array
from nnsim.text import counted

_HEAD = 200  # rows among which the header is sought
_CELLS_AT_ONCE = 100_000
_MOST_FOOTER_LINES = 5
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")


@dataclass(frozen=True, eq=False)
class Grid:
    names: list[str]
    columns: list[Cells]
    lines: Array  # where each row stands in the file, from 1
    options: Options  # as they were worked out
    sheets: list[str]
    notes: list[str]  # what was passed over
    declared: Declared = field(default_factory=Declared)


def read_grid(content: bytes, options: Options, progress: Progress = unwatched) -> Grid:
    if (kind := format_of(content)) == "arrays":
        return listed_grid(listing_of(arrays_in(content)), options)
    if kind == "workbook":
        sheets, sheet, rows = workbook_records(content, options.sheet, progress)
        grid = _assemble(rows, replace(options, separator=None, encoding=None, sheet=sheet))
        chosen = [f"the sheet “{sheet}” is read, of {len(sheets)}"] if len(sheets) > 1 else []
        return replace(grid, sheets=sheets, notes=chosen + grid.notes)
    text, encoding = records.decode(content, options.encoding)
    if not text or text.isspace():
        raise NnsimError("It is empty.")
    if listing := listing_in(text):
        return listed_grid(listing, replace(options, encoding=encoding))
    separator = options.separator or records.guess_separator(text)
    # The guess rests on the first lines. Later ones may show that quotes are plain text, or that tabs are doubled.
    attempts = [(separator, True), (separator, False)] if '"' in text else [(separator, True)]
    if separator.startswith("tab") and not options.separator:
        attempts.append(("tabs" if separator == "tab" else "tab", True))
    failures = []
    for name, quoted in attempts:
        try:
            found = replace(options, separator=name, encoding=encoding, sheet=None)
            grid = _assemble(records.text_records(text, name, progress, quoted=quoted), found)
            return grid if encoding == "utf_8" else replace(grid, notes=[f"read as {ENCODINGS[encoding]}", *grid.notes])
        except TooLargeError:
            raise
        except NnsimError as error:
            failures.append(error)
    raise failures[0]


def listed_grid(listing: Listing, options: Options) -> Grid:
    if not (listing.columns and len(listing.columns[0])):
        raise NnsimError("It has no rows of data.")
    rows, found = np.arange(len(listing.columns[0])) + 1, replace(options, separator=None, header=True, decimal="point")
    return Grid(
        _unique(listing.names),
        [Cells(each.tolist()) for each in listing.columns],
        rows,
        found,
        [],
        [f"read as {listing.format}"],
        listing.declared,
    )


def _assemble(rows: Iterator[Record], options: Options) -> Grid:
    rows = ((line, cells) for line, cells in rows if any(cells) and not "".join(cells).isspace())
    head = [(line, [cell.strip() for cell in cells]) for line, cells in islice(rows, _HEAD)]
    width, even = records.usual_width(cells for _, cells in head if not is_comment(cells))
    numbers = sum(len(cells) == 1 and bool(readings(cells[0])) for _, cells in head)
    width = 1 if numbers > max(even, len(head) / 2) else width
    if width < 2 and not numbers > len(head) / 2:
        raise NnsimError("It has only one column. A table needs inputs and a target, with a separator between.")
    check_extent(0, width)
    declared, described = declarations([cells for _, cells in head], width)
    header, start = find_header([cells for _, cells in head], width, options.header)
    if described and options.header is not False:
        header, start = head[0][1], described
    skipped = start - (header is not None)
    notes = [f"{counted(skipped, 'line')} above the table left out"] if skipped else []
    notes += ["no line names the columns"] if header is None and options.header is None else []
    if options.separator == "comma" and options.header is None and header is None and start:
        _check_commas(head[start - 1], [cells for _, cells in head[start:]], width)
    cells, lines = _body(chain(head[start:], rows), width, notes)
    while len(lines) > 1 and any(
        column[-1].casefold().rstrip(":") in _SUMMARIES and countOf(column, column[-1]) == 1 for column in cells[:2]
    ):
        notes.append(f"line {lines[-1]} left out as a summary")
        lines = lines[:-1]
        for column in cells:
            column.remove_last()
    names = _names(header, width, last_is_empty=not any(cells[-1]))
    # A column is dropped if it is wholly empty. With a name but no values, it stays, to be seen.
    kept = [index for index in range(width) if names[index] or any(cells[index])]
    names = _unique([names[index] or f"column {place + 1}" for place, index in enumerate(kept)])
    return Grid(
        names, [cells[index] for index in kept], lines, replace(options, header=header is not None), [], notes, declared
    )


def _check_commas(above: Record, rows: list[list[str]], width: int) -> None:
    """Decimal commas in a file of commas split each number in two, and leave the header looking like a title."""
    line, names = above
    whole = all(cell.lstrip("-").isdecimal() or not readings(cell) for cells in rows for cell in cells)
    if whole and 2 <= len(names) < width and all(names) and not is_comment(names):
        cause = f"line {line}: It has {len(names)} fields, where the rows have {width}."
        raise NnsimError(
            f"{cause} If commas are decimal marks too, save it with semicolons; if it is a title, set no header."
        )


def _body(rows: Iterator[Record], width: int, notes: list[str]) -> tuple[list[Cells], Array]:
    columns, lines = [Cells() for _ in range(width)], array("q")
    pending: list[list[str]] = []
    odd: list[tuple[int, int]] = []  # the places and widths of short lines, which are harmless only if no row follows
    for line, cells in rows:
        if len(cells) != width or cells[0].startswith(("#", "%", "/")):
            if is_comment(cells) and (len(cells) != width or not any(cells[1:])):
                continue
            if len(cells) < width or any(map(str.strip, cells[width:])):
                odd.append((line, len(cells)))
                if (
                    len(odd) <= _MOST_FOOTER_LINES
                    and len(cells) < width
                    and not any(map(readings, map(str.strip, cells)))
                ):
                    continue
            del cells[width:]
        if odd:
            raise NnsimError(f"line {odd[0][0]}: It has {counted(odd[0][1], 'field')}, where the others have {width}.")
        pending.append(cells)
        lines.append(line)
        if len(pending) * width >= _CELLS_AT_ONCE:
            _add(pending, columns)
            pending = []
            check_extent(len(lines), width)
    check_extent(len(lines), width)
    if not lines:
        raise NnsimError("It has no rows of data.")
    notes += [f"{counted(len(odd), 'line')} below the table left out"] if odd else []
    _add(pending, columns)
    return columns, np.array(lines)


def _add(rows: list[list[str]], columns: list[Cells]) -> None:
    for column, texts in zip(columns, zip(*rows, strict=True), strict=False):
        column.extend(texts)


def _names(header: list[str] | None, width: int, *, last_is_empty: bool) -> list[str]:
    if header is None:
        return [""] * width
    if len(header) < width:  # R leaves out the name of its row names, and a trailing separator adds a column
        header = [*header, ""] if last_is_empty else ["", *header]
    return [" ".join(cell.split()) for cell in header[:width]]


def _unique(names: list[str]) -> list[str]:
    seen: dict[str, int] = {}
    result = []
    for name in names:
        seen[name.casefold()] = count = seen.get(name.casefold(), 0) + 1
        result.append(name if count == 1 else f"{name} ({count})")
    return result
