"""What kind of file some bytes are, and what is inside an archive."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Literal

from nnsim import limits
from nnsim.errors import NnsimError
from nnsim.text import listed

Format = Literal["text", "workbook", "arrays"]

_AS_CSV = "Save the table as CSV."
_UNREAD = {
    rb"MATLAB \d": "a MATLAB file. In MATLAB, writetable or writematrix saves it as CSV.",
    rb"\x89HDF": f"an HDF5 file. {_AS_CSV}",
    rb"PAR1": f"a Parquet file. {_AS_CSV}",
    rb"ARROW1": f"an Arrow file. {_AS_CSV}",
    rb"SQLite format": f"an SQLite database. {_AS_CSV}",
    rb"\$FL[23]": f"an SPSS file. {_AS_CSV}",
    rb"<stata_dta>": f"a Stata file. {_AS_CSV}",
    rb"RD[AX][23]\n|X\n\0": "an R data file. In R, write.csv saves it as CSV.",
    rb"\x80[\x02-\x05]": f"a Python pickle, which could run code, so nnsim never opens one. {_AS_CSV}",
    rb"%PDF": "a PDF. Copy its table or its text, and paste that.",
    rb"7z\xbc|Rar!|BZh\d|\xfd7zXZ|(?s:.{257})ustar": "an archive other than zip. Unpack it first.",
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[': f"JSON. {_AS_CSV}",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML. Copy its table or its text, and paste that.",
}
_READ_ME = re.compile(r"readme|licen[cs]e|^index$|\.(names|md|pdf)$", re.IGNORECASE)


def read_content(path: Path) -> bytes:
    """Of a file, or of the one table that a gzip or a zip holds."""
    try:
        _check_size(path.stat().st_size)
        content = path.read_bytes()
    except OSError as error:
        raise NnsimError(f"Cannot read it: {error.strerror}.") from None
    with unpacking():
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.DATA_BYTES + 1)
        elif content.startswith(b"PK") and _kind_of_zip(content) is None:
            content = _only_table(zipfile.ZipFile(io.BytesIO(content)))
    _check_size(len(content))
    return content


@contextmanager
def unpacking() -> Iterator[None]:
    try:
        yield
    except NnsimError:
        raise
    except (zipfile.BadZipFile, OSError, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise NnsimError(f"It is not a workbook or an archive that can be read: {error}.") from None


def format_of(content: bytes) -> Format:
    for start, what in _UNREAD.items():
        if re.match(start, content[:1000]):
            raise NnsimError(f"It is {what}")
    if content.startswith(b"\x93NUMPY"):
        return "arrays"
    if content.startswith(b"PK\x03\x04"):
        with unpacking():
            return _kind_of_zip(content) or "workbook"
    return "workbook" if content.startswith(b"\xd0\xcf\x11\xe0") else "text"


def is_folder(member: zipfile.ZipInfo) -> bool:
    return not member.filename or member.is_dir()


def is_hidden(name: PurePosixPath) -> bool:
    """Such as what macOS leaves beside each file."""
    return any(part.startswith((".", "__MACOSX")) or part in ("Thumbs.db", "desktop.ini") for part in name.parts)


def _check_size(size: int) -> None:
    if size > limits.DATA_BYTES:
        raise NnsimError(f"It is larger than {limits.DATA_BYTES // 10**6} MB.")


def _kind_of_zip(content: bytes) -> Format | None:
    if not content.startswith(b"PK\x03\x04"):
        return "text"
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    if "word/document.xml" in names:
        raise NnsimError("It is a Word document. Copy its table or its text, and paste that.")
    if "[Content_Types].xml" in names or "content.xml" in names:
        return "workbook"
    return "arrays" if all(name.endswith(".npy") for name in names) else None


def _only_table(archive: zipfile.ZipFile) -> bytes:
    files = [each for each in archive.infolist() if not (is_folder(each) or is_hidden(PurePosixPath(each.filename)))]
    files = [each for each in files if not _READ_ME.search(PurePosixPath(each.filename).name)]
    if len(files) != 1:
        found = listed([each.filename for each in files]) or "no data"
        raise NnsimError(f"The zip holds {found}. Unpack it, and choose one file.")
    _check_size(files[0].file_size)
    return archive.read(files[0])
