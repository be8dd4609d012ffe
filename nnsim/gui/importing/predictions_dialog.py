"""A second file with the network's prediction beside each row."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from textwrap import shorten
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QWidget

from nnsim.data.importing.cases import Cases
from nnsim.data.importing.options import Progress
from nnsim.errors import NnsimError
from nnsim.explain.new_cases import case_rows
from nnsim.explain.worked_table import Cell, csv_file
from nnsim.gui.look import theme
from nnsim.gui.storage.files import Files
from nnsim.gui.widgets.basic import Line, Text, button, column, row
from nnsim.gui.widgets.cell_editor import Index
from nnsim.gui.widgets.job import JobBar
from nnsim.gui.widgets.tables import RIGHT, Columns, NumberTable, Role
from nnsim.model.document import Document
from nnsim.model.edits.fitting_network import has_learned
from nnsim.model.file.replacing import replace_file
from nnsim.text import as_sentence, counted, in_order, trimmed

LEARN_INSTEAD = 2  # how the dialog ends when the file is to be imported after all
_SHOWN_ROWS, _SHOWN_COLUMNS = 500, 40


class PredictionsModel(Columns):
    """The prediction comes first, where it can be seen."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[list[str]] = []
        self.answers = 0

    def show_rows(self, rows: list[list[Cell]], own: int) -> None:
        header, *self.texts = (
            [
                shorten(cell, 60, placeholder="…") if isinstance(cell, str) else trimmed(cell)
                for cell in (*cells[own:][:12], *cells[:own][:_SHOWN_COLUMNS])
            ]
            for cells in rows
        )
        self.answers = min(12, len(rows[0]) - own)
        self.reshape(header, len(self.texts))

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.BackgroundRole and index.column() < self.answers:
            return QColor(theme.ACCENT_WASH)
        return (
            self.texts[index.row()][index.column()]
            if role == Role.DisplayRole
            else RIGHT
            if role == Role.TextAlignmentRole
            else None
        )


class PredictionsDialog(QDialog):
    def __init__(
        self, parent: QWidget, name: str, source: Callable[[Progress], Cases], document: Document, files: Files
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(in_order(f"{name} – nnsim"))
        self._name, self._files, self._content = name, files, b""
        self.model, self.message, self.job = PredictionsModel(), Text(f"Reading {name}…"), JobBar(self.reject)
        self.rows = NumberTable(self.model, "The predictions", 24)
        self.message.setWordWrap(True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.save = button("Save as CSV…", self._save, "Every row, with its prediction", "main")
        self.save.setEnabled(False)
        self.learn = button("Learn from it instead", partial(self.done, LEARN_INSTEAD), "Import it as data", "link")
        close = button("Close", self.reject, "Nothing has changed")
        for other in (self.learn, close):
            other.setAutoDefault(False)
        heading = Line(f"Predictions for {name}", theme.LARGE, bold=True)
        ending = row(self.learn, self.job, None, close, self.save)
        self.setLayout(column(heading, self.rows, self.message, ending, spacing=10, margins=(18, 12, 18, 14)))
        self.resize(min(980, parent.width() - 40), min(580, parent.height() - 60))
        self.finished.connect(lambda _: self.job.cancel())
        self._untrained = not has_learned(document)
        self.job.start("Predicting…", partial(_predict, source, document), self._on_done, self._on_error)

    def _on_done(self, result: tuple[Cases, list[list[Cell]], bytes]) -> None:
        cases, rows, self._content = result
        self.model.show_rows(rows, len(cases.names))
        self.rows.fit_columns(self.model.texts[:30], 48)
        count = counted(len(cases.given), "row") + (
            f", of which {_SHOWN_ROWS} are shown" if len(cases.given) > _SHOWN_ROWS else ""
        )
        untrained = ["the network has not been trained"] if self._untrained else []
        self.message.show_text(as_sentence("; ".join([count, *cases.notes, *untrained])))
        self.save.setEnabled(True)
        self.save.setDefault(True)

    def _on_error(self, message: str) -> None:
        self.message.show_text(f"{self._name}: {message}", theme.PROBLEM)

    def _save(self) -> None:
        name = f"{self._name.rpartition('.')[0] or self._name}-predicted.csv"
        if path := self._files.ask_where(
            "Save the predictions", name, "CSV (*.csv)", f"It holds every row of {self._name}."
        ):
            try:
                replace_file(path, self._content)
                self.accept()
                self._files.say_saved(path)
            except NnsimError as error:
                self.message.show_text(str(error), theme.PROBLEM)


def _predict(
    source: Callable[[Progress], Cases], document: Document, progress: Progress
) -> tuple[Cases, list[list[Cell]], bytes]:
    cases = source(lambda share: progress(share / 2))

    def watched(rows: Iterator[list[Cell]]) -> Iterator[list[Cell]]:
        for count, cells in enumerate(rows):
            progress(0.5 + count / (2 * len(cases.given) + 2))
            yield cells

    first = list(islice(rows := watched(case_rows(document, cases)), _SHOWN_ROWS + 1))
    return cases, first, csv_file(chain(first, rows))
