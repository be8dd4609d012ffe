"""Painting spiking neurons: they fill with their voltage and flash, and their spikes travel along the wires."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QTransform

from nnsim.gui.look import theme
from nnsim.gui.scene.scene import Scene, centred, draw_fitted
from nnsim.gui.widgets.drawing import draw_arrow
from nnsim.model.cells import Cell
from nnsim.ops.spiking import MODELS

SHOWN_MS = 3.0  # a spike is drawn for this long, so that it can be seen. It arrives in one step.


def _ages(scene: Scene) -> dict[int, float]:
    """How far through being shown each neuron's latest spike is, from 0 to 1."""
    clock = scene.document.progress.clock
    recent = clock.spikes[clock.spikes[:, 0] > clock.time - SHOWN_MS]
    return {int(key): (clock.time - time) / SHOWN_MS for time, key in recent.tolist()}


def draw_spike(painter: QPainter, box: QRectF, model: str) -> None:
    """The shape of the model's voltage, as its emblem."""
    path = QPainterPath(QPointF(-1, 0.5))
    if model == "lif":
        for start in (-1.0, 0.0):
            path.quadTo(start + 0.25, -0.35, start + 0.95, -0.45)
            path.lineTo(start + 1, 0.5)
    elif MODELS[model].stepper is None:
        for moment in (-0.8, -0.45, 0.7) if model == "poisson" else (-0.7, 0, 0.7):
            for height in (0.5, -0.6, 0.5):
                path.lineTo(moment, height)
        path.lineTo(1, 0.5)
    else:
        for start in (-1, -0.2):
            path.quadTo(start + 0.5, 0.5, start + 0.55, -0.7)
            path.lineTo(start + 0.65, 0.65)
        path.lineTo(1, 0.5)
    into_box = QTransform(box.width() / 2, 0, 0, box.height() / 2, box.center().x(), box.center().y())
    painter.strokePath(into_box.map(path), painter.pen())


def _charge(scene: Scene, key: int, cell: Cell) -> float:
    """From 0 at rest to 1 at the threshold."""
    clock = scene.document.progress.clock
    if key not in clock.keys or not cell.kind.stepper:
        return 0.0
    low, high = (cell.reset, cell.threshold) if cell.model == "lif" else (-70.0, -70.0 + MODELS[cell.model].weight)
    return float(np.clip((clock.state[0, clock.keys.index(key)] - low) / (high - low), -1, 1))


def paint_cells(painter: QPainter, scene: Scene) -> None:
    ages, geometry = _ages(scene), scene.geometry
    for bundle in (bundle for bundle in geometry.bundles if bundle.group.delayed):
        weights = bundle.group.field(scene.document, "value")
        for index, ((source, target), weight) in enumerate(zip(bundle.wires, weights, strict=True)):
            line = QLineF(*(bundle.point_at(index, share) for share in (0.8 if index in bundle.curves else 0, 1)))
            colour = theme.NEGATIVE if weight < 0 else theme.POSITIVE
            if source == target:  # its line stands beside the neuron, and is joined to it here
                rim = geometry.centre(source) + QPointF(0.85 * geometry.radius, 0)
                painter.setPen(theme.pen(colour, 2))
                painter.drawLine(QPointF(rim.x(), line.y1()), line.p1())
                line = QLineF(line.p2(), QPointF(rim.x(), line.y2()))
            draw_arrow(painter, QLineF(line.pointAt(1 - min(1, 22 / max(line.length(), 1))), line.p2()), colour, 3)
            if source in ages:
                painter.setPen(theme.pen(theme.PAPER, 1.5))
                painter.setBrush(QColor(theme.ACCENT))
                painter.drawEllipse(bundle.point_at(index, ages[source]), 7, 7)
    for key in (key for card in geometry.cards if not card.strip for key in card.keys):
        neuron, box = scene.document.neuron(key), geometry.box(key)
        if neuron.cell is None:
            continue
        charge = _charge(scene, key, neuron.cell)
        painter.setOpacity(scene.opacity(key))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.tint(theme.POSITIVE if charge > 0 else theme.NEGATIVE, 0.5 * abs(charge)))
        if key in ages:
            painter.setPen(theme.pen(theme.tint(theme.ACCENT, 0.5 * (1 - ages[key])), 14))
            painter.setBrush(theme.tint(theme.ACCENT, 0.6 * (1 - ages[key])))
        painter.drawEllipse(box)
        radius = geometry.radius
        painter.setPen(theme.pen(theme.INK, 1.5))
        draw_spike(painter, box.adjusted(0.5 * radius, 0.3 * radius, -0.5 * radius, -0.9 * radius), neuron.cell.model)
        label = centred(box.center() + QPointF(0, 0.45 * radius), 1.5 * radius, 0.7 * radius)
        draw_fitted(painter, label, [neuron.name[:8], neuron.name[:4]], theme.LARGE)
    painter.setOpacity(1)
