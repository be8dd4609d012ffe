"""Seeded random use of the real window, on every kind of document."""

import os
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from builders import values
from driver import LEFT, PLAIN, Button, answer
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit

import nnsim
from nnsim.engine.scores import finish
from nnsim.engine.timeline import Timeline
from nnsim.model.file.writing import encode
from nnsim.model.problems import can_train
from nnsim.parts.part import POSITIONS
from nnsim.text import parse_number, readable

ACTIONS = int(os.environ.get("NNSIM_RANDOM_ACTIONS", "32"))
SEEDS = [int(seed) for seed in os.environ.get("NNSIM_RANDOM_SEEDS", "0").split()]
OFTEN = ["Right"] * 8 + ["Left", "Left", "Esc", "Space", "W", "]", "PgDown", "Down", "J", "Ctrl+Z"]
ASKING = {"new", "save", "quit", "present", "help", "Add note"}  # tried apart, or they wait for an answer


class Monkey:
    def __init__(self, app, seed, path):
        self.app, self.random, self.path = app, np.random.default_rng(seed), path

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
        actions = (action for name, action in self.app.window.menus.actions.items() if name not in ASKING)
        keys = [each.shortcut().toString() for each in actions if not each.text().endswith("…")]
        self.app.press(self.any_of(self.any_of([OFTEN, *[list(filter(None, keys))] * 2])))

    def click_canvas(self):
        if self.app.canvas.isVisible():  # a stage may leave it out
            self.app.click(self.any_of([self.neuron(), self.spot(self.app.canvas)]))

    def wire(self):
        self.app.drag(self.neuron() + QPoint(int(self.app.canvas.shapes.radius), 0), self.neuron())

    def drop(self):
        offered = [label for label, item in self.app.window.parts.items.items() if not item.isHidden()]
        labels = [label for label in self.any_of([offered, self.app.window.parts.items]) if label != "Note"]
        if self.app.window.parts.isVisible():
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

    def scrub(self):
        if (bar := self.app.window.panel.timeline).isVisible():
            self.app.drag(self.spot(bar), self.spot(bar), bar)

    def save(self):
        self.app.window.files.path = self.path
        self.app.canvas.setFocus()
        self.app.workspace.interrupted.emit()
        self.app.settle()
        self.app.press("Ctrl+S")
        self.app.settle()
        assert encode(nnsim.load(self.path)) == encode(self.app.document)

    def restyle(self):
        if self.random.random() < 0.2:
            self.app.canvas.setFocus()
            self.app.press("Ctrl+D")
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def present(self):
        if self.random.random() < 0.3:
            self.app.window.toggle_presenting()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def point(self):
        self.app.hover(self.neuron())

    def change_document(self):
        """With the pointer left where it is."""
        self.point()
        self.app.workspace.interrupted.emit()
        self.app.workspace.mark_saved(self.app.workspace.present)
        name = self.any_of([*LESSONS, None, None])
        self.app.window.files.open_lesson(name) if name else self.app.window.files.new()

    def come_back(self):
        """With no window manager, nothing gives the keyboard back after a popup, or a pasted table's preview."""
        while popup := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            popup.close()
        self.app.window.activateWindow()
        self.app.wait_until(lambda: QApplication.activeWindow() is self.app.window)

    def act(self, *more):
        often = [self.key] * 5 + [self.click_canvas, self.fix, self.open_tab, self.poke_a_view] * 3
        seldom = [self.drop, self.press_a_button, self.choose, self.type, self.change_data, self.scrub, self.save]
        self.any_of([*often, *seldom, self.wire, self.wire, self.restyle, *more])()
        QApplication.processEvents()
        self.come_back()
        if not self.app.window.controller.playing and self.random.random() < 0.3:
            check_views(self.app) if self.random.random() < 0.4 else self.app.settle()


def check_views(app):
    """What is on screen against what the Python functions say of the same document."""
    app.workspace.interrupted.emit()
    app.settle()
    document, window = app.document, app.window
    assert window.canvas.shapes.card_of.keys() == document.places.keys()
    if document.spiking:
        return
    assert window.transport.epoch.text() == f"{document.progress.epoch:,}"
    assert app.workspace.queries.findings["survey"].document is document
    if can_train(document):
        result, losses = nnsim.train(document, updates=0), window.side["loss"]
        expected = None if result.train_loss is None else pytest.approx(result.train_loss, rel=1e-4)
        assert app.workspace.queries.survey.train.finite_loss == expected
        if losses.isVisible() and result.train_loss is not None:
            assert losses.train_value.text() == f"train {readable(app.workspace.queries.survey.train.loss)}"
    table = window.panel.inspector.table
    for index in (
        table.weights.index(0, column) for column in range(min(table.weights.columnCount(), 3) * table.isVisible())
    ):
        if (record := table.weights.record(index)) is not None:
            layer, unit = document.places[(ends := table.weights.ends(index))[1]]
            extra = layer.extras.get(table.weights.headerData(index.column(), Qt.Orientation.Horizontal).lower())
            if table.weights._extra(index) == POSITIONS:
                assert record == layer.extras[POSITIONS][(unit, *table.weights._place(index))]
            else:
                assert record == (
                    document.parameter(*ends, table.weights.port(index)) if extra is None else extra[unit]
                )
            shown = parse_number(index.data(Qt.ItemDataRole.EditRole))
            assert abs(shown) == pytest.approx(abs(record["value"]), rel=1e-3, abs=10.0**-document.view.decimals)


LESSONS = ["circle", "perceptron", "backpropagation", "logic-gates", "spiking-neuron", "gradient-descent", "rosenblatt"]
LESSONS += ["convolution", "next-word", "sentiment"]
KINDS = ["imported-classes", "imported-values", "sequences", "series", "captions", "unfinished"]
SOURCES = LESSONS + [Path(__file__).parents[1] / "fixtures" / "format-1" / f"{kind}.nnsim" for kind in KINDS]
SOURCES += sorted((Path(__file__).parents[1] / "fixtures" / "parts").glob("*.nnsim"))


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: Path(source).stem)
@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_raises_and_nothing_is_lost(launch, tmp_path, seed, source):
    start = nnsim.load(source)
    app = launch(start)
    monkey = Monkey(app, [seed, SOURCES.index(source)], tmp_path / "work.nnsim")
    for _ in range(ACTIONS):
        monkey.act()
    app.canvas.setFocus()
    check_views(app)
    monkey.save()
    end, timeline = encode(app.document), app.workspace.timeline
    for earlier, later in pairwise(timeline.checkpoints[-6:]):
        if not later.edit:
            assert values(finish(Timeline((earlier,)).document_at(later.updates))) == values(later.document)
    while app.workspace.undo_text:
        app.workspace.undo()
    assert encode(app.workspace.present) == encode(start)
    seen = answer(Button.Discard) if app.workspace.modified else None
    app.window.files.open(monkey.path)
    app.settle()
    assert seen != []
    assert encode(app.document) == end
    check_views(app)


@pytest.mark.parametrize("part", range(3))
@pytest.mark.parametrize("seed", SEEDS)
def test_documents_change_while_presenting_and_pointing(launch, tmp_path, seed, part):
    app = launch(["logic-gates", "homework", "attention"][part])
    monkey = Monkey(app, [seed, part], tmp_path / "work.nnsim")
    for _ in range(ACTIONS):
        monkey.act(*[monkey.present, monkey.point, monkey.change_document] * 7)
    check_views(app)
