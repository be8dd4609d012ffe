"""The lines of a delimited text, as lists of cells."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from nnsim import limits
from nnsim.data.importing.numerals import GAPS, readings
from nnsim.data.importing.options import ENCODINGS, SEPARATORS, Progress, unwatched
from nnsim.errors import NnsimError, TooLargeError

Record = tuple[int, list[str]]  # its line, from 1, and its cells

_SAMPLE = 300  # lines that decide the separator
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")  # str.splitlines would also break at U+0085
_WORD = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
_JAMMED = re.compile(r"[-+]?[\d.]+\s+[-+]?[\d.]")


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding that it was in."""
    import chardet

    among = ["ascii", "utf-8-sig", *ENCODINGS]
    words = content.translate(None, b"0123456789.")  # a table's figures would drown its few letters
    found = encoding or chardet.detect(words, max_bytes=len(words) + 1, include_encodings=among)["encoding"]
    try:
        text = content.decode(found or "utf_8")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise NnsimError(
            f"It is not text in {ENCODINGS[encoding]}." if encoding else "It is neither text nor a workbook."
        )
    name = codecs.lookup(found or "utf_8").name.replace("-", "_")
    return text.removeprefix("\ufeff").removesuffix("\x1a"), name if name in ENCODINGS else "utf_8"


def check_extent(rows: int, columns: int) -> None:
    if columns > limits.DATA_COLUMNS:
        raise TooLargeError(f"It has {columns:,} columns. The limit is {limits.DATA_COLUMNS:,}.")
    if rows > limits.DATA_ROWS or rows * columns > limits.DATA_CELLS:
        raise TooLargeError(f"It is past the limit of {limits.DATA_ROWS:,} rows or {limits.DATA_CELLS:,} cells.")


def is_comment(cells: list[str]) -> bool:
    return cells[0].lstrip().startswith(("#", "%", "//")) and cells[0].strip().casefold() not in ("#", *GAPS)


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
    padding = re.compile(rf'" +(?=[{re.escape(delimiter)}\r\n]|$)')  # after a closing quote, to line the columns up
    csv.field_size_limit(limits.DATA_BYTES)
    reader = csv.reader(
        (padding.sub('"', line) for line in lines) if quoted and '" ' in text else lines,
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
    numbers = [line for line in lines if readings(line) and " " not in line and "\t" not in line]
    header = lines[max(0, lines.index(numbers[0]) - 1)] if numbers else ""
    return len(numbers) > 0.7 * len(lines) and "," not in header and not ("," in "".join(numbers) and readings(header))


def guess_separator(text: str) -> str:
    samples = {name: _sample(text, name) for name in SEPARATORS}
    even = {name: usual_width(rows)[1] for name, rows in samples.items()}
    if _is_one_column([line.strip(" \r\n") for line in islice(_lines(text, unwatched), _SAMPLE) if line.strip()]):
        return "tab"
    best = max(even[name] for name in SEPARATORS if name != "blanks")
    fitting = [name for name in ("tab", "semicolon", "bar", "comma") if even[name] and even[name] >= 0.6 * best]
    fitting = [name for name in fitting if even[name] >= 0.3 * len(samples[name])]
    has_gaps = even["tab"] >= 0.9 * len(samples["tab"])  # if single tabs split every line alike, two enclose a gap
    if even["tabs"] and even["tabs"] >= max(0.6 * best, even["tab"]) and not has_gaps:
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
