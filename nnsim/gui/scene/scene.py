"""Everything that one picture of the network is painted from."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from nnsim.gui.look import theme
from nnsim.gui.scene.geometry import Geometry
from nnsim.gui.scene.hits import Hit
from nnsim.gui.scene.pictures import Pictures
from nnsim.gui.workspace.marks import Marks, Spotlight
from nnsim.maths.equations import Address
from nnsim.model.document import Document
from nnsim.model.problems import Problem
from nnsim.model.selection import Selection
from nnsim.text import in_order

FADED = 0.25


@dataclass(frozen=True)
class Scene:
    document: Document  # its weights may be newer than the geometry's
    geometry: Geometry
    pictures: Pictures
    selection: Selection = field(default_factory=Selection)
    pointer: Hit = field(default_factory=Hit)
    problems: list[Problem] = field(default_factory=list)
    spotlight: Spotlight | None = None
    marks: Marks | None = None
    link: Address | None = None  # what an equation's number under the pointer belongs to
    signals: float | None = None  # how far along the lit wires they have travelled
    pixel: tuple[int, int, int] | None = None  # of a feature map, whose receptive field is outlined
    bare: bool = False  # without the handles for editing

    @property
    def ringed(self) -> frozenset[int]:
        return self.spotlight.ringed if self.spotlight else self.selection.neurons

    def opacity(self, key: int) -> float:
        return 1.0 if self.spotlight is None or key in self.spotlight.neurons else FADED


def draw_text(painter: QPainter, rect: QRectF, text: str, font: QFont, colour: str = "") -> None:
    painter.setFont(font)
    painter.setPen(theme.pen(colour or theme.INK))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, in_order(text))


def square(centre: QPointF, half: float) -> QRectF:
    return QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half)


def draw_pill(painter: QPainter, rect: QRectF, border: str) -> None:
    painter.setPen(theme.pen(border))
    painter.setBrush(QColor(theme.PAPER))
    painter.drawRoundedRect(rect, min(10, rect.height() / 2), min(10, rect.height() / 2))
