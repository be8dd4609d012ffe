"""Training: present a batch, move the weights, and keep count."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Literal

import numpy as np

from nnsim.data.sequences import SequenceBatch
from nnsim.engine import history
from nnsim.engine.batches import Batches
from nnsim.engine.examples import AnyExamples, split_rows
from nnsim.engine.network import Network
from nnsim.engine.passes import Pass
from nnsim.engine.rules import GradientRule, PerceptronRule
from nnsim.engine.scores import Scorer, finish
from nnsim.engine.stages import Activity, Inputs
from nnsim.engine.through_time import SequencePass
from nnsim.maths import Array, Calls, run
from nnsim.model.document import Document, Progress
from nnsim.model.flat import with_values
from nnsim.model.problems import require_trainable

# Freeing one large block makes the C library keep later ones, instead of asking the system for them at every update.
np.empty(24_000_000, np.uint8)

Ending = Literal["converged", "diverged"]


def updates_per_epoch(document: Document) -> int:
    examples = int((~document.data.table.test).sum())
    return max(1, math.ceil(examples / document.training.batch_size(examples)))


def updates_until(document: Document, epoch: int) -> int:
    """How many more updates it takes until `epoch` epochs are complete."""
    progress, examples = document.progress, int((~document.data.table.test).sum())
    if epoch <= progress.epoch:
        return 0
    rest_of_this = math.ceil((examples - progress.offset) / document.training.batch_size(examples))
    return (progress.next_row is not None) + rest_of_this + (epoch - progress.epoch - 1) * updates_per_epoch(document)


@dataclass(frozen=True, eq=False)
class Trace:
    """The record of one real update. Stepping reads it, so nothing is computed a second way for display."""

    before: Document
    after: Document  # the same as `before`, if the update overflowed
    rows: Array  # of the data's table, one for each example in the batch
    inputs: Inputs  # as the network got them: after any scaling or shifting
    targets: Array  # (examples, outputs), or a row for each step that has a target
    activity: Activity
    losses: Array  # (examples, outputs)
    wrong: Array  # (examples,)
    deltas: dict[str, Array]  # by layer, (examples, neurons): ∂E/∂a, or a perceptron's error e
    gradient: Array  # flat: ∂E/∂w for the batch, or a perceptron's Σ e·x
    unclipped: float | None
    ending: Ending | None
    # Of a batch too large to work at once, the numbers above are of one slice.
    batch: int
    first: int = 0  # the place in the batch of `rows[0]`
    from_others: Array | None = None  # flat: what the other slices add to the sum of the gradients

    def slices(self) -> Iterator["Trace"]:
        return iter([self]) if self.batch == len(self.rows) else Trainer(self.before).slices_of(self)

    def alone(self, example: int) -> tuple[Inputs, Array]:
        """The inputs and targets of one example of the batch."""
        if not isinstance(self.inputs, SequenceBatch):
            return self.inputs[[example]], self.targets[[example]]
        scored = self.inputs.packing.rows_of(example) if self.inputs.every_step else [example]
        return self.inputs.only(example), self.targets[scored]


class Trainer:
    """Carries a document's training on. All that it knows is in `document()`, so a run can resume anywhere."""

    def __init__(self, document: Document) -> None:
        require_trainable(document)
        self._document, self._settings, progress = document, document.training, document.progress
        self.network, self.scorer = Network(document), Scorer(document)
        self.rule = (
            GradientRule(self.network, document)
            if self._settings.by_gradient
            else PerceptronRule(self.network, document, split_rows(document)[0])
        )
        self._batches, self._count = Batches(document, self.scorer.train), len(self.scorer.train)
        self._plans: dict[int, tuple[Pass, Calls]] = {}  # by the number of examples
        self._in_slices = self._batches.size > self._batches.slice_size
        self._from_others: Array | None = None
        self.updates, self.epoch, self._offset = progress.updates, progress.epoch, progress.offset
        self._mistakes, self._all_mistakes, self._next_row = progress.mistakes, progress.all_mistakes, progress.next_row
        self._history = progress.history
        self._line_up()

    def _line_up(self) -> None:
        """What is left of this epoch, after any row that is presented out of turn."""
        self._order = self._batches.order(self.epoch)
        self.rule.set_rate(self._settings.rate_in(self.epoch))
        out_of_turn = [] if self._next_row is None else [self._batches.of(self._chosen(), self.updates)]
        self._upcoming = chain(
            out_of_turn, self._batches.in_turn(self._order[self._offset :], self.updates + len(out_of_turn))
        )

    def document(self) -> Document:
        if self.updates != self._document.progress.updates:
            place = self.updates, self.epoch, self._offset
            progress = Progress(*place, self.rule.memory, self._history, self._mistakes, self._all_mistakes)
            self._document = replace(with_values(self._document, self.network.parameters), progress=progress)
        return self._document

    def run(self, updates: int, deadline: float = math.inf) -> Ending | None:
        """Makes that many updates, or fewer if training ends or `time.perf_counter()` passes the deadline."""
        last = self.updates + updates
        with np.errstate(all="ignore"):
            while self.updates < last:
                ending = self._hurry(last, deadline) if self._can_hurry else self._learn(*self._present_next()[3:])
                if ending or time.perf_counter() >= deadline:
                    return ending
        return None

    @property
    def _can_hurry(self) -> bool:
        """Whether the next update is an ordinary one: of a full batch of rows, by gradient descent."""
        is_usual = self.updates > 0 and self._next_row is None and self._offset + self._batches.size <= self._count
        return is_usual and self._settings.by_gradient and self.network.schedule is None and not self._in_slices

    def _hurry(self, last: int, deadline: float) -> Ending | None:
        """The same calls as `_present` and `_learn` make, with the counting left until several updates are done."""
        assert isinstance(self.rule, GradientRule)
        size, descend, now, done = self._batches.size, self.rule.descend, time.perf_counter, 0
        work, calls = self._plans.get(size) or self._plan(size)
        given, wanted, is_finite = work.inputs, work.targets, True
        for inputs, targets in islice(self._upcoming, min(last - self.updates, (self._count - self._offset) // size)):
            given[...] = inputs
            wanted[...] = targets
            for call in calls:
                call()
            if not (is_finite := descend()):
                break
            done += 1
            if now() >= deadline:
                break
        self.updates += done
        self._offset += done * size
        return self._stay() if not is_finite else self._end_epoch() if self._offset == self._count else None

    def traced_update(self) -> Trace:
        """One update, made as `run` makes it, with its record."""
        before, chosen, self._plans = self.document(), self._chosen(), {}
        with np.errstate(all="ignore"):
            inputs, targets, work, examples, mistakes = self._present_next()
            numbers, self._plans = self._numbers(chosen, inputs, targets, work), {}  # the record keeps these arrays
            ending = self._learn(examples, mistakes)
        unclipped = self.rule.unclipped if isinstance(self.rule, GradientRule) else None
        outcome = self.network.gradient.copy(), unclipped, ending, examples
        return Trace(before, self.document(), *numbers, *outcome, from_others=self._from_others)

    def slices_of(self, trace: Trace) -> Iterator[Trace]:
        """Each slice of the update that comes next, of which `trace` has the first."""
        first = 0
        for chosen, inputs, targets in self._batches.in_slices(self._chosen(), self.updates):
            with np.errstate(all="ignore"):
                numbers = self._numbers(chosen, inputs, targets, self._present(inputs, targets)[0])
            yield Trace(
                trace.before, trace.after, *numbers, trace.gradient, trace.unclipped, trace.ending, trace.batch, first
            )
            first += len(chosen)

    def _numbers(
        self, chosen: Array, inputs: Inputs, targets: Array, work: Pass | SequencePass
    ) -> tuple[Array, Inputs, Array, Activity, Array, Array, dict[str, Array]]:
        activity = work.activity
        losses = self.network.loss_terms(activity, targets, self._settings.measured_loss)
        if isinstance(self.rule, PerceptronRule):
            wrong: Array = np.count_nonzero(self.rule.errors(activity, targets), axis=1) > 0
        else:
            wrong = ~self.scorer.answers.right(activity.y, targets) & self.scorer.answers.classifies
            wrong = activity.batch.by_example(wrong) > 0 if activity.batch else wrong
        return self.scorer.train.rows[chosen[: len(inputs)]], inputs, targets, activity, losses, wrong, work.deltas

    def _chosen(self) -> Array:
        if self._next_row is None:
            return self._order[self._offset :][: self._batches.size]
        return np.flatnonzero(self.scorer.train.rows == self._next_row)

    def _present_next(self) -> tuple[Inputs, Array, Pass | SequencePass, int, int]:
        """The next batch's inputs, targets and pass, or those of its first slice; its size; and its mistakes."""
        if not self._in_slices:
            inputs, targets = next(self._upcoming)
            work, mistakes = self._present(inputs, targets)
            return inputs, targets, work, len(inputs), mistakes
        chosen, size, mistakes = self._chosen(), self._batches.slice_size, 0
        self._from_others = np.zeros_like(self.network.gradient)
        for _, inputs, targets in self._batches.in_slices(chosen[size:], self.updates):
            mistakes += self._present(inputs, targets)[1]
            self._from_others += self.network.gradient
        inputs, targets = self._batches.of(chosen[:size], self.updates)
        work, own_mistakes = self._present(inputs, targets)
        self.network.gradient += self._from_others
        if isinstance(self.rule, GradientRule):
            run(self.rule.finishing(len(chosen)))
        return inputs, targets, work, len(chosen), mistakes + own_mistakes

    def _present(self, inputs: Inputs, targets: Array) -> tuple[Pass | SequencePass, int]:
        """Forwards, and then back to the gradient. It also gives a perceptron's mistakes."""
        if isinstance(inputs, SequenceBatch):
            steps = self.network.backward(inputs, targets, self._settings.measured_loss)
            run(self._finishing(len(inputs)))
            return steps, 0
        work, calls = self._plans.get(len(inputs)) or self._plan(len(inputs))
        work.inputs[...] = inputs
        work.targets[...] = targets
        for call in calls:
            call()
        return work, self.rule.pull(work) if isinstance(self.rule, PerceptronRule) else 0

    def _finishing(self, examples: int) -> Calls:
        assert isinstance(self.rule, GradientRule)
        return [] if self._in_slices else self.rule.finishing(examples)

    def _plan(self, examples: int) -> tuple[Pass, Calls]:
        work = Pass(self.network, examples)
        calls = work.forward
        if isinstance(self.rule, GradientRule):
            calls = calls + work.backward(self._settings.measured_loss) + self._finishing(examples)
        self._plans[examples] = work, calls
        return work, calls

    def _learn(self, examples: int, mistakes: int) -> Ending | None:
        if not self.updates:
            self._record(None)
        if isinstance(self.rule, GradientRule):
            if not self.rule.descend():
                return self._stay()
        else:
            if not self.rule.correct(mistakes):
                return self._stay()
            self._mistakes += mistakes
            self._all_mistakes += mistakes
        self.updates += 1
        if self._next_row is None:
            self._offset += examples
        self._next_row = None
        return self._end_epoch() if self._offset == self._count else None

    def _stay(self) -> Ending:
        self._line_up()
        return "diverged"

    def _end_epoch(self) -> Ending | None:
        mistakes, self._mistakes, self._offset = self._mistakes, 0, 0
        self.epoch += 1
        self._line_up()
        if history.is_recorded(self.epoch):
            self._record(None if self._settings.by_gradient else mistakes)
        if isinstance(self.rule, PerceptronRule):
            self.rule.keep_best()
            # An edit during the pass may have spoilt examples that had gone by.
            if not mistakes and not self.rule.count_mistakes():
                return "converged"
        if self._settings.target_loss is None:
            return None
        loss = finish(self.scorer.score(self.network, self.scorer.train)).finite_loss
        return "converged" if loss is not None and loss <= self._settings.target_loss else None

    def _record(self, mistakes: int | None) -> None:
        train, test = (finish(self.scorer.score(self.network, examples)) for examples in self._watched)
        self._history = history.recorded(self._history, self.epoch, train, test, mistakes)

    @cached_property
    def _watched(self) -> list[AnyExamples]:
        return [history.watched(examples) for examples in (self.scorer.train, self.scorer.test)]
