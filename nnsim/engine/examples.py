"""A document's data as the arrays that its network takes, and the rule for when an answer is right."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from nnsim.data.passage import batch_of
from nnsim.data.sequences import Packing, SequenceBatch
from nnsim.data.table import Table
from nnsim.data.words import END, START, UNKNOWN
from nnsim.engine.activity import Activity, Inputs
from nnsim.maths import Array
from nnsim.model.document import Document


def unsaid(table: Table) -> list[int]:
    """The outputs that stand for no word. They are never said, so an unknown word is never right."""
    return [place for place, word in enumerate(table.classes[:3]) if table.speaks and word in (UNKNOWN, START)]


class Answers:
    """How the output neurons spell the data's targets."""

    def __init__(self, document: Document) -> None:
        self._table = table = document.data.table
        kinds = [neuron.activation.kind for neuron in document.neurons("output")]
        lowest = np.array([(kind.levels or (-np.inf,))[0] for kind in kinds])
        self._by_level = document.training.kind.counts_mistakes and all(kind.threshold for kind in kinds)
        self._needed = document.supervised
        self.classifies = document.training.kind.needs_targets and (table.task != "values" or self._by_level)
        # Named classes, and a perceptron's targets, take the output's own levels. Others are used as given.
        own_levels = table.classes or self._by_level
        no = np.where(lowest == -1, -1.0, 0.0) if own_levels else np.maximum(lowest, table.low_target)
        self._no = no.astype(document.training.precision)
        self.halfway = (self._no + 1) / 2
        # Threshold units each say yes or no. Others compete, and the largest wins.
        self.compete = table.task == "classes" and len(kinds) > 1 and not any(k.threshold for k in kinds)
        self._unsaid = unsaid(table)

    def targets(self, rows: Array | slice = slice(None)) -> Array:
        table = self._table
        given = table.targets[rows]
        if not self._needed:
            return np.zeros((len(given), len(self._no)), self._no.dtype)
        if table.target_scaling:
            scaled: Array = (given - table.baselines(rows) - table.target_scaling.centre) / table.target_scaling.spread
            return scaled
        if not table.classes:
            return np.where(given > 0, 1.0, self._no) if self._by_level else given
        if len(self._no) == 1:
            return np.where(given == 1, 1.0, self._no)
        shape = len(given), len(self._no)
        targets = np.full(shape, self._no) if self._no.any() else np.zeros(shape, self._no.dtype)
        targets[np.arange(len(given)), given[:, 0].astype(int)] = 1
        return targets

    def labels(self, activity: Activity) -> Array:
        """The class that each example's outputs stand for. Among threshold units the largest net input wins."""
        y = activity.y
        scores = y if self.compete and not self._unsaid else activity.final_net_input
        labels: Array = self._winners(scores) if y.shape[1] > 1 else (y[:, 0] >= self.halfway[0]).astype(int)
        return labels

    def right(self, y: Array, targets: Array) -> Array:
        if self.compete:
            right: Array = self._winners(y) == targets.argmax(axis=1)
        else:
            right = ((y >= self.halfway) == (targets > 0)).all(axis=1) & ~(targets[:, self._unsaid] > 0).any(axis=1)
        return right

    def counted(self, targets: Array) -> Array | slice:
        """The answers that count. The end of a text's sentence is no word, and its full stop gives it away."""
        sequences = self._table.sequences
        return targets[:, sequences.names.index(END)] <= 0 if sequences and sequences.kind == "text" else slice(None)

    def _winners(self, scores: Array) -> Array:
        if self._unsaid:
            scores = scores.copy()
            scores[:, self._unsaid] = -np.inf
        winners: Array = scores.argmax(axis=1)
        return winners


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: Array  # (examples, input neurons)
    targets: Array  # (examples, output neurons)
    rows: Array  # where each stands in the data's table

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Array | slice) -> tuple[Array, Array]:
        if isinstance(which, slice):
            return self.inputs[which], self.targets[which]
        return self.inputs.take(which, axis=0), self.targets.take(which, axis=0)

    def only(self, which: Array) -> "Examples":
        return Examples(self.inputs[which], self.targets[which], self.rows[which])

    def slices(self, most_steps: int) -> Iterator[slice]:
        return (slice(start, start + most_steps) for start in range(0, len(self), most_steps))


@lru_cache(2)
def _packing(lengths: tuple[int, ...]) -> Packing:
    return Packing(np.array(lengths))


@dataclass(frozen=True, eq=False)
class SequenceExamples:
    """Made a batch at a time, since a target for each word of a vocabulary at every step would fill the memory."""

    table: Table
    answers: Answers
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Array | slice) -> tuple[Inputs, Array]:
        batch, steps = self.batch(which)
        return batch, self.answers.targets(steps if batch.every_step else self.rows[which])

    def batch(self, which: Array | slice) -> tuple[SequenceBatch, Array]:
        """And where each of its packed steps stands in the table."""
        rows, sequences = self.rows[which], self.table.sequences
        assert sequences
        packing = _packing(tuple(sequences.lengths[rows].tolist()))
        steps = sequences.starts[rows].take(packing.owners) + packing.times
        return batch_of(self.table, packing, sequences.values.take(steps, axis=0), self.table.inputs[rows]), steps

    def only(self, which: Array) -> "SequenceExamples":
        return SequenceExamples(self.table, self.answers, self.rows[which])

    def slices(self, most_steps: int) -> Iterator[slice]:
        assert self.table.sequences
        steps = np.minimum(self.table.sequences.lengths[self.rows], 1 if self.table.image else most_steps)
        ends = np.flatnonzero(np.diff(steps.cumsum() // max(most_steps, 16), prepend=0)).tolist()
        return (slice(start, end) for start, end in pairwise([0, *ends, len(self)]) if end > start)


AnyExamples = Examples | SequenceExamples


def split_rows(document: Document) -> tuple[Examples, Examples, Examples]:
    targets = Answers(document).targets()
    train, test, validation = (Examples(inputs, targets[rows], rows) for rows, inputs in document.data.split)
    return train, test, validation


def split_examples(document: Document) -> tuple[AnyExamples, AnyExamples, AnyExamples]:
    """For training, for testing and for validation."""
    table = document.data.table
    if table.sequences is None:
        return split_rows(document)
    answers = Answers(document)
    parts = table.training, table.test, table.validating
    train, test, validation = (SequenceExamples(table, answers, np.flatnonzero(part)) for part in parts)
    return train, test, validation
