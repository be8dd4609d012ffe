"""How steadily the real window paints while 2-8-8-1 or a named lesson trains, and how much memory it takes."""

import json
import math
import sys
import time

import numpy as np
from memory import peak_megabytes
from PySide6.QtCore import QEvent, QObject, QTimer

import nnsim
from nnsim.gui.app import start_qt
from nnsim.gui.window import Window
from nnsim.model.edits.weights import replay, set_training
from nnsim.model.file.reading import decode

WARM_UP, SECONDS, HEARTBEAT_MS = 2, 20, 100
NETWORK = {
    "nnsim": 1,
    "layers": [
        {"id": "x", "shape": [2], "role": "input"},
        {"id": "h", "shape": [8], "activation": "tanh"},
        {"id": "h2", "shape": [8], "activation": "tanh"},
        {"id": "y", "shape": [1], "role": "output", "activation": "logistic"},
    ],
    "connections": [{"from": "x", "to": "h"}, {"from": "h", "to": "h2"}, {"from": "h2", "to": "y"}],
    "data": {"name": "circle"},
    "training": {"loss": "cross_entropy", "learning_rate": 0.03, "batch": 10},
}


class PaintClock(QObject):
    def __init__(self, window):
        super().__init__()
        self.window, self.frames = window, []
        window.canvas.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.frames.append((time.perf_counter(), self.window.workspace.document.progress.updates))
        return False


def main():
    document = nnsim.load(sys.argv[1]) if sys.argv[1:] else decode(json.dumps(NETWORK).encode())
    document = set_training(replay(document), epochs=10**9)
    headless = nnsim.train(document, updates=300 if document.has_maps else 20_000)
    app = start_qt()
    window = Window(document)
    window.resize(1280, 720)
    window.show()
    clock = PaintClock(window)
    ticks, heartbeat = [], QTimer(interval=HEARTBEAT_MS)
    heartbeat.timeout.connect(lambda: ticks.append(time.perf_counter()))
    QTimer.singleShot(1000 * WARM_UP, heartbeat.start)
    window.controller.set_speed(math.inf)
    window.controller.toggle()
    QTimer.singleShot(1000 * WARM_UP, clock.frames.clear)
    QTimer.singleShot(1000 * (WARM_UP + SECONDS), app.exit)
    app.exec()
    window.controller.shut_down()
    times, updates = np.array(clock.frames).T
    median, worst = np.percentile(1000 * np.diff(times), [50, 99])
    live, alone = np.ptp(updates) / np.ptp(times), headless.updates / headless.seconds
    print(f"Frames a second: {(len(times) - 1) / np.ptp(times):.1f}")
    print(f"Frame interval: median {median:.1f} ms, 99th percentile {worst:.1f} ms ({worst / median:.2f} times)")
    print(f"Longest wait for the window: {1000 * np.diff(ticks).max() - HEARTBEAT_MS:.0f} ms")
    print(f"Updates a second: {live:,.0f} in the window, {alone:,.0f} without ({live / alone:.0%})")
    print(f"Peak memory: {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
