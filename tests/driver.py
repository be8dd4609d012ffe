"""Works the real window with mouse and key events."""

import time

from builders import key
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from nnsim.gui.app.start import settle
from nnsim.gui.parts.table import ITEMS

Button = QMessageBox.StandardButton
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def at(plot, x, y):
    """Where a point of a plot is in its widget."""
    return QPointF(plot.mapFromScene(plot.to_scene((x, y))))


def answer(button):
    """Presses a button of the next message box, and returns a list that its text lands in."""
    seen = []

    def press():
        if not isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            QTimer.singleShot(5, press)
            return
        seen.append(box.text())
        QTest.mouseClick(box.button(button), LEFT)

    QTimer.singleShot(0, press)
    return seen


def whole(point):
    return point.toPoint() if isinstance(point, QPointF) else QPoint(*point) if isinstance(point, tuple) else point


class Driver:
    def __init__(self, window):
        self.window, self.workspace = window, window.workspace

    @property
    def canvas(self):
        return self.window.canvas

    @property
    def document(self):
        return self.workspace.document

    @property
    def selected(self):
        return set(self.document.names(self.workspace.selection.neurons))

    def settle(self):
        settle(self.window)

    def wait_until(self, condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the window never got there"
            QApplication.processEvents()
            time.sleep(0.002)

    def centre(self, name):
        return self.canvas.shapes.centre(key(self.document, name))

    def rim(self, name):
        return self.centre(name) + QPointF(self.canvas.shapes.radius, 0)

    def card(self, name):
        return self.canvas.shapes.card_of[key(self.document, name)]

    def on_wire(self, source, target, along=0.5):
        wire = key(self.document, source), key(self.document, target)
        (bundle,) = (bundle for bundle in self.canvas.shapes.bundles if wire in bundle.wires)
        return bundle.lines[bundle.wires.index(wire)].pointAt(along)

    def click(self, target, widget=None, modifier=PLAIN, button=LEFT):
        """A widget, or a point of one. Points are on the canvas unless told otherwise."""
        if hasattr(target, "isVisible"):
            widget, target = target, QPoint(min(10, target.width() // 2), target.height() // 2)
        widget = widget or self.canvas
        assert widget.isVisible()
        QTest.mouseClick(widget, button, modifier, whole(target))
        QApplication.processEvents()

    def hover(self, point, widget=None):
        widget = widget or self.canvas
        QTest.mouseMove(self.window.windowHandle(), widget.mapTo(self.window, whole(point)))
        QApplication.processEvents()

    def drag(self, start, end, widget=None, button=LEFT, release=True):
        widget, start, end = widget or self.canvas, whole(start), whole(end)
        QTest.mousePress(widget, button, PLAIN, start)
        for step in range(1, 5):
            QTest.mouseMove(widget, start + (end - start) * (step / 4))
            QApplication.processEvents()
        if release:
            self.release(end, widget, button)

    def release(self, point, widget=None, button=LEFT):
        QTest.mouseRelease(widget or self.canvas, button, PLAIN, whole(point))
        QApplication.processEvents()

    def part(self, label):
        """The palette's item, with its group opened."""
        palette, (item,) = self.window.parts, (item for item in ITEMS if item.label == label)
        if palette.items[label].isHidden():
            if palette.headings[item.group].isHidden():
                self.click(palette.more)
            self.click(palette.headings[item.group])
        return palette.items[label]

    def drop(self, part, point):
        item = self.part(part)
        self.drag(item.rect().center(), item.mapFromGlobal(self.canvas.mapToGlobal(whole(point))), item)

    def drop_file(self, path):
        """On the plots, which have to pass it on to the window."""
        dragged, place = QMimeData(), self.window.side.upper.mapTo(self.window, QPointF(140, 140))
        dragged.setUrls([QUrl.fromLocalFile(path)])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(place, Qt.DropAction.CopyAction, dragged, LEFT, PLAIN)
            QApplication.sendEvent(self.window.windowHandle(), event)

    def press(self, *keys):
        for each in keys:
            QTest.keySequence(QApplication.focusWidget() or self.canvas, QKeySequence(each))
            QApplication.processEvents()

    def type(self, text, then="Return"):
        QTest.keyClicks(QApplication.focusWidget(), text)
        self.press(then)
        QApplication.processEvents()  # a cell's editor closes, then hands the keyboard back

    def fill(self, field, text):
        self.click(field)
        self.wait_until(lambda: field.selectedText() == field.text())
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        QApplication.processEvents()

    def choose(self, combo, text):
        self.click(combo)
        view = combo.view()
        view.setCurrentIndex(combo.model().index(combo.findText(text), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        QApplication.processEvents()

    def choose_data(self, name):
        self.click(self.window.transport.data)
        self.click(self.window.transport.data_picker.thumbnails[name])

    def click_cell(self, row, column, on_lock=False):
        table = self.window.panel.inspector.table
        cell = table.visualRect(table.model().index(row, column))
        self.click(QPoint(cell.right() - 12 if on_lock else cell.left() + 12, cell.center().y()), table.viewport())

    def full_speed(self):
        QTest.keyClick(self.window.transport.speed, Qt.Key.Key_End)

    def step(self, *keys):
        for each in keys:
            self.press(each)
            self.wait_until(lambda: self.window.controller.stepper.idle)

    def open_tab(self, name):
        (tabs,) = (tabs for tabs in (self.window.side.upper, self.window.side.lower) if name in tabs.names)
        if tabs.bar.isTabVisible(index := tabs.names.index(name)):
            self.click(tabs.bar.tabRect(index).center(), tabs.bar)
        else:
            self.click(tabs.more)
            self.pick(tabs.menu, tabs.bar.tabText(index))
        assert tabs.current == name
        self.settle()

    def pick(self, menu, text):
        (action,) = (action for action in menu.actions() if action.text() == text)
        self.click(menu.actionGeometry(action).center(), menu)

    def click_table(self, table, row, column):
        self.click(table.visualRect(table.model().index(row, column)).center(), table.viewport())

    @property
    def lines(self):
        """The equations of the working, as they read on screen."""
        view = self.window.panel.working.equations
        assert view.isVisible()
        return view.lines()

    def play_until(self, condition):
        self.press("Space")
        self.wait_until(condition)
        if self.window.controller.playing:
            self.press("Space")
        self.settle()
