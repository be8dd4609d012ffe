"""Seeded random use of the real window, on every kind of document."""

import os
from itertools import pairwise

import numpy as np
import pytest
from builders import garden, random_loops, values
from driver import LEFT, PLAIN
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit

import nnsim
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.engine.scores import finish
from nnsim.engine.timeline import Timeline
from nnsim.model.edits.fitting_network import network_for
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode

ACTIONS = int(os.environ.get("NNSIM_RANDOM_ACTIONS", "50"))
FIRST_SEED = int(os.environ.get("NNSIM_RANDOM_SEED", "0"))
KEYS = ["Right"] * 6 + ["Left", "Left", "M", "Space", "Del", "Ctrl+Z", "Ctrl+Shift+Z", "Esc", "W", "W", "R", "Shift+R"]
KEYS += ["I", "N", "L", "O", "+", "-", "P", "U", "]", "]", "[", "Ctrl+R", "H", "Ctrl+C", "Ctrl+V", "Ctrl+L"]


class Monkey:
    def __init__(self, app, seed):
        self.app, self.random = app, np.random.default_rng(seed)

    def any_of(self, things):
        return things[self.random.integers(len(things))]

    def spot(self, widget):
        return QPoint(*(int(self.random.integers(max(side, 1))) for side in (widget.width(), widget.height())))

    def showing(self, kind):
        return [each for each in self.app.window.findChildren(kind) if each.isVisible() and each.isEnabled()]

    def neuron(self):
        keys = list(self.app.document.places)
        return self.app.canvas.shapes.centre(self.any_of(keys)).toPoint() if keys else self.spot(self.app.canvas)

    def key(self):
        self.app.canvas.setFocus()
        self.app.press(self.any_of(KEYS))

    def click_canvas(self):
        self.app.click(self.any_of([self.neuron(), self.spot(self.app.canvas)]))

    def wire(self):
        self.app.drag(self.neuron() + QPoint(int(self.app.canvas.shapes.radius), 0), self.neuron())

    def drop(self):
        labels = [label for label in self.app.window.parts.items if label not in ("Note", "Izhikevich")]
        self.app.drop(self.any_of(labels), self.spot(self.app.canvas))

    def fix(self):
        if self.app.canvas.banner.fix_button.isVisible():
            self.app.click(self.app.canvas.banner.fix_button)

    def open_tab(self):
        tabs = self.any_of([self.app.window.side.upper, self.app.window.side.lower])
        tabs.show_first_of(self.any_of(tabs.names), tabs.current)

    def poke_a_view(self):
        window = self.app.window
        area = self.any_of([window.side.upper, window.side.upper, window.side.lower, window.panel])
        start = self.spot(area) if area is not window.panel else self.spot(area) + QPoint(0, 30)
        widget = area.childAt(start)
        if widget and not isinstance(widget, QAbstractButton | QComboBox):
            self.app.hover(widget.mapFrom(area, start), widget)
            self.app.drag(
                widget.mapFrom(area, start), self.any_of([widget.mapFrom(area, start), self.spot(widget)]), widget
            )

    def press_a_button(self):
        ours = [
            each
            for each in self.showing(QAbstractButton)
            if not each.text().endswith(("…", "starts", "each", "Note", "Lessons", "Present", "words"))
        ]
        button = self.any_of([each for each in ours if each is not self.app.window.transport.data])
        QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))

    def choose(self):
        if combos := [each for each in self.showing(QComboBox) if each.count()]:
            combo = self.any_of(combos)
            self.app.choose(combo, combo.itemText(int(self.random.integers(combo.count()))))

    def type(self):
        if fields := self.showing(QLineEdit):
            field = self.any_of(fields)
            field.setFocus()
            field.selectAll()
            QTest.keyClicks(field, self.any_of(["0", "1", "-2", "0.5", "30", "1e9", "<b>"]))
            self.app.press("Return")

    def change_data(self):
        if self.app.window.transport.data.isVisible():
            self.app.click(self.app.window.transport.data)
            thumbnails = self.app.window.transport.data_picker.thumbnails
            slow = ("letters", "shapes", "mnist", "fashion", "captions")
            self.app.click(thumbnails[self.any_of([name for name in thumbnails if name not in slow])])

    def act(self):
        often = [self.key] * 5 + [self.click_canvas, self.fix, self.open_tab, self.poke_a_view] * 3
        self.any_of(
            [*often, self.wire, self.wire, self.drop, self.press_a_button, self.choose, self.type, self.change_data]
        )()
        QApplication.processEvents()
        if not self.app.window.controller.playing and self.random.random() < 0.3:
            self.app.settle()
        assert not any("could not" in problem.message for problem in self.app.workspace.notices)


def imported(target):
    plan = read_plan(garden().encode(), Options())
    return network_for(prepare(plan.with_role(plan.find(target), "target"), "garden.csv"), "garden")


SOURCES = ["circle", "perceptron", "backpropagation", "logic-gates", "spiking-neuron", "gradient-descent", "rosenblatt"]


@pytest.mark.parametrize(
    "source", [*SOURCES, "convolution", "next-word", "sentiment", "loops", "imported species", "imported price"]
)
def test_nothing_raises_and_undoing_everything_restores_the_start(launch, source):
    start = (
        imported(source.split()[1])
        if source.startswith("imported")
        else random_loops(1, False)
        if source == "loops"
        else nnsim.load(source)
    )
    app = launch(start)
    monkey = Monkey(app, [FIRST_SEED, len(source)])
    for _ in range(ACTIONS):
        monkey.act()
    app.canvas.setFocus()
    app.workspace.interrupted.emit()
    assert encode(decode(encode(app.document))) == encode(app.document)
    timeline = app.workspace.timeline
    for earlier, later in pairwise(timeline.checkpoints[-6:]):
        if not later.edit:
            assert values(finish(Timeline((earlier,)).document_at(later.updates))) == values(later.document)
    while app.workspace.undo_text:
        app.workspace.undo()
    assert encode(app.workspace.present) == encode(start)
