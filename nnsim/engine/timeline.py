"""A run's past: thinned checkpoints in bounded memory, from which any update is reached exactly by replay."""

from __future__ import annotations

import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from nnsim.engine.scores import Sliced
from nnsim.engine.simulation import Simulation
from nnsim.engine.trace import Trace
from nnsim.engine.trainer import Trainer, updates_until
from nnsim.model.document import Document
from nnsim.model.problems import can_train

MOST_CHECKPOINTS = 512
_FEWEST_CHECKPOINTS = 8
_BYTES = 48_000_000
_BYTES_PER_PARAMETER = 35  # its record, and two of an optimiser's moments
_SLICE = 0.008

Runner = TypeVar("Runner", bound=Trainer | Simulation)


@dataclass(frozen=True)
class Checkpoint:
    document: Document
    edit: str = ""  # what the user changed here. Replay never crosses an edit, so these are never thinned.

    @property
    def updates(self) -> int:
        return self.document.progress.updates


@dataclass(frozen=True, eq=False)
class Timeline:
    checkpoints: tuple[Checkpoint, ...]

    @staticmethod
    def starting_at(document: Document) -> Timeline:
        return Timeline((Checkpoint(document),))

    @property
    def first(self) -> int:
        return self.checkpoints[0].updates

    @property
    def last(self) -> int:
        return self.checkpoints[-1].updates

    @property
    def edits(self) -> list[Checkpoint]:
        return [checkpoint for checkpoint in self.checkpoints[1:] if checkpoint.edit]

    def edit_at(self, updates: int) -> Checkpoint | None:
        found = self.checkpoints[self._index(updates)]
        return found if found.edit and found.updates == updates else None

    def until(self, updates: int) -> Timeline:
        """Without what came after that update."""
        return Timeline(self.checkpoints[: self._index(updates) + 1])

    def edited(self, document: Document, edit: str) -> Timeline:
        """An edit drops whatever followed it."""
        earlier = [checkpoint for checkpoint in self.checkpoints if checkpoint.updates < document.progress.updates]
        edits = [index for index, checkpoint in enumerate(earlier) if checkpoint.edit][-_room(document) :]
        first = edits[1] if len(edits) == _room(document) else 0  # they cannot be thinned, so the oldest go
        return Timeline((*earlier[first:], Checkpoint(document, edit)))

    def trained(self, document: Document) -> Timeline:
        """With a later state of the same run."""
        if document.progress.updates <= self.last:
            return self
        kept, room = [*self.checkpoints, Checkpoint(document)], _room(document)
        # The one that leaves the shortest replay goes. The newest few stay, for stepping back.
        spare = [index for index in range(1, len(kept) - room // 8) if not kept[index].edit]
        if len(spare) > room - room // 8 - 1:
            counts = [checkpoint.document.progress.updates for checkpoint in kept]
            del kept[min(spare, key=lambda index: counts[index + 1] - counts[index - 1])]
        return Timeline(tuple(kept))

    def start_of(self, epoch: int) -> int:
        """The update at which that many epochs were complete, or will be."""
        earlier = [each for each in self.checkpoints if each.document.progress.epoch < epoch]
        if not earlier:
            return self.first
        estimate = earlier[-1].updates + updates_until(earlier[-1].document, epoch)
        return min([estimate, *(each.updates for each in self.checkpoints[len(earlier) :][:1])])

    def document_at(self, updates: int) -> Sliced[Document]:
        """The document after that many updates, and after any edit made there."""
        nearest = self.checkpoints[self._index(updates)]
        if nearest.updates >= updates:
            return nearest.document
        return (yield from _replay(runner_for(nearest.document), updates)).document()

    def traces(self, updates: int) -> Iterator[Trace | None]:
        """Each update from there on, through the edits and past the end. None marks a slice of replay."""
        if not can_train(self.checkpoints[self._index(updates)].document):
            return
        trainer = yield from _replay(Trainer(self.checkpoints[self._index(updates)].document), updates)
        while True:
            yield (trace := trainer.traced_update())
            if trace.ending == "diverged":
                return
            if edit := self.edit_at(trainer.updates):
                if not can_train(edit.document):
                    return
                trainer = Trainer(edit.document)

    def _index(self, updates: int) -> int:
        return max(0, bisect_right(self.checkpoints, updates, key=lambda checkpoint: checkpoint.updates) - 1)


def _room(document: Document) -> int:
    size = _BYTES_PER_PARAMETER * sum(block.size for block in document.blocks)
    size += document.progress.clock.voltages.nbytes + document.progress.clock.spikes.nbytes
    return max(_FEWEST_CHECKPOINTS, min(MOST_CHECKPOINTS, _BYTES // max(size, 1)))


def runner_for(document: Document) -> Trainer | Simulation:
    return Simulation(document) if document.spiking else Trainer(document)


def _replay(runner: Runner, updates: int) -> Sliced[Runner]:
    while runner.updates < updates:
        if runner.run(updates - runner.updates, time.perf_counter() + _SLICE) == "diverged":
            break
        yield
    return runner
