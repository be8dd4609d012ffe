"""The delay from a click, an edit or a drag to its frame, and the processor time that a paused window takes."""

import time

import contests
import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from windows import opened, training, wait

import nnsim

LEFT = Qt.MouseButton.LeftButton
TRIES = 40


class Stopwatch(QObject):
    """It counts from when an action was due, so a busy window's lateness is included."""

    def __init__(self, window):
        super().__init__()
        self._painted = False
        window.canvas.installEventFilter(self)

    def eventFilter(self, watched, event):
        self._painted |= event.type() == QEvent.Type.Paint
        return False

    def _delay(self, action, number):
        pause, delays = 60 + 7 * number % 50, []
        due = time.perf_counter() + pause / 1000

        def act():
            self._painted = False
            action(number)
            while not self._painted:
                QApplication.processEvents()
            delays.append(1000 * (time.perf_counter() - due))

        timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(act)
        timer.start(pause)
        while not delays:
            wait(0.2)
        return delays[0]

    def report(self, title, action):
        delays = [self._delay(action, number) for number in range(TRIES)]
        print(f"{title}: median {np.median(delays):.0f} ms, longest {max(delays):.0f} ms")


def while_lenet_trains():
    window = training(nnsim.load("lenet5"))
    stopwatch, canvas, rate = Stopwatch(window), window.canvas, window.transport.learning_rate
    outputs = [neuron.key for neuron in window.workspace.document.neurons("output")]

    def click(number):
        QTest.mouseClick(canvas, LEFT, pos=canvas.shapes.centre(outputs[number % 10]).toPoint())

    def edit(number):
        rate.setText(f"0.00{1 + number % 2}")
        QTest.keyClick(rate, Qt.Key.Key_Return)

    stopwatch.report("A click while LeNet-5 trains", click)
    stopwatch.report("An edit while LeNet-5 trains", edit)
    window.discard()


def among_wires():
    window = opened(contests.tangle())
    start = window.canvas.shapes.centre(window.workspace.document.layers[6].keys[4]).toPoint()
    QTest.mousePress(window.canvas, LEFT, pos=start)
    Stopwatch(window).report(
        "Dragging a neuron among 1,100 wires", lambda n: QTest.mouseMove(window.canvas, start + QPoint(10 + n % 9, n))
    )
    assert window.workspace.undo_text.startswith("Move")
    window.discard()


def paused():
    for name in ("spirals", "lenet5"):
        window = opened(nnsim.load(name))
        wait(3)
        before = time.process_time()
        wait(10)
        print(f"Paused on {name}: {(time.process_time() - before) / 10:.2%} of one core")
        window.discard()


if __name__ == "__main__":
    while_lenet_trains()
    among_wires()
    paused()
