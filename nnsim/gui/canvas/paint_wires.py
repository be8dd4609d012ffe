"""Painting connections: as wires whose colour, dashes and width show their weights, or as matrices."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from nnsim.gui.canvas.paint_time import paint_loop
from nnsim.gui.look import colours, theme
from nnsim.gui.scene import paint_marks
from nnsim.gui.scene.bundle import Bundle
from nnsim.gui.scene.geometry import Matrix
from nnsim.gui.scene.hits import band
from nnsim.gui.scene.scene import FADED, Scene, centred, draw_fitted, draw_pill, draw_text, square
from nnsim.maths import Array
from nnsim.model.layers import Wire
from nnsim.text import MINUS, fixed, trimmed

_SIZES = 12  # widths of wire
_FEW = 14  # wires, which all have room for their numbers
_CROWD = 100  # wires, which are drawn thinner
_MOST_LOCKS = 40


@theme.cached
def _pen(size: int, crowded: bool) -> QPen:
    """`size` is signed, and 0 for a weight of exactly 0."""
    if not size:
        return theme.pen(theme.FAINT)
    share = (abs(size) - 1) / (_SIZES - 1)
    width = max(1.0, 3 * share) if crowded else 1 + 3.6 * share
    colour = theme.tint(theme.POSITIVE if size > 0 else theme.NEGATIVE, min(1, (0.3 if crowded else 0.6) + share))
    return theme.pen(colour, width, dashed=size < 0)


def _is_lit(scene: Scene, ends: tuple[str, str], wire: Wire | None = None) -> bool:
    light = scene.spotlight
    if light is None or ends in light.connections or wire in light.wires:
        return True
    return wire is None and any(tuple(scene.document.layer_of(key).id for key in each) == ends for each in light.wires)


def _is_picked(scene: Scene, wire: Wire) -> bool:
    return wire in scene.selection.wires or wire in (scene.pointer.wire, scene.link)


def paint_wires(painter: QPainter, scene: Scene) -> None:
    for matrix in scene.geometry.matrices:
        _paint_matrix(painter, scene, matrix)
    batches: dict[tuple[bool, int], list[QLineF | QPainterPath]] = {}
    picked = []
    for bundle in scene.geometry.bundles:
        values = bundle.group.field(scene.document, "value")
        sizes = np.sign(values) * np.ceil(_SIZES * np.tanh(np.abs(values) / 2.5))
        for index, (wire, size) in enumerate(zip(bundle.wires, sizes.astype(int).tolist(), strict=True)):
            shape = bundle.curves[index] if index in bundle.curves else bundle.lines[index]
            batches.setdefault((_is_lit(scene, bundle.group.ends[index], wire), size), []).append(shape)
            if _is_picked(scene, wire):
                picked.append(shape)
    painter.setOpacity(1)
    _stroke(painter, picked, theme.pen(theme.tint(theme.ACCENT, 0.4), 10))
    for (lit, size), shapes in sorted(batches.items(), key=lambda batch: (batch[0][0], abs(batch[0][1]))):
        painter.setOpacity(1 if lit else FADED)
        _stroke(painter, shapes, _pen(size, scene.geometry.wire_count > _CROWD))
    painter.setOpacity(1)


def _stroke(painter: QPainter, shapes: list[QLineF | QPainterPath], pen: QPen) -> None:
    painter.setPen(pen)
    painter.drawLines([shape for shape in shapes if isinstance(shape, QLineF)])
    for path in (shape for shape in shapes if isinstance(shape, QPainterPath)):
        painter.strokePath(path, pen)


def _paint_matrix(painter: QPainter, scene: Scene, matrix: Matrix) -> None:
    if not scene.document.connection_by_ends[matrix.ends].plain:
        wires = [*scene.selection.wires, *filter(None, [scene.pointer.wire])]
        picked = any(tuple(scene.document.layer_of(key).id for key in wire) == matrix.ends for wire in wires)
        painter.setOpacity(1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(
            theme.tint(
                theme.ACCENT if picked or (scene.spotlight and _is_lit(scene, matrix.ends)) else theme.FAINT, 0.22
            )
        )
        painter.drawPolygon(band(matrix))
        return
    weights = scene.document.connection_by_ends[matrix.ends].matrix
    rows, columns = weights.shape
    if matrix.tiles:
        _paint_tiles(painter, scene, matrix, weights)
        return
    rect = matrix.rect
    painter.setOpacity(1 if _is_lit(scene, matrix.ends) else FADED)
    if matrix.loops:
        paint_loop(painter, matrix, theme.INK)
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.tint(theme.FAINT, 0.2))
        painter.drawPolygon(band(matrix))
    shown = weights[:: 1 + rows // 400, :: 1 + columns // 400]
    pixels = colours.signed_pixels(shown["value"] / max(float(np.abs(shown["value"]).max()), 1e-12))
    pixels[~shown["present"]] = QColor(theme.FAINT).rgba()
    painter.drawImage(rect, colours.to_image(pixels))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.pen(theme.INK))
    painter.drawRect(rect)
    caption = QRectF(rect.left(), rect.bottom() + 2, rect.width(), theme.px(16))
    if rect.width() > theme.px(50) and not matrix.loops:
        draw_text(painter, caption, f"{rows:,} × {columns:,}", theme.font(theme.SMALL), theme.MUTED)
    painter.setPen(theme.pen(theme.ACCENT, 2))
    for wire in [*scene.selection.wires, *filter(None, [scene.pointer.wire])]:
        (source, row), (target, column) = (scene.document.places[key] for key in wire)
        if (source.id, target.id) == matrix.ends:
            width, height = rect.width() / len(target), rect.height() / rows
            painter.drawRect(QRectF(rect.left() + column * width, rect.top() + row * height, width, height))


def _paint_tiles(painter: QPainter, scene: Scene, matrix: Matrix, weights: Array) -> None:
    """From a picture, each neuron's weights are a picture too."""
    source, target = (scene.document.layer_by_id[end] for end in matrix.ends)
    assert source.image
    pixels = colours.signed_pixels(weights["value"] / max(float(np.abs(weights["value"]).max()), 1e-12))
    for key, tile, picture in zip(target.keys, matrix.tiles, pixels.T, strict=True):
        painter.setOpacity(scene.opacity(key))
        painter.setPen(theme.pen(theme.FAINT, 1.5))
        middle = QPointF(0, tile.height() / 2)
        painter.drawLine(QPointF(matrix.source.right(), matrix.source.center().y()), tile.topLeft() + middle)
        painter.drawLine(tile.topRight() + middle, scene.geometry.centre(key))
        painter.drawImage(tile, colours.to_image(picture.reshape(source.image[1:])))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.pen(theme.INK))
        painter.drawRect(tile)
    painter.setOpacity(1)
    above = centred(
        QPointF(matrix.rect.center().x(), matrix.rect.top() - theme.px(12)), 1.7 * matrix.rect.width(), theme.px(20)
    )
    draw_fitted(painter, above, ["Weights"], theme.BODY, theme.MUTED)


def paint_wire_labels(painter: QPainter, scene: Scene) -> None:
    """Numbers for the wires being looked at, and for all if they have room or the user asked. And padlocks."""
    geometry, on_request = scene.geometry, scene.document.view.wire_numbers
    alone = scene.selection.neurons if len(scene.selection.neurons) == 1 else frozenset()
    urgent: list[Label] = []
    wanted: list[Label] = []
    spare: list[Label] = []
    locked = []
    # Numbers that are worked by hand drop their zeros. Those that stream past keep them, so as not to jitter.
    by_hand = (
        scene.document.step_by != "epoch" or scene.document.spiking or scene.document.training.kind.counts_mistakes
    )
    text = partial(trimmed if by_hand else fixed, decimals=min(scene.document.view.decimals, 4 if by_hand else 3))
    for bundle in geometry.bundles:
        values, are_learned = (bundle.group.field(scene.document, name).tolist() for name in ("value", "learned"))
        for index, (value, learned) in enumerate(zip(values, are_learned, strict=True)):
            wire, marks = bundle.wires[index], scene.marks
            value = marks.moved.get(wire, value) if marks else value
            if marks and wire in marks.wires:
                urgent.append(Label(bundle, index, marks.wires[wire], theme.ACCENT))
            elif _is_picked(scene, wire) and len(scene.selection.wires) <= _FEW:
                urgent.append(Label(bundle, index, text(value), theme.ACCENT))
            elif on_request or wire[1] in alone or geometry.wire_count <= _FEW:
                label = Label(bundle, index, text(value), theme.NEGATIVE if value < 0 else theme.POSITIVE)
                (wanted if on_request or wire[1] in alone else spare).append(label)
            if not learned:
                locked.append((bundle, index))
    font = theme.font(theme.LARGE if geometry.wire_count <= 8 and geometry.radius > 30 else theme.SMALL, tabular=True)
    taken = [rect for card in geometry.cards for rect in (card.rect, card.caption_rect)]
    taken += [matrix.rect for matrix in geometry.matrices]
    handled = (card for card in geometry.cards if card.role == "hidden" and not scene.bare)
    taken += [square(centre, 9) for card in handled for centre in card.buttons().values()]
    taken += paint_marks.overhangs(scene)
    locks = [bundle.point_at(index, 0.82) for bundle, index in locked] if len(locked) <= _MOST_LOCKS else []
    taken += [square(point, theme.px(9)) for point in locks]
    labels: list[QRectF] = []
    placed = [(label, label.place(font, taken, labels, insist=True)) for label in urgent]
    placed += [(label, label.place(font, taken, labels, insist=on_request)) for label in wanted]
    others = [(label, label.place(font, taken, labels, insist=False)) for label in spare]
    placed += others if by_hand or all(rect for _, rect in others) else []  # a few of many would only be clutter
    for label, rect in reversed(placed):
        if rect:
            lit = label.border == theme.ACCENT or _is_lit(
                scene, label.bundle.group.ends[label.index], label.bundle.wires[label.index]
            )
            painter.setOpacity(1)
            draw_pill(painter, rect, label.border if lit else theme.LINE)
            painter.setOpacity(1 if lit else 0.55)
            draw_text(painter, rect, label.text, font, theme.ACCENT if label.border == theme.ACCENT else theme.INK)
    painter.setOpacity(1)
    for point in locks:
        if any(map(square(point, theme.px(9)).intersects, labels)):
            continue  # a number matters more, and where wires meet, one lock stands for them all
        labels.append(square(point, theme.px(9)))
        draw_pill(painter, square(point, theme.px(9)), theme.FAINT)
        theme.icon("lock").paint(painter, square(point, theme.px(7.5)).toRect())


@dataclass(frozen=True)
class Label:
    bundle: Bundle
    index: int
    text: str
    border: str

    def place(self, font: QFont, taken: list[QRectF], labels: list[QRectF], *, insist: bool) -> QRectF | None:
        """A place on its wire clear of the `labels`, which it joins, and unless it insists, of all that is `taken`."""
        # Room is kept for a minus sign, so that labels hold still when a weight passes 0.
        metrics = QFontMetricsF(font)
        half = QPointF(metrics.horizontalAdvance(MINUS + self.text.lstrip(MINUS)) / 2 + 4, metrics.height() / 2 + 1)
        places = [QRectF(point - half, point + half) for point in self.bundle.label_points(self.index)]
        places = [rect for rect in places if not any(map(rect.intersects, labels))]
        last_resort = places[0] if insist and places else None
        if found := next((rect for rect in places if not any(map(rect.intersects, taken))), last_resort):
            labels.append(found.adjusted(-1, -1, 1, 1))
        return found
