"""Errors that nobody expected: each is logged, and told once, calmly, with the work left open."""

from __future__ import annotations

import faulthandler
import logging
import platform
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QStandardPaths, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from nnsim.gui import theme
from nnsim.gui.widgets.basic import Text, button, column, row

if TYPE_CHECKING:
    from nnsim.gui.window import Window

_LOG_BYTES = 1_000_000
_MESSAGE = "Something went wrong inside nnsim. Training is paused, and your work is as you left it.\nYou can carry on."


def own_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))


def report(error: BaseException) -> None:
    sys.excepthook(type(error), error, error.__traceback__)


@contextmanager
def reporting() -> Iterator[None]:
    """For work whose failure must not stop what comes after it."""
    try:
        yield
    except Exception as error:
        report(error)


def start_log() -> None:
    with suppress(OSError):  # with nowhere to write, errors still go to the terminal
        own_folder().mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(own_folder() / "nnsim.log", "a", _LOG_BYTES, 1, "utf-8", errors="backslashreplace")
        logging.basicConfig(format="%(asctime)s %(message)s", handlers=[log, logging.StreamHandler()])
        faulthandler.enable(log.stream or sys.stderr)


class MishapDialog(QDialog):
    def __init__(self, parent: QWidget, details: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("nnsim")
        self.details = QPlainTextEdit(details, readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        self.details.setFont(theme.font(theme.SMALL))
        self.details.hide()
        self.copy_button = button(
            "Copy details", lambda: QApplication.clipboard().setText(details), "To paste into a report"
        )
        self.close_button = button("Carry on", self.accept, "Close this message", "main")
        show = button("Show details", self.details.show, "Where in nnsim it happened")
        buttons = row(show, self.copy_button, None, self.close_button)
        self.setLayout(column(Text(_MESSAGE), self.details, buttons, spacing=14, margins=(18, 16, 18, 14)))
        self.close_button.setFocus()


class Mishaps(QObject):
    """It takes the errors of every thread."""

    _happened = Signal(str)

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._seen: set[object] = set()
        self.dialog: MishapDialog | None = None
        self._happened.connect(self._tell, Qt.ConnectionType.QueuedConnection)  # never from inside a paint
        sys.excepthook = lambda kind, error, trace: self._note(error)
        threading.excepthook = lambda failure: self._note(failure.exc_value or failure.exc_type())

    def _note(self, error: BaseException) -> None:
        """A view that fails at every frame is told of once, so that the class can go on without it."""
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if (kind := (type(error), *places[-1:])) in self._seen:
            return
        self._seen.add(kind)
        from importlib.metadata import version  # which is slow to import

        versions = ", ".join(f"{name} {version(name)}" for name in ("nnsim", "numpy", "PySide6-Essentials"))
        details = f"{versions}, Python {platform.python_version()}, {platform.platform()}\n"
        details += "".join(traceback.format_exception(error))
        logging.error("%s", details)
        self._happened.emit(details)

    def _tell(self, details: str) -> None:
        with reporting():
            self._window.controller.pause()
        if not (self.dialog and self.dialog.isVisible()):
            self.dialog = MishapDialog(self._window, details)
            self.dialog.open()
