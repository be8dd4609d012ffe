"""Where everything of a document falls on the screen."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics

from nnsim.explain.notation import Notation
from nnsim.gui.look import theme
from nnsim.gui.scene.bundle import Bundle, bows_around
from nnsim.gui.scene.wiring import Wires, wiring_of
from nnsim.maths import Array
from nnsim.model.blocks import TransformerBlock, folded_blocks
from nnsim.model.document import Document
from nnsim.model.edits import layout
from nnsim.model.edits.layout import Point
from nnsim.model.layers import Connection, Layer, Neuron, Role
from nnsim.parts.part import Part

_MOST_MOVED_ASIDE = 40  # matrices. More would make a tower that shrinks the network to nothing.
NOTE_WIDTH, NOTE_PADDING = 210, 8
NAME_WIDTH = 130
BUTTON_RADIUS = 10.0
_BLOCK_WIDTH = 118.0
PICTURE, SMALL_PICTURE, LARGEST_MAP = 280.0, 150.0, 200.0


@dataclass(frozen=True)
class Camera:
    zoom: float = 1.0
    x: float = 0.0
    y: float = 0.0

    def to_screen(self, x: float, y: float) -> QPointF:
        return QPointF(x * self.zoom + self.x, y * self.zoom + self.y)

    def to_canvas(self, point: QPointF) -> Point:
        return (point.x() - self.x) / self.zoom, (point.y() - self.y) / self.zoom

    def panned(self, by: QPointF) -> Camera:
        return Camera(self.zoom, self.x + by.x(), self.y + by.y())

    def zoomed(self, factor: float, around: QPointF) -> Camera:
        zoom, (x, y) = min(4.0, max(0.03, self.zoom * factor)), self.to_canvas(around)
        return Camera(zoom, around.x() - x * zoom, around.y() - y * zoom)


@dataclass(frozen=True, eq=False)
class Card:
    """A column of neurons, or a strip. It is what the user sees and handles as a layer."""

    keys: list[int]  # from the top
    role: Role
    rect: QRectF
    strip: str | None = None  # the layer, if it is drawn as a strip
    inside: tuple[int, ...] = ()  # all the neurons of a folded block, whose last layer has the `keys`

    def buttons(self) -> dict[str, QPointF]:
        names = (
            ["fewer", "more"]
            if self.role == "output"
            else ["unfold", "wire"]
            if self.inside
            else ["fewer", "more", "wire"]
        )
        left, y = self.rect.center().x() - 12.0 * (len(names) - 1), self.rect.bottom() + BUTTON_RADIUS + 4
        return {name: QPointF(left + 24 * index, y) for index, name in enumerate(names)}

    @property
    def caption_rect(self) -> QRectF:
        half = theme.px(56)
        left = self.rect.center().x() - half
        if self.role == "output":  # its caption is long, and keeps clear of the wires that arrive on its left
            left = max(left, self.rect.left() - 16)
        return QRectF(left, self.rect.top() - theme.px(21), 2 * half, theme.px(20))


@dataclass(frozen=True, eq=False)
class Matrix:
    """A connection drawn as a picture, with a row for each source and a column for each target."""

    ends: tuple[str, str]
    rect: QRectF
    source: QRectF
    target: QRectF
    tiles: tuple[QRectF, ...] = ()  # one for each target, in place of the matrix, if the source is a picture
    loops: bool = False  # it is delayed, and is drawn going back over the top


def strip_shape(layer: Layer) -> tuple[int, int]:
    """The rows and columns of a strip's cells."""
    if layer.image and not layer.window:  # three maps are the colours of one picture
        return (1 if layer.image[0] == 3 else layer.image[0]) * layer.image[1], layer.image[2]
    columns = math.ceil(math.sqrt(len(layer) / (6 if layer.window else 8)))
    return math.ceil(len(layer) / columns), columns


class Placing(Protocol):
    def cell_size(self, geometry: Geometry, layer: Layer, rows: int, columns: int) -> float:
        """Of a layer that is drawn as a strip, before zooming."""


class Geometry:
    def __init__(self, document: Document, camera: Camera, placing_of: Callable[[Layer], Placing]) -> None:
        self.document, self.camera, self._placing_of = document, camera, placing_of
        self.radius = layout.RADIUS * camera.zoom
        self.padding = max(min(7.0, 40 * camera.zoom), 12 * camera.zoom)
        # Pictures and maps are drawn small unless they are few, and their layers stand far apart.
        across = sorted({layer.neurons[0].x for layer in document.layers})
        self.crowded = document.has_maps and (
            min(np.diff(across), default=math.inf) < 1.15 * LARGEST_MAP
            or any(layer.window and len(layer) > 3 for layer in document.layers)
        )
        self.centres: dict[str, Array] = {}  # by layer: (neurons, 2)
        self.strips: dict[str, QRectF] = {}
        self.cards: list[Card] = []
        self.folded: set[str] = set()  # the layers of folded blocks
        for block in folded_blocks(document):
            self._place_block(block)
        for layer in (layer for layer in document.layers if layer.id not in self.folded):
            self._place(layer)
        for role, part in dict.fromkeys((layer.role, layer.part) for layer in document.layers):
            self._group(role, part)
        self.card_of = {key: card for card in self.cards for key in card.inside or card.keys}
        lines, pictures = wiring_of(document)
        self.bundles = [self._bundle(group) for group in lines]
        self.matrices: list[Matrix] = []
        for connection in pictures:
            loops = connection.delay and not document.layer_by_id[connection.target].model
            self.matrices.append(self._loop(connection) if loops else self._matrix(connection))
        self.wire_count = sum(len(bundle.wires) for bundle in self.bundles)
        self.notes = [self._note(note.text, camera.to_screen(note.x, note.y)) for note in document.notes]

    def share_a_block(self, one: str, other: str) -> bool:
        return {one, other} <= self.folded and self.strips[one] == self.strips[other]

    def centre(self, key: int) -> QPointF:
        layer, index = self.document.places[key]
        return QPointF(*self.centres[layer.id][index])

    def half_width(self, layer: Layer) -> float:
        if layer.id in self.folded:
            return 0.0
        return self.strips[layer.id].width() / strip_shape(layer)[1] / 2 if layer.id in self.strips else self.radius

    def box(self, key: int) -> QRectF:
        centre, half = self.centre(key), self.half_width(self.document.layer_of(key))
        return QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half)

    def map_box(self, key: int) -> QRectF:
        """A feature map's, in the proportions of its pixels."""
        box, image = self.box(key), self.document.layer_of(key).image or (1, 1, 1)
        side = box.width() - min(4.0, box.width() / 10)
        shrunk = QRectF(0, 0, side * image[2] / max(image[1:]), side * image[1] / max(image[1:]))
        shrunk.moveCenter(box.center())
        return shrunk

    def room_for_words(self, card: Card) -> float:
        """The width that a caption can take without meeting its neighbour's."""
        gaps = [abs(each.rect.center().x() - card.rect.center().x()) for each in self.cards]
        return min((gap for gap in gaps if gap > 20), default=math.inf) - 4 + 40 * (card.role == "output")

    def shows_buttons(self, card: Card, pointed: Card | None) -> bool:
        """A convolutional network has its sizes there, until the pointer comes."""
        is_pointed = pointed is not None and pointed.keys == card.keys
        is_usual = card.role == "hidden" and len(card.keys) > 1 and not self.document.has_maps
        return is_pointed or (is_usual and self.room_for_words(card) > 6 * BUTTON_RADIUS)

    @property
    def name_font(self) -> QFont:
        return theme.font(theme.LARGE if self.radius > theme.px(20) else theme.SMALL)

    @property
    def _target_width(self) -> int:
        """Room beside an output for its target, which stepping writes there."""
        return 0 if self.document.step_by == "epoch" else theme.px(84)

    @cached_property
    def names(self) -> dict[int, tuple[QRectF, str]]:
        """Inputs' names stand to their left and outputs' to their right. Long ones take two lines."""
        metrics, notation, found = QFontMetrics(self.name_font), Notation(self.document), {}
        for card in self.cards:
            for key in card.keys if card.role != "hidden" and not card.strip and self.radius > theme.px(6.5) else []:
                lines = 2 if self.radius > theme.px(16) else 1
                text = " ".join(notation.in_book(self.document.neuron(key).name).split())
                text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, theme.px(NAME_WIDTH * (0.4 + 0.6 * lines)))
                size = metrics.boundingRect(QRect(0, 0, theme.px(NAME_WIDTH), 0), Qt.TextFlag.TextWordWrap, text)
                width = max(size.width() + 2, self._target_width if card.role == "output" else 0)
                centre, gap = self.centre(key), self.radius + self.padding + 6
                left = centre.x() - gap - width if card.role == "input" else centre.x() + gap
                found[key] = QRectF(left, centre.y() - size.height() / 2, width, size.height()), text
        return found

    @cached_property
    def bounds(self) -> QRectF:
        below = theme.px(10 if theme.look.presenting and not self.document.has_maps else 2 * BUTTON_RADIUS + 10)
        parts = [card.rect.adjusted(-theme.px(12), -theme.px(22), theme.px(12), below) for card in self.cards]
        parts += [card.caption_rect for card in self.cards if card.role == "output"]
        parts += [*self.notes, *(rect for rect, _ in self.names.values()), *(m.rect for m in self.matrices)]
        parts += [m.rect.adjusted(-40, -theme.px(22), 40, 0) for m in self.matrices if m.loops]
        parts += [path.boundingRect() for bundle in self.bundles for path in bundle.curves.values()]
        for card in self.cards:  # the names of what has been added to its layer
            layer = self.document.layer_of(card.keys[0])
            lines = bool(layer.dropout) + bool(layer.extras)
            parts += [card.rect.adjusted(0, -theme.px(22 + 15 * lines), 0, theme.px(16) * bool(layer.links))]
        side = theme.px(84)
        first = [self.card_of[self.document.ends(c)[0].keys[0]] for c in self.document.connections if c.first_step]
        parts += [card.caption_rect.translated(0, -theme.px(22)) for card in first]
        words = [card for card in self.cards if card.strip and self.document.layer_by_id[card.strip].words]
        parts += [
            card.rect.adjusted(-side * (card.role == "input"), 0, side * (card.role == "output"), 0) for card in words
        ]
        return _union(parts)

    def _place(self, layer: Layer) -> None:
        zoom = self.camera.zoom
        points = np.array([(n.x, n.y) for n in layer.neurons]) * zoom + (self.camera.x, self.camera.y)
        if layout.is_strip(layer):
            rows, columns = strip_shape(layer)
            cell = zoom * self._placing_of(layer).cell_size(self, layer, rows, columns)
            corner = points.mean(axis=0) - (columns * cell / 2, rows * cell / 2)
            row, column = np.divmod(np.arange(len(layer)) % (rows * columns), columns)
            points = corner + (np.column_stack([column, row]) + 0.5) * cell
            rect = self.strips[layer.id] = QRectF(corner[0], corner[1], columns * cell, rows * cell)
            self.cards.append(Card(layer.keys, layer.role, self._padded(rect), layer.id))
        self.centres[layer.id] = points

    def _place_block(self, block: TransformerBlock) -> None:
        centre, zoom = self.camera.to_screen(*layout.centre_of(self.document, block.result.keys)), self.camera.zoom
        rect = QRectF(0, 0, _BLOCK_WIDTH * zoom, layout.strip_height(self.document) * zoom)
        rect.moveCenter(centre)
        self.cards.append(Card(block.result.keys, "hidden", self._padded(rect), block.result.id, tuple(block.keys)))
        for layer in block:
            down = np.linspace(rect.top(), rect.bottom(), len(layer) + 2)[1:-1]
            self.centres[layer.id], self.strips[layer.id] = (
                np.column_stack([np.full(len(layer), centre.x()), down]),
                rect,
            )
            self.folded.add(layer.id)

    def _padded(self, rect: QRectF) -> QRectF:
        return rect.adjusted(-self.padding, -self.padding, self.padding, self.padding)

    def _group(self, role: Role, part: Part) -> None:
        columns: list[list[Neuron]] = []
        layers = [
            layer
            for layer in self.document.layers
            if (layer.role, layer.part) == (role, part) and layer.id not in self.strips
        ]
        for neuron in sorted((n for layer in layers for n in layer.neurons), key=lambda n: n.x):
            if columns and neuron.x - columns[-1][0].x < layout.SAME_COLUMN:
                columns[-1].append(neuron)
            else:
                columns.append([neuron])
        for column in columns:
            keys = [neuron.key for neuron in sorted(column, key=lambda n: n.y)]
            self.cards.append(Card(keys, role, self._padded(_union([self.box(key) for key in keys]))))

    @cached_property
    def _anchors(self) -> tuple[dict[int, int], Array]:
        """A row for each neuron of a layer that has lines: its centre, and the left and right of its strip, or NaN."""
        named = {name for group in wiring_of(self.document)[0] for ends in group.places for name in ends}
        layers = [layer for layer in self.document.layers if layer.id in named]
        sides = [(r.left(), r.right()) if (r := self.strips.get(each.id)) else (np.nan, np.nan) for each in layers]
        centres = np.concatenate([self.centres[layer.id] for layer in layers])
        rows = {key: row for row, key in enumerate(key for layer in layers for key in layer.keys)}
        return rows, np.hstack([centres, np.repeat(sides, list(map(len, layers)), axis=0)])

    def _bundle(self, group: Wires) -> Bundle:
        rows, anchors = self._anchors
        sources, targets = (anchors[[rows[wire[side]] for wire in group.keys]] for side in (0, 1))
        start, end = sources[:, :2], targets[:, :2]
        # Left to right, wires meet at the neurons' sides. Otherwise they run from centre to centre.
        span = end - start
        along = span / np.maximum(np.hypot(span[:, :1], span[:, 1:]), 1e-9)
        if group.delayed:  # wires may run both ways, so each keeps to its own side
            aside = along[:, ::-1] * (0.3, -0.3)
            start, end = start + (0.95 * along + aside) * self.radius, end + (aside - 0.95 * along) * self.radius
            to_itself = ~span.any(axis=1)
            start[to_itself] += np.array([1.9, -0.5]) * self.radius
            end[to_itself] += np.array([1.9, 0.5]) * self.radius
        else:
            along[span[:, 0] > 3 * self.radius] = (1, 0)
            start, end = start + along * self.radius, end - along * self.radius
        for ends, side in ((start, sources[:, 3]), (end, targets[:, 2])):
            np.copyto(ends[:, 0], side, where=~np.isnan(side))
        own, points = {name for ends in group.places for name in ends}, np.hstack([start, end])
        others = np.concatenate([np.zeros((0, 2)), *(each for name, each in self.centres.items() if name not in own)])
        return Bundle(group, points, bows_around(points, others, self.radius))

    def _ends(self, connection: Connection) -> list[QRectF]:
        layers = self.document.ends(connection)
        return [_union([card.rect for card in {self.card_of[key] for key in layer.keys}]) for layer in layers]

    def _obstacles(self) -> list[QRectF]:
        is_few = len(self.matrices) < _MOST_MOVED_ASIDE
        return [*(card.rect for card in self.cards), *(matrix.rect for matrix in self.matrices)] if is_few else []

    def _loop(self, connection: Connection) -> Matrix:
        (source, target), (rows, columns) = self._ends(connection), connection.matrix.shape
        side = max(34.0, 74 * self.camera.zoom)
        rect = (
            QRectF(0, 0, theme.px(48) * columns, theme.px(19) * rows)
            if max(rows, columns) <= 4
            else QRectF(0, 0, side, side)
        )
        rect.moveCenter((source.center() + target.center()) / 2)
        rect.moveBottom(min(source.top(), target.top()) - theme.px(26))
        for other in sorted(self._obstacles(), key=lambda r: -r.top()):
            if rect.intersects(other.adjusted(0, -22, 0, 22)):
                rect.moveBottom(other.top() - 26)
        return Matrix((connection.source, connection.target), rect, source, target, loops=True)

    def _matrix(self, connection: Connection) -> Matrix:
        source, target = self._ends(connection)
        picture, units = self.document.ends(connection)
        if not connection.plain:  # its weights are seen inside the maps, so it is only a band
            middle = QRectF((source.right() + target.left()) / 2, 0, 0, (source.height() + target.height()) / 2)
            middle.moveTop((source.top() + target.top()) / 2)
            return Matrix((picture.id, units.id), middle, source, target)
        if picture.image and picture.image[0] == 1 and not (units.id in self.strips or units.part.ports):
            half = 1.08 * self.radius
            corners = self.centres[units.id] - (4.6 * half, half)
            tiles = tuple(QRectF(x, y, 2 * half, 2 * half) for x, y in corners.tolist())
            return Matrix((picture.id, units.id), _union(list(tiles)), source, target, tiles)
        gap = target.left() - source.right()
        side = max(min(24.0, gap - 1) if gap > 2 else 24.0, min(0.62 * gap, 260 * self.camera.zoom))
        side = 24.0 if self.document.has_maps and self.document.recurrent else side
        rows, columns = connection.matrix.shape
        rect = QRectF(0, 0, side * max(0.3, min(1, columns / rows)), side * max(0.3, min(1, rows / columns)))
        rect.moveCenter(QPointF((source.right() + target.left()) / 2, (source.center() + target.center()).y() / 2))
        # A connection that skips a layer would put its picture under that layer.
        for other in [each for each in self._obstacles() if each not in (source, target)]:
            if rect.intersects(other):
                rect.moveBottom(other.top() - 28)
        return Matrix((connection.source, connection.target), rect, source, target)

    def _note(self, text: str, corner: QPointF) -> QRectF:
        size = QFontMetrics(theme.font()).boundingRect(
            QRect(0, 0, theme.px(NOTE_WIDTH), 0), Qt.TextFlag.TextWordWrap, text
        )
        return QRectF(corner.x(), corner.y(), size.width() + 2 * NOTE_PADDING + 2, size.height() + 2 * NOTE_PADDING)


def _union(rects: list[QRectF]) -> QRectF:
    whole = QRectF()
    for rect in rects:
        whole = whole.united(rect)
    return whole
