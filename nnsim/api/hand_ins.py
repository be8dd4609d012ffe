"""The files of a class, from files, folders and zips. Nothing is unpacked to disk."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from nnsim import limits
from nnsim.data.importing.containers import is_folder, is_hidden, unpacking
from nnsim.errors import NnsimError, require


@dataclass(frozen=True)
class HandIn:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self, most: int) -> bytes:
        """A zip may lie about a size, so little more than that is ever read."""
        try:
            with unpacking(), self.open() as file:
                content = file.read(self.size + 1) if self.size <= most else b""
        except (OSError, NotImplementedError) as error:
            raise NnsimError(f"Cannot read it: {getattr(error, 'strerror', None) or error}.") from None
        require(max(self.size, len(content)) <= most, f"It is larger than {most // 10**6:,} MB.")
        require(not content.startswith(b"PK"), "It is a damaged zip, a zip within a zip, or an office file.")
        return content


def _in_zip(path: Path, name: str) -> Iterator[HandIn]:
    try:
        with unpacking():
            archive = zipfile.ZipFile(path)
    except (NnsimError, OSError):
        yield HandIn(name, 100, partial(io.FileIO, path))  # which says what is wrong with it
        return
    for each in sorted(archive.infolist(), key=lambda each: each.filename):
        if not (
            is_folder(each)
            or is_hidden(PurePosixPath(PurePosixPath(each.filename).name))
            or "__MACOSX" in each.filename
        ):
            yield HandIn(f"{name}/{each.filename}", each.file_size, partial(archive.open, each))


def hand_ins(paths: Iterable[Path], but: Iterable[Path] = ()) -> list[HandIn]:
    found, seen = list[HandIn](), {path.resolve() for path in but}
    for given in paths:
        require(given.exists(), f"{given}: There is no such file or folder.")
        inside = (
            path
            for path in given.rglob("*")
            if not (is_hidden(PurePosixPath(path.relative_to(given).as_posix())) or path.is_symlink())
        )
        for path in sorted(inside) if given.is_dir() else [given]:
            if path.is_file() and (path is given or path.resolve() not in seen):
                name = path.relative_to(given).as_posix() if given.is_dir() else path.name
                is_zip = path.suffix.lower() == ".zip"
                found += (
                    _in_zip(path, name) if is_zip else [HandIn(name, path.stat().st_size, partial(io.FileIO, path))]
                )
                require(len(found) <= limits.HAND_INS, f"There are over {limits.HAND_INS:,} files. That is the limit.")
    total = sum(min(each.size, limits.HAND_IN_BYTES) for each in found)
    require(total <= limits.HAND_INS_BYTES, f"They take over {limits.HAND_INS_BYTES // 10**6:,} MB. That is the limit.")
    require(found, "There are no files to mark.")
    return found
