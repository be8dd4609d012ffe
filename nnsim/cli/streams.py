"""Standard output and error, which a program started by a double-click may not have."""

import io
import os
import stat
import sys
from pathlib import Path


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="replace"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):  # names such as x₁ are not in Windows' code pages
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def errors_are_read() -> bool:
    """By a person at a terminal, or by a program through a pipe. A desktop sends them to a log, or nowhere."""
    stream = sys.__stderr__
    return stream is not None and (stream.isatty() or stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode))
