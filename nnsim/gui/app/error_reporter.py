"""Errors that nobody expected: each is logged, and told once, calmly, with the work left open."""

from __future__ import annotations

import faulthandler
import logging
import platform
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from nnsim.gui.look import theme
from nnsim.gui.storage.autosave import own_folder
from nnsim.gui.widgets.basic import Text, button, column, row
from nnsim.gui.workspace.reporting import reporting

_LOG_BYTES = 1_000_000
_MESSAGE = "Something went wrong inside nnsim. Training is paused, and your work is as you left it.\nYou can carry on."


def start_log() -> None:
    with suppress(OSError):  # with nowhere to write, errors still go to the terminal
        own_folder().mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(own_folder() / "nnsim.log", "a", _LOG_BYTES, 1, "utf-8", errors="backslashreplace")
        logging.basicConfig(format="%(asctime)s %(message)s", handlers=[log, logging.StreamHandler()])
        faulthandler.enable(log.stream or sys.stderr)


class ErrorDialog(QDialog):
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


class ErrorReporter(QObject):
    """It takes the errors of every thread."""

    _happened = Signal(str)

    def __init__(self, window: QWidget, pause: Callable[[], object]) -> None:
        super().__init__(window)
        self._window, self._pause = window, pause
        self._seen: set[object] = set()
        self.dialog: ErrorDialog | None = None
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
            self._pause()
        if not (self.dialog and self.dialog.isVisible()):
            self.dialog = ErrorDialog(self._window, details)
            self.dialog.open()
