"""Starting Qt, and running the window."""

import ctypes
import gc
import os
import signal
import sys
import time
from functools import cache
from pathlib import Path
from typing import NoReturn

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, QSettings, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from nnsim.gui.app.error_reporter import ErrorReporter, start_log
from nnsim.gui.app.window import Window
from nnsim.gui.look import style, theme
from nnsim.model.document import Document
from nnsim.model.lessons import FIRST_LAUNCH, read_lesson


class Application(QApplication):
    """macOS tells a program by an event which file was double-clicked, or dropped on its icon."""

    file_wanted = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_wanted.emit(Path(event.file()))
            return True
        return super().event(event)


@cache
def start_qt() -> QApplication:
    existing = QApplication.instance()
    # macOS would take the arguments for files to open, unless Qt knew them.
    arguments = sys.orig_argv if sys.platform == "darwin" else ["nnsim"]
    app = existing if isinstance(existing, QApplication) else Application(arguments)
    app.setApplicationName("nnsim")
    app.setOrganizationName("nnsim")
    style.apply_theme(app)
    # Python's own collector could run on the worker, and destroy Qt objects there.
    app.setProperty("collector", GarbageCollector())
    threadpool_limits(1, "blas")  # a second thread gains little and changes the last bits
    return app


def run(source: str | None, document: Document | None, dropped: Path | None = None) -> NoReturn:
    """`dropped` is a file that is no sound document. The window imports it, or says what is wrong."""
    if sys.platform == "win32":  # or the taskbar shows Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("nnsim")
    app = start_qt()
    start_log()
    style.use(theme.remembered_look())
    window = Window(document or read_lesson(FIRST_LAUNCH), source)
    ErrorReporter(window, window.workspace.interrupted.emit)
    window.files.remember()
    window.restore_layout()
    window.show()
    window.files.autosave.start()
    if source:
        window.files.offer_left_lesson()
    if dropped:
        window.receive(dropped)
    QTimer.singleShot(0, window.files.offer_draft)
    if isinstance(app, Application):
        app.file_wanted.connect(window.receive)
    signal.signal(signal.SIGINT, lambda *_: app.closeAllWindows())
    gc.freeze()  # the libraries' objects, which every full collection would walk again
    status = app.exec()
    QSettings().sync()
    os._exit(status)  # a thread may be deep in a long product, whose result nobody wants


def settle(window: Window) -> None:
    """Runs the window until it has nothing left to read or compute."""
    QApplication.processEvents()
    while window.files.job.busy or window.files.saving.busy or not window.controller.idle:
        time.sleep(0.001)
        QApplication.processEvents()
    QApplication.processEvents()  # lays out what the last frame changed
