"""Unpacks the Linux download, moves it, and uses it with no Python on the path."""

import os
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from trial import use_commands, use_window

name = f"nnsim-{version('nnsim')}"

with TemporaryDirectory() as scratch:
    home = Path(scratch)
    shutil.unpack_archive(f"dist/{name}-linux-x64.tar.gz", home)
    program = (home / name).rename(home / "moved here é") / "nnsim"
    (home / "bin").mkdir()
    for tool in ("dirname", "readlink"):
        (home / "bin" / tool).symlink_to(shutil.which(tool))
    environment = {key: os.environ[key] for key in ("DISPLAY", "XAUTHORITY") if key in os.environ}
    environment |= {"HOME": scratch, "PATH": str(home / "bin"), "LANG": "C.UTF-8"}

    def start(*arguments: Path) -> None:
        subprocess.Popen([program, *arguments], env=environment, stderr=subprocess.DEVNULL)

    use_commands(lambda *words: subprocess.check_output([program, *words], env=environment, cwd=home), home)
    use_window(start, start, home, str)
