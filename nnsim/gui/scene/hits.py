"""What lies under the pointer."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPolygonF

from nnsim.gui.scene.bundle import Bundle
from nnsim.gui.scene.geometry import BUTTON_RADIUS, Card, Geometry, Matrix
from nnsim.model.layers import Wire
from nnsim.model.selection import Selection

WIRE_REACH = 5.0
BUNDLE_REACH = 34.0

Spot = Literal["nothing", "note", "neuron", "rim", "card", "card rim", "button", "wire"]


@dataclass(frozen=True)
class Hit:
    part: Spot = "nothing"
    neuron: int | None = None
    card: Card | None = None
    wire: Wire | None = None
    note: int | None = None
    button: str = ""

    def selection(self) -> Selection:
        if self.note is not None:
            return Selection(notes=frozenset([self.note]))
        if self.wire:
            return Selection(wires=frozenset([self.wire]))
        if self.neuron is not None:
            return Selection(frozenset([self.neuron]))
        return Selection(frozenset(self.card.inside or self.card.keys if self.card else ()))


def hit_at(geometry: Geometry, point: QPointF) -> Hit:
    for index, rect in reversed(list(enumerate(geometry.notes))):
        if rect.contains(point):
            return Hit("note", note=index)
    if hit := _neuron_at(geometry, point):
        return hit
    for card in geometry.cards:
        for name, centre in card.buttons().items():
            if QLineF(centre, point).length() <= BUTTON_RADIUS + 1:
                return Hit("button", card=card, button=name)
    for card in geometry.cards:
        if card.rect.adjusted(-3, 0, 5, 0).contains(point):
            on_rim = point.x() > card.rect.right() - 4
            return Hit("card rim" if on_rim else "card", card=card)
        if card.caption_rect.adjusted(20, 0, -20, 0).contains(point):
            return Hit("card", card=card)
    for key, (rect, _) in geometry.names.items():
        if rect.contains(point):
            return Hit("neuron", key, geometry.card_of[key])
    wire = _wire_at(geometry, point)
    return Hit("wire", wire=wire) if wire else Hit()


def _neuron_at(geometry: Geometry, point: QPointF) -> Hit | None:
    rim = min(7.0, 0.3 * geometry.radius)
    nearest: tuple[float, Hit | None] = rim, None
    for layer in (layer for layer in geometry.document.layers if layer.id not in geometry.folded):
        in_strip = layer.id in geometry.strips
        offsets = np.abs(geometry.centres[layer.id] - (point.x(), point.y()))
        distances = offsets.max(axis=1) if in_strip or layer.role == "input" else np.hypot(*offsets.T)
        index = int(distances.argmin())
        outside = float(distances[index]) - geometry.half_width(layer)
        if outside <= (0 if in_strip else nearest[0]):
            key = layer.neurons[index].key
            nearest = outside, Hit("neuron" if in_strip or outside < -rim else "rim", key, geometry.card_of[key])
    return nearest[1]


def _nearest_wire(geometry: Geometry, point: QPointF, reach: float) -> tuple[Bundle, int] | None:
    found = None
    for bundle in geometry.bundles:
        distances = bundle.distances(np.array([[point.x(), point.y()]]))[0]
        if len(distances) and distances.min() <= reach:
            reach, found = distances.min(), (bundle, int(distances.argmin()))
    return found


def _wire_at(geometry: Geometry, point: QPointF) -> Wire | None:
    document = geometry.document
    for matrix in geometry.matrices:
        source, target = (document.layer_by_id[end] for end in matrix.ends)
        if source.window or target.window:
            if band(matrix).containsPoint(point, Qt.FillRule.OddEvenFill):
                return source.keys[0], target.keys[0]
            continue
        for key, tile in zip(target.keys, matrix.tiles, strict=False):
            if tile.contains(point) and source.image:
                _, height, width = source.image
                row = min(int((point.y() - tile.top()) / tile.height() * height), height - 1)
                pixel = source.keys[row * width + min(int((point.x() - tile.left()) / tile.width() * width), width - 1)]
                return (pixel, key) if document.parameter(pixel, key) is not None else None
        if matrix.rect.contains(point) and not matrix.tiles:
            row = int((point.y() - matrix.rect.top()) / matrix.rect.height() * len(source))
            column = int((point.x() - matrix.rect.left()) / matrix.rect.width() * len(target))
            wire = source.keys[min(row, len(source) - 1)], target.keys[min(column, len(target) - 1)]
            return wire if document.parameter(*wire) is not None else None
    nearest = _nearest_wire(geometry, point, WIRE_REACH)
    return nearest[0].wires[nearest[1]] if nearest else None


def band(matrix: Matrix) -> QPolygonF:
    """The shape that joins a matrix picture to its two layers."""
    source, rect, target = matrix.source, matrix.rect, matrix.target
    top = [source.topRight(), rect.topLeft(), rect.topRight(), target.topLeft()]
    return QPolygonF([*top, target.bottomLeft(), rect.bottomRight(), rect.bottomLeft(), source.bottomRight()])


def connection_at(geometry: Geometry, point: QPointF) -> tuple[str, str] | None:
    """The ends of the connection that a layer dropped here would go into."""
    if any(card.rect.contains(point) for card in geometry.cards):
        return None
    if nearest := _nearest_wire(geometry, point, BUNDLE_REACH):
        return nearest[0].group.ends[nearest[1]]
    return next(
        (
            matrix.ends
            for matrix in geometry.matrices
            if not matrix.loops and band(matrix).boundingRect().contains(point)
        ),
        None,
    )


def inside(geometry: Geometry, area: QRectF) -> Selection:
    """The neurons and notes in `area` or, if there are none, the wires that cross it."""
    neurons = frozenset(key for key in geometry.document.places if area.contains(geometry.centre(key)))
    notes = frozenset(index for index, rect in enumerate(geometry.notes) if area.intersects(rect))
    if neurons or notes:
        return Selection(neurons, notes=notes)
    diagonals = QLineF(area.topLeft(), area.bottomRight()), QLineF(area.topRight(), area.bottomLeft())
    return Selection(
        wires=frozenset(
            wire
            for bundle in geometry.bundles
            for wire, corners in zip(bundle.wires, bundle.corners.tolist(), strict=True)
            for line in (QLineF(*start, *end) for start, end in pairwise(corners))
            if any(line.intersects(each)[0] == QLineF.IntersectionType.BoundedIntersection for each in diagonals)
        )
    )
