"""What every learning rule declares, and what the engine hands it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

import numpy as np

from nnsim.maths import Array, Calls, constant
from nnsim.ops.losses import Loss
from nnsim.ops.optimisers import Memory

if TYPE_CHECKING:
    from nnsim.rules.training import Training

# A longer step counts as an overflow. Below it, no number of steps can make a weight infinite.
LONGEST_STEP = {"float64": 1e150, "float32": 1e18}


class Learner(Protocol):
    """A network and its training examples. Each array has a number for each parameter."""

    settings: Training
    memory: Memory
    parameters: Array
    gradient: Array
    examples: int
    supervised: bool  # its batches have targets
    grid: Array  # each output's row and column, if the outputs compete

    @property
    def learned(self) -> Array:
        """False where a parameter has a gradient, but is to stay as it is."""

    @property
    def is_weight(self) -> Array: ...

    @property
    def feeds(self) -> Array:
        """Which output it leads into, if any."""

    def outcomes(self) -> Iterator[tuple[Array, Array, Array]]:
        """The outputs' a, y and t for all the examples, a slice at a time."""


class Batch(Protocol):
    """A forward pass. Its arrays are (examples, outputs)."""

    examples: int
    net_input: Array
    y: Array
    targets: Array
    output_error: Array

    def backpropagate(self, loss: Loss) -> Calls:
        """Makes the gradient ∂E/∂w, summed over the examples."""

    def correlate(self) -> Calls:
        """Makes the gradient of each weight into an output Σ x e, where e is `output_error`."""


class Rule:
    """An update makes `calls`, for each slice if the batch is large; then `finishing`; then `move`."""

    label: ClassVar[str]  # in the menu
    title: ClassVar[str]  # in a sentence
    backpropagates: ClassVar[bool] = False  # it follows a loss's gradient; any other trains only the outputs, on rows
    counts_mistakes: ClassVar[bool] = False  # of outputs that are threshold units
    needs_targets: ClassVar[bool] = True
    takes_targets: ClassVar[bool] = False  # where there are some, though it does not need them
    plots: ClassVar[tuple[str, ...]] = ()  # of "loss", "mistakes", "accuracy" and "measure"

    def __init__(self, learner: Learner) -> None:
        self.learner, self.settings, self.rate = learner, learner.settings, 0.0
        self.mistakes = 0  # since the last move
        self.unclipped: float | None = None  # the length of the last gradient, if it had to be shortened

    @property
    def memory(self) -> Memory:
        return Memory()

    @classmethod
    def moments(cls, settings: Training) -> int:
        """How many numbers its memory has for each parameter."""
        return 0

    def begin(self, epoch: int) -> None:
        self.rate = self.settings.rate_in(epoch)

    def calls(self, batch: Batch) -> Calls:
        """From the forward pass to the learner's gradient, summed over the examples."""
        raise NotImplementedError

    def finishing(self, examples: int) -> Calls:
        """From that sum to what is followed."""
        return []

    def move(self) -> bool:
        """False, with nothing changed, if the numbers have overflowed."""
        raise NotImplementedError

    def has_converged(self, mistakes: int) -> bool:
        """Asked at the end of each epoch."""
        return False

    @classmethod
    def torch(cls, settings: Training, rate: str, masking: list[str]) -> TorchLoop:
        """`rate` is an expression, and `masking` the lines that zero the gradients of what is frozen."""
        raise NotImplementedError


class TorchLoop(NamedTuple):
    """Lines of a script's `train`. For each `batch` it has the outputs' net inputs `a`, and the targets `t`."""

    summary: str
    update: list[str]
    report: str = ""  # part of an f-string, which may show the `total` that the updates add up
    each_epoch: tuple[str, ...] = ()


def averaging(learner: Learner, examples: int) -> Calls:
    gradient, averaged = learner.gradient, learner.settings.reduction == "mean" and examples > 1
    if averaged and examples.bit_count() == 1:  # then this is exact too, and twice as fast
        return [partial(np.multiply, gradient, constant(1 / examples, gradient), gradient)]
    return [partial(np.divide, gradient, constant(examples, gradient), gradient)] if averaged else []


def freezing(learner: Learner) -> Calls:
    gradient = learner.gradient
    return (
        []
        if learner.learned.all()
        else [partial(np.multiply, gradient, learner.learned.astype(gradient.dtype), gradient)]
    )
