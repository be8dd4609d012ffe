"""The learning rules: from one batch's forward pass to the next weights."""

import math
from functools import partial

import numpy as np

from nnsim.engine.examples import Examples
from nnsim.engine.network import Network
from nnsim.engine.passes import Pass
from nnsim.engine.scores import slice_size
from nnsim.engine.stages import Activity
from nnsim.maths import Array, Calls, run
from nnsim.maths.activations import as_on_paper
from nnsim.maths.optimisers import OPTIMISERS, Memory
from nnsim.model.document import Document
from nnsim.model.flat import flatten

# Above this many multiplications for a pass over the data, the best weights are sought once an epoch.
_CHEAP_PASS = 1_500_000
# A longer step counts as an overflow. Below it, no number of steps can make a weight infinite.
_LONGEST_STEP = {"float64": 1e150, "float32": 1e18}


class GradientRule:
    """Follows the gradient of the batch's loss plus the penalties l1·Σ|w| + ½·l2·Σw², at most `clip` long."""

    def __init__(self, network: Network, document: Document) -> None:
        self._parameters, self._gradient, self._settings = network.parameters, network.gradient, document.training
        settings, memory, precision = document.training, document.progress.memory, network.parameters.dtype
        self._step = OPTIMISERS[settings.optimizer].step
        self._plain = settings.optimizer == "sgd" and not settings.momentum  # Δw = −ηg, with nothing to remember
        blank = [np.zeros_like(network.parameters)] * OPTIMISERS[settings.optimizer].moments
        self._moments = () if self._plain else tuple(moment.astype(precision) for moment in memory.moments or blank)
        self._steps, self._fall = memory.steps, np.empty_like(network.parameters)
        self._move = partial(np.subtract, self._parameters, self._fall, self._parameters)
        self._adjustments = self._penalties(document) + self._freezing(document)
        self.unclipped: float | None = None  # the length of the last gradient, if it had to be shortened

    def _penalties(self, document: Document) -> Calls:
        settings, gradient, term = self._settings, self._gradient, self._fall
        is_weight = [np.full(block.shape, n < len(document.connections)) for n, block in enumerate(document.blocks)]
        calls: Calls = []
        for strength, function in ((settings.l1, np.sign), (settings.l2, np.positive)):
            if strength:
                strengths = (strength * flatten(document, is_weight)).astype(gradient.dtype)
                calls += [partial(function, self._parameters, term), partial(np.multiply, term, strengths, term)]
                calls.append(partial(np.add, gradient, term, gradient))
        return calls

    def _freezing(self, document: Document) -> Calls:
        """Nothing to do if all is learned that has a gradient: inputs and pools have none."""
        idle = [False] * len(document.connections) + [layer.role == "input" or layer.pools for layer in document.layers]
        masks = [mask | has_none for mask, has_none in zip(document.trained, idle, strict=True)]
        learned = flatten(document, masks).astype(self._gradient.dtype)
        return [] if learned.all() else [partial(np.multiply, self._gradient, learned, self._gradient)]

    def finishing(self, examples: int) -> Calls:
        """From the sum of the examples' gradients to the one that is followed."""
        count = np.array(examples, self._gradient.dtype)
        averaged = self._settings.reduction == "mean" and examples > 1
        return [*[partial(np.divide, self._gradient, count, self._gradient)] * averaged, *self._adjustments]

    def set_rate(self, rate: float) -> None:
        self._rate = np.array(min(rate, _LONGEST_STEP[self._settings.precision]), self._gradient.dtype)
        self._scale = partial(np.multiply, self._gradient, self._rate, self._fall)
        self._longest = _LONGEST_STEP[self._settings.precision] / (1 + rate) - 1

    def descend(self) -> bool:
        """False, with nothing changed, if the numbers have overflowed."""
        gradient = self._gradient
        length = math.sqrt(gradient.dot(gradient))
        if self._settings.clip:
            length = self._clip(length, self._settings.clip)
        if not length < self._longest:
            return False
        if self._plain:
            self._scale()
        else:
            self._steps += 1
            self._step(gradient, self._fall, self._moments, self._steps, self._rate, self._settings.momentum)
        self._move()
        return True

    def _clip(self, length: float, most: float) -> float:
        if length == math.inf:  # an exploding gradient's square overflows 32 bits, just when its length is needed
            length = math.sqrt(np.einsum("i,i", self._gradient, self._gradient, dtype=float))
        self.unclipped = length if most < length < math.inf else None
        if not self.unclipped:
            return length
        self._gradient *= most / length
        return most

    @property
    def memory(self) -> Memory:
        return Memory(self._steps, tuple(moment.copy() for moment in self._moments)) if self._moments else Memory()


class PerceptronRule:
    """w ← w + η e x, summed over the batch. Its memory is the best weights so far, as in the pocket algorithm."""

    def __init__(self, network: Network, document: Document, examples: Examples) -> None:
        self._network, self._settings, self._examples = network, document.training, examples
        self._learned, self.memory = flatten(document, document.trained), document.progress.memory
        self._checks_each_update = len(examples) * len(network.parameters) <= _CHEAP_PASS
        self._fewest: int | None = None  # the mistakes that the weights in `memory` make

    def errors(self, activity: Activity, targets: Array) -> Array:
        """e = t − y. Or, by the margin rule, e = t as ±1 wherever t·a ≤ 0."""
        if self._settings.rule == "perceptron":
            errors: Array = targets - activity.y
            return errors
        signs = np.where(targets > 0, 1.0, -1.0)
        return np.where(signs * as_on_paper(activity.final_net_input) <= 0, signs, 0.0)

    def set_rate(self, rate: float) -> None:
        self._rate = rate

    def pull(self, work: Pass) -> int:
        """Makes the network's gradient Σ e·x, and counts the mistakes."""
        network, errors = self._network, self.errors(work.activity, work.targets)
        for stage in network.final_stages:
            work.deltas[stage.id] = errors[:, stage.columns].astype(network.parameters.dtype)
            run(work.correlation(stage, work.deltas[stage.id].T))
        return int(errors.any(axis=1).sum())

    def correct(self, mistakes: int) -> bool:
        """False, with nothing changed, if the numbers have overflowed."""
        network = self._network
        pull = np.multiply(network.gradient, self._learned, network.gradient)
        # Rounding keeps short decimals exact, so that a run goes as it does on paper.
        moved = np.where(pull, np.round(network.parameters + self._rate * pull, 12), network.parameters)
        if not math.isfinite(moved.dot(moved)):
            return False
        if mistakes and self._checks_each_update:
            self.keep_best()
        network.parameters[:] = moved
        return True

    def wrong_rows(self) -> Array:
        """Of the data's table, among the training examples."""
        parts = (self._examples.take(part) for part in self._examples.slices(slice_size(self._network)))
        wrong = [self.errors(self._network.glance(inputs), targets).any(axis=1) for inputs, targets in parts]
        rows: Array = self._examples.rows[np.concatenate(wrong)]
        return rows

    def count_mistakes(self, values: Array | None = None) -> int:
        """Over all the training examples, with the present weights or with other `values` for the learned ones."""
        network, present = self._network, self._network.parameters.copy()
        if values is not None:
            network.parameters[:] = np.where(self._learned, values, present)
        mistakes = len(self.wrong_rows())
        network.parameters[:] = present
        return mistakes

    def keep_best(self) -> None:
        """Remembers the present weights, if they make fewer mistakes than any before."""
        if self.memory.moments and self._fewest is None:
            self._fewest = self.count_mistakes(self.memory.moments[0])
        mistakes = self.count_mistakes()
        if self._fewest is None or mistakes < self._fewest:
            self.memory, self._fewest = Memory(0, (self._network.parameters * self._learned + 0.0,)), mistakes
