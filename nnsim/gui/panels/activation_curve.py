"""A small plot of an activation and its derivative."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from nnsim.gui.look import theme
from nnsim.ops.activations import Activation, in_symbols

_REACH = 3.0


class ActivationCurve(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._activation: Activation | None = None
        self.setFixedSize(104, 72)

    def show_activation(self, activation: Activation | None) -> None:
        self._activation = activation
        if activation:
            self.setToolTip(f"Solid: h(a) = {in_symbols(activation.kind.formula)}\nDotted: its derivative h′(a)")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._activation is None:
            return
        a = np.linspace(-_REACH, _REACH, 121)
        # Softmax needs a rival, so every activation is given a second neuron with a net input of 0.
        z = self._activation(np.column_stack([a, np.zeros_like(a)]))[:, 0]
        slope = self._activation.slope(a, z)
        low, high = min(z.min(), slope.min(), 0), max(z.max(), slope.max(), 1)
        area = QRectF(self.rect()).adjusted(2, theme.px(7), -theme.px(18), -theme.px(5))
        across = area.center().x() + a / _REACH * area.width() / 2
        scale = area.height() / (high - low)
        zero = area.bottom() + low * scale
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(theme.LINE))
            painter.drawLine(QLineF(area.left(), zero, area.right(), zero))
            painter.drawLine(QLineF(area.center().x(), area.top(), area.center().x(), area.bottom()))
            painter.setFont(theme.font(theme.SMALL))
            dotted = theme.pen(theme.MUTED, 1.6)
            dotted.setStyle(Qt.PenStyle.DotLine)
            for values, pen, name in ((slope, dotted, "h′"), (z, theme.pen(theme.INK, 2), "h")):
                painter.setPen(pen)
                painter.drawPolyline(QPolygonF(list(map(QPointF, across, zero - values * scale))))
                painter.drawText(QPointF(area.right() + 3, zero - values[-1] * scale + 5), name)
