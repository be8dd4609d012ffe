"""Examples that unfold in time, and batches of them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal

import numpy as np

from nnsim.data.words import Vocabulary
from nnsim.maths import Array

# Rows of numbers; windows on one series; a text to continue; labelled sentences; the captions of pictures; or
# strings of symbols to be turned into others.
SequenceKind = Literal["numbers", "series", "text", "sentences", "captions", "symbols"]


@dataclass(frozen=True, eq=False)
class Sequences:
    """The steps of all a table's rows. Each row is a run of `values`, and the runs may overlap."""

    kind: SequenceKind
    values: Array  # (steps, inputs); of words, one column of their numbers
    starts: Array  # (rows,)
    lengths: Array  # (rows,)
    names: tuple[str, ...]  # one for each input neuron
    every_step: bool = False  # the table has a target for each of `values`, not for each row's last step
    vocabulary: Vocabulary | None = None
    texts: tuple[str, ...] = ()  # as they were given, to be saved
    by_changes: bool = False  # of a series: the network reads, and predicts, each value less the one before

    def span(self, row: int) -> slice:
        return slice(self.starts[row], self.starts[row] + self.lengths[row])


def window_around(time: int, steps: int, most: int) -> range:
    """A long sequence is cut into windows from its end, so that its last step sees as many as any can."""
    stop = steps - (steps - 1 - time) // most * most
    return range(max(0, stop - most), stop)


class Packing:
    """How sequences of mixed lengths share one array: every first step, then every second step, and so on.

    The longest come first, so those still running at a step are always the first few, and nothing is padded.
    """

    def __init__(self, lengths: Array) -> None:
        self.lengths, self.order = lengths, np.argsort(-lengths, kind="stable")
        self.rank = np.argsort(self.order)  # each example's place among the first steps
        self.counts: list[int] = (len(lengths) - np.bincount(lengths).cumsum()[:-1]).tolist()  # running at each step
        self.firsts = np.array([0, *accumulate(self.counts)])  # where each step's rows begin
        self.times = np.repeat(np.arange(len(self.counts)), self.counts)  # for each row
        self.ranks = np.arange(len(self.times)) - self.firsts[self.times]
        self.owners = self.order[self.ranks]

    def __len__(self) -> int:
        return len(self.times)

    @property
    def is_even(self) -> bool:
        """Whether all are of one length."""
        return self.counts[0] == self.counts[-1]

    @cached_property
    def earlier(self) -> Array:
        """For each row after the first step's, the row of the step before."""
        rows: Array = (self.firsts[self.times - 1] + self.ranks)[len(self.lengths) :]
        return rows

    @cached_property
    def steps(self) -> list[tuple[slice, slice | None]]:
        """The rows of each step, and those of the same examples a step before."""
        firsts = self.firsts.tolist()
        return [
            (slice(firsts[t], firsts[t + 1]), slice(firsts[t - 1], firsts[t - 1] + count) if t else None)
            for t, count in enumerate(self.counts)
        ]

    def in_windows(self, most: int) -> tuple[Array, Array]:
        """For each row, which window it is in, counted over all the examples, and its place there."""
        lengths = self.lengths[self.order]
        if lengths[0] <= most:
            return self.ranks, self.times
        counts, short_by = -(-lengths // most), (-lengths % most)[self.ranks]
        number, place = np.divmod(self.times + short_by, most)
        return (counts.cumsum() - counts)[self.ranks] + number, np.where(number, place, self.times)

    @property
    def last(self) -> Array:
        rows: Array = self.firsts[self.lengths - 1] + self.rank
        return rows

    def rows_of(self, example: int) -> Array:
        rows: Array = self.firsts[: self.lengths[example]] + self.rank[example]
        return rows


@dataclass(frozen=True, eq=False)
class SequenceBatch:
    """What the input neurons get, for some sequences."""

    packing: Packing
    values: Array  # (packed steps, inputs), or (packed steps,) of words' numbers
    steady: Array  # (examples, inputs), longest first: a picture that stays through its example
    width: int  # of `values`, with each word spread into a 1 among 0s
    every_step: bool

    def __len__(self) -> int:
        return len(self.steady)

    @property
    def scored(self) -> Array | slice:
        """The packed steps that have targets."""
        return slice(None) if self.every_step else self.packing.last

    def by_example(self, values: Array) -> Array:
        """Sums a number for each scored step over its example."""
        return np.bincount(self.packing.owners, values) if self.every_step else values

    def spread(self, rows: Array | slice) -> Array:
        """Those steps as one number for each input neuron."""
        values = self.values[rows]
        values = values[:, None] == np.arange(self.width) if values.ndim == 1 else values
        return np.hstack([self.steady[self.packing.ranks[rows]], values])

    def only(self, example: int) -> "SequenceBatch":
        packing = self.packing
        steady, values = self.steady[[packing.rank[example]]], self.values[packing.rows_of(example)]
        return SequenceBatch(Packing(packing.lengths[[example]]), values, steady, self.width, self.every_step)
