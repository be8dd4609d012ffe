"""For each everyday action: the longest that it holds the window, and how long until all is done, in ms.

Name large documents or lessons, or none for all of the former.
"""

import math
import sys
import time
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import large
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from windows import opened, wait

import nnsim
from nnsim.model.edits.layout import set_view
from nnsim.model.edits.weights import set_training

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 2  # seconds. The error surface, for one, fills in for longer.


def is_busy(window):
    return window.files.job.busy or window.files.saving.busy or not window.controller.idle


def timed(window, action, lasting=0.0):
    ticks, heartbeat = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heartbeat.timeout.connect(lambda: ticks.append(time.perf_counter()))
    heartbeat.start()
    action()
    wait(lasting or 0.01)
    while not lasting and is_busy(window) and ticks[-1] < ticks[0] + PATIENCE:
        wait(0.01)
    ticks.append(time.perf_counter())
    return max(later - earlier for earlier, later in pairwise(ticks)), ticks[-1] - ticks[0]


def actions(window, folder):
    workspace, canvas, controller = window.workspace, window.canvas, window.controller
    place = canvas.shapes.centre(workspace.document.layers[-1].keys[0]).toPoint()

    def drag():
        QTest.mousePress(canvas, LEFT, pos=place)
        QTest.mouseMove(canvas, place + QPoint(0, 20))
        QTest.mouseRelease(canvas, LEFT, pos=place + QPoint(0, 20))

    def play():
        controller.set_speed(math.inf)
        controller.toggle()

    def save():
        window.files.path = folder / "work.nnsim"
        window.menus.actions["save"].trigger()

    yield "click", lambda: QTest.mouseClick(canvas, LEFT, pos=place)
    yield "drag", drag
    yield "edit", lambda: workspace.apply("Edit", lambda document: set_training(document, learning_rate=0.002))
    yield "undo", workspace.undo
    yield (
        "by calculation",
        lambda: workspace.apply("Step by", lambda document: set_view(document, step_by="calculation")),
    )
    yield "first step", controller.step
    yield "next step", controller.step
    yield "play", play, 2
    yield "pause", controller.pause
    yield "save", save
    for tabs in (window.side.upper, window.side.lower):
        for name in tabs.titles():
            yield name, lambda tabs=tabs, name=name: tabs.show_first_of(name)
    yield "reopen", lambda: window.files.open(window.files.path)


def measure(name):
    window = opened(getattr(large, name)() if hasattr(large, name) else nnsim.load(name))
    with TemporaryDirectory() as folder:
        times = {title: timed(window, *action) for title, *action in actions(window, Path(folder))}
    window.discard()
    print(
        f"{name}: "
        + "; ".join(f"{title} {1000 * held:.0f}, {1000 * whole:.0f}" for title, (held, whole) in times.items())
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["scattered", "text", "sequence", "table", "million"]:
        measure(name)
