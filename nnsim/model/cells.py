"""A spiking neuron's settings, and the state of all of them as time runs."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from nnsim.errors import require, require_known
from nnsim.maths import Array
from nnsim.ops.spiking import MODELS, STEP, CellModel
from nnsim.record import Record

_LARGEST = 1000


class Cell(Record, frozen=True):
    model: str = "lif"
    tau: float = 10.0
    threshold: float = 0.8
    reset: float = 0.0
    a: float = 0.02
    b: float = 0.2
    c: float = -65.0
    d: float = 8.0
    injection: Literal["steady", "pulsed", "noisy"] = "steady"
    current: float = 0.0
    start: float = 0.0  # ms before the current is switched on
    period: float = 50.0  # of pulses, in ms
    width: float = 20.0
    noise: float = 0.0  # a standard deviation, drawn anew each ms

    def __post_init__(self) -> None:
        require_known(self.model, MODELS, "cell model")
        require(self.tau > 0, "τ must be more than 0.")
        require(self.reset < self.threshold, "The reset must be below the threshold.")
        require(0 <= self.a <= 1, "a must be from 0 to 1.")
        require(self.period > 0, "The period must be more than 0.")
        require(min(self.start, self.width, self.noise) >= 0, "A time or a noise level cannot be negative.")
        sizes = self.threshold, self.reset, self.b, self.c, self.d, self.current, self.noise
        require(max(map(abs, sizes)) <= _LARGEST, f"A cell's settings must be within ±{_LARGEST:,}.")

    @property
    def kind(self) -> CellModel:
        return MODELS[self.model]


@dataclass(frozen=True, eq=False)
class Clock:
    """Each array has a column, or an entry, for each of `keys`."""

    steps: int = 0
    keys: tuple[int, ...] = ()
    state: Array = field(default_factory=lambda: np.zeros((3, 0)))  # v, u, and whether it just fired
    # What plots show, and files do not keep.
    voltages: Array = field(default_factory=lambda: np.zeros((0, 0)))  # of the latest steps, for the first few cells
    spikes: Array = field(default_factory=lambda: np.zeros((0, 2)))  # the latest, as rows of time and key

    @property
    def time(self) -> float:
        return self.steps * STEP
