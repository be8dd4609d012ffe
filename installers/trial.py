"""What a teacher does with a download, in its real window and on its command line."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import nnsim

NAME = "réseau Ж"


def wait_for(condition: Callable[[], object], what: str, seconds: float = 90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"In vain: waited for {what}."
        time.sleep(0.2)
    return found


def xdotool(*words: object) -> str:
    return subprocess.run(["xdotool", *map(str, words)], capture_output=True, text=True, timeout=60).stdout


def windows(title: str) -> list[str]:
    return xdotool("search", "--onlyvisible", "--name", title).split()


def focus(title: str) -> None:
    xdotool("sleep", 1, "windowfocus", wait_for(lambda: windows(title), f"the window “{title}”")[-1], "sleep", 2)


def quit_window() -> None:
    xdotool("key", "ctrl+q")
    wait_for(lambda: not windows("nnsim$"), "the window to close")


def use_window(
    start: Callable[[], object], double_click: Callable[[Path], object], folder: Path, spelt: Callable[[Path], str]
) -> None:
    """`spelt` writes a path as that system does."""
    file = folder / f"{NAME}.nnsim"
    start()
    focus("nnsim$")
    xdotool("key", "slash", "sleep", 1, "type", "--args", 1, "three species", "sleep", 1, "key", "Return")
    focus("penguin")
    xdotool("key", "space", "sleep", 3, "key", "space", "sleep", 1, "key", "ctrl+s")
    focus("^Save as")
    xdotool("key", "ctrl+a", "type", "--delay", 120, "--args", 1, spelt(file), "key", "Return")
    wait_for(file.exists, "the saved file")
    trained = nnsim.load(file).progress.updates
    assert trained > 0
    focus("nnsim$")
    quit_window()

    double_click(file)
    focus("penguin.*seau")
    xdotool("key", "Right", "sleep", 2, "key", "ctrl+s")
    wait_for(lambda: nnsim.load(file).progress.updates > trained, "one more step in the same file")
    quit_window()

    file.write_text('{"nnsim": 999}')
    double_click(file)
    focus("^nnsim$")  # the message
    xdotool("key", "Return")
    focus(". nnsim$")
    quit_window()
    print("The window opens a lesson, trains, saves, reopens, and says why it refuses a file.")


def use_commands(command: Callable[..., str], folder: Path) -> None:
    """`command` runs nnsim in the folder."""
    command("export", "xor", "-o", f"{NAME}.onnx")
    command("export", "xor", "-o", f"{NAME}.pdf", "--what", "slides")
    command("sweep", "xor", "--seeds", "3", "--epochs", "5", "-o", f"{NAME}.csv")
    assert all((folder / f"{NAME}.{kind}").stat().st_size for kind in ("onnx", "pdf"))
    assert len((folder / f"{NAME}.csv").read_text("utf-8").splitlines()) == 4
    print("The command line exports and sweeps.")
