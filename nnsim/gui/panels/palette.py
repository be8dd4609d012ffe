"""The parts to build with. Each can be dragged to the canvas, or clicked."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QAbstractButton, QApplication, QFrame, QSizePolicy

from nnsim.gui.canvas.canvas import Canvas
from nnsim.gui.canvas.gestures import Drop
from nnsim.gui.look import theme
from nnsim.gui.parts.item import Item
from nnsim.gui.parts.table import GROUPS, ITEMS
from nnsim.gui.scene.scene import draw_pill, draw_text
from nnsim.gui.widgets.basic import button, column

_WIDTH = 76


class PaletteItem(QAbstractButton):
    """It keeps the mouse and steers the canvas itself: the system's drag and drop would stall the frames."""

    def __init__(self, item: Item, canvas: Canvas) -> None:
        super().__init__()
        self._item, self._canvas = item, canvas
        self._pressed_at = QPointF()
        self._dragging = False
        self.setText(item.label)
        self.setToolTip(f"{item.tip}\nDrag it to the canvas, or click{f', or press {item.key}' if item.key else ''}.")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedWidth(_WIDTH)
        self.setMinimumHeight(16 if item.is_chip else 30)
        self.setMaximumHeight(23 if item.is_chip else 52)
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
            self._canvas.begin(Drop(self._canvas, point, self._item))
        if self._dragging:
            self._canvas.go_on(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._dragging = False
            self._canvas.go_on(self._canvas.mapFromGlobal(event.globalPosition()))
            self._canvas.end()
        super().mouseReleaseEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        centre = QPointF(self.width() / 2, (self.height() - 15) / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underMouse() or self.hasFocus():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.ACCENT_WASH))
                painter.drawRoundedRect(self.rect(), 8, 8)
            painter.setPen(theme.pen(theme.INK, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if self._item.is_chip:
                chip = QRectF(self.rect()).adjusted(8.5, 2.5, -8.5, -2.5)
                draw_pill(painter, chip, theme.MUTED)
                draw_text(painter, chip, self.text(), theme.exact_font(theme.SMALL))
                return
            shrink = min(1.0, (self.height() - 16) / 29)
            painter.setTransform(QTransform(shrink, 0, 0, shrink, centre.x() * (1 - shrink), centre.y() * (1 - shrink)))
            self._item.paint(painter, centre)
            painter.resetTransform()
            draw_text(
                painter,
                QRectF(0, self.height() - 17, self.width(), 16),
                self.text(),
                theme.exact_font(theme.SMALL),
                theme.MUTED,
            )


class Palette(QFrame):
    """The plain parts are always there. The group that suits the document is open, and More lists the others."""

    def __init__(self, canvas: Canvas, on_click: Callable[[Item], object], find: QAction) -> None:
        super().__init__()
        self.setObjectName("palette")
        self._workspace, self._suited, self._first, self.open_group = canvas.workspace, "", "", ""
        self.items = {item.label: PaletteItem(item, canvas) for item in ITEMS}
        for item in ITEMS:
            self.items[item.label].clicked.connect(lambda _=False, item=item: on_click(item))
        self.headings = {
            name: button(name, partial(self._toggle, name), "Show or hide these parts", "group") for name in GROUPS
        }
        self.find_button = button("Find…", find.trigger, "Type to find a part, a lesson or a command (/)", "group")
        self.more = button("More ›", self._arrange, "Logic, pictures, sequences, attention and other parts", "group")
        for each in (self.find_button, self.more, *self.headings.values()):
            each.setFixedSize(_WIDTH, 20)
        for heading in (self.more, *self.headings.values()):
            heading.setCheckable(True)
        self._column = column(
            self.find_button, self.more, *self.headings.values(), *self.items.values(), spacing=0, margins=(2, 4, 2, 2)
        )
        self.setLayout(self._column)
        self._arrange()
        canvas.workspace.opened.connect(self._on_open)
        canvas.workspace.edited.connect(self._follow_document)
        self._on_open()

    def _suiting(self) -> str:
        return next((name for name, suits in GROUPS.items() if suits(self._workspace.document)), "")

    def _on_open(self) -> None:
        self._suited = self._first = self.open_group = self._suiting()
        self._arrange()

    def _follow_document(self) -> None:
        """A group that comes to suit opens in its own place, so that the parts in use do not move."""
        if (suited := self._suiting()) != self._suited:
            self._suited, self.open_group = suited, suited or self.open_group
            self._arrange()

    def _toggle(self, name: str) -> None:
        self.open_group = "" if name == self.open_group else name
        self._arrange()

    def _arrange(self) -> None:
        while self._column.takeAt(0):
            pass
        if not self.more.isChecked() and self.open_group not in (self._first, self._suited):
            self.open_group = ""
        for group in dict.fromkeys([self._first, "", *sorted(GROUPS)]):
            if group:
                self.headings[group].setVisible(self.more.isChecked() or group in (self._first, self._suited))
                self.headings[group].setChecked(group == self.open_group)
                self.headings[group].setText(group if group == self.open_group else f"{group} ›")
                self._column.addWidget(self.headings[group])
            for item in (item for item in ITEMS if item.group == group):
                self._column.addWidget(self.items[item.label], 20 if item.is_chip else 40)
                self.items[item.label].setVisible(group in ("", self.open_group))
            if group and group == self._first:
                self._column.addSpacing(8)
        self._column.addWidget(self.more)
        self.more.setText("Fewer" if self.more.isChecked() else "More ›")
        self._column.addStretch(1)
        self._column.addWidget(self.find_button)
