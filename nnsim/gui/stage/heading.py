"""Above the stage: a page's title and one sentence, a dot for each page, and what the next click does."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from nnsim.gui.lessons.page_text import PageText, split_task
from nnsim.gui.look import theme
from nnsim.gui.stage.clicker import Clicker
from nnsim.gui.widgets.basic import Line, boxed, column, row
from nnsim.gui.workspace.workspace import Workspace

_HEIGHT, _CORNER, _MOST_DOTS = 60, 170, 10
_SENTENCE = re.compile(r"(?:\$[^$]*\$|.)+?(?:[.?!](?=\s+[^a-z\s]|$)|$)")


def sentences_of(text: str) -> tuple[str, list[str]]:
    """Its title, and its sentences with those that have the longest formulas first."""
    lines = [line.strip() for line in split_task(text)[0].splitlines() if line.strip()]
    title = lines.pop(0) if lines and lines[0].startswith("#") else ""
    found = [each.strip() for each in _SENTENCE.findall(" ".join(lines))]
    return title, sorted(found, key=lambda each: -sum(len(f) for f in re.findall(r"\$[^$]{12,}\$", each)))


class Heading(QWidget):
    def __init__(self, workspace: Workspace, clicker: Clicker) -> None:
        super().__init__()
        self._workspace, self._clicker, self._shown = workspace, clicker, ("", 0)
        self.text = PageText("The page's title and sentence")
        self.text.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cue, self.place = Line("", theme.BODY, theme.MUTED), Line("", theme.SMALL, theme.MUTED)
        for label in (self.cue, self.place):
            label.setAlignment(Qt.AlignmentFlag.AlignRight)
        corner = boxed(column(self.cue, self.place, None, spacing=2))
        corner.setFixedWidth(theme.px(_CORNER))
        self.setLayout(row(self.text, None, corner, spacing=0, margins=(16, 4, 16, 0)))
        self.setFixedHeight(theme.px(_HEIGHT))
        self.setMinimumWidth(1)
        for signal in (workspace.edited, clicker.moved):
            signal.connect(self._show_page)
        workspace.changed.connect(self._show_place)

    def _show_page(self) -> None:
        document, words = self._workspace.document, self._clicker.next_words
        self.cue.setText(f"{words}  ›" if words else "The end")
        self._show_place()
        source = document.pages[document.page].text if document.pages else ""
        if self._shown == (source, self.width()):
            return
        self._shown, (title, sentences) = (source, self.width()), sentences_of(source)
        for sentence in [*sentences[:8], ""]:  # what does not fit is left out
            self.text.show_markdown(f"{title}\n\n{sentence}")
            if self.text.height_for(self.width() - theme.px(_CORNER) - 32) <= self.height() - 4:
                break

    def _show_place(self) -> None:
        document = self._workspace.document
        count, progress = len(document.pages), document.progress
        dots = " ".join("●" if page == document.page else "○" for page in range(count))
        pages = dots if count <= _MOST_DOTS else f"{document.page + 1} of {count}"
        clock = f"{int(progress.clock.time):,} ms" if document.spiking else f"epoch {progress.epoch:,}"
        self.place.setText(f"{clock}    {pages}" if progress.updates else pages)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_page()
