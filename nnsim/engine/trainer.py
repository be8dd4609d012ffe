"""Training: present a batch, move the weights, and keep count."""

import math
import time
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.random import RandomState

from nnsim.engine import history
from nnsim.engine.network import Network, unflatten
from nnsim.engine.scores import Scorer, finish
from nnsim.maths import Array
from nnsim.maths.losses import LOSSES
from nnsim.maths.optimisers import OPTIMISERS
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
    return rest_of_this + (epoch - progress.epoch - 1) * updates_per_epoch(document)


class Trainer:
    """Carries a document's training on. All that it knows is in `document()`, so a run can resume anywhere."""

    def __init__(self, document: Document) -> None:
        require_trainable(document)
        self._start = document
        self._settings = settings = document.training
        self._loss, self._optimiser = LOSSES[settings.loss], OPTIMISERS[settings.optimizer]
        self.network = Network(document)
        self.scorer = Scorer(document)
        self._batch = settings.batch_size(len(self.scorer.train))
        self._random = RandomState()
        progress = document.progress
        self.updates, self.epoch, self._offset = progress.updates, progress.epoch, progress.offset
        self._memory, self._history = progress.memory, progress.history
        self._order = self._epoch_order()

    def document(self) -> Document:
        if self.updates == self._start.progress.updates:
            return self._start
        blocks = [block.copy() for block in self._start.blocks]
        for block, values in zip(blocks, unflatten(self.network.parameters, blocks), strict=True):
            block["value"] = values
        progress = Progress(self.updates, self.epoch, self._offset, self._memory, self._history)
        return replace(self._start.with_blocks(blocks), progress=progress)

    def run(self, updates: int, deadline: float = math.inf) -> Ending | None:
        """Makes that many updates, or fewer if training ends or `time.perf_counter()` passes the deadline."""
        with np.errstate(all="ignore"):
            for _ in range(updates):
                if ending := self._update():
                    return ending
                if time.perf_counter() >= deadline:
                    break
        return None

    def _update(self) -> Ending | None:
        if not self.updates:
            self._record()
        network, settings, examples = self.network, self._settings, self.scorer.train
        batch = self._order[self._offset : self._offset + self._batch]
        activity = network.forward(examples.inputs.take(batch, axis=0))
        network.backward(activity, examples.targets.take(batch, axis=0), self._loss)
        gradient = self._full_gradient(len(batch))
        change, memory = self._optimiser.step(gradient, self._memory, settings.learning_rate, settings.momentum)
        moved = network.parameters + change
        if not math.isfinite(moved.dot(moved) + gradient.dot(gradient)):
            return "diverged"
        network.parameters[:] = moved
        self._memory = memory
        self.updates += 1
        self._offset += len(batch)
        return self._end_epoch() if self._offset == len(examples) else None

    def _full_gradient(self, examples: int) -> Array:
        """The batch's gradient, plus that of the penalties l1·Σ|w| + ½·l2·Σw². Zero where nothing learns."""
        network, settings = self.network, self._settings
        gradient = network.gradient / examples if settings.reduction == "mean" else network.gradient.copy()
        if settings.l1 or settings.l2:
            weights = network.parameters[: network.weight_count]
            gradient[: network.weight_count] += settings.l1 * np.sign(weights) + settings.l2 * weights
        gradient *= network.learned
        return gradient

    def _end_epoch(self) -> Ending | None:
        self.epoch += 1
        self._offset = 0
        self._order = self._epoch_order()
        if history.is_recorded(self.epoch):
            self._record()
        if self._settings.target_loss is None:
            return None
        loss = finish(self.scorer.score(self.network, self.scorer.train)).finite_loss
        return "converged" if loss is not None and loss <= self._settings.target_loss else None

    def _record(self) -> None:
        self._history = history.recorded(self._history, self.epoch, *finish(self.scorer.scores(self.network)))

    def _epoch_order(self) -> Array:
        """It depends only on the seed and the epoch."""
        if not self._settings.shuffle:
            return np.arange(len(self.scorer.train))
        self._random.seed([self._settings.seed, *divmod(self.epoch, 2**32)])
        return self._random.permutation(len(self.scorer.train))
