"""The rows of a workbook's sheet, as lists of cells."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from nnsim import limits
from nnsim.data.importing.options import Progress
from nnsim.data.importing.records import Record
from nnsim.errors import NnsimError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,9})(\d{1,12})"[^>/]{0,150}>')
_LOOKED_AT = 60  # rows of each sheet
_ENOUGH = 0.3  # of the data that the fullest sheet has in those rows


def workbook_records(content: bytes, wanted: str | None, progress: Progress) -> tuple[list[str], str, Iterator[Record]]:
    """The names of its sheets, the one that is read, and that one's rows. By default, the first visible one of data."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(b"PK"):
            _check_extent(zipfile.ZipFile(io.BytesIO(content)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        if wanted is not None and wanted not in names:
            raise NnsimError(f"There is no sheet “{wanted}”. There are: {', '.join(names)}.")
        visible = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = [workbook.get_sheet_by_name(name) for name in (visible if wanted is None else [wanted])]
    except NnsimError:
        raise
    except Exception as error:  # a damaged archive fails in many ways
        raise NnsimError(f"It is not a workbook that can be read: {error}.") from None
    sheets = [each for each in sheets if each.height > 1 and (each.width > 1 or each.height > 20)]
    if not sheets:
        raise NnsimError("No sheet holds a table." if wanted is None else f"The sheet “{wanted}” holds no table.")
    amounts = [_data_in(each) for each in sheets]
    sheet = next(each for each, amount in zip(sheets, amounts, strict=True) if amount >= _ENOUGH * max(amounts))
    return names, sheet.name, _rows(sheet, progress)


def _data_in(sheet: "CalamineSheet") -> int:
    """Data is numbers and labels that recur. Notes are words, each said once."""
    counts = Counter(value for values in islice(sheet.iter_rows(), _LOOKED_AT) for value in values if value != "")
    return sum(count for value, count in counts.items() if count > 2 or not isinstance(value, str))


def _rows(sheet: "CalamineSheet", progress: Progress) -> Iterator[Record]:
    """A cell that is merged downwards stands for each of its rows."""
    from python_calamine import MergedCellsNotSupported

    merges: dict[int, list[tuple[int, int]]] = {}
    with suppress(MergedCellsNotSupported):  # in an ods, they stay gaps
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
            merges.setdefault(top, []).append((left - (sheet.start or (0, 0))[1], bottom))
    carried: dict[int, tuple[int, str]] = {}
    for index, values in enumerate(sheet.iter_rows()):
        if index % 2000 == 0:
            progress(index / (sheet.total_height + 1))
        cells = [_cell_text(value) for value in values]
        for column, (bottom, text) in carried.items():
            cells[column] = text if index <= bottom else cells[column]
        carried |= {left: (bottom, cells[left]) for left, bottom in merges.get(index, ()) if 0 <= left < len(cells)}
        yield index + 1, cells


def _check_extent(workbook: zipfile.ZipFile) -> None:
    """A sheet is read as a full rectangle, so one stray cell far from the rest could take all the memory."""
    if sum(part.file_size for part in workbook.infolist()) > limits.WORKBOOK_BYTES:
        raise NnsimError(f"The workbook unpacks to more than {limits.WORKBOOK_BYTES // 10**6:,} MB.")
    for name in (name for name in workbook.namelist() if "worksheets/" in name):
        columns = rows = 0
        with workbook.open(name) as sheet:
            tail = b""
            while part := sheet.read(1_000_000):
                cells, tail = _FILLED_CELL.findall(tail + part), part[-200:]
                columns = max([columns, *map(_column_number, {letters for letters, _ in cells})])
                rows = max([rows, *map(int, {digits for _, digits in cells})])
        if columns * rows > limits.DATA_CELLS:
            raise NnsimError(
                f"A sheet has cells as far as row {rows:,} and column {columns:,}. "
                f"The limit is {limits.DATA_CELLS:,} cells, with the empty ones between."
            )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _cell_text(value: object) -> str:
    """A number is written so that no decimal mark can be mistaken in it: 1.234 becomes 1.2340."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
