"""A mark on paper, as a phone photographs it, made like pictures that are light on black."""

from typing import TYPE_CHECKING

import numpy as np

from nnsim.data.table import Table
from nnsim.maths import Array

if TYPE_CHECKING:
    from PIL.Image import Image

_WORKING_SIDE = 160
_BLACK = 12  # of 255
_MOST_INK = 0.4  # of the sheet. With more, it is a picture of something else.
_FINER = 4  # strokes are thickened at this many times the final size


def is_on_black(table: Table) -> bool:
    """Whether its pictures are grey, and mostly black."""
    grey = table.image is not None and table.image[0] == 1 and len(table) > 0
    return grey and bool(np.median(table.encoded(table.inputs[:100])) < 0.1)


def ink_of(image: "Image") -> Array | None:
    """From 0 for the paper to 1 for the darkest ink, or the lightest chalk. None if it is on black, or on no paper."""
    image = image.convert("L")
    image.thumbnail((_WORKING_SIDE, _WORKING_SIDE))
    grey = np.asarray(image, float)
    edge = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if np.median(edge) <= _BLACK:
        return None
    paper, grain = _paper(grey, float(np.median(edge)))
    darker = paper - grey
    ink = darker / np.maximum(paper, 1) if darker.max() >= -darker.min() else -darker / np.maximum(255 - paper, 1)
    darkest = np.quantile(ink, 1 - 4 / max(ink.size, 4))
    contrast = np.abs(darker).max()
    if contrast < max(8 * grain, 10) or darkest <= 0 or (ink > darkest / 2).mean() > _MOST_INK:
        return None
    floor = 3 * grain / contrast
    shares: Array = np.clip((ink / (1 if darkest > 0.95 else darkest) - floor) / (1 - 1.5 * floor), 0, 1)
    return shares


def _paper(grey: Array, level: float) -> tuple[Array, float]:
    """Its brightness everywhere, as a smooth surface through the pixels that bear no ink, and its grain."""
    down, across = (
        np.linspace(-1, 1, side)[axis].ravel() for side, axis in zip(grey.shape, np.indices(grey.shape), strict=True)
    )
    terms = np.column_stack([down**i * across**j for i in range(3) for j in range(3 - i)])
    misses = np.abs(grey.ravel() - level)
    for _ in range(5):
        bare = misses <= 3 * np.median(misses) + 1
        paper = terms @ np.linalg.lstsq(terms[bare], grey.ravel()[bare])[0]
        misses = np.abs(grey.ravel() - paper)
    return paper.reshape(grey.shape), 1.5 * float(np.median(misses))


def like_the_pictures(ink: Array, table: Table) -> Array:
    """As pixels from 0 to 255: as large and at least nearly as bold as the table's, and centred like them."""
    from PIL import Image, ImageFilter

    assert table.image
    _, height, width = table.image
    if ink.shape == (height, width):  # it has been framed already
        return (255 * ink.ravel()).round()
    rows, columns = (np.flatnonzero((ink > 0.5).any(axis=axis)) for axis in (1, 0))
    usual = table.encoded(table.inputs[:: 1 + len(table) // 200]).reshape(-1, height, width)
    box = max(4.0, float(np.median(np.maximum(*((usual > 0.5).any(axis=axis).sum(axis=1) for axis in (1, 2))))))
    scale = box / (1 + max(np.ptp(rows), np.ptp(columns)))
    middle = np.array([columns[0] + columns[-1] + 1, rows[0] + rows[-1] + 1]) / 2
    if box < 0.9 * height:  # where there is no margin, moving it would push it off
        middle = np.average(
            np.indices(ink.shape)[::-1].reshape(2, -1) + 0.5, axis=1, weights=ink.ravel() * (ink.ravel() > 0.3)
        )
    half = np.array([width, height]) / (2 * scale)
    fine = Image.fromarray((255 * ink).astype(np.uint8)).transform(
        (_FINER * width, _FINER * height),
        Image.Transform.EXTENT,
        (*(middle - half), *(middle + half)),
        Image.Resampling.BICUBIC,
    )
    thinnest = 0.08 * box * _FINER
    for _ in range(int(thinnest)):
        if _stroke_width(np.asarray(fine) > 127) >= thinnest:
            break
        fine = fine.filter(ImageFilter.MaxFilter(3))
    return np.asarray(fine.reduce(_FINER), float).ravel()


def _stroke_width(lit: Array) -> float:
    """Twice the area over the length of the outline, which steps along the pixels make 4/π too long."""
    outline = sum(np.count_nonzero(np.diff(lit, axis=axis)) for axis in (0, 1))
    return float(2.5 * lit.sum() / max(outline, 1))


def like_the_pictures_of(table: Table, pictures: Array) -> Array:
    """Rows of pixels of the table's own shape, each taken off its paper if it has any."""
    from PIL import Image

    if not (table.image and table.in_bytes and is_on_black(table)):
        return pictures
    inks = (ink_of(Image.fromarray(row.reshape(table.image[1:]))) for row in pictures)
    rows = [row if ink is None else like_the_pictures(ink, table) for row, ink in zip(pictures, inks, strict=True)]
    return np.array(rows, np.uint8)
