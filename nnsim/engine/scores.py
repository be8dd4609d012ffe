"""Loss and accuracy over whole sets of examples."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from nnsim.engine.examples import Answers, Examples, split_examples
from nnsim.engine.network import Network
from nnsim.maths import Array
from nnsim.maths.losses import is_probability
from nnsim.model.document import Document

T = TypeVar("T")

# Long work is a generator that yields between slices, so that its caller can stop for a while.
Sliced = Generator[None, None, T]


def finish(work: Generator[object, None, T]) -> T:
    while True:
        try:
            next(work)
        except StopIteration as done:
            result: T = done.value
            return result


def slices(rows: int, network: Network) -> Iterator[slice]:
    """Runs of rows that each take a few milliseconds, and little memory."""
    size = max(16, 20_000_000 // (len(network.parameters) + 100 * network.neuron_count + 1))
    return (slice(start, start + size) for start in range(0, rows, size))


@dataclass(frozen=True)
class Score:
    examples: int = 0
    loss: float | None = None  # per example, without penalties
    right: int | None = None

    @property
    def accuracy(self) -> float | None:
        return None if self.right is None else self.right / self.examples

    @property
    def finite_loss(self) -> float | None:
        return self.loss if self.loss is not None and math.isfinite(self.loss) else None


class Scorer:
    def __init__(self, document: Document) -> None:
        self.train, self.test = split_examples(document)
        self.answers = Answers(document)
        self._loss = document.training.measured_loss
        probabilities = all(is_probability(neuron.activation) for neuron in document.neurons("output"))
        self._has_loss = probabilities or not self._loss.needs_probabilities

    def scores(self, network: Network) -> Sliced[tuple[Score, Score]]:
        """On the training examples, and on the test examples."""
        return (yield from self.score(network, self.train)), (yield from self.score(network, self.test))

    def score(self, network: Network, examples: Examples) -> Sliced[Score]:
        if not len(examples):
            return Score()
        loss, right = 0.0, 0
        for part in slices(len(examples), network):
            activity, targets = network.forward(examples.inputs[part]), examples.targets[part]
            loss += float(network.loss_terms(activity, targets, self._loss).sum())
            right += int(self.answers.right(activity.y, targets).sum())
            yield
        return Score(
            len(examples), loss / len(examples) if self._has_loss else None, right if self.answers.classifies else None
        )


@dataclass(frozen=True, eq=False)
class Outcomes:
    """For every row of the data, in its order."""

    y: Array  # in the targets' own units
    right: Array | None
    labels: Array | None  # the class predicted, where each row has one


def outcomes(document: Document) -> Sliced[Outcomes]:
    network, answers, table = Network(document), Answers(document), document.data.table
    y, labels = np.empty((len(table), network.output_count)), np.empty(len(table), int)
    for rows, inputs in document.data.split:
        for part in slices(len(rows), network):
            activity = network.forward(inputs[part])
            y[rows[part]], labels[rows[part]] = activity.y, answers.labels(activity)
            yield
    right = answers.right(y, answers.targets()) if answers.classifies else None
    return Outcomes(table.in_target_units(y), right, labels if table.task == "classes" else None)
