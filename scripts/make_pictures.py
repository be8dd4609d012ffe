"""Remakes the manual's pictures, and the gallery's."""

from pathlib import Path

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QColor, QImage, QPainter

import nnsim
from nnsim.data.importing.options import unwatched
from nnsim.gui.app.display import use_no_display
from nnsim.gui.app.headless import opened, render_window
from nnsim.gui.app.start import settle
from nnsim.gui.exporting import film
from nnsim.gui.look import theme
from nnsim.model.edits.layout import with_view_of
from nnsim.model.edits.pages import plain
from nnsim.model.lessons import lesson_names

ROOT = Path(__file__).parent.parent
# A lesson, its page, the epochs to train and the steps to take.
MANUAL = {
    "perceptron": ("perceptron", 1, 0, 20),
    "backpropagation": ("backpropagation", 2, 0, 9),
    "surface": ("gradient-descent", 1, 0, 400),
    "spikes": ("spiking-neuron", 1, 0, 122),
    "lenet5": ("lenet5", 1, 0, 0),
    "unrolled": ("next-word", 2, 0, 0),
    "cell": ("lstm", 1, 0, 0),
    "attention": ("attention", 1, 0, 0),
}
# The page and the view that tell each lesson from the others, where that is not its first plot.
GALLERY = {
    "logic-gates": (1, "network"),
    "rosenblatt": (2, "network"),
    "backpropagation": (1, "network"),
    "delta-rule": (1, "network"),
    "convolution": (1, "network"),
    "lenet5": (1, "network"),
    "next-word": (2, "network"),
    "neuron": (2, "upper"),
    "attention": (4, "upper"),
    "kohonen": (2, "upper"),
    "hebb": (3, "upper"),
    "radial-basis": (2, "upper"),
    "transformer": (3, "network"),
}
# A lesson, its page, the steps to take, and how many frames each lasts.
TOUR = [("circle", 1, 30, 1), ("backpropagation", 2, 4, 10), ("lenet5", 1, 0, 25), ("attention", 1, 0, 25)]
WIDTH, HEIGHT = 328, 246


def trained(document, epochs=None):
    return with_view_of(nnsim.train(document, epochs=epochs).document, document)


def thumbnail(name):
    page, what = GALLERY.get(name, (1, "upper"))
    document = plain(nnsim.load(name, page))
    if what == "upper" and not (document.spiking or document.progress.updates):
        document = trained(document, min(document.training.epochs, 1000))
    with opened(document, (1280, 640), theme.Look()) as window:
        for _ in range(150 * document.spiking):
            window.controller.step()
        settle(window)
        window.side["plane"].plane.unit.finish_turning()
        whole = window.exports.drawing(what).image()
    picture = QImage(WIDTH, HEIGHT, QImage.Format.Format_RGB32)
    picture.fill(QColor(theme.CANVAS if what == "network" else theme.PAPER))
    part = whole.scaled(picture.size(), Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    part.setDevicePixelRatio(1)
    with QPainter(picture) as painter:
        painter.drawImage((WIDTH - part.width()) // 2, (HEIGHT - part.height()) // 2, part)
        painter.setPen(QColor(theme.LINE))
        painter.drawRect(0, 0, WIDTH - 1, HEIGHT - 1)
    content = QBuffer()
    picture.save(content, "PNG")
    return bytes(content.data().data())


def tour():
    for lesson, page, steps, frames in TOUR:
        with opened(nnsim.load(lesson, page), (1280, 720), theme.Look()) as window:
            for _ in range(steps + 1):
                for _ in range(2):
                    settle(window)
                window.canvas.finish_animation()
                yield from [
                    window.grab().toImage().scaledToWidth(960, Qt.TransformationMode.SmoothTransformation)
                ] * frames
                window.controller.step()


use_no_display()
for name in lesson_names():
    (ROOT / "resources" / "lessons" / f"{name}.png").write_bytes(thumbnail(name))
for name, (lesson, page, epochs, steps) in MANUAL.items():
    document = nnsim.load(lesson, page)
    picture = render_window(trained(document, epochs) if epochs else document, (1280, 720), steps, theme.Look())
    (ROOT / "docs" / "pictures" / f"{name}.png").write_bytes(picture)
presenting = render_window(nnsim.load("hidden-layers"), (1280, 720), 300, theme.Look(dark=True, presenting=True))
(ROOT / "docs" / "pictures" / "presenting.png").write_bytes(presenting)
(ROOT / "docs" / "pictures" / "tour.gif").write_bytes(film.gif(list(tour()), unwatched))
