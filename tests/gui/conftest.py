import pytest
from driver import Driver
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.gui.app.start import start_qt
from nnsim.gui.app.window import Window
from nnsim.gui.look import style, theme


@pytest.fixture
def launch(qtbot, tmp_path):
    """Opens a window on a document, a file or a lesson, and returns its driver."""
    start_qt()
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    windows = []

    def open_window(source):
        window = Window(nnsim.load(source), None if isinstance(source, nnsim.Document) else str(source))
        windows.append(window)
        window.setGeometry(0, 0, 1280, 720)
        window.show()
        qtbot.waitExposed(window)
        window.activateWindow()
        driver = Driver(window)
        driver.wait_until(window.isActiveWindow)
        driver.settle()
        return driver

    yield open_window
    for window in windows:
        window.discard()
    style.use(theme.Look())
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
