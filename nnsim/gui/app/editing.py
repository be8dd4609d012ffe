"""The commands of the Edit and Network menus, which act on the selection."""

from functools import partial

from PySide6.QtCore import QMimeData, QPointF
from PySide6.QtWidgets import QApplication

from nnsim.gui.canvas.canvas import Canvas
from nnsim.gui.importing.importer import Importer, is_welcome
from nnsim.gui.parts.item import Item, NoteItem
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.edits import clipboard, data, layout, logic, maps, neurons, placing, synthesis
from nnsim.model.edits.collapse import collapse_linear, linear_neurons
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.problems import Problem
from nnsim.model.selection import Selection, everything
from nnsim.text import counted

_MIME_TYPE = "application/x-nnsim"
_PASTE_STEP = 2 * layout.RADIUS + 60


class Editing:
    def __init__(self, workspace: Workspace, canvas: Canvas, importer: Importer) -> None:
        self._workspace, self._canvas, self._importer = workspace, canvas, importer

    def add(self, item: Item) -> None:
        if isinstance(item, NoteItem):
            self._canvas.write_note(QPointF(24, 56 + 44 * (len(self._workspace.document.notes) % 6)))
            return
        self._workspace.add(item.command, partial(item.clicked, selected=self._workspace.selection.neurons))

    def delete(self) -> None:
        self._workspace.apply("Delete", partial(neurons.delete, selection=self._workspace.selection))
        self._workspace.select(Selection())

    def copy(self) -> None:
        content = QMimeData()
        content.setData(_MIME_TYPE, encode(clipboard.extract(self._workspace.document, self._workspace.selection)))
        QApplication.clipboard().setMimeData(content)

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        content = QApplication.clipboard().mimeData()
        if content and content.hasFormat(_MIME_TYPE):
            copied = bytes(content.data(_MIME_TYPE).data())
            self._workspace.add("Paste", lambda document: _paste_clear(document, decode(copied)))
        elif content and is_welcome(content):
            self._importer.receive(content)()
        else:
            self._workspace.message.emit("Copy some neurons, or a few rows of a spreadsheet, first.")

    def select_all(self) -> None:
        self._workspace.select(everything(self._workspace.document))

    def rename(self) -> None:
        selection = self._workspace.selection
        if selection.neurons:
            self._canvas.rename(min(selection.neurons))
        elif selection.notes:
            index = min(selection.notes)
            self._canvas.write_note(self._canvas.shapes.notes[index].topLeft(), index)

    def resize(self, by: int) -> None:
        if selected := self._workspace.selection.neurons:
            keys = self._canvas.shapes.card_of[min(selected)].keys
            self._workspace.resize(keys, len(keys) + by)

    def wire_up(self) -> None:
        self._workspace.apply("Wire up", placing.wire_loose_ends)

    def fit_to_data(self) -> None:
        self._workspace.apply("Fit to the data", data.fit_to_data)

    def collapse(self) -> None:
        removed = counted(len(linear_neurons(self._workspace.document)), "linear neuron")
        if self._workspace.apply("Collapse linear layers", collapse_linear):
            self._canvas.fit()
            self._workspace.report(Problem(f"Without {removed}, it computes just what it did.", blocks=False))

    def build_from_truth_table(self) -> None:
        self._workspace.interrupted.emit()
        if self._workspace.apply("Build from the truth table", synthesis.build_from_truth_table):
            self._workspace.report(Problem(synthesis.describe(self._workspace.document), blocks=False))
            self._canvas.fit()

    def new_output(self) -> None:
        self._workspace.apply("New outputs", maps.new_output)

    def soften(self) -> None:
        self._workspace.select(Selection())  # which brings the gain's slider into view
        self._workspace.apply("Soften", logic.soften)

    def tidy(self) -> None:
        self._workspace.apply("Tidy layout", layout.tidy)
        self._canvas.fit()

    def show_wire_numbers(self) -> None:
        wanted = not self._workspace.document.view.wire_numbers
        self._workspace.apply("Numbers on wires", partial(layout.set_view, wire_numbers=wanted))


def _paste_clear(document: Document, item: Document) -> Document:
    """Pastes in place if that is free, and otherwise as little to the right as hides nothing."""

    def points(each: Document) -> set[tuple[float, float]]:
        return {(n.x, n.y) for layer in each.layers for n in layer.neurons} | {(n.x, n.y) for n in each.notes}

    shift, taken, wanted = 0.0, points(document), points(item)
    while any(abs(x + shift - a) < _PASTE_STEP and abs(y - b) < 60 for x, y in wanted for a, b in taken):
        shift += _PASTE_STEP
    return clipboard.paste(document, item, (shift, 0.0))
