"""From starting Python to the first whole frame: nnsim, and an empty PySide6 window with a pyqtgraph plot."""

import compileall
import statistics
import subprocess
import sys
import time

ROUNDS = 11
LEAVING = """
import os
from PySide6.QtCore import QTimer
def leaving(paint):
    return lambda widget, event: paint(widget, event) or QTimer.singleShot(0, lambda: os._exit(0))
"""
OURS = """
import gc
gc.disable()  # as the command does, before it imports the window
from nnsim.gui.canvas.canvas import Canvas
Canvas.paintEvent = leaving(Canvas.paintEvent)
from nnsim.cli import main
main([])
"""
EMPTY = """
import pyqtgraph
from PySide6.QtWidgets import QMainWindow
pyqtgraph.PlotWidget.paintEvent = leaving(pyqtgraph.PlotWidget.paintEvent)
app, window = pyqtgraph.mkQApp(), QMainWindow()
window.setCentralWidget(pyqtgraph.PlotWidget())
window.resize(1280, 720)
window.show()
app.exec()
"""


def seconds(program):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", LEAVING + program], check=True, timeout=60)
    return time.perf_counter() - started


if __name__ == "__main__":
    compileall.compile_dir("nnsim", quiet=1)  # as installing does
    rounds = [(seconds(OURS), seconds(EMPTY)) for _ in range(ROUNDS)]
    ours, empty = map(statistics.median, zip(*rounds, strict=True))
    print(f"Launch: {statistics.median(a / b for a, b in rounds):.2f}× an empty window; {ours:.2f} and {empty:.2f} s")
