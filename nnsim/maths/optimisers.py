"""Optimisers: from a gradient g and their memory of earlier ones, to a change Δw of every parameter."""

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
    step: Callable[[Array, Memory, float, float], tuple[Array, Memory]]


def _descent(gradient: Array, memory: Memory, learning_rate: float, momentum: float) -> tuple[Array, Memory]:
    """Δw = −ηg + momentum · (the previous Δw)."""
    change = -learning_rate * gradient
    if not momentum:
        return change, Memory() if memory.moments else memory
    if memory.moments:
        change += momentum * memory.moments[0]
    return change, Memory(memory.steps + 1, (change,))


def _adam(gradient: Array, memory: Memory, learning_rate: float, momentum: float) -> tuple[Array, Memory]:
    """Δw = −η m̂ / (√v̂ + ε), where m̂ and v̂ are running means of g and g², corrected for starting at 0."""
    mean, square = memory.moments or (np.zeros_like(gradient),) * 2
    steps = memory.steps + 1
    mean = ADAM_MEAN_DECAY * mean + (1 - ADAM_MEAN_DECAY) * gradient
    square = ADAM_SQUARE_DECAY * square + (1 - ADAM_SQUARE_DECAY) * gradient * gradient
    if steps % 64 == 0 and gradient.itemsize == 4:  # moments that have all but vanished are very slow to compute with
        mean, square = (np.where(np.abs(moment) < 1e-30, 0, moment) for moment in (mean, square))
    memory = Memory(steps, (mean, square))
    mean, square = adam_corrected(memory)
    return -learning_rate * mean / (np.sqrt(square) + ADAM_EPSILON), memory


def adam_corrected(memory: Memory) -> tuple[Array, Array]:
    """m̂ = m / (1 − 0.9ⁿ) and v̂ = v / (1 − 0.999ⁿ), after n steps."""
    mean, square = memory.moments
    return mean / (1 - ADAM_MEAN_DECAY**memory.steps), square / (1 - ADAM_SQUARE_DECAY**memory.steps)


OPTIMISERS: dict[str, Optimiser] = {
    "sgd": Optimiser("Gradient descent", 1, _descent),
    "adam": Optimiser("Adam", 2, _adam),
}
