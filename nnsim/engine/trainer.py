"""Training: present a batch, move the weights, and keep count."""

import math
import time
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from nnsim.data.sequences import SequenceBatch
from nnsim.engine import history
from nnsim.engine.activity import Activity, Inputs
from nnsim.engine.batches import Batches
from nnsim.engine.examples import AnyExamples
from nnsim.engine.learner import NetworkLearner
from nnsim.engine.network import MOST_PLANS, Network, loss_terms, shape_of
from nnsim.engine.planner import Plan
from nnsim.engine.scores import Scorer, finish
from nnsim.engine.trace import Ending, Trace
from nnsim.maths import Array, Calls, run
from nnsim.model.document import Best, Document, Progress
from nnsim.model.flat import with_values
from nnsim.model.problems import require_trainable
from nnsim.ops.contexts import Update
from nnsim.ops.value import Value

_SLOW_RECORD = 0.008  # seconds

# Freeing one large block makes the C library keep later ones, instead of asking the system for them at every update.
np.empty(24_000_000, np.uint8)


def updates_per_epoch(document: Document) -> int:
    examples = document.data.table.training_count
    return max(1, math.ceil(examples / document.training.batch_size(examples)))


def updates_until(document: Document, epoch: int) -> int:
    """How many more updates it takes until `epoch` epochs are complete."""
    progress, examples = document.progress, document.data.table.training_count
    if epoch <= progress.epoch:
        return 0
    rest_of_this = math.ceil((examples - progress.offset) / document.training.batch_size(examples))
    return (progress.next_row is not None) + rest_of_this + (epoch - progress.epoch - 1) * updates_per_epoch(document)


class Trainer:
    """Carries a document's training on. All that it knows is in `document()`, so a run can resume anywhere."""

    def __init__(self, document: Document) -> None:
        require_trainable(document)
        self._document, self._settings, progress = document, document.training, document.progress
        self.network, self.scorer = Network(document), Scorer(document)
        self.rule = self._settings.kind(NetworkLearner(self.network, self.scorer.train))
        self._batches, self._count = Batches(document, self.scorer.train), len(self.scorer.train)
        self._plans: dict[Hashable, tuple[Plan, Calls]] = {}  # by the batch's shape
        self._in_slices = self._batches.size > self._batches.slice_size
        self._from_others: Array | None = None
        self.updates, self.epoch, self._offset = progress.updates, progress.epoch, progress.offset
        self._mistakes, self._all_mistakes, self._next_row = progress.mistakes, progress.all_mistakes, progress.next_row
        self._history, self._best = progress.history, progress.best
        self._overshot: Array | None = None  # the weights that stopping early has just gone back from
        self._is_slow_to_record = False
        self._is_plain = not (
            document.has_sequences or document.trains_otherwise or self._in_slices or self.rule.counts_mistakes
        )
        self._queue_batches()

    def _queue_batches(self) -> None:
        """What is left of this epoch, after any row that is presented out of turn."""
        self._order = self._batches.order(self.epoch)
        self.rule.begin(self.epoch)
        out_of_turn = [] if self._next_row is None else [self._batches.of(self._chosen(), self.updates)]
        self._upcoming = chain(
            out_of_turn, self._batches.in_turn(self._order[self._offset :], self.updates + len(out_of_turn))
        )

    def document(self) -> Document:
        if self.updates != self._document.progress.updates:
            place = self.updates, self.epoch, self._offset
            progress = Progress(
                *place, self.rule.memory, self._history, self._mistakes, self._all_mistakes, best=self._best
            )
            self._document = replace(with_values(self._document, self.network.parameters), progress=progress)
        return self._document

    def run(self, updates: int, deadline: float = math.inf) -> Ending | None:
        """Makes that many updates, or fewer if training ends or `time.perf_counter()` passes the deadline.

        An epoch's end that is slow to score is left for the start of the next call, or it would overrun a deadline.
        """
        last, left = self.updates + updates, math.ceil((self._count - self._offset) / self._batches.size)
        if self._is_slow_to_record and deadline < math.inf and left > 1:
            last = min(last, self.updates + left - 1)
        with np.errstate(all="ignore"):
            while self.updates < last:
                ending = (
                    self._run_full_batches(last, deadline) if self._is_usual else self._learn(*self._present_next()[2:])
                )
                if ending or time.perf_counter() >= deadline:
                    return ending
        return None

    @property
    def _is_usual(self) -> bool:
        """Whether the next update is of a full batch of rows, with nothing to count but itself."""
        is_in_turn = self.updates > 0 and self._next_row is None and self._offset + self._batches.size <= self._count
        return is_in_turn and self._is_plain

    def _run_full_batches(self, last: int, deadline: float) -> Ending | None:
        """The same calls as `_present` and `_learn` make, with the counting left until several updates are done."""
        size, move, now, done = self._batches.size, self.rule.move, time.perf_counter, 0
        plan, calls = self._plans.get(size) or self._plan(size, size)
        given, wanted, is_finite = plan.inputs, plan.targets, True
        for inputs, targets in islice(self._upcoming, min(last - self.updates, (self._count - self._offset) // size)):
            given[...] = inputs
            wanted[...] = targets
            for call in calls:
                call()
            if not (is_finite := move()):
                break
            done += 1
            if now() >= deadline:
                break
        self.updates += done
        self._offset += done * size
        return self._diverged() if not is_finite else self._end_epoch() if self._offset == self._count else None

    def traced_update(self) -> Trace:
        """One update, made as `run` makes it, with its record."""
        before, chosen, self._plans = self.document(), self._chosen(), {}
        with np.errstate(all="ignore"):
            inputs, targets, plan, examples = self._present_next()
            numbers, self._plans = self._numbers(chosen, inputs, targets, plan), {}  # the record keeps these arrays
            ending = self._learn(plan, examples)
        outcome = self.network.gradient.copy(), self.rule.unclipped, ending, examples
        after, went_back = self.document(), self._overshot if ending == "stopped_early" else None
        moved = None if went_back is None else with_values(after, went_back)
        return Trace(before, after, *numbers, *outcome, from_others=self._from_others, moved=moved)

    def slices_of(self, trace: Trace) -> Iterator[Trace]:
        """Each slice of the update that comes next, of which `trace` has the first."""
        first = 0
        for chosen, inputs, targets in self._batches.in_slices(self._chosen(), self.updates):
            with np.errstate(all="ignore"):
                numbers = self._numbers(chosen, inputs, targets, self._present(inputs, targets, int(chosen[0])))
            yield Trace(
                trace.before, trace.after, *numbers, trace.gradient, trace.unclipped, trace.ending, trace.batch, first
            )
            first += len(chosen)

    def _numbers(
        self, chosen: Array, inputs: Inputs, targets: Array, plan: Plan
    ) -> tuple[Array, Inputs, Array, Activity, Array, Array, dict[str, Array], dict[Value, Array]]:
        activity, rows = plan.activity, self.scorer.train.rows[chosen[: len(inputs)]]
        losses, wrong = np.zeros_like(activity.y), np.zeros(len(inputs), bool)
        if self.rule.needs_targets:
            losses = loss_terms(activity, targets, self._settings.measured_loss)
            wrong = ~self.scorer.answers.right(activity.y, targets) & self.scorer.answers.classifies
            wrong = activity.batch.by_example(wrong) > 0 if activity.batch else wrong
        if self.rule.counts_mistakes:
            wrong = np.count_nonzero(plan.output_error, axis=1) > 0
        return rows, inputs, targets, activity, losses, wrong, plan.deltas, plan.errors

    def _chosen(self) -> Array:
        if self._next_row is None:
            return self._order[self._offset :][: self._batches.size]
        return np.flatnonzero(self.scorer.train.rows == self._next_row)

    def _present_next(self) -> tuple[Inputs, Array, Plan, int]:
        """The next batch's inputs, targets and plan, or those of its first slice; and its size."""
        self.rule.mistakes = 0
        if not self._in_slices:
            inputs, targets = next(self._upcoming)
            return inputs, targets, self._present(inputs, targets), len(inputs)
        chosen, size = self._chosen(), self._batches.slice_size
        self._from_others = np.zeros_like(self.network.gradient)
        for part, inputs, targets in self._batches.in_slices(chosen[size:], self.updates):
            self._present(inputs, targets, int(part[0]))
            self._from_others += self.network.gradient
        inputs, targets = self._batches.of(chosen[:size], self.updates)
        plan = self._present(inputs, targets, int(chosen[0]))
        self.network.gradient += self._from_others
        run(self.rule.finishing(len(chosen)))
        return inputs, targets, plan, len(chosen)

    def _present(self, inputs: Inputs, targets: Array, part: int = 0) -> Plan:
        """Forwards, and then back to the gradient."""
        shape = shape_of(inputs)
        plan, calls = self._plans.get(shape) or self._plan(
            shape, inputs if isinstance(inputs, SequenceBatch) else len(inputs)
        )
        if plan.update:
            plan.update.number, plan.update.part = self.updates, part if self._in_slices else 0
        plan.load(inputs)
        plan.targets[...] = targets
        for call in calls:
            call()
        return plan

    def _plan(self, shape: Hashable, like: int | SequenceBatch) -> tuple[Plan, Calls]:
        if len(self._plans) >= MOST_PLANS:
            self._plans.popitem()
        plan = Plan(self.network, like, update=Update(self._settings.seed) if self._document.trains_otherwise else None)
        finishing = [] if self._in_slices else self.rule.finishing(plan.examples)
        self._plans[shape] = plan, plan.forward + self.rule.calls(plan) + finishing
        return self._plans[shape]

    def _learn(self, plan: Plan, examples: int) -> Ending | None:
        if not self.updates:
            self._record(None)
        if not self.rule.move():
            return self._diverged()
        if plan.update:
            run(plan.update.afterwards)
        self._mistakes += self.rule.mistakes
        self._all_mistakes += self.rule.mistakes
        self.updates += 1
        if self._next_row is None:
            self._offset += examples
        self._next_row = None
        return self._end_epoch() if self._offset == self._count else None

    def _diverged(self) -> Ending:
        self._queue_batches()
        return "diverged"

    def _end_epoch(self) -> Ending | None:
        mistakes, self._mistakes, self._offset = self._mistakes, 0, 0
        self.epoch += 1
        self._queue_batches()
        if history.is_recorded(self.epoch):
            self._record(mistakes if self.rule.counts_mistakes else None)
        if self.rule.has_converged(mistakes):
            return "converged"
        if self._settings.patience and self.rule.backpropagates and self._has_waited(self._settings.patience):
            return "stopped_early"
        if self._settings.target_loss is None:
            return None
        loss = finish(self.scorer.score(self.network, self.scorer.train)).finite_loss
        return "converged" if loss is not None and loss <= self._settings.target_loss else None

    def _has_waited(self, patience: int) -> bool:
        """If so, it goes back to the best weights. Going on from there, it waits as long again."""
        loss, best = finish(self.scorer.score(self.network, self.scorer.validation)).finite_loss, self._best
        if loss is not None and (best is None or loss < best.loss):
            self._best = Best(self.epoch, loss, self.network.parameters.copy())
        elif best:
            self._best = replace(best, waited=0 if (is_over := best.waited + 1 >= patience) else best.waited + 1)
            if is_over:
                self._overshot, self.network.parameters[:] = self.network.parameters.copy(), best.parameters
            return is_over
        return False

    def _record(self, mistakes: int | None) -> None:
        started = time.perf_counter()
        train, test, validation = (finish(self.scorer.score(self.network, examples)) for examples in self._watched)
        self._is_slow_to_record = time.perf_counter() - started > _SLOW_RECORD
        self._history = history.recorded(self._history, self.epoch, train, test, validation, mistakes)

    @cached_property
    def _watched(self) -> list[AnyExamples]:
        return [history.watched(examples) for examples in (self.scorer.train, self.scorer.test, self.scorer.validation)]


def trace_slices(trace: Trace) -> Iterator[Trace]:
    return iter([trace]) if trace.batch == len(trace.rows) else Trainer(trace.before).slices_of(trace)
