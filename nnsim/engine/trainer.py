"""Training: present a batch, move the weights, and keep count."""

import math
import time
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import RandomState

from nnsim.data.sequences import SequenceBatch
from nnsim.engine import history
from nnsim.engine.examples import AnyExamples, split_rows
from nnsim.engine.network import Network, with_values
from nnsim.engine.rules import GradientRule, PerceptronRule, Proposal
from nnsim.engine.scores import Scorer, finish
from nnsim.engine.stages import Activity, Inputs
from nnsim.maths import Array
from nnsim.model.document import Document, Progress
from nnsim.model.problems import require_trainable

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
    deltas: dict[str, Array]  # as in `Proposal`
    gradient: Array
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
        self._document, self._settings = document, document.training
        self.network, self.scorer = Network(document), Scorer(document)
        self.rule = (
            GradientRule(self.network, self._settings)
            if self._settings.by_gradient
            else PerceptronRule(self.network, self._settings, split_rows(document)[0])
        )
        self._batch = self._settings.batch_size(len(self.scorer.train))
        self._random = RandomState()
        progress = document.progress
        self.updates, self.epoch, self._offset = progress.updates, progress.epoch, progress.offset
        moments = tuple(moment.astype(self._settings.precision, copy=False) for moment in progress.memory.moments)
        self._memory, self._history = replace(progress.memory, moments=moments), progress.history
        self._mistakes, self._all_mistakes, self._next_row = progress.mistakes, progress.all_mistakes, progress.next_row
        self._order = self._epoch_order()

    def document(self) -> Document:
        if self.updates != self._document.progress.updates:
            place = self.updates, self.epoch, self._offset
            progress = Progress(*place, self._memory, self._history, self._mistakes, self._all_mistakes)
            self._document = replace(with_values(self._document, self.network.parameters), progress=progress)
        return self._document

    def run(self, updates: int, deadline: float = math.inf) -> Ending | None:
        """Makes that many updates, or fewer if training ends or `time.perf_counter()` passes the deadline."""
        with np.errstate(all="ignore"):
            for _ in range(updates):
                if ending := self._commit(*self._propose()[3:]):
                    return ending
                if time.perf_counter() >= deadline:
                    break
        return None

    def traced_update(self) -> Trace:
        """One update, made as `run` makes it, with its record."""
        before = self.document()
        with np.errstate(all="ignore"):
            inputs, targets, activity, batch, proposal = self._propose()
            losses = self.network.loss_terms(activity, targets, self._settings.measured_loss)
            ending = self._commit(batch, proposal)
        if isinstance(self.rule, PerceptronRule):
            wrong: Array = np.count_nonzero(self.rule.errors(activity, targets), axis=1) > 0
        else:
            wrong = ~self.scorer.answers.right(activity.y, targets) & self.scorer.answers.classifies
            wrong = activity.batch.by_example(wrong) > 0 if activity.batch else wrong
        presented = self.scorer.train.rows[batch], inputs, targets, activity, losses, wrong
        return Trace(
            before, self.document(), *presented, proposal.deltas, proposal.gradient, proposal.unclipped, ending
        )

    def _propose(self) -> tuple[Inputs, Array, Activity, Array, Proposal]:
        examples = self.scorer.train
        if self._next_row is None:
            batch = self._order[self._offset : self._offset + self._batch]
        else:
            batch = np.flatnonzero(examples.rows == self._next_row)
        inputs, targets = examples.take(batch)
        if isinstance(inputs, SequenceBatch):
            inputs = replace(inputs, steady=self._shifted(inputs.steady))
        else:
            inputs = self._shifted(inputs)
        activity = self.network.forward(inputs)
        proposal = self.rule.propose(activity, targets, self._memory, self._settings.rate_in(self.epoch))
        return inputs, targets, activity, batch, proposal

    def _shifted(self, pictures: Array) -> Array:
        """Each moved by up to `shift` pixels each way, at random, with zeros coming in at the edges."""
        picture, most = self._document.picture, self._settings.shift
        if not (most and picture and picture.image):
            return pictures
        self._random.seed([self._settings.seed, *divmod(self.updates, 2**32), 1])
        down, across = self._random.randint(2 * most + 1, size=(2, len(pictures)))
        padded = np.pad(pictures.reshape(-1, *picture.image), ((0, 0), (0, 0), (most, most), (most, most)))
        views = sliding_window_view(padded, picture.image[1:], axis=(2, 3))
        moved: Array = views[np.arange(len(pictures)), :, down, across].reshape(pictures.shape)
        return moved

    def _commit(self, batch: Array, proposal: Proposal) -> Ending | None:
        moved, gradient = proposal.parameters, proposal.gradient
        if not math.isfinite(moved.dot(moved) + gradient.dot(gradient)):
            return "diverged"
        if not self.updates:
            self._record(None)
        self._memory = proposal.memory
        if proposal.mistakes and isinstance(self.rule, PerceptronRule):
            self._mistakes += proposal.mistakes
            self._all_mistakes += proposal.mistakes
            if self.rule.checks_each_update:
                self._memory = self.rule.keep_best(self._memory)
        self.network.parameters[:] = moved
        self.updates += 1
        if self._next_row is None:
            self._offset += len(batch)
        self._next_row = None
        return self._end_epoch() if self._offset == len(self.scorer.train) else None

    def _end_epoch(self) -> Ending | None:
        mistakes, self._mistakes, self._offset = self._mistakes, 0, 0
        self.epoch += 1
        self._order = self._epoch_order()
        if history.is_recorded(self.epoch):
            self._record(None if self._settings.by_gradient else mistakes)
        if isinstance(self.rule, PerceptronRule):
            self._memory = self.rule.keep_best(self._memory)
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

    def _epoch_order(self) -> Array:
        """It depends only on the seed and the epoch."""
        if not self._settings.shuffle:
            return np.arange(len(self.scorer.train))
        self._random.seed([self._settings.seed, *divmod(self.epoch, 2**32)])
        return self._random.permutation(len(self.scorer.train))
