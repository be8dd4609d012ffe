"""Generated data. Each function takes a size, a noise level and a random stream.

Files store only a generator's name and settings, so what one returns for them must never change.
That is why the stream is NumPy's `RandomState`, whose numbers are the same in every release.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import RandomState

from nnsim.data.table import Table, plain_table
from nnsim.maths import Array

Generator = Callable[[int, float, RandomState], Table]


def _classified(points: Array, labels: Array, noise: float, random: RandomState, classes: int = 2) -> Table:
    points = points + noise * random.standard_normal(points.shape)
    return plain_table(points, labels[:, None].astype(float), tuple(map(str, range(classes))))


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def gate(*answers: int) -> Generator:
    """The four corners in counting order, repeated to fill the size."""

    def generate(size: int, noise: float, random: RandomState) -> Table:
        row = np.arange(size) % 4
        return _classified(np.column_stack([row // 2, row % 2]), np.array(answers)[row], noise, random)

    return generate


def blobs(size: int, noise: float, random: RandomState) -> Table:
    labels = np.arange(size) % 2
    centres = np.array([[-0.4, -0.4], [0.4, 0.4]])
    return _classified(centres[labels] + 0.15 * random.standard_normal((size, 2)), labels, noise, random)


def circle(size: int, noise: float, random: RandomState) -> Table:
    labels = np.arange(size) % 2
    radius = np.where(labels, 0.42 * np.sqrt(random.rand(size)), random.uniform(0.62, 0.9, size))
    return _classified(_polar(radius, random.uniform(0, 2 * np.pi, size)), labels, noise, random)


def quadrants(size: int, noise: float, random: RandomState) -> Table:
    signs = np.array([[1, -1], [1, 1], [-1, 1], [-1, -1]])[np.arange(size) % 4]
    return _classified(signs * random.uniform(0.06, 0.9, (size, 2)), np.arange(size) % 2, noise, random)


def moons(size: int, noise: float, random: RandomState) -> Table:
    labels = np.arange(size) % 2
    arc = _polar(np.full(size, 0.55), random.uniform(0, np.pi, size)) - [0.275, 0.14]
    return _classified(np.where(labels[:, None], arc, -arc), labels, noise, random)


def spirals(arms: int, turns: float) -> Generator:
    def generate(size: int, noise: float, random: RandomState) -> Table:
        labels = np.arange(size) % arms
        along = random.uniform(0.06, 1, size)
        points = _polar(4.7 * along, 2 * np.pi * (turns * along + labels / arms))
        return _classified(points, labels, noise, random, arms)

    return generate


def curve(function: Callable[[Array], Array]) -> Generator:
    def generate(size: int, noise: float, random: RandomState) -> Table:
        x = random.uniform(-3, 3, (size, 1))
        return plain_table(x, function(x) + noise * random.standard_normal(x.shape))

    return generate
