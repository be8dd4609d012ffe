"""A text to learn to continue: typed, pasted or read from a file."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from nnsim.data.importing.options import Progress
from nnsim.data.preparation import preparation
from nnsim.data.sequence_tables import TEXT_TEST_SHARE, text_table
from nnsim.data.table import Table
from nnsim.data.words import Unit
from nnsim.gui import theme
from nnsim.gui.job import JobBar
from nnsim.gui.widgets.basic import Line, Text, button, captioned, column, row
from nnsim.gui.widgets.fields import Choice, check_box
from nnsim.model.document import Document
from nnsim.model.edits.fitting_network import network_for
from nnsim.text import counted

AS_TABLE = 2  # how the dialog ends when the user says that the text is a table after all
_EDITABLE = 300_000  # characters


def _prepare(text: str, unit: Unit, name: str, progress: Progress) -> tuple[Table, Document]:
    table = replace(text_table(text, unit, TEXT_TEST_SHARE), label=name)
    progress(0.7)
    return table, network_for(table, name.rpartition(".")[0] or name)


class TextDialog(QDialog):
    """When it is accepted, `table` is the data and `network` a document that fits it."""

    def __init__(self, parent: QWidget, name: str, text: str, *, has_network: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{name} – nnsim")
        self._name, self._whole = name, text if len(text) > _EDITABLE else None
        self.table: Table | None = None
        self.network: Document | None = None
        self.editor = QPlainTextEdit(readOnly=self._whole is not None, tabChangesFocus=True)
        self.editor.setPlainText(text[:_EDITABLE])
        self.editor.setAccessibleName("The text")
        self.editor.setPlaceholderText("Paste or type a text here.")
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._prepare)
        self.editor.textChanged.connect(self._on_typing)
        self.unit = Choice({"word": "Word", "character": "Character"}, lambda _: self._prepare())
        self.keep = check_box("Keep my network", lambda _: None, "Otherwise it is replaced by one that fits.")
        self.keep.setVisible(has_network)
        self.message, self.job = Text(), JobBar(self.reject)
        self.message.setWordWrap(True)
        self.message.setMinimumHeight(40)
        self.use = button("Use this text", self.accept, "Then press Play", style="main")
        self.use.setDefault(True)
        self.as_table = button(
            "It is a table", partial(self.done, AS_TABLE), "Read it as rows and columns", style="link"
        )
        self.as_table.setVisible(bool(text))
        top = row(
            Line(name, theme.LARGE, bold=True),
            captioned("Predict the next", self.unit, "What one step of the network reads"),
        )
        ending = row(
            self.as_table, self.job, None, self.keep, 10, button("Cancel", self.reject, "Import nothing"), self.use
        )
        self.setLayout(column(top, self.editor, self.message, ending, spacing=10, margins=(18, 12, 18, 14)))
        self.resize(min(820, parent.width() - 40), min(540, parent.height() - 60))
        self.finished.connect(lambda _: self.job.cancel())
        (self.use if text else self.editor).setFocus()
        self._prepare()

    def _on_typing(self) -> None:
        self.job.cancel()
        self.use.setEnabled(False)
        self._pause.start()

    def _prepare(self) -> None:
        self.use.setEnabled(False)
        if text := self._whole or self.editor.toPlainText():
            work = partial(_prepare, text, self.unit.value, self._name)
            self.job.start("Preparing…", work, self._on_prepared, partial(self.message.show_text, colour=theme.PROBLEM))

    def _on_prepared(self, result: tuple[Table, Document]) -> None:
        table, _ = self.table, self.network = result
        assert table.sequences
        train, test = (int(table.sequences.lengths[part].sum()) for part in (~table.test, table.test))
        held_out = f", and the last {test:,} to test" if test else ""
        self.message.show_text(
            f"{counted(train, self.unit.value)} to train on{held_out}, with {preparation(table)[0]}."
        )
        self.use.setEnabled(True)
