"""How steadily the real window paints while 2-8-8-1 or a named lesson trains, and how much memory it takes."""

import sys
import time

import contests
import numpy as np
from memory import peak_megabytes
from PySide6.QtCore import QEvent, QObject, QTimer
from windows import endless, training, wait

import nnsim

WARM_UP, SECONDS, HEARTBEAT_MS = 2, 20, 100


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
    document = nnsim.load(sys.argv[1]) if sys.argv[1:] else contests.small()
    window = training(document)
    wait(WARM_UP)
    clock, ticks, heartbeat = PaintClock(window), [], QTimer(interval=HEARTBEAT_MS)
    heartbeat.timeout.connect(lambda: ticks.append(time.perf_counter()))
    heartbeat.start()
    wait(SECONDS)
    window.discard()
    memory = peak_megabytes()
    headless = nnsim.train(endless(document), updates=1000 if document.has_maps else 200_000)
    times, updates = np.array(clock.frames).T
    median, worst = np.percentile(1000 * np.diff(times), [50, 99])
    live, alone = np.ptp(updates) / np.ptp(times), headless.updates / headless.seconds
    print(f"Frames a second: {(len(times) - 1) / np.ptp(times):.1f}")
    print(f"Frame interval: median {median:.1f} ms, 99th percentile {worst:.1f} ms ({worst / median:.2f} times)")
    print(f"Longest wait for the window: {1000 * np.diff(ticks).max() - HEARTBEAT_MS:.0f} ms")
    print(f"Updates a second: {live:,.0f} in the window, {alone:,.0f} without ({live / alone:.0%})")
    print(f"Peak memory: {memory:.0f} MB")


if __name__ == "__main__":
    main()
