"""What the commands draw, from a window that needs no display."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QBuffer, QPoint, QRectF, QSizeF
from PySide6.QtGui import QPainter

from nnsim.data.importing.options import unwatched
from nnsim.engine.scores import finish
from nnsim.errors import require, require_known
from nnsim.gui.app.start import settle, start_qt
from nnsim.gui.app.window import Window
from nnsim.gui.exporting import film
from nnsim.gui.exporting.pictures import Drawing, pdf_writer
from nnsim.gui.exporting.working import next_working, working_file
from nnsim.gui.exporting.worksheet import worksheet
from nnsim.gui.look import style, theme
from nnsim.model.document import Document
from nnsim.model.edits.pages import plain, to_hand_out
from nnsim.model.problems import require_trainable

_LARGEST_PICTURE = 8000


@contextmanager
def opened(document: Document, size: tuple[int, int], look: theme.Look) -> Iterator[Window]:
    start_qt()
    style.use(look)
    window = Window(document)
    try:
        window.setFixedSize(*size)
        window.show()
        settle(window)
        yield window
    finally:
        window.discard()


def _come_to_rest(window: Window) -> None:
    for _ in range(2):  # a plot lays itself out in the round after its window does
        settle(window)
    window.canvas.finish_animation()
    window.side["plane"].plane.unit.finish_turning()


def clicked_through(window: Window) -> Iterator[None]:
    """Stops as it is, and after each press of the clicker to the end of the lesson."""
    while True:
        _come_to_rest(window)
        yield
        if not window.clicker.next_words:
            return
        window.click(1)
        window.controller.hurry()


def _slides(lesson: Document, look: theme.Look) -> bytes:
    require(lesson.pages, "It has no pages to make slides of.")
    look, buffer = replace(look, presenting=True), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    with opened(to_hand_out(lesson), look.screen, look) as window:
        writer, slide = (
            pdf_writer(buffer, QSizeF(*look.screen) * 0.75),
            Drawing(window.size(), partial(_render, window)),
        )
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            for number, _ in enumerate(clicked_through(window)):
                if number:
                    writer.newPage()
                painter.drawImage(QRectF(0, 0, *look.screen), slide.image())
    return bytes(buffer.data().data())


def _render(window: Window, painter: QPainter) -> None:
    assert window.stage
    window.stage.footer.cue.hide()
    window.render(painter, QPoint())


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
        _come_to_rest(window)
        picture = QBuffer()
        window.grab().save(picture, "PNG")
    return bytes(picture.data().data())


def export_picture(document: Document, what: str, suffix: str, look: theme.Look) -> bytes:
    if what == "slides":
        require(suffix == ".pdf", "The slides can only be a .pdf file.")
        return _slides(document, look)
    with opened(plain(document), (1366, 900), look) as window:
        if what == "working":
            return working_file(next_working(document), suffix)
        if what in ("worksheet", "answers"):
            require(suffix == ".pdf", f"The {what} can only be a .pdf file.")
            return finish(worksheet(document, answers=what == "answers"))
        side = window.side
        places = (
            {"network": "network", "plot": "upper"}
            | dict.fromkeys(side.upper.titles(), "upper")
            | dict.fromkeys(side.lower.titles(), "lower")
        )
        require_known(what, [*places, "working", "slides", "worksheet", "answers"], "view")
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
