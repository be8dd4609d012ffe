"""Optimisers: from a gradient g and their memory of earlier ones, to a change Δw of every parameter.

They work in place, and leave −Δw in `fall`. The rate comes as an array, which NumPy takes sooner than a number.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnsim.maths import Array

ADAM_MEAN_DECAY = 0.9
ADAM_SQUARE_DECAY = 0.999
ADAM_EPSILON = 1e-8


@dataclass(frozen=True, eq=False)
class Memory:
    """What an optimiser carries between updates. Each moment has one number per parameter."""

    steps: int = 0
    moments: tuple[Array, ...] = ()


@dataclass(frozen=True)
class Optimiser:
    label: str
    moments: int
    step: Callable[[Array, Array, tuple[Array, ...], int, Array, float], None]


def _descent(
    gradient: Array, fall: Array, moments: tuple[Array, ...], steps: int, rate: Array, momentum: float
) -> None:
    """Δw = −ηg + momentum · (the previous Δw)."""
    (previous,) = moments
    previous *= momentum
    previous -= np.multiply(gradient, rate, fall)
    np.negative(previous, fall)


def _adam(gradient: Array, fall: Array, moments: tuple[Array, ...], steps: int, rate: Array, momentum: float) -> None:
    """Δw = −η m̂ / (√v̂ + ε), where m̂ and v̂ are running means of g and g², corrected for starting at 0."""
    mean, square = moments
    mean *= ADAM_MEAN_DECAY
    mean += np.multiply(gradient, 1 - ADAM_MEAN_DECAY, fall)
    square *= ADAM_SQUARE_DECAY
    square += np.multiply(np.square(gradient, fall), 1 - ADAM_SQUARE_DECAY, fall)
    if steps % 64 == 0 and gradient.itemsize == 4:  # moments that have all but vanished are very slow to compute with
        for moment in moments:
            moment *= np.abs(moment) >= 1e-30
    # Both corrections are taken into the rate and into ε, which saves two passes over the parameters.
    root = math.sqrt(1 - ADAM_SQUARE_DECAY**steps)
    np.sqrt(square, fall)
    fall += ADAM_EPSILON * root
    np.divide(mean, fall, fall)
    fall *= float(rate) * root / (1 - ADAM_MEAN_DECAY**steps)


def adam_corrected(memory: Memory) -> tuple[Array, Array]:
    """m̂ = m / (1 − 0.9ⁿ) and v̂ = v / (1 − 0.999ⁿ), after n steps."""
    mean, square = memory.moments
    return mean / (1 - ADAM_MEAN_DECAY**memory.steps), square / (1 - ADAM_SQUARE_DECAY**memory.steps)


OPTIMISERS: dict[str, Optimiser] = {
    "sgd": Optimiser("Gradient descent", 1, _descent),
    "adam": Optimiser("Adam", 2, _adam),
}
