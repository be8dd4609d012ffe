"""The perceptron rules."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nnsim.maths import Array, Calls
from nnsim.maths.equations import Equation, Number, equation, fill
from nnsim.ops.activations import as_on_paper
from nnsim.ops.optimisers import Memory
from nnsim.rules.rule import Batch, Learner, Rule, TorchLoop

if TYPE_CHECKING:
    from nnsim.rules.training import Training

# Above this many multiplications for a pass over the data, the best weights are sought once an epoch.
_CHEAP_PASS = 1_500_000


class Perceptron(Rule):
    """w ← w + η e x, summed over the batch. Its memory is the best weights so far, as in the pocket algorithm."""

    label, title = "Perceptron", "the perceptron rule"
    counts_mistakes = True
    plots = "mistakes", "accuracy"
    error_formula = "e = t − y"
    torch_errors: tuple[str, ...] = ("errors = t - activate(a)",)

    @staticmethod
    def errors(a: Array, y: Array, t: Array) -> Array:
        errors: Array = t - y
        return errors

    @staticmethod
    def written_error(a: Number, y: Number, t: Number, e: Number) -> tuple[str, Equation]:
        sentence = "The output is not the target: a mistake." if e.value else "The output is the target."
        return sentence, equation("e = t − y", [t, " − ", y], e)

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self._best = learner.memory
        self._checks_each_update = learner.examples * len(learner.parameters) <= _CHEAP_PASS
        self._fewest: int | None = None  # the mistakes that the best weights make

    @property
    def memory(self) -> Memory:
        return self._best

    @classmethod
    def moments(cls, settings: Training) -> int:
        return 1

    def calls(self, batch: Batch) -> Calls:
        return [partial(self._compare, batch), *batch.correlate()]

    def _compare(self, batch: Batch) -> None:
        batch.output_error[...] = errors = self.errors(batch.net_input, batch.y, batch.targets)
        self.mistakes += int(errors.any(axis=1).sum())

    def move(self) -> bool:
        parameters = self.learner.parameters
        pull = np.multiply(self.learner.gradient, self.learner.learned, self.learner.gradient)
        # Rounding keeps short decimals exact, so that a run goes as it does on paper.
        moved = np.where(pull, np.round(parameters + self.rate * pull, 12), parameters)
        if not math.isfinite(moved.dot(moved)):
            return False
        if self.mistakes and self._checks_each_update:
            self._keep_best()
        parameters[:] = moved
        return True

    def has_converged(self, mistakes: int) -> bool:
        self._keep_best()
        return not mistakes and not self.count_mistakes()  # an edit may have spoilt examples that had gone by

    def wrong(self) -> Array:
        """For each training example."""
        return np.concatenate([self.errors(*outcome).any(axis=1) for outcome in self.learner.outcomes()])

    def count_mistakes(self, values: Array | None = None) -> int:
        """With the present weights, or with other `values` for the learned ones."""
        parameters, present = self.learner.parameters, self.learner.parameters.copy()
        if values is not None:
            parameters[:] = np.where(self.learner.learned, values, present)
        mistakes = int(self.wrong().sum())
        parameters[:] = present
        return mistakes

    def _keep_best(self) -> None:
        if self._best.moments and self._fewest is None:
            self._fewest = self.count_mistakes(self._best.moments[0])
        mistakes = self.count_mistakes()
        if self._fewest is None or mistakes < self._fewest:
            self._best, self._fewest = Memory(0, (self.learner.parameters * self.learner.learned + 0.0,)), mistakes

    @classmethod
    def torch(cls, settings: Training, rate: str, masking: list[str]) -> TorchLoop:
        update = [
            *cls.torch_errors,
            "total += errors.any(dim=1).sum().item()",
            "model.zero_grad()",
            "(errors * a).sum().backward()  # a weight's slope in a is its input, so this gives error * input",
            *masking,
            "for parameter in model.parameters():",
            "    if parameter.grad is not None:",
            f"        moved = (parameter.data + {rate} * parameter.grad).round(decimals=12)",
            "        parameter.data = torch.where(parameter.grad != 0, moved, parameter.data)",
        ]
        return TorchLoop("Goes on with the perceptron rule: w += rate * error * input.", update, ": mistakes {total}")


class MarginPerceptron(Perceptron):
    """The same, where a net input of 0 is always a mistake."""

    label = "Perceptron, t a ≤ 0"
    error_formula = "e = t as ±1 where t a ≤ 0, and otherwise 0"
    torch_errors = "signs = torch.where(t > 0, 1.0, -1.0)", "errors = signs * (signs * a.round(decimals=9) <= 0)"

    @staticmethod
    def errors(a: Array, y: Array, t: Array) -> Array:
        signs = np.where(t > 0, 1.0, -1.0)
        return np.where(signs * as_on_paper(a) <= 0, signs, 0.0)

    @staticmethod
    def written_error(a: Number, y: Number, t: Number, e: Number) -> tuple[str, Equation]:
        terms = fill("{t} if {t} × {a} ≤ 0 else 0", t=Number(1.0 if t.value > 0 else -1.0), a=a)
        sentence = "With t as ±1, t a is " + ("not above 0: a mistake." if e.value else "above 0, so this is right.")
        return sentence, equation("e = t if t a ≤ 0 else 0", terms, e)
