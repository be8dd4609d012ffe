"""The timeline: drag it to any earlier update. Purple ticks mark the edits."""

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import plain_tip
from nnsim.gui.workspace.stepper import Stepper
from nnsim.gui.workspace.workspace import Workspace
from nnsim.text import trimmed

_INSET, _LABEL = 22, 150
_SNAP = 4  # pixels within which the handle goes to an edit


class TimelineBar(QWidget):
    def __init__(self, workspace: Workspace, stepper: Stepper) -> None:
        super().__init__()
        self._workspace, self._stepper = workspace, stepper
        self.setFixedHeight(theme.px(22))
        self.setAccessibleName("Timeline")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        workspace.changed.connect(self.update)

    @property
    def caption(self) -> str:
        if self._workspace.document.spiking:
            return f"{trimmed(self._workspace.document.progress.clock.time, 2)} ms"
        now, last = self._workspace.document.progress.updates, self._workspace.timeline.last
        return f"update {now:,}" if now >= last else f"{now:,} of {last:,}"

    def point_of(self, updates: int) -> QPointF:
        timeline = self._workspace.timeline
        share = (updates - timeline.first) / max(timeline.last - timeline.first, 1)
        return QPointF(_INSET + share * self._length(), self.height() / 2)

    def _length(self) -> int:
        return self.width() - _INSET - theme.px(_LABEL)

    def _edit_near(self, x: float) -> tuple[int, str] | None:
        edits = self._workspace.timeline.edits
        return next(
            ((edit.updates, edit.edit) for edit in edits if abs(self.point_of(edit.updates).x() - x) <= _SNAP), None
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._workspace.interrupted.emit()
        self.window().setFocus()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        timeline, x = self._workspace.timeline, event.position().x()
        updates = timeline.first + round((x - _INSET) / self._length() * (timeline.last - timeline.first))
        edit = self._edit_near(x)
        self._stepper.scrub(edit[0] if edit else updates)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            edit = self._edit_near(event.x())
            text = f"{edit[1]}, after update {edit[0]:,}" if edit else "Drag to look at any earlier update"
            QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._workspace.timeline.last == self._workspace.timeline.first:  # there is nothing to go back to yet
            return
        timeline = self._workspace.timeline
        start, now = self.point_of(timeline.first), self.point_of(self._workspace.document.progress.updates)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(theme.LINE, 4))
            painter.drawLine(QLineF(start, start + QPointF(self._length(), 0)))
            painter.setPen(theme.pen(theme.INK, 4))
            painter.drawLine(QLineF(start, now))
            painter.setPen(theme.pen(theme.INK if timeline.last > timeline.first else theme.FAINT, 2))
            painter.setBrush(QColor(theme.PAPER))
            painter.drawEllipse(now, 6, 6)
            painter.setPen(theme.pen(theme.ACCENT, 2))
            for edit in timeline.edits:
                mark = self.point_of(edit.updates)
                painter.drawLine(QLineF(mark - QPointF(0, 8), mark + QPointF(0, 8)))
            painter.setPen(theme.pen(theme.MUTED))
            painter.setFont(theme.font(theme.SMALL, tabular=True))
            area = QRectF(self.rect()).adjusted(0, 0, -14, 0)
            painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self.caption)
