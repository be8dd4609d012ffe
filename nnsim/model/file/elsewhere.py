"""Handing a document to another nnsim process, which has a Qt of its own to draw it with."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from nnsim.errors import require
from nnsim.model.document import Document
from nnsim.model.file.writing import encode


def run_nnsim(
    arguments: Sequence[str], given: bytes | None = None, meanwhile: Callable[[], object] = lambda: None
) -> None:
    """`given` is its standard input. `meanwhile` is called ten times a second, and may raise to end it."""
    command = [sys.executable, "-I" if sys.flags.isolated else "-P", "-m", "nnsim", *arguments]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # so that it finds what this process found
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        try:
            with suppress(BrokenPipeError):  # it has failed, and will say why
                assert process.stdin
                process.stdin.write(given or b"")
            said = None
            while said is None:
                meanwhile()
                with suppress(subprocess.TimeoutExpired):
                    said = process.communicate(timeout=0.1)[1].decode(errors="replace")
        finally:
            process.kill()
    cause = said.rpartition("nnsim: ")[2].removeprefix("-: ").strip()
    require(not process.returncode, cause or f"nnsim {arguments[0]} ended without saying why.")


def made_elsewhere(
    document: Document, arguments: Sequence[str], suffix: str, meanwhile: Callable[[], object] = lambda: None
) -> bytes:
    """The file that a command writes for this document."""
    with TemporaryDirectory() as folder:
        output = Path(folder, "made" + suffix)
        run_nnsim([*arguments, "-", "-o", str(output)], encode(document), meanwhile)
        return output.read_bytes()
