"""Showing the window to a room: one view enlarged, and a spotlight on the pointer."""

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnsim.gui.look import theme

_SPOT_RADIUS = 95


class Enlarger:
    """Gives one view the whole of their area, by hiding whatever stands beside it."""

    def __init__(self, area: QWidget, views: list[QWidget]) -> None:
        self._area, self._views = area, views
        self._hidden: list[QWidget] = []
        self.view: QWidget | None = None

    def toggle(self) -> None:
        """The view under the pointer, or else the first."""
        if self.view:
            self.restore()
            return
        pointed = (v for v in self._views if v.isVisible() and v.rect().contains(v.mapFromGlobal(QCursor.pos())))
        inner = self.view = next(pointed, self._views[0])
        while inner is not self._area and (outer := inner.parentWidget()):
            siblings = outer.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
            self._hidden += [
                each
                for each in siblings
                if each is not inner and each.isVisible() and not each.inherits("QSplitterHandle")
            ]
            inner = outer
        for each in self._hidden:
            each.hide()

    def restore(self) -> None:
        for each in self._hidden:
            each.show()
        self._hidden, self.view = [], None
        self._area.window().setFocus()


class Spotlight(QWidget):
    """Dims all but a circle around the pointer, and lets every click through."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.centre = QPointF()
        self._timer = QTimer(self, interval=16)
        self._timer.timeout.connect(self._follow)
        self.hide()

    def toggle(self) -> None:
        self.setVisible(self.isHidden())
        self.raise_()
        if self.isHidden():
            self._timer.stop()
        else:
            self._timer.start()
            self._follow()

    def _spot(self) -> QRectF:
        reach = QPointF(theme.px(_SPOT_RADIUS), theme.px(_SPOT_RADIUS))
        return QRectF(self.centre - reach, self.centre + reach)

    def _follow(self) -> None:
        self.setGeometry(self.window().rect())
        if (centre := QPointF(self.mapFromGlobal(QCursor.pos()))) != self.centre:
            before, self.centre = self._spot(), centre
            self.update(before.united(self._spot()).toRect().adjusted(-6, -6, 6, 6))

    def paintEvent(self, event: QPaintEvent) -> None:
        shade = QPainterPath()
        shade.addRect(QRectF(self.rect()))
        shade.addEllipse(self._spot())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(shade, QColor(0, 0, 0, 120))
            painter.setPen(theme.pen(theme.ACCENT, 2))
            painter.drawEllipse(self._spot())
