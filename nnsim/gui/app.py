"""Starting Qt, and running or photographing the window."""

import signal
import time
from functools import cache

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from nnsim.gui import theme
from nnsim.gui.window import Window
from nnsim.model.document import Document
from nnsim.model.lessons import FIRST_LAUNCH, read_lesson

_USUAL_SIZE = (1366, 768)


@cache
def start_qt() -> QApplication:
    existing = QApplication.instance()
    app = existing if isinstance(existing, QApplication) else QApplication(["nnsim"])
    app.setApplicationName("nnsim")
    app.setOrganizationName("nnsim")
    theme.apply_theme(app)
    # Python's own collector could run on the worker, and destroy Qt objects there.
    app.setProperty("collector", GarbageCollector())
    threadpool_limits(1, "blas")  # a second thread gains little and changes the last bits
    return app


def run(source: str | None, document: Document | None) -> int:
    app = start_qt()
    theme.use(theme.remembered_look())
    window = Window(document or read_lesson(FIRST_LAUNCH), source)
    window.files.remember()
    screen = app.primaryScreen().availableGeometry()
    window.resize(min(_USUAL_SIZE[0], screen.width()), min(_USUAL_SIZE[1], screen.height()))
    if screen.width() > _USUAL_SIZE[0] and screen.height() > _USUAL_SIZE[1]:
        window.show()
    else:
        window.showMaximized()
    signal.signal(signal.SIGINT, lambda *_: app.closeAllWindows())
    return app.exec()


def settle(window: Window) -> None:
    """Runs the window until the worker has nothing left to do."""
    QApplication.processEvents()
    while not window.controller.idle:
        time.sleep(0.001)
        QApplication.processEvents()
    QApplication.processEvents()  # lays out what the last frame changed
