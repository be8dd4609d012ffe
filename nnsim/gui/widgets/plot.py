"""What all plots share: the theme, quiet axes, and lines that paint quickly."""

import html
import math
from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QPen
from PySide6.QtWidgets import QGraphicsView

from nnsim.gui.look import theme
from nnsim.maths import Array
from nnsim.text import MINUS, in_order, round_up

LEFT_AXIS, BOTTOM_AXIS = 38, 20
_NAME = 16


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side, pen=theme.pen(theme.LINE), textPen=theme.pen(theme.MUTED), maxTickLength=3)
        self.setStyle(tickFont=theme.font(theme.SMALL, tabular=True), hideOverlappingLabels=False)
        self.enableAutoSIPrefix(False)
        self.smallest_step = 0.0

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        step = max(self.smallest_step, round_up((high - low) / max(2.5, size / theme.px(48))))
        return [(step, [n * step for n in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)])]

    def tickStrings(self, values: Iterable[float], scale: float, spacing: float) -> list[str]:
        return [_tick(value) for value in values]

    def name(self, text: str, categories: tuple[str, ...] = ()) -> None:
        letters = 5 if self.orientation == "left" else 40 // max(len(categories), 1)
        self.setTicks(
            [[(code, label[: max(letters, 1)]) for code, label in enumerate(categories)]] if categories else None
        )
        self.label.setFont(theme.font(theme.SMALL))
        self.setLabel(html.escape(in_order(text)), color=theme.MUTED)
        self.resizeEvent()  # which centres it


def _tick(value: float) -> str:
    for unit, size in (("", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(value) >= max(size, 1e4):
            return (f"{value / size:g}{unit}" if unit else f"{value:.0e}".replace("e+", "e")).replace("-", MINUS)
    return f"{value + 0.0:g}".replace("-", MINUS)


class Curve(pg.PlotCurveItem):  # type: ignore[misc]
    def setPen(self, pen: QPen) -> None:
        self._width = pen.widthF()
        super().setPen(pen)
        self.opts["pen"].setCosmetic(True)  # or the axes would stretch it

    def paint(self, painter: QPainter, *options: object) -> None:
        """In an SVG it is drawn in pixels, since many programs would stretch its width along with the axes."""
        self.opts["pen"].setWidthF(self._width * painter.paintEngine().paintDevice().devicePixelRatioF())
        if painter.paintEngine().type() != QPaintEngine.Type.SVG:
            super().paint(painter, *options)
        elif self.xData is not None and len(self.xData):
            path = painter.transform().map(self.getPath())
            painter.resetTransform()
            painter.strokePath(path, self.opts["pen"])


class Plot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        across, up = Axis("bottom"), Axis("left")
        super().__init__(background=theme.PAPER, axisItems={"bottom": across, "left": up}, enableMenu=False)
        self.across, self.up = across, up
        self.box = self.getViewBox()
        self._ranges: tuple[tuple[float, ...], ...] = ()
        self._name_room = 0
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setAcceptDrops(False)  # so that a file dropped here goes to the window
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.getPlotItem().hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, theme.px(8), theme.px(14), 0)
        up.setWidth(theme.px(LEFT_AXIS))
        across.setHeight(theme.px(BOTTOM_AXIS))

    def show_ranges(self, across: Iterable[float], up: Iterable[float]) -> None:
        """Callers grow their ranges in steps, because moving an axis is slow."""
        ranges = tuple(across), tuple(up)
        if ranges != self._ranges:
            self._ranges = ranges
            # An axis drops the labels that it has no room for.
            step = round_up((ranges[1][1] - ranges[1][0]) / 5)
            widest = max(len(_tick(math.floor(end / step) * step)) for end in ranges[1])
            self.up.setWidth(theme.px(max(LEFT_AXIS, 8 * widest + 8) + self._name_room))
            self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def add_line(self, pen: QPen) -> pg.PlotCurveItem:
        line = Curve(pen=pen, antialias=True, connect="finite")
        if pen.style() == Qt.PenStyle.SolidLine:
            line.setSegmentedLineMode("on")  # four times faster for wide lines, but it restarts dashes
        self.box.addItem(line, ignoreBounds=True)
        return line

    def add_points(self, **style: object) -> pg.ScatterPlotItem:
        points = pg.ScatterPlotItem(pxMode=True, antialias=True, **style)
        self.box.addItem(points, ignoreBounds=True)
        return points

    def make_room_for_names(self) -> None:
        self._name_room = _NAME
        self.across.setHeight(theme.px(BOTTOM_AXIS + _NAME))

    def repaint_whole(self) -> None:
        """For a plot that paints under or over its items, where Qt cannot know what changed."""
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)

    def contains(self, position: QPointF) -> bool:
        return bool(self.box.sceneBoundingRect().contains(self.mapToScene(position.toPoint())))

    def to_plane(self, position: QPointF) -> Array:
        point = self.box.mapSceneToView(self.mapToScene(position.toPoint()))
        (left, right), (bottom, top) = self.box.viewRange()
        return np.array([min(max(point.x(), left), right), min(max(point.y(), bottom), top)])

    def to_scene(self, place: Array) -> QPointF:
        point: QPointF = self.box.mapViewToScene(QPointF(*place))
        return point


def within(values: Array, low: float, high: float) -> Array:
    """Keeps lines near the view: Qt takes very long to draw one that runs far outside it."""
    span = high - low
    clipped: Array = np.clip(values, low - 5 * span, high + 5 * span)
    return clipped


class Picture(pg.GraphicsObject):  # type: ignore[misc]
    """An image stretched smoothly over a rectangle of the plane."""

    def __init__(self) -> None:
        super().__init__()
        self._image, self._rect = QImage(), QRectF()

    def show_image(self, image: QImage, rect: QRectF) -> None:
        if rect != self._rect:
            self.prepareGeometryChange()
        self._image, self._rect = image, rect
        self.update()

    def boundingRect(self) -> QRectF:
        return self._rect

    def paint(self, painter: QPainter, *_: object) -> None:
        area = painter.transform().mapRect(self._rect)
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, self._image)
