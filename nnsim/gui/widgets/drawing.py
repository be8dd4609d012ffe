"""Shapes that the canvas and the plots both draw."""

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPolygonF

from nnsim.gui.look import theme


def draw_arrow(painter: QPainter, line: QLineF, colour: str, width: float) -> None:
    if line.length() < 2:
        return
    along = (line.p2() - line.p1()) / line.length()
    across, neck = QPointF(-along.y(), along.x()) * (2.5 + width), line.p2() - along * min(7 + 2 * width, line.length())
    painter.setPen(theme.pen(colour, width))
    painter.drawLine(line.p1(), neck)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(QPolygonF([line.p2(), neck + across, neck - across]))


def draw_curved_arrow(
    painter: QPainter, path: QPainterPath, colour: str, width: float, *, dashed: bool = False
) -> None:
    if path.length() < 2:
        return
    painter.strokePath(path, theme.pen(colour, width, dashed=dashed))
    neck = path.pointAtPercent(path.percentAtLength(max(0.0, path.length() - 7 - 2 * width)))
    draw_arrow(painter, QLineF(neck, path.pointAtPercent(1)), colour, width)
