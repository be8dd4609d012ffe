"""Writing a page's text and its goal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from nnsim.errors import NnsimError, require
from nnsim.gui.lessons.page_text import PageText
from nnsim.gui.look import theme
from nnsim.gui.storage.files import tell
from nnsim.gui.widgets.basic import Text, button, captioned, column, row
from nnsim.gui.widgets.fields import Choice, Field, parse_share
from nnsim.model.document import Page
from nnsim.model.edits.pages import check_text
from nnsim.model.settings import Goal
from nnsim.text import parse_number, parse_whole, percent, precise

_HELP = "Markdown: # starts the title, $x^2$ is a formula, and a line that starts with > is what the reader is to do."
_LIMITS: dict[str, tuple[str, Callable[[str], Any], Callable[[Any], str]]] = {
    "accuracy": ("Right, at least", parse_share, percent),
    "loss": ("Loss, at most", parse_number, precise),
    "hidden": ("Hidden neurons, at most", parse_whole, str),
    "epochs": ("Epochs, at most (0: none)", parse_whole, str),
    "after": ("Epochs, at least", parse_whole, str),
}


def _or_none(parse: Callable[[str], Any], text: str) -> Any:
    return parse(text) if text.strip() else None


class PageEditor(QDialog):
    """However it is closed, what was written is kept. Undo takes it back."""

    def __init__(self, parent: QWidget, page: Page, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Write the page – nnsim")
        self._goal, self.title = page.goal or Goal(), title
        self._first_hint = self._goal.hint
        self.title_field = Field(partial(setattr, self, "title"), str, 420)
        self.title_field.show_value(title)
        self.editor, self.preview = QPlainTextEdit(tabChangesFocus=True), PageText("Preview")
        self.editor.setAccessibleName("The page's text")
        self.editor.setPlainText(page.text)
        self.editor.moveCursor(self.editor.textCursor().MoveOperation.End)
        self._pause = QTimer(self, singleShot=True, interval=200)
        self._pause.timeout.connect(lambda: self.preview.show_markdown(self.editor.toPlainText()))
        self.editor.textChanged.connect(self._pause.start)
        self._pause.start(0)
        self.fields = {
            name: Field(partial(self._set, name), partial(_or_none, parse), 120)
            for name, (_, parse, _) in _LIMITS.items()
        }
        self.on = Choice({"training": "Training examples", "test": "Test examples"}, partial(self._set, "on"))
        self.hint = Field(partial(self._set, "hint"), str, 640)
        limits = row(
            *(captioned(_LIMITS[name][0], field, "Empty for no limit") for name, field in self.fields.items()),
            captioned("Scored on", self.on, "Where the accuracy and the loss are measured"),
            None,
        )
        self.done_button = button("Done", self.accept, "Keep what is written", style="main")
        self.done_button.setAutoDefault(False)
        layout = column(
            row(captioned("The lesson's title", self.title_field, "For the title bar"), None),
            Text(_HELP, theme.SMALL, theme.MUTED),
            row(self.editor, self.preview, spacing=14),
            Text("A goal, checked as the reader works. Leave the limits empty for none.", bold=True),
            limits,
            row(
                captioned("Hint", self.hint, "Shown when the reader asks for it"), None, column(None, self.done_button)
            ),
            spacing=8,
            margins=(18, 12, 18, 14),
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(min(theme.px(940), parent.width() - 40), min(theme.px(480), parent.height() - 60))
        self.editor.setFocus()
        self._show_goal()

    @property
    def goal(self) -> Goal | None:
        return self._goal if any(getattr(self._goal, name) is not None for name in _LIMITS) else None

    def _set(self, name: str, value: object) -> None:
        self._goal = msgspec.structs.replace(self._goal, **{name: value})
        self._show_goal()

    def _show_goal(self) -> None:
        for name, field in self.fields.items():
            field.show_value("" if (value := getattr(self._goal, name)) is None else _LIMITS[name][2](value))
        self.on.show_value(self._goal.on)
        self.hint.show_value(self._goal.hint)

    def done(self, result: int) -> None:
        for field in (self.title_field, self.hint, *self.fields.values()):
            field.commit()
        try:
            check_text(self.editor.toPlainText())
            require(
                self.goal is not None or self._goal.hint in ("", self._first_hint),
                "A hint belongs to a goal. Give the goal a limit, or empty the hint.",
            )
        except NnsimError as error:
            tell(self, str(error))
        else:
            super().done(result)
