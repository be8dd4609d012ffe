"""Painting one example's numbers on the neurons, and the signals that travel along the wires."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from nnsim.explain.notation import Notation
from nnsim.gui.look import colours, theme
from nnsim.gui.scene.scene import Scene, draw_pill, draw_text
from nnsim.gui.workspace.marks import Marks
from nnsim.maths import Array
from nnsim.model.document import Layer
from nnsim.text import trimmed

_FEW_NEURONS = 8

_ROOM_FOR_ONE, _ROOM_FOR_TWO = 14, 20  # radii at which a neuron holds that many numbers


def levels(marks: Marks, layer: Layer) -> Array:
    """The layer's outputs on the colour scale, with 0 for those not yet worked out."""
    values = marks.numbers.activity.outputs[layer.id][marks.numbers.row]
    if layer.words and marks.fired is not None and layer.keys[0] not in marks.fired:
        return np.zeros(len(values))
    if layer.role == "input" or layer.words:
        return colours.within_one(values)
    bounds = np.array([neuron.activation.kind.levels or (np.nan, np.nan) for neuron in layer.neurons])
    with np.errstate(all="ignore"):
        between = (values - bounds.mean(axis=1)) / (np.ptp(bounds, axis=1) / 2)
        scaled = np.where(np.isnan(bounds[:, 0]), colours.within_one(values), between)
    known: Array = scaled if marks.fired is None else scaled * np.isin(layer.keys, list(marks.fired))
    return known


def fill_colour(marks: Marks, key: int) -> QColor:
    layer, index = marks.numbers.document.places[key]
    if marks.fired is not None and key not in marks.fired:
        return QColor(theme.PAPER)
    return QColor(int(colours.signed_pixels(levels(marks, layer)[index : index + 1], 0.42)[0]))


def paint_numbers(painter: QPainter, scene: Scene, marks: Marks) -> None:
    radius = scene.geometry.radius
    for card in scene.geometry.cards:
        for key in card.keys if not card.strip and radius >= _ROOM_FOR_ONE else ():
            painter.setOpacity(max(scene.opacity(key), 0.5))
            box = scene.geometry.box(key)
            summed = card.role != "input" and (marks.summed is None or key in marks.summed) and radius >= _ROOM_FOR_TWO
            if summed := summed and scene.document.layer_of(key).part.activated:
                _paint_net_input(painter, box, marks.text(marks.numbers.net_input(key)))
            if marks.fired is None or key in marks.fired:
                value = marks.numbers.output(key)
                # A small neuron has no room for a power of ten.
                text = marks.text(value) if radius >= _ROOM_FOR_TWO else trimmed(value.value, 2)
                font = _within(text, radius, theme.LARGE + 2, 0.6 if summed else 0.9, bold=True)
                draw_text(painter, box.translated(0, 0.26 * radius if summed else 0), text, font)
            if card.role == "hidden" and not scene.document.neuron(key).gate and radius >= _ROOM_FOR_TWO:
                _paint_name(painter, box, marks.numbers.name(key))
            if key in marks.tags and radius >= _ROOM_FOR_TWO:
                paint_tag(painter, QPointF(box.center().x(), box.bottom() + 5), marks.tags[key])
    painter.setOpacity(1)


def _paint_name(painter: QPainter, box: QRectF, name: str) -> None:
    corner = box.topLeft() + QPointF(0.05, 0.05) * box.width()
    draw_text(painter, QRectF(corner - QPointF(14, 8), corner), name[:5], theme.font(theme.SMALL), theme.MUTED)


def _paint_net_input(painter: QPainter, box: QRectF, number: str) -> None:
    """A long number keeps its digits, and loses its label."""
    radius, text = box.width() / 2, f"a={number}"
    if QFontMetricsF(_within(text, radius, theme.BODY, 0.5)).horizontalAdvance(text) > 1.8 * radius:
        text = number
    draw_text(painter, box.translated(0, -0.3 * radius), text, _within(text, radius, theme.BODY, 0.5))


def _within(text: str, radius: float, largest: int, height: float, *, bold: bool = False) -> QFont:
    """`height` is the share of the neuron's radius that the line may take."""
    return theme.fitting_font(
        text, 1.66 * radius, max(9, min(largest, round(height * radius / theme.look.scale))), bold=bold
    )


def paint_tag(painter: QPainter, centre: QPointF, text: str, colour: str = "") -> None:
    font, colour = theme.font(theme.SMALL, bold=True), colour or theme.ACCENT
    half = QPointF(QFontMetricsF(font).horizontalAdvance(text) / 2 + 6, theme.px(17) / 2)
    rect = QRectF(centre - half, centre + half)
    draw_pill(painter, rect, colour)
    draw_text(painter, rect, text, font, colour)


def paint_signals(painter: QPainter, scene: Scene, along: float) -> None:
    """A dot that far along each lit wire."""
    light = scene.spotlight
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.ACCENT))
    for bundle in scene.geometry.bundles if light else ():
        for wire, line in zip(bundle.wires, bundle.lines, strict=True):
            if light and wire in light.wires:
                painter.drawEllipse(line.pointAt(along), 5.5, 5.5)


def paint_biases(painter: QPainter, scene: Scene) -> None:
    """For a small network that is worked by hand, where they matter as much as the weights."""
    document = scene.document
    notation, computing = Notation(document), [*document.neurons("hidden"), *document.neurons("output")]
    if document.step_by == "epoch" or len(computing) > _FEW_NEURONS or scene.geometry.radius < _ROOM_FOR_TWO:
        return
    for neuron in computing:
        bias, box = document.parameter(None, neuron.key), scene.geometry.box(neuron.key)
        if document.layer_of(neuron.key).role == "hidden" and not (neuron.gate or neuron.cell):
            _paint_name(painter, box, notation.name(neuron.key))
        if (
            bias is not None
            and not (neuron.gate or document.layer_of(neuron.key).part.ports)
            and (bias["learned"] or bias["value"])
        ):
            value = trimmed(bias["value"] * notation.sign_of((None, neuron.key)), min(document.view.decimals, 4))
            paint_tag(
                painter, QPointF(box.center().x(), box.bottom() + 5), f"{notation.offset_symbol} {value}", theme.MUTED
            )
