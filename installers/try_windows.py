"""Installs the Windows download under Wine, uses it, runs the test suite in it, upgrades it and removes it."""

import shutil
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from runtime import WINDOWS, install_wheels
from trial import focus, quit_window, use_commands, use_window, wait_for
from wine import Wine

PROJECT = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
SETUP = Path(f"dist/nnsim-{PROJECT['version']}-windows-x64.exe").absolute()
_NOT_UNDER_WINE = ("build", "import-linter", "mypy", "pytest-xvfb", "ruff", "types-tqdm")

_FOR_THE_SUITE = "C:\\libraries\nimport sys; sys.modules['_wmi'] = None"  # Wine crashes when asked what system it is


def try_download(wine: Wine) -> None:
    def spelt(path: Path) -> str:
        return "C:\\" + "\\".join(path.relative_to(wine.drive).parts)

    def double_click(path: Path) -> None:
        wine.run("start", spelt(path))

    wine.run(SETUP, "/S")
    (installed,) = wine.drive.glob("users/*/AppData/Local/Programs/nnsim")
    (link,) = wine.drive.glob("users/**/Start Menu/Programs/nnsim.lnk")
    (work := wine.drive / "work").mkdir()
    for key in (".nnsim", "nnsim.document"):  # Windows looks among the user's own kinds of file, and Wine does not
        wine.run("reg", "copy", f"HKCU\\Software\\Classes\\{key}", f"HKCR\\{key}", "/s", "/f")
    wine.end()  # the next session has the new PATH
    use_commands(lambda *words: wine.run("nnsim.exe", *words, cwd=work), work)
    use_window(lambda: double_click(link), double_click, work, spelt)

    double_click(link)
    focus("nnsim$")
    assert wine.run(SETUP, "/S", check=False), "It must not replace a program that is running."
    quit_window()
    wine.end()
    (outdated := installed / "nnsim-runtime/outdated.py").touch()
    (own := installed / "mine.nnsim").touch()
    wine.run(SETUP, "/S")
    assert (outdated.exists(), own.exists()) == (False, True)
    print("It upgrades in place.")

    failures = run_suite(wine, installed / "nnsim-runtime")
    wine.end()
    wine.run(installed / "uninstall.exe", "/S")
    wait_for(lambda: list(installed.iterdir()) == [own] and not link.exists(), "only the user's file to be left")
    print("It uninstalls, and leaves the user's files.")
    sys.exit(failures)


def run_suite(wine: Wine, runtime: Path) -> int:
    """Away from the source, so that it is the installed nnsim that is tested."""
    wanted = [each for each in PROJECT["optional-dependencies"]["test"] if not each.startswith(_NOT_UNDER_WINE)]
    install_wheels(WINDOWS, wine.drive / "libraries", *wanted)
    (runtime / "Lib/site-packages/tests.pth").write_text(_FOR_THE_SUITE)
    checkout = wine.drive / "checkout"
    for folder in ("tests", "docs", "resources"):
        shutil.copytree(folder, checkout / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(file, checkout)
    options = ["--numprocesses=1", "--tb=short", *sys.argv[1:]]  # in a process of their own, so that a crash is named
    return wine.run(runtime / "python.exe", "-m", "pytest", *options, cwd=checkout, timeout=5400, check=False)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        wine = Wine(Path(scratch))
        try:
            wine.set_up()
            try_download(wine)
        finally:
            wine.end()
