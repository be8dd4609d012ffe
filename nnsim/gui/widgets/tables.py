"""What the tables of numbers share: a quiet look, and numbers aligned on the right."""

from heapq import nlargest
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from nnsim.gui.look import theme
from nnsim.gui.widgets.cell_editor import Index, TypedTable
from nnsim.text import in_order

Role = Qt.ItemDataRole
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Columns(QAbstractTableModel):
    """A model that is told its titles and its number of rows."""

    def __init__(self) -> None:
        super().__init__()
        self.titles: list[str] = []
        self._rows = 0

    def reshape(self, titles: list[str], rows: int) -> None:
        if (titles, rows) != (self.titles, self._rows):
            self.beginResetModel()
            self.titles, self._rows = titles, rows
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        shown = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return in_order(self.titles[section]) if shown else None


def keep_whole_rows(view: QAbstractItemView, height: int, header: int = 0) -> None:
    """Presented, there is no scroll bar to explain half a row."""
    if theme.look.presenting:
        view.viewport().setMaximumHeight(max(1, (view.height() - header) // height) * height)


class NumberTable(TypedTable):
    def __init__(self, model: Columns, name: str, row_height: int) -> None:
        super().__init__()
        self._model = model
        self.setModel(model)
        self.setAccessibleName(name)
        self.setFont(theme.font(tabular=True))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(theme.px(row_height))
        self.verticalHeader().setDefaultSectionSize(theme.px(row_height))
        header = self.horizontalHeader()
        header.setDefaultAlignment(RIGHT)
        header.setMinimumSectionSize(20)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        keep_whole_rows(self, self.verticalHeader().defaultSectionSize(), self.horizontalHeader().sizeHint().height())
        super().resizeEvent(event)

    def fit_columns(self, texts: list[list[str]], narrowest: int = 0) -> None:
        """Wide enough for these rows of text, with any spare room shared out."""
        metrics = QFontMetrics(self.font())
        widths = [
            max(narrowest, max(map(metrics.horizontalAdvance, nlargest(3, column, key=len))) + 12)
            for column in zip(self._model.titles, *texts, strict=True)
        ]
        spare = max(0, min(36, (self.width() - 12 - sum(widths)) // max(len(widths), 1)))
        for section, width in enumerate(widths):
            self.setColumnWidth(section, width + spare)
