"""Cells that are typed or pasted into a table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim import limits
from nnsim.data import points
from nnsim.data.as_trained import places_among
from nnsim.data.importing.numerals import readings
from nnsim.data.importing.records import guess_separator, text_records
from nnsim.data.preparation import choose_label, parse_input, parse_value
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.text import counted


def block_of(text: str) -> list[list[str]]:
    """As a spreadsheet copies it, with tabs between the cells. Lines with commas or blanks will do too."""
    separator = "tab" if "\t" in text else guess_separator(text)
    return [cells for _, cells in text_records(text, separator) if any(map(str.strip, cells))]


def with_cells(table: Table, block: list[list[str]], row: int, columns: Sequence[int]) -> Table:
    """The block from that row down, into those columns, counting the targets after the inputs. It may add rows.

    A first line that names columns says where the others go.
    """
    names = (*table.input_names, *table.target_names)
    named = places_among(tuple(cell.strip() for cell in block[0]), names)
    if len(block) > 1 and not any(map(readings, block[0])) and not np.isnan(named).any():
        block, columns = block[1:], named.astype(int).tolist()
    if (width := max(map(len, block))) > len(columns):
        cause = f"That is {width:,} columns, and from here the table has {len(columns):,}."
        raise NnsimError(f"{cause} To import it as new data, paste on the canvas.")
    if row + len(block) > limits.DATA_ROWS:
        raise NnsimError(f"That passes the limit of {counted(limits.DATA_ROWS, 'row')}.")
    grown = points.with_more_rows(table, max(0, row + len(block) - len(table)))
    values = np.hstack([grown.inputs, grown.targets])
    for line, cells in enumerate(block):
        for column, cell in zip(columns, cells, strict=False):
            try:
                values[row + line, column] = _value(table, column, cell)
            except NnsimError as error:
                raise NnsimError(f"Line {line + 1}: {error}" if len(block) > 1 else str(error)) from None
    inputs, targets = np.hsplit(values, [len(table.input_names)])
    changed = points.with_values(grown, np.ascontiguousarray(inputs), np.ascontiguousarray(targets))
    return table if changed is table else replace(changed, ranges=None)  # the values may be anywhere


def _value(table: Table, column: int, text: str) -> float:
    if column < len(table.input_names):
        return parse_input(table, column, text)
    return choose_label(text, table.classes, "class") if table.classes else parse_value(text)
