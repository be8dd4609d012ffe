"""Checks made before Qt starts, because Qt aborts, and blames the wrong thing, when it cannot."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from nnsim.errors import NnsimError

_WITHOUT_DISPLAY = "These commands need none: nnsim lessons, train, predict, sweep, trace, data, render and export."


def use_no_display() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform == "win32":  # where this platform knows no fonts, and would draw other scripts as boxes
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["SYSTEMROOT"], "Fonts")))
    _require_libraries("offscreen")


def has_display() -> bool:
    """Windows and macOS always have one."""
    return not _needs_x() or bool(os.environ.get("DISPLAY"))


def _needs_x() -> bool:
    chosen = os.environ.get("QT_QPA_PLATFORM", "xcb")
    return sys.platform not in ("win32", "darwin") and chosen == "xcb" and not os.environ.get("WAYLAND_DISPLAY")


def require_display() -> None:
    if not _needs_x():
        return
    if not has_display():
        raise NnsimError(f"There is no display to open the window on. {_WITHOUT_DISPLAY}")
    _require_libraries("xcb")
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise NnsimError(f"The display {os.environ['DISPLAY']} does not answer. {_WITHOUT_DISPLAY}")


def _require_libraries(platform: str) -> None:
    spec = find_spec("PySide6")
    plugin = Path(spec.origin if spec and spec.origin else "").parent / f"Qt/plugins/platforms/libq{platform}.so"
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        advice = "Install the package that has it. In a clone on Debian or Ubuntu, “make run” does."
        raise NnsimError(f"Qt lacks a system library ({error}). {advice}") from None
