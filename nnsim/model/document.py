"""The document: a network, its data, its settings and the whole state of its training. It never changes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from nnsim.data.sets import named_set
from nnsim.data.source import Data
from nnsim.maths import Array
from nnsim.model.cells import Clock
from nnsim.model.layers import Connection, Layer, Neuron, Role
from nnsim.model.moves import Move
from nnsim.model.settings import Figures, Fixable, Goal, Note, Question, StepSize, Student, View
from nnsim.ops.optimisers import Memory
from nnsim.parts.part import STATISTICS, Part
from nnsim.rules.training import Training

FEW_ROWS = 16
Kind = TypeVar("Kind", bound=Part)


HISTORY_COLUMNS = (
    *("epoch", "train_loss", "test_loss", "train_accuracy", "test_accuracy", "mistakes"),
    *("validation_loss", "validation_accuracy", "measure"),
)


@dataclass(frozen=True, eq=False)
class Best:
    """The epoch with the lowest validation loss so far, which early stopping goes back to."""

    epoch: int
    loss: float
    parameters: Array  # flat
    waited: int = 0  # epochs since then, or since it was last gone back to


@dataclass(frozen=True, eq=False)
class Progress:
    updates: int = 0
    epoch: int = 0  # how many are complete
    offset: int = 0  # examples already presented in this epoch
    memory: Memory = field(default_factory=Memory)
    # One row per recorded epoch, NaN where there is no figure.
    history: Array = field(default_factory=lambda: np.zeros((0, len(HISTORY_COLUMNS))))
    mistakes: int = 0  # a perceptron's, in this epoch
    all_mistakes: int = 0
    next_row: int | None = None  # a row of the data to present by itself, out of turn
    clock: Clock = field(default_factory=Clock)
    best: Best | None = None


@dataclass(frozen=True, eq=False)
class Run:
    """A trained network that is kept to compare with."""

    document: Document  # with no runs or pages of its own
    figures: Figures


@dataclass(frozen=True, eq=False)
class Page:
    text: str = ""  # Markdown
    start: Document | None = None  # with none, it continues the page before
    work: Document | None = None  # what the reader made of `start`, while another page is open
    view: View | None = None  # of a page that continues
    select: tuple[str, ...] = ()  # the names of neurons
    goal: Goal | None = None
    stage: tuple[str, ...] = ()  # the views that it presents
    moves: tuple[Move, ...] | None = None  # with none, the usual ones
    caption: str = ""  # what the stage says under the title, in place of its first sentence
    pictures: Mapping[str, bytes] = field(default_factory=dict)  # PNG or JPEG, by their names in the text
    questions: tuple[Question, ...] = ()
    answers: tuple[str, ...] = ()  # as the student typed them
    variants: bool = False  # its first weights are drawn from the student's id
    fixed: tuple[Fixable, ...] = ()  # what a student may not change

    @property
    def worth(self) -> float:
        return sum(each.marks for each in (*self.questions, self.goal) if each)


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    title: str = ""
    layers: tuple[Layer, ...] = ()
    connections: tuple[Connection, ...] = ()
    data: Data = field(default_factory=lambda: Data(named_set("circle")))
    # Adam, because it copes with most networks that a newcomer might draw.
    training: Training = field(
        default_factory=lambda: Training(
            loss="cross_entropy", optimizer="adam", learning_rate=0.03, batch=25, epochs=10_000
        )
    )
    progress: Progress = field(default_factory=Progress)
    notes: tuple[Note, ...] = ()
    runs: tuple[Run, ...] = ()
    view: View = field(default_factory=View)
    pages: tuple[Page, ...] = ()  # if it is the open page of a lesson
    page: int = 0
    student: Student | None = None  # if it has been handed out as homework
    lifted_from: int | None = None  # the page of a lesson that it was, and goes back into if it is saved over that

    def __repr__(self) -> str:
        layers = ", ".join(f"{layer.id} ({layer.size})" for layer in self.layers)
        return f"<Document {self.title!r}: layers {layers}; {len(self.data.table)} rows; epoch {self.progress.epoch}>"

    def _repr_png_(self) -> bytes:
        """For a notebook."""
        from nnsim.model.file.elsewhere import made_elsewhere

        page = str(self.page + 1)
        return made_elsewhere(self, ["render", "--present", "--size", "1280x720", "--page", page], ".png")

    @cached_property
    def layer_by_id(self) -> dict[str, Layer]:
        return {layer.id: layer for layer in self.layers}

    @cached_property
    def places(self) -> dict[int, tuple[Layer, int]]:
        """Each neuron's layer and its index there, by key."""
        return {n.key: (layer, index) for layer in self.layers for index, n in enumerate(layer.neurons)}

    @property
    def next_key(self) -> int:
        """No neuron has this key, or any above it."""
        return 1 + max(self.places, default=-1)

    def neuron(self, key: int) -> Neuron:
        layer, index = self.places[key]
        return layer.neurons[index]

    def layer_of(self, key: int) -> Layer:
        return self.places[key][0]

    def names(self, keys: Iterable[int]) -> list[str]:
        return [self.neuron(key).name for key in keys]

    def neurons(self, role: Role) -> list[Neuron]:
        """Inputs and outputs come in the order of their data columns."""
        found = [neuron for layer in self.layers if layer.role == role for neuron in layer.neurons]
        return sorted(found, key=lambda neuron: neuron.column)

    def ends(self, connection: Connection) -> tuple[Layer, Layer]:
        return self.layer_by_id[connection.source], self.layer_by_id[connection.target]

    def connections_into(self, layer: Layer) -> list[Connection]:
        return [connection for connection in self.connections if connection.target == layer.id]

    def connections_out_of(self, layer: Layer) -> list[Connection]:
        return [connection for connection in self.connections if connection.source == layer.id]

    @cached_property
    def connection_by_ends(self) -> dict[tuple[str, str], Connection]:
        return {(connection.source, connection.target): connection for connection in self.connections}

    def parameter(self, source: int | None, target: int, port: int = 0) -> np.void | None:
        """The weight from `source` to `target`, or with no source the bias. None if there is none."""
        layer, column = self.places[target]
        if source is None:
            record: Any = layer.bias[column]
        else:
            source_layer, row = self.places[source]
            connection = self.connection_by_ends.get((source_layer.id, layer.id))
            if connection is None or not connection.plain:
                return None
            record = connection.weights[row, column]
        record = record[port] if layer.part.ports else record
        return record if record["present"] else None

    @cached_property
    def extras(self) -> list[tuple[Layer, str]]:
        return [(layer, name) for layer in self.layers for name in layer.extras]

    @property
    def blocks(self) -> list[Array]:
        """All parameters: the connections' weights, the biases, then `extras`. `flat` has the engine's order."""
        biases = [layer.bias for layer in self.layers]
        return [c.weights for c in self.connections] + biases + [layer.extras[name] for layer, name in self.extras]

    @property
    def statistics(self) -> list[bool]:
        """Which of `blocks` are running values, which training changes but no rule does."""
        return [False] * (len(self.connections) + len(self.layers)) + [name in STATISTICS for _, name in self.extras]

    @property
    def owners(self) -> list[Layer]:
        """The layer that each of `blocks` leads into."""
        return [self.layer_by_id[c.target] for c in self.connections] + [
            *self.layers,
            *(layer for layer, _ in self.extras),
        ]

    @property
    def arrays(self) -> list[Array]:
        """All that take much memory."""
        table, progress = self.data.table, self.progress
        rows = [table.inputs, table.targets, *([table.sequences.values] if table.sequences else [])]
        encoded = [inputs for _, inputs in vars(self.data).get("split", ())]
        kept = [
            *([progress.best.parameters] if progress.best else []),
            *(b for run in self.runs for b in run.document.blocks),
        ]
        return [
            *self.blocks,
            *kept,
            *progress.memory.moments,
            progress.history,
            progress.clock.voltages,
            *rows,
            *encoded,
        ]

    def bias_block(self, layer: Layer) -> int:
        """Which of `blocks` holds its biases."""
        return len(self.connections) + self.layers.index(layer)

    def extra_block(self, layer: Layer, name: str) -> int:
        return len(self.connections) + len(self.layers) + self.extras.index((layer, name))

    def with_layer(self, new: Layer) -> Document:
        """In place of the one with its id. The connections are left as they are."""
        return replace(self, layers=tuple(new if layer.id == new.id else layer for layer in self.layers))

    def with_blocks(self, blocks: list[Array]) -> Document:
        each, extras = iter(blocks), iter(blocks[len(self.connections) + len(self.layers) :])
        return replace(
            self,
            connections=tuple(replace(c, weights=next(each)) for c in self.connections),
            layers=tuple(
                replace(n, bias=next(each), extras={name: next(extras) for name in n.extras}) for n in self.layers
            ),
        )

    def with_neurons(self, keys: Iterable[int], change: Callable[[Neuron], Neuron]) -> Document:
        """Changes what neurons are called, where they stand or what they compute, but not their wires."""
        chosen = set(keys)
        layers = []
        for layer in self.layers:
            neurons = tuple(change(n) if n.key in chosen else n for n in layer.neurons)
            layers.append(layer if neurons == layer.neurons else replace(layer, neurons=neurons))
        return self if tuple(layers) == self.layers else replace(self, layers=tuple(layers))

    def with_fresh_optimiser(self) -> Document:
        return replace(self, progress=replace(self.progress, memory=Memory(), best=None))

    @property
    def trained(self) -> list[Array]:
        """For each of `blocks`, what the rule may change. Only backpropagation reaches past the outputs."""
        return [
            block["learned"] & (not is_statistic and (self.training.kind.backpropagates or layer.role == "output"))
            for block, layer, is_statistic in zip(self.blocks, self.owners, self.statistics, strict=True)
        ]

    @property
    def present_count(self) -> int:
        """Weights and biases, learned or not."""
        return sum(
            int(block["present"].sum())
            for block, skipped in zip(self.blocks, self.statistics, strict=True)
            if not skipped
        )

    @property
    def parameter_count(self) -> int:
        """Those that are learned."""
        return sum(int(mask.sum()) for mask in self.trained)

    @property
    def step_by(self) -> StepSize:
        """Unless the document says, a few rows are worked by calculation and many by epoch."""
        if self.spiking:
            return "epoch"
        return self.view.step_by or ("calculation" if len(self.data.table) <= FEW_ROWS else "epoch")

    @property
    def spiking(self) -> bool:
        """Whether it has spiking neurons, in which case it runs in time and is not trained."""
        return any(layer.model for layer in self.layers)

    @property
    def is_trained(self) -> bool:
        """Whether its weights have learned anything since the start of this run."""
        return self.progress.updates > 0 and not self.spiking

    @property
    def recurrent(self) -> bool:
        delayed = (self.layer_by_id[c.target] for c in self.connections if c.delay)
        return any(not (layer.model or layer.part.rule) for layer in delayed)

    @property
    def supervised(self) -> bool:
        """Whether its rule reads the data's targets."""
        rule, outputs = self.training.kind, [layer for layer in self.layers if layer.role == "output"]
        if rule.needs_targets or not rule.takes_targets or any(layer.part.rule for layer in outputs):
            return rule.needs_targets
        return self.data.table.labelled

    def layers_of(self, kind: type[Kind]) -> list[tuple[Layer, Kind]]:
        return [(layer, layer.part) for layer in self.layers if isinstance(layer.part, kind)]

    @property
    def window_of_steps(self) -> int | None:
        """How many steps are seen together, if it has attention or positions."""
        return min(filter(None, (layer.part.window_of_steps for layer in self.layers)), default=None)

    @property
    def spans_steps(self) -> bool:
        return self.window_of_steps is not None

    @property
    def has_sequences(self) -> bool:
        """Whether its examples are sequences."""
        return self.data.table.sequences is not None and not self.spiking

    @property
    def trains_otherwise(self) -> bool:
        """Whether a pass that trains differs from one that scores."""
        return any(layer.dropout for layer in self.layers) or any(self.statistics)

    @cached_property
    def has_maps(self) -> bool:
        return any(layer.window for layer in self.layers)

    @property
    def picture(self) -> Layer | None:
        """The input layer, if the inputs, besides any words, are one picture."""
        inputs = [layer for layer in self.layers if layer.role == "input" and not layer.words]
        return inputs[0] if len(inputs) == 1 and inputs[0].image else None

    @property
    def retina(self) -> Layer | None:
        """The same, if it is grey, and so can be drawn on."""
        picture = self.picture
        return picture if picture and picture.image and picture.image[0] == 1 else None

    @property
    def joined_as_wholes(self) -> set[str]:
        """The layers at either end of a connection to or from feature maps."""
        return {end for c in self.connections if not c.plain for end in (c.source, c.target)}

    @property
    def plain_weights(self) -> dict[tuple[str, str], Array]:
        return {ends: connection.weights for ends, connection in self.connection_by_ends.items() if connection.plain}


Edit = Callable[[Document], Document]
