"""Worked equations in three columns: the formula, the same with numbers, and the result."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from nnsim.gui.look import theme
from nnsim.maths.equations import Address, Aside, Equation, Number, Term, written
from nnsim.text import in_order

_GAP, _INSET = 14.0, 8.0


@dataclass(frozen=True)
class Piece:
    rect: QRectF
    text: str
    font: QFont
    colour: str
    about: Address | None = None


class EquationView(QWidget):
    pointed = Signal(object)  # the wire or neuron of the number under the pointer, or None

    def __init__(self) -> None:
        super().__init__()
        self.equations: list[Equation] = []
        self.pieces: list[Piece] = []
        self._decimals, self._earlier, self._band = 0, 0, QRectF()
        self._link: Address | None = None
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_equations(self, equations: list[Equation], decimals: int, earlier: int = 0) -> None:
        """The first `earlier` of them are context, and are shown quietly."""
        self.equations, self._decimals, self._earlier = equations, decimals, earlier
        self.setAccessibleDescription("\n".join(self.lines()))
        self._arrange()

    def lines(self) -> list[str]:
        parts = (
            [each.formula, written(each.terms, self._decimals), written(each.result, self._decimals)]
            for each in self.equations
        )
        return [" = ".join(filter(None, line)) for line in parts]

    def show_link(self, address: Address | None) -> None:
        self._link = address
        self.update()

    def _arrange(self) -> None:
        """In the largest type that fits, with long sums wrapped."""
        for size in range(theme.px(17), 9, -1):
            if self._place(size):
                break
        self.update()

    def _piece(self, term: Term, size: int, *, quiet: bool, result: bool = False) -> Piece:
        text, about = in_order(written([term], self._decimals)), None
        colour, font = theme.INK, theme.exact_font(size, bold=result)
        if isinstance(term, Aside):
            colour, font = theme.MUTED, theme.exact_font(max(9, size - 3))
        elif isinstance(term, Number):
            about = term.about
            colours = {"weight": theme.ACCENT, "signal": theme.POSITIVE, "error": theme.ERROR}
            if term.kind in colours and not result:
                colour, font = colours[term.kind], theme.exact_font(size, bold=True)
        colour = theme.MUTED if quiet and colour == theme.INK else colour
        return Piece(QRectF(0, 0, QFontMetricsF(font).horizontalAdvance(text), 0), text, font, colour, about)

    def _place(self, size: int) -> bool:
        rows = []
        for index, each in enumerate(self.equations):
            quiet = index < self._earlier
            sign = "≈ " if each.is_rounded(self._decimals) else "= "
            rows.append(
                (
                    [self._piece(each.formula, size, quiet=quiet)],
                    [self._piece(term, size, quiet=quiet) for term in (["= ", *each.terms] if each.terms else [])],
                    [self._piece(term, size, quiet=quiet, result=True) for term in [sign, *each.result]],
                )
            )
        left, middle, right = (max((_width(row[part]) for row in rows), default=0.0) for part in range(3))
        middle = max(0.0, min(middle, self.width() - left - right - 2 * _GAP - 2 * _INSET))
        wrapped = [_wrap(row[1], middle) for row in rows]
        count = sum(map(len, wrapped))
        height = min(size * 1.85, self.height() / max(count, 1))
        self.pieces, top = [], 0.0
        for index, ((formula, _, result), lines) in enumerate(zip(rows, wrapped, strict=True)):
            if index == self._earlier:
                self._band = QRectF(0, top, self.width(), count * height - top)
            self._put(formula, _INSET, top, height)
            for number, line in enumerate(lines):
                self._put(line, _INSET + left + _GAP + (size if number else 0), top, height)
                top += height
            self._put(result, _INSET + left + _GAP + (middle + _GAP if middle else 0), top - height, height)
        fits = all(_width(line) <= middle + 1 for lines in wrapped for line in lines)
        return fits and height >= size * 1.35 and left + right + _GAP <= self.width()

    def _put(self, pieces: list[Piece], x: float, top: float, height: float) -> None:
        for piece in pieces:
            piece.rect.setRect(x, top, piece.rect.width(), height)
            x += piece.rect.width()
        self.pieces += pieces

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if 0 < self._earlier < len(self.equations):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.ACCENT_WASH))
                painter.drawRoundedRect(self._band, 7, 7)
            for piece in self.pieces:
                if piece.about is not None and piece.about == self._link:
                    painter.setPen(theme.pen(theme.ACCENT, 1.5))
                    painter.setBrush(QColor(theme.PAPER))
                    painter.drawRoundedRect(piece.rect.adjusted(-2, 2, 2, -2), 5, 5)
                painter.setFont(piece.font)
                painter.setPen(theme.pen(piece.colour))
                painter.drawText(
                    QPointF(piece.rect.left(), piece.rect.center().y() + 0.36 * piece.font.pixelSize()), piece.text
                )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(next((piece.about for piece in self.pieces if piece.rect.contains(event.position())), None))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)


def _width(pieces: list[Piece]) -> float:
    return sum(piece.rect.width() for piece in pieces)


def _wrap(pieces: list[Piece], width: float) -> list[list[Piece]]:
    """Lines that break only before a plus sign. All but the first are indented, and so are shorter."""
    chunks: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece.text.startswith(" + "):
            chunks.append([])
        chunks[-1].append(piece)
    lines = [chunks[0]]
    for chunk in chunks[1:]:
        if _width(lines[-1]) + _width(chunk) > width + 0.5 - (20 if len(lines) > 1 else 0):
            lines.append([])
        lines[-1] += chunk
    return lines
