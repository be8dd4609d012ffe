"""The open page of a lesson, across the top of the window: what it says, what it asks, and how the goal stands."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame

from nnsim.explain.goals import conditions
from nnsim.gui.lessons.markup import in_own_symbols, split_task
from nnsim.gui.lessons.page_text import PageText
from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Text, button, column, literal, row, tool_button
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document, Page
from nnsim.model.edits.pages import start_of

_TEXT_SHARE = 0.6  # of the width. The task has the rest.
_CUE_WIDTH = 150
_TALLEST = 0.3  # of the window. A longer page scrolls.


class PageStrip(QFrame):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("transport")
        self._workspace, self._shown, self._hinting = workspace, Page(), False
        self.setMinimumWidth(1)
        self.wanted = True
        self.text, self.task = PageText("The page's text"), PageText("What to do")
        self.goal = Text("", theme.BODY, bold=True)
        self.goal.setWordWrap(True)
        self.hint = button("Hint", self._toggle_hint, "Show or hide a hint", "small_link")
        self._card = QFrame()
        self._card.setObjectName("task")
        self._card.setLayout(column(self.task, row(self.goal, self.hint), spacing=0, margins=(10, 3, 4, 2)))
        self.number = Text(bold=True)
        self.number.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.previous, self.next = (tool_button(actions[name], 26) for name in ("previous_page", "next_page"))
        self.reset = button(
            "Reset page",
            actions["reset_page"].trigger,
            "Back to how this page began, which is what the numbers in its text are for",
            "small_link",
        )
        self.cue = button("", actions["next_move"].trigger, "The page's next move (Page Down)", "small_link")
        self.cue.setFixedWidth(theme.px(_CUE_WIDTH))
        turn = row(None, self.previous, self.number, self.next, None, spacing=0)
        self._turning = column(None, turn, self.cue, self.reset, None, spacing=0)
        layout = row(self.text, self._card, None, self._turning, spacing=8, margins=(14, 4, 6, 5))
        self.setLayout(layout)
        workspace.edited.connect(self.refresh)
        workspace.queries.surveyed.connect(self._show_goal)

    def _toggle_hint(self) -> None:
        self._hinting = not self._hinting
        self.refresh()

    def show_cue(self, words: str) -> None:
        room = self.cue.width() - theme.px(26)
        self.cue.setText(
            literal(self.cue.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, room)) + " ›"
            if words
            else "The end"
        )
        self.cue.setEnabled(bool(words))

    def refresh(self) -> None:
        document = self._workspace.document
        self.setVisible(bool(document.pages) and self.wanted)
        if not document.pages:
            return
        page = document.pages[document.page]
        self._hinting, self._shown = self._hinting and page.text == self._shown.text, page
        text, task = split_task(in_own_symbols(document, page.text))
        self.text.show_markdown(text, page.pictures)
        self.task.show_markdown(f"**Hint.** {page.goal.hint}" if page.goal and self._hinting else task)
        self._card.setVisible(bool(task or page.goal))
        self.number.setText(f"{document.page + 1} of {len(document.pages)}")
        is_changed = not page.goal and self._workspace.has_own_work and not _is_as_written(document)
        self.reset.setText("Changed · Reset page" if is_changed else "Reset page")
        self.goal.setVisible(page.goal is not None)
        self.hint.setVisible(bool(page.goal and page.goal.hint))
        self.hint.setText("Task" if self._hinting else "Hint")
        self._show_goal()
        self._fit()

    def _show_goal(self) -> None:
        survey, document = self._workspace.queries.survey, self._workspace.document
        known = survey and survey.document.pages and survey.document.page == document.page and document.pages
        found = conditions(survey.document, survey.train, survey.test, survey.validation) if survey and known else []
        solved = bool(found) and all(condition.met for condition in found)
        marks = [f"{'✓' if condition.met else '✗'} {condition.text}".replace(" ", "\u00a0") for condition in found]
        before = self.goal.text()
        self.goal.setText("✓ Solved!" if solved else "   ".join(marks))
        if len(before) < len(self.goal.text()):
            self._fit()
        self.goal.set_colour(theme.TEST if solved else theme.INK)

    def _fit(self) -> None:
        room = self.width() - self._turning.sizeHint().width() - 40
        width = room if self._card.isHidden() else round(room * _TEXT_SHARE)
        self.goal.setFixedWidth(max(40, room - width - 24 - self.hint.sizeHint().width()))
        goal = (
            0
            if self.goal.isHidden()
            else max(self.hint.sizeHint().height(), self.goal.heightForWidth(self.goal.width()))
        )
        heights = self.text.height_for(width), self.task.height_for(room - width - 14) + goal + 6, theme.px(62)
        self.setFixedHeight(min(max(heights) + 12, round(_TALLEST * self.window().height())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()


def _is_as_written(document: Document) -> bool:
    """Whether it starts from the page's own weights and data."""
    start = start_of(document.pages, document.page)
    return document.data is start.data and all(
        np.array_equal(own["start"], first["start"]) for own, first in zip(document.blocks, start.blocks, strict=False)
    )
