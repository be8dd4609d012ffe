"""The parts to build with. Each can be dragged to the canvas, or clicked."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QAbstractButton, QApplication, QFrame, QSizePolicy

from nnsim.gui import theme
from nnsim.gui.canvas.gestures import Drop
from nnsim.gui.canvas.paint_cells import draw_spike
from nnsim.gui.canvas.paint_neurons import draw_body
from nnsim.gui.canvas.scene import draw_pill, draw_text, square
from nnsim.gui.canvas.view import Canvas
from nnsim.gui.parts import PARTS, Part
from nnsim.gui.widgets.basic import column


class PaletteItem(QAbstractButton):
    """It keeps the mouse and steers the canvas itself: the system's drag and drop would stall the frames."""

    def __init__(self, part: Part, canvas: Canvas) -> None:
        super().__init__()
        self._part, self._canvas = part, canvas
        self._pressed_at = QPointF()
        self._dragging = False
        self.setText(part.label)
        self.setToolTip(f"{part.tip}\nDrag it to the canvas, or click{f', or press {part.key}' if part.key else ''}.")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedWidth(66)
        self.setMinimumHeight(16 if part.gate else 30)
        self.setMaximumHeight(23 if part.gate else 56)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position()
        self._canvas.setFocus()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = self._canvas.mapFromGlobal(event.globalPosition())
        far = (event.position() - self._pressed_at).manhattanLength() > QApplication.startDragDistance()
        if self.isDown() and far:
            self._dragging = True
            self.setDown(False)
            self._canvas.begin(Drop(self._canvas, point, self._part))
        if self._dragging:
            self._canvas.go_on(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._dragging = False
            self._canvas.go_on(self._canvas.mapFromGlobal(event.globalPosition()))
            self._canvas.end()
        super().mouseReleaseEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        role, centre = self._part.role, QPointF(self.width() / 2, (self.height() - 15) / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underMouse() or self.hasFocus():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.ACCENT_WASH))
                painter.drawRoundedRect(self.rect(), 8, 8)
            painter.setPen(theme.pen(theme.INK, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if self._part.gate:
                chip = QRectF(self.rect()).adjusted(8.5, 2.5, -8.5, -2.5)
                draw_pill(painter, chip, theme.MUTED)
                draw_text(painter, chip, self.text(), theme.exact_font(theme.SMALL))
                return
            shrink = min(1.0, (self.height() - 16) / 29)
            painter.setTransform(QTransform(shrink, 0, 0, shrink, centre.x() * (1 - shrink), centre.y() * (1 - shrink)))
            if self._part.picture or self._part.window:
                name = "image-outline" if self._part.picture else "grid-large" if self._part.label == "Pool" else "blur"
                theme.icon(name).paint(painter, square(centre, 14).toRect())
            elif self._part.words or self._part.loops:
                theme.icon("alphabetical-variant" if self._part.words else "autorenew").paint(
                    painter, square(centre, 13).toRect()
                )
            elif self._part.model:
                draw_body(painter, square(centre, 13), "hidden")
                draw_spike(painter, square(centre, 8), self._part.model)
            elif role is None:
                draw_text(painter, square(centre, 14), "T", theme.font(theme.HUGE, bold=True))
            elif self._part.size > 1:
                for offset in (-10, 0, 10):
                    draw_body(painter, square(centre + QPointF(0, offset), 4.5), role)
            else:
                draw_body(painter, square(centre, 9.5 if role == "output" else 11.5), role)
            painter.resetTransform()
            draw_text(
                painter,
                QRectF(0, self.height() - 17, self.width(), 16),
                self.text(),
                theme.exact_font(theme.SMALL),
                theme.MUTED,
            )


class Palette(QFrame):
    def __init__(self, canvas: Canvas, on_click: Callable[[Part], object]) -> None:
        super().__init__()
        self.setObjectName("palette")
        self.items = {part.label: PaletteItem(part, canvas) for part in PARTS}
        for part in PARTS:
            self.items[part.label].clicked.connect(lambda _=False, part=part: on_click(part))
        layout = column(*self.items.values(), spacing=0, margins=(3, 4, 3, 2))
        for place, part in enumerate(PARTS):
            layout.setStretch(place, 20 if part.gate else 40)
        layout.addStretch(1)
        self.setLayout(layout)
