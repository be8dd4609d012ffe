"""A class's marks: by student, and by question."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from nnsim.api.marking import Marks
from nnsim.errors import NnsimError
from nnsim.explain.questions import with_variants
from nnsim.explain.worked_table import Cell, csv_file
from nnsim.gui.look import theme
from nnsim.gui.storage.files import Files, tell
from nnsim.gui.widgets.basic import Line, button, column, plain_tip, row
from nnsim.gui.widgets.cell_editor import Index
from nnsim.gui.widgets.job import JobBar
from nnsim.gui.widgets.tables import Columns, NumberTable, Role
from nnsim.model.document import Document
from nnsim.model.edits import pages
from nnsim.model.file.replacing import replace_file
from nnsim.text import counted, in_order, precise, trimmed


class TextModel(Columns):
    def __init__(self, rows: Iterable[list[Cell]]) -> None:
        super().__init__()
        titles, *self.cells = ([each if isinstance(each, str) else precise(each) for each in cells] for cells in rows)
        self.reshape(titles, len(self.cells))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        text = self.cells[index.row()][index.column()]
        return in_order(text) if role == Role.DisplayRole else plain_tip(text) if role == Role.ToolTipRole else None


def _table(rows: Iterable[list[Cell]], name: str) -> NumberTable:
    table = NumberTable(model := TextModel(rows), name, 23)
    model.setParent(table)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    table.setTextElideMode(Qt.TextElideMode.ElideRight)
    table.fit_columns([[text[:70] for text in cells] for cells in model.cells], 50)
    return table


class MarksDialog(QDialog):
    def __init__(self, parent: QWidget, marks: Marks, files: Files, show: Callable[[Document], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Marks – nnsim")
        self.marks, self._files, self._show, self.job = marks, files, show, JobBar()
        totals = [each.total or 0 for each in marks.students if each.is_a_students]
        mean = f" The mean is {trimmed(sum(totals) / len(totals), 1)} of {precise(marks.out_of)}." if totals else ""
        self.summary = Line(
            f"{len(totals):,} of {counted(len(marks.students), 'file')} marked.{mean}", theme.LARGE, bold=True
        )
        self.students, self.questions = _table(marks.table(), "Students"), _table(marks.by_question(), "Questions")
        self.students.clicked.connect(self._open)
        self.note = Line("Click a student, or their mark for a page, to open that network.", theme.SMALL, theme.MUTED)
        self.save = button("Save the marks…", self._save, "As CSV, for a spreadsheet", "main")
        self.feedback = button("Save feedback…", self._save_feedback, "A text for each student, with the right working")
        last = row(self.note, self.job, self.feedback, self.save)
        layout = column(self.summary, self.students, self.questions, last, margins=(18, 12, 18, 14))
        layout.setStretch(1, 3)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        self.resize(parent.width() - 80, parent.height() - 80)
        self.finished.connect(lambda _: self.job.cancel())

    def _open(self, index: Index) -> None:
        def read(progress: object) -> Document:
            document, page = with_variants(self.marks.document(index.row())), index.column() - 4
            return pages.turn_to(document, page) if 0 <= page < len(document.pages) else document

        self.job.start("Opening…", read, self._show, partial(tell, self))

    def _save(self) -> None:
        try:
            if path := self._files.ask_where("Save the marks", "marks.csv", "CSV (*.csv)", ""):
                replace_file(path, csv_file(self.marks.table()))
                self.note.setText(f"Saved {path.name}.")
        except NnsimError as error:
            tell(self, str(error))

    def _save_feedback(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "A folder for the feedback", str(self._files.folder)):
            work, done = partial(self.marks.save_feedback, Path(name)), f"Saved the feedback in {Path(name).name}."
            self.job.start("Writing…", work, lambda _: self.note.setText(done), partial(tell, self))
