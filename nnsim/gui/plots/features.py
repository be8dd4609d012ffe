"""Views of many pictures at once: the data, what excites each map, and the last hidden layer as a map."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnsim.data.table import round_range
from nnsim.engine.survey import can_score
from nnsim.explain.features import Likeness, favourite_patches, last_hidden_layer, likeness, sample_rows
from nnsim.gui import colours, theme
from nnsim.gui.canvas.marks import followed_input
from nnsim.gui.canvas.paint_maps import window_name
from nnsim.gui.canvas.scene import draw_text
from nnsim.gui.plots.base import Plot
from nnsim.gui.plots.gallery import Gallery
from nnsim.gui.plots.regions import point_styles
from nnsim.gui.studies import Study
from nnsim.gui.study_view import StudyView
from nnsim.gui.widgets.basic import Line, column, row
from nnsim.gui.widgets.fields import Choice
from nnsim.gui.widgets.live_view import LiveView
from nnsim.gui.workspace import Workspace
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.model.graph import layers_in_order
from nnsim.model.problems import can_train

_MOST_MAPS = 32
_NAME = 26


class Pictures(LiveView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.gallery = Gallery(workspace, "The data's pictures")
        note = Line("Click one to follow it, or drop an image of your own on the window.", theme.SMALL, theme.MUTED)
        self.setLayout(column(note, self.gallery, spacing=2))
        self.follow(workspace.edited)

    def draw(self) -> None:
        """The classes take turns, however the data is sorted."""
        document = self._workspace.document
        table, rows = document.data.table, sample_rows(document)
        labels = table.targets[rows, 0]
        turns = np.zeros(len(rows))
        for label in np.unique(labels):
            turns[labels == label] = np.arange((labels == label).sum())
        self.gallery.show_rows(table, rows[np.argsort(turns, kind="stable")])


class PatchSheet(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.patches: Array = np.zeros((0, 0, 1, 1, 1))
        self.names: list[str] = []
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paintEvent(self, event: QPaintEvent) -> None:
        maps, each = min(len(self.patches), _MOST_MAPS), self.patches.shape[1]
        blocks = 1 if maps <= 8 else 2
        rows = max(1, math.ceil(maps / blocks))
        side = min(self.height() / rows, (self.width() / blocks - _NAME) / max(each, 1))
        with QPainter(self) as painter:
            for index in range(maps):
                left, top = index // rows * self.width() / blocks, index % rows * min(self.height() / rows, side + 12)
                draw_text(painter, QRectF(left, top, _NAME, side), self.names[index][:4], theme.font(theme.SMALL))
                for place, patch in enumerate(self.patches[index]):
                    box = QRectF(left + _NAME + place * side, top, side - 2, side - 2)
                    painter.drawImage(box, colours.picture(patch))
                    painter.setPen(theme.pen(theme.LINE))
                    painter.drawRect(box)


class Patches(StudyView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.layer = Choice({}, lambda _: self.ask())
        self.layer.setAccessibleName("Layer")
        self.layer.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.sheet, self.note = PatchSheet(), Line("", theme.SMALL, theme.MUTED)
        self.setLayout(column(row(self.layer, self.note), self.sheet, spacing=4))

    def study(self) -> Study | None:
        document, chosen = self.workspace.document, self.layer.value
        layers = [layer for layer in layers_in_order(document) if layer.window and not layer.window.pools]
        self.layer.set_options({layer.id: f"{place + 1}: {window_name(layer)}" for place, layer in enumerate(layers)})
        self.layer.show_value(chosen if chosen in [layer.id for layer in layers] else layers[0].id if layers else None)
        usable = bool(layers and document.picture and can_train(document))
        self.note.setText("What excites each map most" if usable else "This appears once the network can train.")
        self.sheet.setVisible(usable)
        return Study(favourite_patches, (self.layer.value,)) if usable else None

    def show_finding(self, document: Document, value: Array) -> None:
        self.sheet.patches, self.sheet.names = value, document.names(document.layer_by_id[self.layer.value].keys)
        self.sheet.update()


class LikenessPlot(Plot):
    def __init__(self, view: "Alike") -> None:
        super().__init__("The pictures as the last hidden layer places them")
        self._view = view
        self.hideAxis("left")
        self.hideAxis("bottom")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._view.follow_nearest(self.to_plane(event.position()))


class Alike(StudyView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.note = Line("", theme.SMALL, theme.MUTED)
        self.plot = LikenessPlot(self)
        self.points = self.plot.add_points(size=6)
        self.ring = self.plot.add_points(size=20, pen=theme.pen(theme.ACCENT, 3), brush=None)
        self._names: list[pg.TextItem] = []
        self.nearest = Gallery(workspace, "The most alike pictures")
        self.nearest.setFixedHeight(66)
        self.nearest.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.shown: Likeness | None = None
        self.setLayout(
            column(
                self.note,
                self.plot,
                Line("Nearest to the picture on the canvas:", theme.SMALL, theme.MUTED),
                self.nearest,
                spacing=1,
            )
        )
        workspace.probe_changed.connect(self.ask)

    def study(self) -> Study | None:
        document, picture = self.workspace.document, followed_input(self.workspace)
        layer = last_hidden_layer(document)
        usable = (
            picture is not None
            and layer is not None
            and layer.size > 1
            and can_score(document)
            and document.data.table.image
        )
        self.note.setText(
            "The last hidden layer, flattened to a plane. Click a point."
            if usable
            else "This needs a hidden layer that fits the data."
        )
        self.shown = self.shown if usable else None
        return Study(likeness, (picture.astype(float).tobytes(),)) if usable and picture is not None else None

    def show_finding(self, document: Document, value: Likeness) -> None:
        table, self.shown = document.data.table, value
        self.plot.show_ranges(*(round_range(each) for each in np.vstack([value.places, value.place]).T))
        self.points.setData(pos=value.places, size=6, **point_styles(table, value.rows, 0) | {"pen": None})
        self.ring.setData(pos=value.place[None])
        self.nearest.show_rows(table, value.nearest)
        while len(self._names) < len(table.classes):
            self._names.append(pg.TextItem(color=theme.INK, anchor=(0.5, 0.5), fill=theme.tint(theme.PAPER, 0.75)))
            self._names[-1].setFont(theme.font(theme.SMALL, bold=True))
            self.plot.box.addItem(self._names[-1], ignoreBounds=True)
        for label, name in enumerate(self._names):
            places = value.places[table.targets[value.rows, 0] == label]
            name.setVisible(label < len(table.classes) and len(places) > 0)
            if name.isVisible():
                name.setPlainText(table.classes[label][:12])
                name.setPos(*np.median(places, axis=0))

    def follow_nearest(self, place: Array) -> None:
        table = self.workspace.document.data.table
        if self.shown and (found := self.shown.rows[np.linalg.norm(self.shown.places - place, axis=1).argmin()]) < len(
            table
        ):
            self.workspace.follow_typed(table.inputs[found].astype(float))
