"""What the commands draw, from a window that needs no display."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer

from nnsim.data.importing.options import unwatched
from nnsim.errors import require, require_known
from nnsim.gui.app.start import settle, start_qt
from nnsim.gui.app.window import Window
from nnsim.gui.exporting import film
from nnsim.gui.exporting.worksheet import worksheet
from nnsim.gui.look import style, theme
from nnsim.model.document import Document
from nnsim.model.edits.pages import plain
from nnsim.model.problems import require_trainable

_LARGEST_PICTURE = 8000


@contextmanager
def opened(document: Document, size: tuple[int, int], look: theme.Look) -> Iterator[Window]:
    start_qt()
    style.use(look)
    window = Window(document)
    try:
        window.resize(*size)
        window.show()
        settle(window)
        yield window
    finally:
        window.discard()


def render_window(document: Document, size: tuple[int, int], steps: int, look: theme.Look) -> bytes:
    smallest = theme.SMALLEST_WINDOW
    require(
        all(least <= side <= _LARGEST_PICTURE for least, side in zip(smallest, size, strict=True)),
        f"--size: It must be from {smallest[0]}x{smallest[1]} to {_LARGEST_PICTURE}x{_LARGEST_PICTURE}.",
    )
    if steps and not document.spiking:
        require_trainable(document)
    with opened(document, size, look) as window:
        for _ in range(steps):
            window.controller.step()
        settle(window)
        window.canvas.finish_animation()
        window.side["plane"].plane.unit.finish_turning()
        picture = QBuffer()
        window.grab().save(picture, "PNG")
    return bytes(picture.data().data())


def export_picture(document: Document, what: str, suffix: str, look: theme.Look) -> bytes:
    with opened(plain(document), (1366, 900), look) as window:
        if what in ("worksheet", "answers"):
            require(suffix == ".pdf", f"The {what} can only be a .pdf file.")
            return worksheet(document, answers=what == "answers")
        side = window.side
        places = (
            {"network": "network", "plot": "upper"}
            | dict.fromkeys(side.upper.titles(), "upper")
            | dict.fromkeys(side.lower.titles(), "lower")
        )
        require_known(what, [*places, "worksheet", "answers"], "view")
        for tabs in (side.upper, side.lower):
            tabs.show_first_of(what, tabs.current)
        if suffix == ".gif":
            filming = window.exports.filming(film.moments(document, window.workspace.timeline, unwatched))
            while True:
                settle(window)
                try:
                    next(filming)
                except StopIteration as done:
                    return film.gif(done.value, unwatched)
        if places[what] != "network":
            window.body.setSizes([1, 640])
            side.widget.setSizes([1, 420 if places[what] == "lower" else 250])
        for _ in range(2):  # a plot lays itself out in the round after its window does
            settle(window)
        return window.exports.drawing(places[what]).encoded(suffix)
