"""The lines of a delimited text, or the rows of a workbook, as lists of cells."""

import csv
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from nnsim import limits
from nnsim.data.importing.numerals import readings
from nnsim.data.importing.options import ENCODINGS, SEPARATORS, Progress, unwatched
from nnsim.errors import NnsimError

Record = tuple[int, list[str]]  # its line, from 1, and its cells

_SAMPLE = 300  # lines that decide the separator
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")  # str.splitlines would also break at U+0085
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_JAMMED = re.compile(r"[-+]?[\d.]+\s+[-+]?[\d.]")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,9})(\d{1,12})"[^>/]{0,150}>')
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    from charset_normalizer import from_bytes

    # Left to choose freely, it garbles short files. So it gets a few encodings, and the strictest that fits wins.
    fitting = from_bytes(content, cp_isolation=[encoding] if encoding else list(ENCODINGS), threshold=math.inf)
    best = min(fitting, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if best is None or "\0" in (text := str(best)):
        raise NnsimError(f"It is not text in {encoding}." if encoding else "It is neither text nor a workbook.")
    return text.removeprefix("\ufeff"), best.encoding


def is_comment(cells: list[str]) -> bool:
    return cells[0].lstrip().startswith(("#", "%", "//")) and cells[0].strip().casefold() not in ("#", "#n/a")


def _lines(text: str, progress: Progress) -> Iterator[str]:
    for number, match in enumerate(_LINE.finditer(text)):
        if number % 2000 == 0:
            progress(match.start() / len(text))
        yield match[0]


def text_records(text: str, separator: str, progress: Progress = unwatched, *, quoted: bool = True) -> Iterator[Record]:
    lines = _lines(text, progress)
    if separator == "blanks":
        for number, line in enumerate(lines, start=1):
            words = (
                [inside.replace('""', '"') or bare for inside, bare in _WORD.findall(line)]
                if '"' in line
                else line.split()
            )
            yield number, words
        return
    delimiter, last = SEPARATORS[separator], 0
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for cells in reader:
            # A quote that opens by accident swallows the lines after it, separators and all.
            if reader.line_num > last + 1 and delimiter == "\t" and any("\t" in cell for cell in cells):
                raise csv.Error("a quote is not closed")
            yield last + 1, [cell for cell in cells if cell.strip()] if separator == "tabs" else cells
            last = reader.line_num
    except csv.Error as error:
        raise NnsimError(f"line {last + 1}: Its quotes do not pair up ({error}).") from None


def _sample(text: str, separator: str) -> list[list[str]]:
    """The first lines, each read by itself, so that one bad quote spoils only its own."""
    rows = []
    for line in islice((line for line in _lines(text, unwatched) if line.strip()), _SAMPLE):
        try:
            rows += [cells for _, cells in text_records(line, separator) if cells]
        except NnsimError:
            rows += [cells for _, cells in text_records(line[:100_000], separator, quoted=False) if cells]
    return [cells for cells in rows if not is_comment(cells)]


def usual_width(rows: Iterable[list[str]]) -> tuple[int, int]:
    """The commonest number of cells above 1, and how many rows have it."""
    counts = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(counts.items(), key=lambda item: item[::-1], default=(1, 0))


def _is_one_column(lines: list[str]) -> bool:
    """A number on each line. With commas in them, only a header of one name shows that they are decimal marks."""
    numbers = [line for line in lines if readings(line) and " " not in line]
    header = lines[max(0, lines.index(numbers[0]) - 1)] if numbers else ""
    return len(numbers) > 0.7 * len(lines) and "," not in header and not ("," in "".join(numbers) and readings(header))


def guess_separator(text: str) -> str:
    samples = {name: _sample(text, name) for name in SEPARATORS}
    even = {name: usual_width(rows)[1] for name, rows in samples.items()}
    if _is_one_column([line.strip() for line in islice(_lines(text, unwatched), _SAMPLE) if line.strip()]):
        return "tab"
    best = max(even[name] for name in SEPARATORS if name != "blanks")
    fitting = [name for name in ("tab", "semicolon", "bar", "comma") if even[name] and even[name] >= 0.6 * best]
    fitting = [name for name in fitting if even[name] >= 0.3 * len(samples[name])]
    if even["tabs"] and even["tabs"] >= max(0.6 * best, even["tab"]) and samples["tabs"] != samples["tab"]:
        fitting.insert(0, "tabs")

    def has_numbers(name: str) -> bool:
        return any(readings(cell.strip()) for cells in samples[name][-20:] for cell in cells)

    # A comma may be a decimal mark, so the others come first, unless they split out no number and it does.
    choice = next(filter(has_numbers, fitting), fitting[0] if fitting else None)
    rows = samples[choice] if choice else []
    jammed = sum(any(_JAMMED.match(cell.strip()) and not readings(cell.strip()) for cell in cells) for cells in rows)
    if even["blanks"] and (choice is None or (jammed > len(rows) / 2 and even["blanks"] >= 0.9 * even[choice])):
        return "blanks"
    return choice or "tab"


def is_workbook(content: bytes) -> bool:
    return content.startswith(_WORKBOOK_STARTS)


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


def workbook_records(content: bytes, wanted: str | None, progress: Progress) -> tuple[list[str], str, Iterator[Record]]:
    """The names of its sheets, the one that is read, and that one's rows. By default, the first that is a table."""
    from python_calamine import CalamineWorkbook

    try:
        if content.startswith(b"PK"):
            _check_extent(zipfile.ZipFile(io.BytesIO(content)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        if wanted is not None and wanted not in names:
            raise NnsimError(f"There is no sheet “{wanted}”. There are: {', '.join(names)}.")
        sheets = (
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in (names if wanted is None else [wanted])
        )
        sheet = next((each for each in sheets if each.height > 1 and (each.width > 1 or each.height > 20)), None)
    except NnsimError:
        raise
    except Exception as error:  # a damaged archive fails in many ways
        raise NnsimError(f"It is not a workbook that can be read: {error}.") from None
    if sheet is None:
        raise NnsimError("No sheet holds a table." if wanted is None else f"The sheet “{wanted}” holds no table.")

    def rows() -> Iterator[Record]:
        for number, values in enumerate(sheet.iter_rows(), start=1):
            if number % 2000 == 0:
                progress(number / (sheet.total_height + 1))
            yield number, [_cell_text(value) for value in values]

    return names, sheet.name, rows()


def _cell_text(value: object) -> str:
    """A number is written so that no decimal mark can be mistaken in it: 1.234 becomes 1.2340."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." and "e" not in text else text
