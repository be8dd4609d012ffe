"""Starting Qt, and running or photographing the window."""

import signal
import time
from functools import cache
from pathlib import Path

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from nnsim.gui import theme
from nnsim.gui.window import Window
from nnsim.model.document import Document
from nnsim.model.file.checks import at
from nnsim.model.file.writing import replace_file
from nnsim.model.lessons import FIRST_LAUNCH, read_lesson
from nnsim.model.problems import require_trainable
from nnsim.model.settings import require

_USUAL_SIZE = (1366, 768)
_LARGEST_PICTURE = 8000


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


def render_window(source: str, document: Document, size: tuple[int, int], steps: int, output: Path) -> None:
    smallest = theme.SMALLEST_WINDOW
    require(
        all(least <= side <= _LARGEST_PICTURE for least, side in zip(smallest, size, strict=True)),
        f"--size: It must be from {smallest[0]}x{smallest[1]} to {_LARGEST_PICTURE}x{_LARGEST_PICTURE}.",
    )
    if steps and not document.spiking:
        with at(source):
            require_trainable(document)
    start_qt()
    window = Window(document, source)
    try:
        window.resize(*size)
        window.show()
        for _ in range(steps):
            window.controller.step()
        settle(window)
        window.canvas.finish_animation()
        window.side.plane_panel.plane.unit.finish_turning()
        picture = QBuffer()
        window.grab().save(picture, "PNG")
    finally:
        window.controller.shut_down()
    replace_file(output, bytes(picture.data().data()))
