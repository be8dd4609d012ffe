"""Loss and accuracy over whole sets of examples."""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from nnsim.data.table import Table
from nnsim.engine.examples import Answers, AnyExamples, SequenceExamples, split_examples
from nnsim.engine.measures import Measuring, measure_of
from nnsim.engine.network import Network, loss_terms
from nnsim.maths import Array
from nnsim.model.document import Document, Run
from nnsim.model.edits.runs import as_run
from nnsim.model.problems import require_trainable
from nnsim.model.settings import Figures
from nnsim.ops.losses import is_probability
from nnsim.text import fixed, precise, significant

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


def slice_size(network: Network) -> int:
    """How many rows take a few milliseconds, and little memory. A loop's calls are quicker for more at once."""
    work = 60_000_000 if network.document.recurrent and not network.document.has_maps else 20_000_000
    return max(16, work // (len(network.parameters) + 100 * network.neuron_count + 1))


def slices(rows: int, network: Network) -> Iterator[slice]:
    size = slice_size(network)
    return (slice(start, start + size) for start in range(0, rows, size))


@dataclass(frozen=True)
class Score:
    examples: int = 0
    loss: float | None = None  # per example, without penalties
    right: int | None = None
    answers: int = 0  # that are right or wrong: one for each example, or for each step that has a target
    measure: float | None = None  # of a rule that has no loss

    @property
    def accuracy(self) -> float | None:
        return None if self.right is None else self.right / max(self.answers, 1)

    @property
    def finite_loss(self) -> float | None:
        return self.loss if self.loss is not None and math.isfinite(self.loss) else None


class Scorer:
    def __init__(self, document: Document) -> None:
        self.train, self.test, self.validation = split_examples(document)
        self.answers = Answers(document)
        self._loss = document.training.measured_loss
        self._as_wholes = bool(
            document.data.table.image or document.data.table.rearranges
        )  # right only if every step is
        probabilities = all(is_probability(neuron.activation) for neuron in document.neurons("output"))
        self._scores = document.training.kind.needs_targets
        self._has_loss = probabilities or not self._loss.needs_probabilities

    def scores(self, network: Network) -> Sliced[tuple[Score, Score, Score]]:
        """On the training examples, the test examples and the validation examples."""
        train, test = (yield from self.score(network, self.train)), (yield from self.score(network, self.test))
        return train, test, (yield from self.score(network, self.validation))

    def figures(self, network: Network, seconds: float | None = None) -> Sliced[Figures]:
        train, test, validation = yield from self.scores(network)
        parts = train, validation, test
        return Figures(seconds, *(part.finite_loss for part in parts), *(part.accuracy for part in parts))

    def score(self, network: Network, examples: AnyExamples) -> Sliced[Score]:
        if len(examples) and measure_of(network.document):
            measuring = Measuring(network.document, network.blocks)
            for part in examples.slices(slice_size(network)):
                measuring.add(network.forward_in_scratch(examples.take(part)[0]))
                yield
            return Score(len(examples), measure=measuring.result())
        if not (len(examples) and self._scores):
            return Score(len(examples))
        loss, right, answers = 0.0, 0, 0
        for part in examples.slices(slice_size(network)):
            inputs, targets = examples.take(part)
            activity = network.forward_in_scratch(inputs)
            loss += float(loss_terms(activity, targets, self._loss).sum())
            verdicts = self.answers.right(activity.y, targets)[self.answers.counted(targets)]
            if activity.batch and self._as_wholes:
                verdicts = activity.batch.by_example(~verdicts) == 0
            right, answers = right + int(np.count_nonzero(verdicts)), answers + len(verdicts)
            yield
        mean = loss / len(examples) if self._has_loss else None
        return Score(len(examples), mean, right if self.answers.classifies else None, answers)


def run_of(document: Document, seconds: float | None = None) -> Sliced[Run]:
    """As it stands, to compare others with."""
    require_trainable(document)
    return as_run(document, (yield from Scorer(document).figures(Network(document), seconds)))


@dataclass(frozen=True, eq=False)
class Outcomes:
    """For every row of data that has one target a row, in its order."""

    y: Array  # in the targets' own units
    right: Array | None
    labels: Array | None  # the class predicted, where each row has one


def outcomes(document: Document, cases: Table | None = None) -> Sliced[Outcomes]:
    """Of its own data, or of other `cases` in the same terms, whose targets are not looked at."""
    network, answers, table = Network(document), Answers(document), cases or document.data.table
    y, labels = np.empty((len(table), network.output_count)), np.empty(len(table), int)
    sequences = SequenceExamples(table, answers, np.arange(len(table))) if table.sequences else None
    for part in sequences.slices(slice_size(network)) if sequences else slices(len(table), network):
        activity = network.forward_in_scratch(
            sequences.batch(part)[0] if sequences else document.data.encode(table.inputs[part])
        )
        y[part], labels[part] = activity.y, answers.labels(activity)
        yield
    right = answers.right(y, answers.targets()) if answers.classifies and cases is None else None
    y = table.in_target_units(y) + table.baselines()
    return Outcomes(y, right, labels if document.data.table.task == "classes" else None)


@dataclass(frozen=True)
class Errors:
    """In the targets' own units, over all of them. R² is the mean of each target's."""

    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None

    def __str__(self) -> str:
        sizes = {"root mean square error": self.rmse, "mean absolute error": self.mae}
        parts = [f"{name} {precise(significant(size, 4))}" for name, size in sizes.items() if size is not None]
        return ", ".join(parts + ([] if self.r2 is None else [f"R² {fixed(self.r2)}"]))


def errors_on_test(document: Document) -> Sliced[Errors]:
    """None of each unless numbers are predicted, and there are test examples."""
    table, network, test = document.data.table, Network(document), split_examples(document)[1]
    if Answers(document).classifies or not (len(test) and document.training.kind.needs_targets):
        return Errors()
    predicted, actual = [], []
    for part in test.slices(slice_size(network)):
        inputs, targets = test.take(part)
        predicted.append(
            table.in_target_units(network.forward_in_scratch(inputs).y.astype(float)) + table.baselines(test.rows[part])
        )
        actual.append(table.in_target_units(targets) + table.baselines(test.rows[part]))
        yield
    return errors_between(np.vstack(predicted), np.vstack(actual))


@np.errstate(all="ignore")
def errors_between(predicted: Array, actual: Array) -> Errors:
    misses, spread = predicted - actual, actual.var(axis=0)
    figures = np.sqrt((misses**2).mean()), np.abs(misses).mean(), (1 - (misses**2).mean(axis=0) / spread).mean()
    return Errors(*(float(figure) if np.isfinite(figure) else None for figure in figures))
