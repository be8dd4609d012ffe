"""Writes the downloads into dist/: for all three systems, or those that are named."""

import io
import plistlib
import shutil
import sys
import zipfile
from importlib.resources import files
from pathlib import Path

from check_macos import check_bundle
from PIL import Image
from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QImageReader
from runtime import LINUX, MACOS, PYTHON, WINDOWS, WORK, assemble, conda_packages, precompile, run

HERE, DIST, STAGE = Path(__file__).parent.absolute(), Path("dist").absolute(), WORK / "stage"
LARGEST_FOR_WINDOWS = 80_000_000
# Qt needs these, and many desktops lack some.
X_HELPERS = ["xcb-util", "xcb-util-cursor", "xcb-util-image", "xcb-util-keysyms", "xcb-util-renderutil", "xcb-util-wm"]


def save_icon(path: Path) -> None:
    reader, png = QImageReader("resources/icon.svg"), QBuffer()
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(png, "PNG")
    Image.open(io.BytesIO(png.data().data())).save(path)


def windows(top: Path) -> None:
    runtime = top / "nnsim/nnsim-runtime"
    licences = assemble(WINDOWS, wheel, runtime)
    (runtime.parent / "LICENCES.txt").write_text(licences, "utf-8-sig", newline="\r\n")
    precompile(python, runtime)
    save_icon(runtime / "nnsim.ico")
    shutil.copy(HERE / "windows/on_path.py", runtime)
    # The launcher that pip makes for commands: distlib's program, a line that names Python, and a zipped script.
    (command := runtime.parent / "bin/nnsim.exe").parent.mkdir()
    start = b'#!<launcher_dir>\\"..\\nnsim-runtime\\python.exe" -I\n'
    with zipfile.ZipFile(script := io.BytesIO(), "w") as archive:
        archive.write("nnsim/__main__.py", "__main__.py")
    command.write_bytes((files("distlib") / "t64.exe").read_bytes() + start + script.getvalue())
    setup, portable = DIST / f"{name}-windows-x64.exe", DIST / f"{name}-windows-x64.zip"
    for source in ("launcher.nsi", "setup.nsi"):
        run(
            "makensis",
            "-WX",
            f"-DVERSION={version}",
            f"-DFILES={runtime.parent}",
            f"-DSETUP={setup}",
            HERE / "windows" / source,
        )
    run("zip", "-qr9", "-FS", portable, "nnsim", cwd=top)
    for made in (setup, portable):
        assert made.stat().st_size <= LARGEST_FOR_WINDOWS, f"{made.name} is too large."


def macos(top: Path) -> None:
    contents = top / "nnsim.app/Contents"
    licences = assemble(MACOS, wheel, contents)
    precompile(python, contents)
    # From this folder Python is the application to macOS, and so gets its name, its icon and the files to open.
    (contents / "bin").rename(contents / "MacOS")
    shutil.copy(HERE / "macos/nnsim", contents / "MacOS")
    (contents / "Resources").mkdir()
    (contents / "Resources/LICENCES.txt").write_text(licences, "utf-8")
    save_icon(contents / "Resources/nnsim.icns")
    facts = plistlib.loads((HERE / "macos/Info.plist").read_bytes())
    versions = dict.fromkeys(["CFBundleVersion", "CFBundleShortVersionString"], version)
    (contents / "Info.plist").write_bytes(plistlib.dumps(facts | versions))
    check_bundle(contents)
    run("zip", "-qry", "-FS", DIST / f"{name}-macos-arm64.zip", "nnsim.app", cwd=top)


def linux(top: Path) -> None:
    runtime, helpers = top / name / "runtime", conda_packages(LINUX, "--no-deps", *X_HELPERS).values()
    (top / name / "LICENCES.txt").write_text(assemble(LINUX, wheel, runtime, helpers), "utf-8")
    precompile(python, runtime)
    for library in (each for helper in helpers for each in helper.glob("lib/*.so.?")):
        shutil.copy(library, runtime / LINUX.library / "site-packages/PySide6/Qt/lib")
    shutil.copy(HERE / "linux/nnsim", top / name)
    run("tar", "--owner=0", "--group=0", "-czf", DIST / f"{name}-linux-x64.tar.gz", name, cwd=top)


builders = {"windows": windows, "macos": macos, "linux": linux}
shutil.rmtree(STAGE, ignore_errors=True)
DIST.mkdir(exist_ok=True)
run(sys.executable, "-m", "build", "--outdir", STAGE, ".")
(wheel,) = STAGE.glob("*.whl")
version = wheel.name.split("-")[1]
name = f"nnsim-{version}"
for package in conda_packages(LINUX, f"python={PYTHON}").values():  # to write the bytecode, which all systems share
    shutil.copytree(package, STAGE / "python", symlinks=True, dirs_exist_ok=True)
python = STAGE / f"python/bin/python{PYTHON}"
for system in sys.argv[1:] or builders:
    builders[system](STAGE / system)
for made in sorted(DIST.glob(f"{name}-*")):
    print(f"{made.name}: {made.stat().st_size / 1e6:.0f} MB")
