"""Capital letters on a 20×20 retina: generated with a shaky hand, or drawn by the user."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import RandomState

from nnsim.data.pictures import distances
from nnsim.data.table import Table, plain_table
from nnsim.maths import Array

SIDE = 20
_PEN = 0.085  # half a stroke's width, as a share of the retina's
_FILL = 0.74  # how much of the retina a letter spans

# Each letter's strokes, from (0, 0) at the top left to (10, 10).
_STROKES: dict[str, list[list[tuple[float, float]]]] = {
    "A": [[(0, 10), (2.5, 5), (5, 0), (7.5, 5), (10, 10)], [(2, 6.2), (8, 6.2)]],
    "E": [[(10, 0), (0, 0), (0, 5), (0, 10), (10, 10)], [(0, 5), (8, 5)]],
    "L": [[(0, 0), (0, 5), (0, 10), (10, 10)]],
    "O": [[(5, 0), (1.5, 1.5), (0, 5), (1.5, 8.5), (5, 10), (8.5, 8.5), (10, 5), (8.5, 1.5), (5, 0)]],
    "T": [[(0, 0), (10, 0)], [(5, 0), (5, 5), (5, 10)]],
    "X": [[(0, 0), (5, 5), (10, 10)], [(10, 0), (5, 5), (0, 10)]],
}


def on_retina(strokes: Sequence[Array], height: int = SIDE, width: int = SIDE) -> Array:
    """Pixels of 0 and 1, row by row, for strokes of (x, y) points. They are centred and stretched to fill."""
    points = np.vstack(strokes)
    extent = np.ptp(points, axis=0)
    middle, size = points.min(axis=0) + extent / 2, np.maximum(extent, max(extent.max() / 2.5, 1e-9))
    cells = np.column_stack([axis.ravel() for axis in np.meshgrid(np.arange(width), np.arange(height))])
    placed = [(stroke - middle) / size * _FILL for stroke in strokes]
    return (distances((cells + 0.5) / (width, height) - 0.5, placed) <= _PEN).astype(float)


def letters(size: int, noise: float, random: RandomState) -> Table:
    labels = np.arange(size) % len(_STROKES)
    shapes, rows = list(_STROKES.values()), []
    for label in labels:
        lean = np.eye(2) + random.normal(0, 0.09, (2, 2))
        rows.append(on_retina([(stroke + random.normal(0, 0.5, (len(stroke), 2))) @ lean for stroke in shapes[label]]))
    inputs = np.array(rows) + noise * random.standard_normal((size, SIDE * SIDE))
    table = plain_table(inputs, labels[:, None].astype(float), tuple(_STROKES))
    return replace(table, image=(1, SIDE, SIDE), target_names=("letter",))
