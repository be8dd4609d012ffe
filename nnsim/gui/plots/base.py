"""What all plots share: the theme, quiet axes, and lines that paint quickly."""

import html
import math
from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from nnsim.gui import theme
from nnsim.maths import Array
from nnsim.text import MINUS

LEFT_AXIS, BOTTOM_AXIS = 38, 20


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str) -> None:
        super().__init__(side, pen=theme.pen(theme.LINE), textPen=theme.pen(theme.MUTED), maxTickLength=3)
        self.setStyle(tickFont=theme.font(theme.SMALL, tabular=True), hideOverlappingLabels=False)
        self.enableAutoSIPrefix(False)
        self.smallest_step = 0.0

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        step = max(self.smallest_step, round_up((high - low) / max(2.5, size / 48)))
        return [(step, [n * step for n in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)])]

    def tickStrings(self, values: Iterable[float], scale: float, spacing: float) -> list[str]:
        return [_tick(value) for value in values]

    def name(self, text: str) -> None:
        self.label.setFont(theme.font(theme.SMALL))
        self.setLabel(html.escape(text), color=theme.MUTED)


def _tick(value: float) -> str:
    for unit, size in (("", 1e9), ("M", 1e6), ("k", 1e3)):
        if abs(value) >= max(size, 1e4):
            return (f"{value / size:g}{unit}" if unit else f"{value:.0e}".replace("e+", "e")).replace("-", MINUS)
    return f"{value + 0.0:g}".replace("-", MINUS)


def round_up(value: float, steps: tuple[float, ...] = (1, 2, 5)) -> float:
    """The next of 1, 2, 5, 10, 20, …. Ranges grow in these steps, because moving an axis is slow."""
    power = 10.0 ** math.floor(math.log10(min(max(value, 1e-300), 1e300)))
    return next((step * power for step in steps if step * power >= value * (1 - 1e-9)), 10 * power)


class Plot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        across, up = Axis("bottom"), Axis("left")
        super().__init__(background=theme.PAPER, axisItems={"bottom": across, "left": up}, enableMenu=False)
        self.across, self.up = across, up
        self.box = self.getViewBox()
        self._ranges: tuple[tuple[float, ...], ...] = ()
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box.setMouseEnabled(False, False)
        self.box.disableAutoRange()
        self.getPlotItem().hideButtons()
        self.getPlotItem().layout.setContentsMargins(0, 8, 14, 0)
        up.setWidth(LEFT_AXIS)
        across.setHeight(BOTTOM_AXIS)

    def show_ranges(self, across: Iterable[float], up: Iterable[float]) -> None:
        ranges = tuple(across), tuple(up)
        if ranges != self._ranges:
            self._ranges = ranges
            self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)

    def add_line(self, pen: QPen) -> pg.PlotCurveItem:
        line = pg.PlotCurveItem(pen=pen, antialias=True, connect="finite")
        if pen.style() == Qt.PenStyle.SolidLine:
            line.setSegmentedLineMode("on")  # four times faster for wide lines, but it restarts dashes
        self.box.addItem(line, ignoreBounds=True)
        return line


def within(values: Array, low: float, high: float) -> Array:
    """Keeps lines near the view: Qt takes very long to draw one that runs far outside it."""
    span = high - low
    clipped: Array = np.clip(values, low - 5 * span, high + 5 * span)
    return clipped
