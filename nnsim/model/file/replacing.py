"""Replacing a file all or nothing, and telling whether another program has."""

import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from nnsim.errors import NnsimError, require

Stamp = tuple[int, int, int] | None

_LONGEST_SAVE = 600  # seconds
_LONGEST_HOLD = 2  # seconds


def stamp_of(path: Path) -> Stamp:
    """It changes whenever the file is written. None if there is no file."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size, facts.st_ino


def is_same_file(one: Path, other: Path) -> bool:
    """Names cannot tell: on Windows and macOS their letter case does not matter."""
    return one.exists() and other.exists() and one.samefile(other)


def require_writable(path: Path) -> None:
    """Finds what would stop a save before the work, not after it."""
    require(path.parent.is_dir(), f"{path}: Cannot save it: there is no folder {path.parent}.")
    _require_not_read_only(path)
    require(
        os.access(Path(os.path.realpath(path)).parent, os.W_OK), f"{path}: Cannot save it: the folder is read-only."
    )


def _require_not_read_only(path: Path) -> None:
    require(os.access(path, os.W_OK) or not os.access(path, os.F_OK), f"{path}: Cannot save it: the file is read-only.")


def replace_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    """If anything fails, the old file is left whole."""
    _require_not_read_only(path)
    target = Path(os.path.realpath(path))
    sweep(target)
    draft = target.parent / f"{_prefix(target)}{secrets.token_hex(4)}.tmp"
    try:
        with draft.open("xb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        _move_when_free(draft, target)
    except OSError as error:
        raise NnsimError(f"{path}: Cannot save it: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _move_when_free(draft: Path, target: Path) -> None:
    """Windows refuses while another program has either file open, as a virus scanner does for a moment."""
    deadline = time.monotonic() + _LONGEST_HOLD
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(0.02)
    draft.replace(target)


def sweep(target: Path) -> None:
    """Removes what killed saves left beside it: those of this file, and any too old to be under way."""
    with suppress(OSError):
        for draft in target.parent.glob(".nnsim-*.tmp"):
            if draft.name.startswith(_prefix(target)) or draft.stat().st_mtime < time.time() - _LONGEST_SAVE:
                draft.unlink()


def _prefix(target: Path) -> str:
    return f".nnsim-{zlib.crc32(os.fsencode(target.name)):08x}-"
