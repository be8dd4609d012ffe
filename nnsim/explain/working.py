"""A cursor in the steps of one update, or of one forward pass."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from nnsim.engine.survey import follow
from nnsim.engine.trainer import Trace
from nnsim.explain import backward, descent, forward, perceptron
from nnsim.explain.numbers import PassNumbers, TraceNumbers
from nnsim.explain.steps import Phase, Step
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.model.edits.layout import dressed_like


@dataclass(frozen=True, eq=False)
class Working:
    numbers: PassNumbers
    steps: list[Step]
    index: int = 0

    @staticmethod
    def of_update(trace: Trace, look: Document, example: int = 0) -> Working:
        """It follows one `example` of the batch, and is written with the names and notation of `look`."""
        numbers = TraceNumbers(dressed_like(trace.before, look), trace, example)
        steps = [forward.pick(numbers)]
        with np.errstate(all="ignore"):
            if trace.before.training.by_gradient:
                steps += [*forward.forward_steps(numbers, numbers.groups), backward.loss_step(numbers)]
                steps += [
                    *backward.backward_steps(numbers),
                    *descent.descent_steps(numbers),
                    descent.done_step(numbers),
                ]
            else:
                steps += perceptron.perceptron_steps(numbers)
        return Working(numbers, steps)

    @staticmethod
    def of_input(document: Document, point: Array) -> Working:
        return Working._of_pass(PassNumbers(document, follow(document, point)))

    @staticmethod
    def _of_pass(numbers: PassNumbers) -> Working:
        return Working(numbers, [forward.pick(numbers), *forward.forward_steps(numbers, numbers.groups)])

    @property
    def trace(self) -> Trace | None:
        return self.numbers.trace if isinstance(self.numbers, TraceNumbers) else None

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def is_last(self) -> bool:
        """The last step of an update commits it."""
        return self.index == len(self.steps) - 1

    def at(self, index: int) -> Working:
        return replace(self, index=index % len(self.steps))

    def at_verdict(self) -> Working:
        """At the step where the example's output meets its target: of several units, the first that is wrong."""
        numbers = self.numbers
        assert isinstance(numbers, TraceNumbers)
        verdicts = [index for index, step in enumerate(self.steps) if step.phase in ("Loss", "Compare")]
        wrong = (index for index in verdicts if any(numbers.delta(key).value for key in self.steps[index].neurons))
        return self.at(next(wrong, verdicts[-1]))

    def rewritten(self, look: Document, example: int | None = None) -> Working:
        """The same step, with other names or notation, or following another example of the batch."""
        if self.trace is None:
            again = Working._of_pass(PassNumbers(dressed_like(self.numbers.document, look), self.numbers.activity))
        else:
            again = Working.of_update(self.trace, look, self.numbers.example if example is None else example)
        return again.at(self.index)

    def reached(self, *phases: Phase) -> set[int]:
        """The neurons that have been through any of these phases so far."""
        return {key for step in self.steps[: self.index + 1] if step.phase in phases for key in step.neurons}
