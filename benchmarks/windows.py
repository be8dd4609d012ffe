"""The real window, for the benchmarks that need one."""

import math

from PySide6.QtCore import QEventLoop, QTimer

from nnsim.gui.app.start import settle, start_qt
from nnsim.gui.app.window import Window
from nnsim.model.edits.weights import replay, set_training


def opened(document):
    start_qt()
    window = Window(document)
    window.resize(1280, 720)
    window.show()
    settle(window)
    return window


def endless(document):
    return set_training(replay(document), epochs=10**9)


def training(document):
    window = opened(endless(document))
    window.controller.set_speed(math.inf)
    window.controller.toggle()
    return window


def wait(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
