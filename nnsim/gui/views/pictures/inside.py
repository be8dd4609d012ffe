"""Inside one feature map: each source map, its kernel, and what it adds."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from nnsim.explain.maps import MapWorking, receptive_fields
from nnsim.gui.look import colours, theme
from nnsim.gui.scene.scene import draw_text
from nnsim.gui.workspace.map_focus import MapFocus
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.model.selection import Selection

_TITLE, _SIGN = 18, 14


class Inside(QWidget):
    @staticmethod
    def title_for(document: Document) -> str | None:
        return "Inside" if document.has_maps and not document.spiking else None

    def __init__(self, workspace: Workspace, focus: MapFocus) -> None:
        super().__init__()
        self._workspace, self._focus = workspace, focus
        self.setMouseTracking(True)
        self.setAccessibleName("Inside a feature map")
        for signal in (focus.changed, workspace.changed, workspace.pointer.probe_changed, workspace.working_changed):
            signal.connect(self.update)

    def _working(self) -> MapWorking | None:
        """Of the map under the pointer, or the selected one, or the first."""
        pixel, document = self._focus.pixel, self._workspace.document
        return self._focus.working(
            pixel[0] if pixel else next((each.keys[0] for each in document.layers if each.window), None)
        )

    def _side(self, sources: int) -> float:
        return min(
            (self.height() - theme.px(_TITLE) - 4) / sources, (self.width() - 2 * _SIGN) / (3 if sources == 1 else 5.4)
        )

    def cell(self, source: int, column: int, sources: int) -> QRectF:
        """Column 0 is the source map, 1 its kernel, and 2 what it adds."""
        side = self._side(sources)
        return QRectF(column * (side + _SIGN), theme.px(_TITLE) + source * side, side - 2, side - 2)

    def result(self, sources: int) -> QRectF:
        """Under a single source, and beside several."""
        last = self.cell(0, 2, sources)
        if sources == 1:
            side = min(self.width(), self.height() - last.bottom() - theme.px(_TITLE) - 6)
            return QRectF((self.width() - side) / 2, last.bottom() + theme.px(_TITLE) + 4, side, side)
        side = min(self.width() - last.right() - 18, self.height() - 2 * theme.px(_TITLE))
        return QRectF(self.width() - side - 1, max(2 * theme.px(_TITLE), (self.height() - side) / 2), side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        working, small = self._working(), theme.font(theme.SMALL)
        with QPainter(self) as painter:
            if working is None:
                draw_text(
                    painter,
                    QRectF(self.rect()),
                    "Wire a convolution to a picture, then click a map.",
                    theme.font(),
                    theme.MUTED,
                )
                return
            sources, kernels, count = working.sources, working.kernels, len(working.sources)
            columns = (
                [("Source", sources)]
                if kernels is None
                else [("Source", sources), ("Kernel", kernels), ("Adds", working.contributions())]
            )
            for column, (title, maps) in enumerate(columns):
                first = self.cell(0, column, count)
                draw_text(
                    painter, QRectF(first.left(), 0, first.width(), theme.px(_TITLE) - 2), title, small, theme.MUTED
                )
                for source, values in enumerate(colours.by_largest(maps)):
                    _paint_map(
                        painter, self.cell(source, column, count), values, source == self._focus.source and count > 1
                    )
            name, box = working.document.neuron(working.key).name[:12], self.result(count)
            how = (
                "pooled"
                if kernels is None
                else "the sum, with bias and activation"
                if count == 1
                else "sum, bias, activation"
            )
            draw_text(
                painter,
                QRectF(box.left(), box.top() - theme.px(_TITLE), box.width(), theme.px(_TITLE)),
                f"{name}: {how}",
                small,
                theme.MUTED,
            )
            _paint_map(painter, box, colours.by_largest(working.output), False)
            if (pixel := self._focus.pixel) is not None:
                fields = receptive_fields(working.document, working.layer, *pixel[1:])
                _outline(painter, box, working.output, fields[working.layer.id])
                for source in range(count):
                    _outline(painter, self.cell(source, 0, count), sources[0], fields[working.source.id])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        working, pixel = self._working(), None
        if working and (box := self.result(len(working.sources))).contains(event.position()):
            (height, width), offset = working.output.shape, event.position() - box.topLeft()
            row, column = int(offset.y() / box.height() * height), int(offset.x() / box.width() * width)
            pixel = working.key, min(row, height - 1), min(column, width - 1)
            if self._focus.selected is None:  # which brings its arithmetic into the panel
                self._workspace.select(Selection(frozenset([working.key])))
        self._focus.point_at(pixel)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on a source's row shows that source's products."""
        working = self._working()
        count = len(working.sources) if working else 0
        for source in range(count):
            if self.cell(source, 0, count).united(self.cell(source, 2, count)).contains(event.position()):
                self._focus.choose_source(source)

    def leaveEvent(self, event: QEvent) -> None:
        self._focus.point_at(None)


def _paint_map(painter: QPainter, box: QRectF, values: Array, chosen: bool) -> None:
    painter.drawImage(box, colours.to_image(colours.signed_pixels(values, 1.0)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(theme.pen(theme.INK, 1.6) if chosen else theme.pen(theme.FAINT))
    painter.drawRect(box)


def _outline(painter: QPainter, box: QRectF, values: Array, field: tuple[int, int, int, int]) -> None:
    (top, left, height, width), down, across = field, box.height() / values.shape[0], box.width() / values.shape[1]
    painter.setPen(theme.pen(theme.ACCENT, 2))
    painter.drawRect(
        QRectF(box.left() + left * across, box.top() + top * down, width * across, height * down).intersected(box)
    )
