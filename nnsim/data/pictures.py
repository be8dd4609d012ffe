"""Sets of pictures: those that ship with nnsim, and generated coloured shapes."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from itertools import pairwise

import numpy as np
from numpy.random import RandomState

from nnsim.data.generators import Generator
from nnsim.data.table import Table, plain_table
from nnsim.maths import Array

SIDE = 32
DIGITS = tuple("0123456789")
CLOTHES = ("T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot")
_COLOURS = np.array([(230, 50, 40), (40, 190, 70), (50, 100, 240), (240, 210, 40), (200, 70, 220), (240, 240, 240)])


def with_border(images: Array) -> Array:
    return np.pad(images, ((0, 0), (0, 0), (2, 2), (2, 2)))


def picture_table(images: Array, labels: Array, classes: Sequence[str]) -> Table:
    """From (pictures, maps, height, width) of 0 to 255. Those of 28×28 get the border that LeNet-5 expects."""
    images = with_border(images) if images.shape[2:] == (28, 28) else images
    table = plain_table(images.reshape(len(images), -1), labels[:, None].astype(float), tuple(classes))
    return replace(table, image=images.shape[1:], in_bytes=True, target_names=("class",))


def as_bytes(pixels: Array) -> Array:
    """From 0 to 255, whether they ran to 1, to 16 or to 255."""
    top = next(top for top in (1, 16, 255, max(1.0, pixels.max())) if pixels.max() <= top)
    whole: Array = (
        pixels if pixels.dtype == np.uint8 and top == 255 else (pixels.clip(0) * (255 / top)).round().astype(np.uint8)
    )
    return whole


def bundled(name: str, classes: Sequence[str]) -> Generator:
    def read(size: int, noise: float, random: RandomState) -> Table:
        with (files("nnsim_resources") / "data" / f"{name}.npz").open("rb") as file, np.load(file) as arrays:
            return picture_table(arrays["images"][:, None], arrays["labels"], classes)

    return read


def shapes(size: int, noise: float, random: RandomState) -> Table:
    """One shape on black, of any colour, size and place."""
    labels, images = np.arange(size) % 4, np.zeros((size, 3, SIDE, SIDE), np.uint8)
    down, across = np.indices((SIDE, SIDE)) + 0.5
    for image, label in zip(images, labels, strict=True):
        radius = random.uniform(6, 11)
        x, y = np.abs(across - random.uniform(radius, SIDE - radius)), down - random.uniform(radius, SIDE - radius)
        square = np.maximum(x, np.abs(y))
        beyond = np.hypot(x, y) - radius, square - 0.85 * radius, np.maximum((2 * x - y - radius) / 2.2, y - radius)
        cross = np.maximum(square - radius, np.minimum(x, np.abs(y)) - radius / 3)
        cover = np.clip(0.5 - (*beyond, cross)[label], 0, 1) * _COLOURS[random.randint(len(_COLOURS))][:, None, None]
        image[...] = np.clip(cover + 255 * noise * random.standard_normal(cover.shape), 0, 255).round()
    return picture_table(images, labels, ("circle", "square", "triangle", "cross"))


def distances(points: Array, strokes: Sequence[Array]) -> Array:
    """From each point to the nearest of some strokes, which are runs of points themselves."""
    start, end = np.array([pair for stroke in strokes for pair in pairwise([stroke[0], *stroke])]).swapaxes(0, 1)
    span, offset = end - start, points[:, None, :] - start
    along = np.clip((offset * span).sum(axis=2) / np.maximum((span * span).sum(axis=1), 1e-12), 0, 1)
    nearest: Array = np.sqrt(((offset - along[:, :, None] * span) ** 2).sum(axis=2).min(axis=1))
    return nearest


def as_trained(strokes: Sequence[Array], table: Table) -> Array:
    """A drawing as grey pixels: as tall as the table's pictures usually are, with its centre of mass in the middle."""
    assert table.image
    _, height, width = table.image
    lit_rows = (table.inputs[:: 1 + len(table) // 200].reshape(-1, height, width) > 64).any(axis=2).sum(axis=1)
    box = max(float(np.median(lit_rows)), 4.0) if len(table) else 0.7 * height
    pen = max(0.065 * box, 0.75)  # half a stroke's width
    points = np.vstack(strokes)
    scale = (box - 2 * pen) / max(float(np.ptp(points, axis=0).max()), 1e-9)
    pixels = np.indices((height, width))[::-1].reshape(2, -1).T + 0.5
    middle = np.array([width, height]) / 2
    shift = middle - scale * (points.min(axis=0) + points.max(axis=0)) / 2
    for _ in range(2):
        ink: Array = np.clip(pen + 0.5 - distances(pixels, [stroke * scale + shift for stroke in strokes]), 0, 1)
        # Where the picture has no margin, moving the drawing would push it off.
        shift = shift + (middle - np.average(pixels, axis=0, weights=ink + 1e-12)) * (box < 0.9 * height)
    return (255 * ink).round()
