"""The learning rules: from one batch's forward pass to the next weights."""

import math
from typing import NamedTuple

import numpy as np

from nnsim.engine.examples import Examples
from nnsim.engine.network import Network
from nnsim.engine.stages import Activity
from nnsim.maths import Array
from nnsim.maths.activations import as_on_paper
from nnsim.maths.optimisers import OPTIMISERS, Memory
from nnsim.model.settings import Training

# Above this many multiplications for a pass over the data, the best weights are sought once an epoch.
_CHEAP_PASS = 1_500_000


class Proposal(NamedTuple):
    deltas: dict[str, Array]  # by layer, (examples, neurons): ∂E/∂a, or a perceptron's error e
    gradient: Array  # flat: ∂E/∂w for the batch, or a perceptron's Σ e·x
    parameters: Array
    memory: Memory
    mistakes: int = 0
    unclipped: float | None = None  # the length of the gradient, if it had to be shortened


class GradientRule:
    def __init__(self, network: Network, settings: Training) -> None:
        self._network, self._settings = network, settings
        self._loss, self._optimiser = settings.measured_loss, OPTIMISERS[settings.optimizer]

    def propose(self, activity: Activity, targets: Array, memory: Memory, rate: float) -> Proposal:
        """Follows the gradient of the batch's loss plus the penalties l1·Σ|w| + ½·l2·Σw², at most `clip` long."""
        network, settings = self._network, self._settings
        deltas = network.backward(activity, targets, self._loss)
        gradient = network.gradient / activity.examples if settings.reduction == "mean" else network.gradient.copy()
        if settings.l1 or settings.l2:
            weights = network.parameters[: network.weight_count]
            gradient[: network.weight_count] += settings.l1 * np.sign(weights) + settings.l2 * weights
        gradient *= network.learned
        unclipped = None
        if settings.clip and (length := _length(gradient)) > settings.clip:
            gradient *= settings.clip / length
            unclipped = length
        change, memory = self._optimiser.step(gradient, memory, rate, settings.momentum)
        return Proposal(deltas, gradient, network.parameters + change, memory, 0, unclipped)


def _length(gradient: Array) -> float:
    """An exploding gradient's square overflows 32 bits, which is just when its length is needed."""
    return math.sqrt(np.einsum("i,i", gradient, gradient, dtype=float))


class PerceptronRule:
    """w ← w + η e x, summed over the batch. Its memory is the best weights so far, as in the pocket algorithm."""

    def __init__(self, network: Network, settings: Training, examples: Examples) -> None:
        self._network, self._settings, self._examples = network, settings, examples
        self.checks_each_update = len(examples) * len(network.parameters) <= _CHEAP_PASS
        self._fewest: tuple[Memory, int] | None = None

    def errors(self, activity: Activity, targets: Array) -> Array:
        """e = t − y. Or, by the margin rule, e = t as ±1 wherever t·a ≤ 0."""
        if self._settings.rule == "perceptron":
            errors: Array = targets - activity.y
            return errors
        signs = np.where(targets > 0, 1.0, -1.0)
        return np.where(signs * as_on_paper(activity.final_net_input) <= 0, signs, 0.0)

    def propose(self, activity: Activity, targets: Array, memory: Memory, rate: float) -> Proposal:
        network = self._network
        errors = self.errors(activity, targets)
        by_layer = network.correlate_outputs(activity, errors)
        pull = network.gradient * network.learned
        # Rounding keeps short decimals exact, so that a run goes as it does on paper.
        moved = np.round(network.parameters + rate * pull, 12)
        mistakes = int(errors.any(axis=1).sum())
        return Proposal(by_layer, pull, np.where(pull, moved, network.parameters), memory, mistakes)

    def count_mistakes(self, values: Array | None = None) -> int:
        """Over all the training examples, with the present weights or with other `values` for the learned ones."""
        network, present = self._network, self._network.parameters.copy()
        if values is not None:
            network.parameters[:] = np.where(network.learned, values, present)
        errors = self.errors(network.forward(self._examples.inputs), self._examples.targets)
        network.parameters[:] = present
        return int(errors.any(axis=1).sum())

    def keep_best(self, memory: Memory) -> Memory:
        """`memory`, or the present weights in its place if they make fewer mistakes."""
        if memory.moments and (self._fewest is None or self._fewest[0] is not memory):
            self._fewest = memory, self.count_mistakes(memory.moments[0])
        mistakes = self.count_mistakes()
        if not memory.moments or self._fewest is None or mistakes < self._fewest[1]:
            self._fewest = Memory(0, (self._network.parameters * self._network.learned + 0.0,)), mistakes
        return self._fewest[0]
