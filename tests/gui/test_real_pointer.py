"""The whole task on a real X display, with xdotool moving the real pointer."""

import shutil
import subprocess

import pytest
from builders import GATE_INPUTS, wires
from driver import whole
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import nnsim


class Pointer:
    def __init__(self, app):
        self.app = app

    def send(self, *words):
        process = subprocess.Popen(["xdotool", *map(str, words), "sleep", "0.08"])
        self.app.wait_until(lambda: process.poll() is not None)
        assert process.returncode == 0

    def where(self, target):
        if hasattr(target, "isVisible"):
            return target.mapToGlobal(target.rect().center()).toTuple()
        return self.app.canvas.mapToGlobal(whole(target)).toTuple()

    def click(self, target):
        self.send("mousemove", *self.where(target), "sleep", 0.03, "click", 1)

    def drag(self, start, end):
        (x, y), (far_x, far_y) = self.where(start), self.where(end)
        self.send("mousemove", x, y, "sleep", 0.03, "mousedown", 1, "mousemove", (x + far_x) // 2, (y + far_y) // 2)
        self.send("mousemove", far_x, far_y, "sleep", 0.03, "mouseup", 1)

    def in_file_dialog(self, keys, path):
        def type_path():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                return
            timer.stop()
            try:
                dialog.activateWindow()
                self.app.wait_until(dialog.isActiveWindow)
                self.send("key", "ctrl+a", "type", "--delay", 4, "--args", 1, path, "key", "Return")
                self.app.wait_until(dialog.isHidden, 5)
            except AssertionError:
                dialog.reject()
                raise

        timer = QTimer(interval=20)
        timer.timeout.connect(type_path)
        timer.start()
        self.send("key", keys)
        self.app.wait_until(lambda: not timer.isActive() and QApplication.activeModalWidget() is None)
        self.app.window.activateWindow()
        self.app.wait_until(self.app.window.isActiveWindow)


def test_xor_from_an_empty_canvas(launch, tmp_path):
    if QApplication.platformName() != "xcb" or not shutil.which("xdotool"):
        pytest.skip("needs an X display and xdotool, which `make test` provides on Linux")
    app = launch("circle")
    pointer, window = Pointer(app), app.window
    pointer.send("key", "ctrl+n")
    assert not app.document.layers
    pointer.click(window.transport.data)
    pointer.click(window.transport.data_picker.thumbnails["xor"])
    for part, place in (("Input", (130, 200)), ("Input", (134, 290)), ("Layer", (390, 250)), ("Output", (640, 250))):
        pointer.drag(window.parts.items[part], place)
    pointer.drag(app.card("x₁").buttons()["wire"], app.centre("h₂"))
    for name in ("h₁", "h₂", "h₃", "h₄"):
        pointer.drag(app.rim(name), app.centre("y"))
    assert len(wires(app.document)) == 12

    pointer.click(window.transport.play)
    app.wait_until(lambda: window.side.score.text() == "4 of 4 points right" and app.document.progress.epoch > 60)
    pointer.send("key", "space")
    app.settle()
    outputs = [nnsim.predict(app.document, row).outputs[0] for row in GATE_INPUTS]
    assert [round(output) for output in outputs] == [0, 1, 1, 0]

    pointer.in_file_dialog("ctrl+s", tmp_path / "xor")
    pointer.send("key", "ctrl+n")
    assert not app.document.layers
    pointer.in_file_dialog("ctrl+o", tmp_path / "xor.nnsim")
    app.settle()
    assert [nnsim.predict(app.document, row).outputs[0] for row in GATE_INPUTS] == outputs
    assert window.side.score.text() == "4 of 4 points right"
