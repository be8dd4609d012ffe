"""Training: present a batch, move the weights, and keep count."""

import math
import time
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
                if self._can_hurry:
                    ending = self._hurry(last, deadline)
                else:
                    ending = self._learn(self._present(*next(self._upcoming)))
                if ending or time.perf_counter() >= deadline:
                    return ending
        return None

    @property
    def _can_hurry(self) -> bool:
        """Whether the next update is an ordinary one: of a full batch of rows, by gradient descent."""
        is_usual = self.updates > 0 and self._next_row is None and self._offset + self._batches.size <= self._count
        return is_usual and self._settings.by_gradient and self.network.schedule is None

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
        before, self._plans = self.document(), {}
        chosen = self._order[self._offset :][: self._batches.size] if self._next_row is None else self._chosen()
        with np.errstate(all="ignore"):
            inputs, targets = next(self._upcoming)
            work = self._present(inputs, targets)
            activity, self._plans = work.activity, {}  # the record keeps this pass's arrays
            losses = self.network.loss_terms(activity, targets, self._settings.measured_loss)
            ending = self._learn(work)
        if isinstance(self.rule, PerceptronRule):
            wrong: Array = np.count_nonzero(self.rule.errors(activity, targets), axis=1) > 0
        else:
            wrong = ~self.scorer.answers.right(activity.y, targets) & self.scorer.answers.classifies
            wrong = activity.batch.by_example(wrong) > 0 if activity.batch else wrong
        presented = self.scorer.train.rows[chosen], inputs, targets, activity, losses, wrong
        unclipped = self.rule.unclipped if isinstance(self.rule, GradientRule) else None
        return Trace(before, self.document(), *presented, work.deltas, self.network.gradient.copy(), unclipped, ending)

    def _chosen(self) -> Array:
        return np.flatnonzero(self.scorer.train.rows == self._next_row)

    def _present(self, inputs: Inputs, targets: Array) -> Pass | SequencePass:
        """Forwards and, under gradient descent, backwards to the gradient."""
        if isinstance(inputs, SequenceBatch):
            assert isinstance(self.rule, GradientRule)
            steps = self.network.backward(inputs, targets, self._settings.measured_loss)
            run(self.rule.finishing(len(inputs)))
            return steps
        work, calls = self._plans.get(len(inputs)) or self._plan(len(inputs))
        work.inputs[...] = inputs
        work.targets[...] = targets
        for call in calls:
            call()
        return work

    def _plan(self, examples: int) -> tuple[Pass, Calls]:
        work = Pass(self.network, examples)
        calls = work.forward
        if isinstance(self.rule, GradientRule):
            calls = calls + work.backward(self._settings.measured_loss) + self.rule.finishing(examples)
        self._plans[examples] = work, calls
        return work, calls

    def _learn(self, work: Pass | SequencePass) -> Ending | None:
        if not self.updates:
            self._record(None)
        if isinstance(self.rule, GradientRule):
            if not self.rule.descend():
                return self._stay()
        else:
            assert isinstance(work, Pass)
            if (mistakes := self.rule.correct(work)) is None:
                return self._stay()
            self._mistakes += mistakes
            self._all_mistakes += mistakes
        self.updates += 1
        if self._next_row is None:
            self._offset += work.examples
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
