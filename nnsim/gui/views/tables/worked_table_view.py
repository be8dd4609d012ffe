"""The worked table, which fills as the user steps. A click on a row goes there."""

import io
from textwrap import shorten
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from nnsim.engine.scores import finish
from nnsim.explain.worked_table import COUNTERS, Review, review, write_table
from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Line, button, column, row
from nnsim.gui.widgets.cell_editor import Index
from nnsim.gui.widgets.tables import RIGHT, Columns, NumberTable, Role
from nnsim.gui.workspace.stepper import Stepper
from nnsim.gui.workspace.studies import Study
from nnsim.gui.workspace.study_view import StudyView
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths.equations import Number
from nnsim.model.document import Document
from nnsim.text import counted

SHOWN_ROWS, COPIED_ROWS = 100, 2000
SHOWN_COLUMNS, COPIED_COLUMNS = 40, 200  # in one group


class WorkedModel(Columns):
    """On screen the epoch is left out, and the update and the example have short titles."""

    def __init__(self) -> None:
        super().__init__()
        self.review, self.decimals = Review(), 0
        self.current: int | None = None

    def text(self, row: int, column: int) -> str:
        cell = self.review.rows[row][column + (column > 0)]
        if isinstance(cell, str):
            return shorten(cell[:100], 24, placeholder="…")
        return str(cell) if column < 2 else Number(float(cell), bare=True).text(self.decimals)

    def texts(self, row: int) -> list[str]:
        return [self.text(row, column) for column in range(self.columnCount())]

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Role.BackgroundRole and index.row() == self.current:
            return QColor(theme.ACCENT_WASH)
        return RIGHT if role == Role.TextAlignmentRole else None


class WorkedTableView(StudyView):
    @staticmethod
    def title_for(document: Document) -> str | None:
        return None if document.spiking else "Table"

    def __init__(self, workspace: Workspace, stepper: Stepper) -> None:
        super().__init__(workspace)
        self._stepper = stepper
        self.model = WorkedModel()
        self.table = NumberTable(self.model, "Worked table", 21)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.clicked.connect(self._go_to)
        self.note = Line("", theme.SMALL, theme.MUTED)
        self.copy_button = button("Copy table", self.copy, "To paste into a spreadsheet", "small_link")
        self.setLayout(column(self.table, row(self.note, self.copy_button), spacing=0))
        workspace.working_changed.connect(self._mark_current)

    def study(self) -> Study | None:
        return Study(review, (SHOWN_ROWS, SHOWN_COLUMNS))

    def show_finding(self, document: Document, value: Review) -> None:
        model = self.model
        model.review, model.decimals = value, document.view.decimals
        model.reshape(["#", "ex.", *value.header[len(COUNTERS) :]], len(value.rows))
        self.note.setText("Click a row to go there." if value.rows else "Each example presented adds a row.")
        self.copy_button.setEnabled(bool(value.rows))
        self._mark_current()

    def _mark_current(self) -> None:
        model, working = self.model, self.workspace.working
        rows = [
            index
            for index, cells in enumerate(model.review.rows)
            if cells[0] == self.workspace.document.progress.updates
        ]
        if working and working.trace:
            place = (
                working.trace.after.progress.updates,
                working.numbers.document.data.table.row_number(working.trace.rows[working.numbers.example]),
            )
            rows = [index for index, cells in enumerate(model.review.rows) if (cells[0], cells[2]) == place]
        model.current = rows[-1] if rows else None
        middle = model.rowCount() - 1 if model.current is None else model.current
        self.table.fit_columns(
            [model.texts(index) for index in range(max(0, middle - 6), min(middle + 6, model.rowCount()))]
        )
        self.table.doItemsLayout()  # or the scroll bar would not know of the new rows yet
        self.table.scrollTo(model.index(middle, max(0, self.table.columnAt(self.table.width() // 2))))
        self.table.viewport().update()

    def _go_to(self, index: Index) -> None:
        update, _, example = self.model.review.rows[index.row()][:3]
        self.workspace.interrupted.emit()
        self._stepper.go_to_row(int(update), int(example))

    def copy(self) -> None:
        found = finish(review(self.workspace.document, self.workspace.timeline, COPIED_ROWS, COPIED_COLUMNS))
        text = io.StringIO()
        write_table([found.header, *found.rows], text, "\t")
        QApplication.clipboard().setText(text.getvalue())
        updates = f", updates {found.rows[0][0]} to {found.rows[-1][0]}" if found.rows else ""
        self.note.setText(f"Copied {counted(len(found.rows), 'row')}{updates}.")
