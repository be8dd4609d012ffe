"""Generated pictures of one or two coloured shapes, with their captions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from nnsim.data.pictures import SIDE
from nnsim.data.sequence_tables import caption_table
from nnsim.data.table import Table
from nnsim.data.words import END, START, UNKNOWN, Vocabulary
from nnsim.maths import Array

FORMS = ("circle", "square", "triangle")
COLOURS = {"red": (230, 50, 40), "green": (40, 190, 70), "blue": (50, 100, 240), "yellow": (240, 210, 40)}
RADIUS = 6.0
_CLEAR = 3  # pixels by which "above" must beat "left of", or the reverse, so that no caption is a toss-up
_AT_ONCE = 250


@dataclass(frozen=True)
class Shape:
    form: str
    colour: str
    x: float
    y: float
    radius: float = RADIUS


def caption(shapes: Sequence[Shape]) -> str:
    """The upper of two is named first if they are further apart down than across, and otherwise the left one."""
    stacked = abs(shapes[0].y - shapes[-1].y) > abs(shapes[0].x - shapes[-1].x)
    ordered = sorted(shapes, key=lambda shape: shape.y if stacked else shape.x)
    return (" above " if stacked else " left of ").join(f"a {shape.colour} {shape.form}" for shape in ordered)


def is_clear(places: Array) -> Array:
    """For (scenes, 2 shapes, x and y): whether they hardly overlap, and are plainly stacked or side by side."""
    apart = np.abs(places[:, 0] - places[:, 1])
    clear: Array = (apart.max(axis=1) > 1.6 * RADIUS) & (np.ptp(apart, axis=1) > _CLEAR)
    return clear


def draw(scenes: Sequence[Sequence[Shape]]) -> Array:
    """(scenes, 3, SIDE, SIDE) of 0 to 255, on black."""
    pictures, middles = np.zeros((len(scenes), 3, SIDE, SIDE), np.uint8), np.arange(SIDE, dtype=np.float32) + 0.5
    for layer in range(max(map(len, scenes))):
        for form in FORMS:
            rows = [row for row, shapes in enumerate(scenes) if layer < len(shapes) and shapes[layer].form == form]
            for part in (rows[first : first + _AT_ONCE] for first in range(0, len(rows), _AT_ONCE)):
                shapes = [scenes[row][layer] for row in part]
                x, y, radius = np.array([(s.x, s.y, s.radius) for s in shapes], np.float32).T[:, :, None, None]
                cover = np.clip(0.5 - _outside(form, np.abs(middles - x), middles[:, None] - y, radius), 0, 1)[:, None]
                colours = np.array([COLOURS[shape.colour] for shape in shapes], np.float32)[:, :, None, None]
                under = pictures[part]
                pictures[part] = under + cover * (colours - under) + 0.5
    return pictures


def _outside(form: str, across: Array, down: Array, radius: Array) -> Array:
    """How far each pixel lies outside the shape."""
    if form == "circle":
        distance: Array = np.sqrt(across**2 + down**2) - radius
    elif form == "square":
        distance = np.maximum(across, np.abs(down)) - 0.9 * radius
    else:
        distance = np.maximum((2 * across - down - radius) / 2.2, down - radius)
    return distance


def captions(size: int, noise: float, random: RandomState) -> Table:
    # Some lie right against an edge, where a shape that is dragged often ends up.
    places = random.uniform(RADIUS - 1.5, SIDE - RADIUS + 1.5, (8 * size + 64, 2, 2)).clip(RADIUS, SIDE - RADIUS)
    places = places[is_clear(places)][:size]
    looks = zip(random.randint(3, size=(size, 2)).tolist(), random.randint(4, size=(size, 2)).tolist(), strict=True)
    names, radii = list(COLOURS), random.uniform(RADIUS - 0.7, RADIUS + 0.5, (size, 2)).tolist()
    scenes = [
        [
            Shape(FORMS[forms[n]], names[colours[n]], place[n][0], place[n][1], radii[row][n])
            for n in range(2 if row % 5 else 1)
        ]
        for row, (place, (forms, colours)) in enumerate(zip(places.tolist(), looks, strict=True))
    ]
    pictures = draw(scenes)
    for picture in pictures if noise else ():
        picture[...] = np.clip(picture + 255 * noise * random.standard_normal(picture.shape), 0, 255).round()
    words = UNKNOWN, START, END, "a", *COLOURS, *FORMS, "above", "left", "of"
    return caption_table(pictures, [caption(shapes) for shapes in scenes], Vocabulary(words))


@dataclass(frozen=True)
class Props:
    """What a data set offers a stage, on which the user makes pictures like its own."""

    opening: tuple[Shape, ...]
    choices: Mapping[str, tuple[str, ...]]  # for each of a shape's settings
    side: int
    picture: Callable[[Sequence[Shape]], Array]  # as a row of the data
    caption: Callable[[Sequence[Shape]], str]
    excuse: Callable[[Sequence[Shape]], str]  # for a scene unlike any in the data


def _excuse(shapes: Sequence[Shape]) -> str:
    is_usual = len(shapes) < 2 or is_clear(np.array([[(shape.x, shape.y) for shape in shapes]]))[0]
    return "" if is_usual else "It never saw shapes overlap, or lie on a diagonal."


PROPS = Props(
    (Shape("circle", "red", 14, 8), Shape("square", "blue", 17, 23)),
    {"colour": tuple(COLOURS), "form": FORMS},
    SIDE,
    lambda shapes: draw([shapes]).ravel().astype(float),
    caption,
    _excuse,
)
