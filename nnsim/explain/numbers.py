"""Looks up the engine's numbers for one example, as terms that know their wires and neurons."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nnsim.data.passage import Passage, row_passage
from nnsim.data.sequences import Packing
from nnsim.engine.reading import one_example, steps_of
from nnsim.engine.stages import Activity
from nnsim.engine.trainer import Trace
from nnsim.explain.equations import Number, Terms, folded
from nnsim.explain.notation import Notation
from nnsim.explain.steps import SMALL_LAYER
from nnsim.maths import Array
from nnsim.maths.activations import as_on_paper
from nnsim.model.document import Address, Connection, Document
from nnsim.model.flat import place_in_blocks, spans
from nnsim.model.graph import layers_in_order, steady_layers


@dataclass(frozen=True, eq=False)
class Parameter:
    """One weight or bias. A weight to or from feature maps is no wire, so it has no `address`."""

    name: str
    source: int | None  # a neuron of the layer that it reads, unless it is a bias
    target: int
    block: int  # of `Document.blocks`
    place: int  # in that block
    reads: Array  # at each position where it acts, which of the source layer's outputs
    feeds: Array  # and which of the target layer's net inputs
    address: Address | None = None
    sign: float = 1.0  # −1 for a bias that is shown as a threshold


class PassNumbers:
    """Of a forward pass. For a `passage`, the activity has a row for each step, and `row` is the step in hand."""

    def __init__(
        self, document: Document, activity: Activity, example: int = 0, passage: Passage | None = None
    ) -> None:
        self.document, self.activity, self.example, self.passage = document, activity, example, passage
        self.row = len(passage) - 1 if passage else example
        self.notation = Notation(document)
        self.name = self.notation.name
        self.inputs = [neuron.key for neuron in document.neurons("input")]
        self.outputs = [neuron.key for neuron in document.neurons("output")]
        self.columns = {key: column for column, key in enumerate(self.outputs)}
        self.softmax_outputs = [key for key in self.outputs if document.neuron(key).activation.name == "softmax"]
        self.steady = steady_layers(document) if passage else set()

    @property
    def through_time(self) -> bool:
        """Whether a weight may act at several steps, or at none."""
        return bool(self.passage) or self.document.recurrent

    def at(self, time: int | None) -> Self:
        """The same, at another step of the sequence."""
        if time is None or time == self.row:
            return self
        other = copy(self)
        other.row = time
        return other

    def arriving(self, connection: Connection) -> Array:
        """What a connection carries at this step: (source's outputs,)."""
        values = self.activity.outputs[connection.source]
        time = self.row if self.passage else 0
        silent = not time if connection.delay else connection.first_step and time
        return np.zeros(values.shape[1]) if silent else values[self.row - connection.delay]

    def weighted_sum(self, key: int, *, backwards: bool = False) -> Terms:
        """Σ w z over the wires into a neuron. Or, backwards, Σ w δ over those out of it."""
        (layer, index), found = self.document.places[key], [np.zeros((0, 3))]
        connections = self.document.connections_out_of(layer) if backwards else self.document.connections_into(layer)
        for c in (c for c in connections if c.plain):
            far = self.document.ends(c)[backwards]
            weights = c.weights[index] if backwards else c.weights[:, index]
            factors = self.returning(c) if backwards else self.arriving(c)
            # Of the words, only the one that is on counts. A connection for the first step is left out of the rest.
            idle = (far.words and not backwards) or (c.first_step and self.passage and self.row)
            kept = weights["present"] & (factors != 0 if idle else True)
            found.append(np.column_stack([far.keys, weights["value"], factors])[kept])
        others, values, signals = np.vstack(found).T

        def term(place: int) -> Terms:
            other = int(others[place])
            weight = Number(float(values[place]), "weight", (key, other) if backwards else (other, key))
            return [weight, " × ", Number(float(signals[place]), "error" if backwards else "signal", (None, other))]

        return folded(values * signals, term)

    def returning(self, connection: Connection) -> Array:
        raise NotImplementedError

    def strongest(self, group: list[int], by_layer: dict[str, Array]) -> int:
        """Of one neuron or a whole layer, the one whose value is furthest from 0."""
        values = by_layer[self.document.layer_of(group[0]).id][self.row]
        return group[int(np.abs(values).argmax())] if len(group) > 1 else group[0]

    @cached_property
    def groups(self) -> list[list[int]]:
        """What steps together, in the order of the signal: each neuron, or the whole of a large layer."""
        groups = []
        for layer in (layer for layer in layers_in_order(self.document) if layer.role != "input"):
            as_whole = len(layer) > SMALL_LAYER or layer.window or self.reads_maps(layer.keys[0])
            groups += [layer.keys] if as_whole else [[key] for key in layer.keys]
        return groups

    def reads_maps(self, key: int) -> bool:
        """Whether a connection that joins layers as wholes leads into this neuron's."""
        return any(not c.plain for c in self.document.connections_into(self.document.layer_of(key)))

    def parameter(self, which: Address | Parameter) -> Parameter:
        if isinstance(which, Parameter):
            return which
        (source, target), places = which, self.document.places
        name, sign = self.notation.parameter_name(which), self.notation.sign_of(which)
        reads, feeds = np.array([] if source is None else [places[source][1]], int), np.array([places[target][1]])
        return Parameter(name, source, target, *place_in_blocks(self.document, which), reads, feeds, which, sign)

    def flat_index(self, parameter: Parameter) -> int:
        return parameter.place + int(spans(self.document)[parameter.block].start)

    def net_input(self, key: int) -> Number:
        layer, index = self.document.places[key]
        value = self.activity.net_inputs[layer.id][self.row, index]
        on_paper = self.document.neuron(key).activation.kind.threshold
        return Number(float(as_on_paper(value) if on_paper else value), "plain", (None, key))

    def output(self, key: int, example: int | None = None) -> Number:
        layer, index = self.document.places[key]
        value = self.activity.outputs[layer.id][self.row if example is None else example, index]
        return Number(float(value), "signal", (None, key))

    def slope(self, key: int) -> Number:
        a, z = np.array(self.net_input(key).value), np.array(self.output(key).value)
        return Number(float(self.document.neuron(key).activation.slope(a, z)), "plain", (None, key))

    def weight(self, which: Address | Parameter, document: Document | None = None) -> Number:
        """A bias comes as a threshold, if that is the notation."""
        parameter = self.parameter(which)
        value = (document or self.document).blocks[parameter.block]["value"].flat[parameter.place]
        return Number(float(value) * parameter.sign, "weight", parameter.address)

    def is_learned(self, address: Address) -> bool:
        record = self.document.parameter(*address)
        return record is not None and bool(record["learned"])

    def wires_into(self, key: int) -> list[tuple[int, int]]:
        layer, index = self.document.places[key]
        return [
            (self.document.layer_by_id[c.source].neurons[row].key, key)
            for c in self.document.connections_into(layer)
            if c.plain
            for row in np.flatnonzero(c.wired[:, index])
        ]

    def wires_out_of(self, key: int) -> list[tuple[int, int]]:
        layer, index = self.document.places[key]
        return [
            (key, self.document.layer_by_id[c.target].neurons[column].key)
            for c in self.document.connections_out_of(layer)
            if c.plain
            for column in np.flatnonzero(c.wired[index])
        ]

    def parameters_of(self, key: int) -> list[Address]:
        return [*self.wires_into(key), (None, key)]


class TraceNumbers(PassNumbers):
    """Of a whole update. `document` is the trace's own, perhaps with other names or notation."""

    def __init__(self, document: Document, trace: Trace, example: int) -> None:
        self.trace, self.batch = trace, trace.batch
        self.deltas, self.targets, self.losses = trace.deltas, trace.targets, trace.losses
        self.first_scored = 0  # the steps of a sequence before this have no target
        if batch := trace.activity.batch:
            passage = row_passage(document.data.table, int(trace.rows[example]))
            super().__init__(document, one_example(document, trace.activity, example), example, passage)
            self.deltas = steps_of(document, trace.activity, trace.deltas, example)
            scored = batch.packing.rows_of(example) if batch.every_step else np.full(len(passage), example)
            self.targets, self.losses = trace.targets[scored], trace.losses[scored]
            self.first_scored = 0 if batch.every_step else len(passage) - 1
        else:
            super().__init__(document, trace.activity, example)
        self.rate = Number(document.training.rate_in(document.progress.epoch) * self.notation.rate_scale, "given")

    def has_target(self, key: int) -> bool:
        return key in self.columns and self.row >= self.first_scored

    def target(self, key: int) -> Number:
        return Number(float(self.targets[self.row, self.columns[key]]), "plain", (None, key))

    def delta(self, key: int, example: int | None = None) -> Number:
        """δ in the chosen notation, or a perceptron's e."""
        layer, index = self.document.places[key]
        scale = self.notation.delta_scale if self.document.training.by_gradient else 1.0
        value = self.deltas[layer.id][self.row if example is None else example, index]
        return Number(float(value) * scale, "error", (None, key))

    def returning(self, connection: Connection) -> Array:
        """The δ that comes back along a connection to this step, in the chosen notation: (target's net inputs,)."""
        deltas, now = self.deltas[connection.target], self.row
        if not self.passage:
            reading = slice(now, now + 1 - connection.delay)
        elif connection.source in self.steady:  # it is the same at every step, so it answers for them all
            once = connection.first_step or connection.target in self.steady
            reading = slice(connection.delay, 1 if once else None)
        else:
            reading = slice(now + connection.delay, 1 if connection.first_step else now + connection.delay + 1)
        total: Array = deltas[reading].sum(axis=0, dtype=float) * self.notation.delta_scale
        return total

    def factors(self, which: Address | Parameter) -> tuple[Array, Array]:
        """∂E/∂a, and the input z, at each position and step where a weight acts. A delayed one reads 0 at first."""
        parameter, document, activity = self.parameter(which), self.document, self.trace.activity
        example, layer = self.example, document.layer_of(parameter.target)
        rows = activity.batch.packing.rows_of(example) if activity.batch else np.array([example])
        connection = None if parameter.source is None else document.connections[parameter.block]
        rows = rows[:1] if layer.id in self.steady or (connection and connection.first_step) else rows
        deltas = self.trace.deltas[layer.id][np.ix_(rows, parameter.feeds)]
        if connection is None:
            return deltas.ravel().astype(float), np.full(len(rows), parameter.sign)
        values, reads = activity.outputs[connection.source], parameter.reads
        read = rows[:1] if connection.source in self.steady else rows
        signals = values[read, None] == reads if values.ndim == 1 else values[np.ix_(read, reads)]
        signals = np.vstack([np.zeros((connection.delay, len(reads))), np.broadcast_to(signals, deltas.shape)])
        return deltas.ravel().astype(float), signals[: len(rows)].ravel()

    def example_gradient(self, which: Address | Parameter) -> Number:
        """One example's share of what the engine sums: δ·z."""
        parameter = self.parameter(which)
        deltas, signals = self.factors(parameter)
        return Number(float(deltas @ signals), "error", parameter.address)

    def example_gradients(self, parameter: Parameter) -> Array:
        """The same for every example at once, since a batch may hold thousands."""
        activity, layer = self.trace.activity, self.document.layer_of(parameter.target)
        count = len(self.trace.rows)
        packing = activity.batch.packing if activity.batch else Packing(np.ones(count, int))
        connection = None if parameter.source is None else self.document.connections[parameter.block]
        once = layer.id in self.steady or (connection and connection.first_step)
        rows = np.arange(count * (connection.delay if connection else 0), count if once else len(packing))
        products = self.trace.deltas[layer.id][np.ix_(rows, parameter.feeds)].astype(float)
        if connection is None:
            products *= parameter.sign
        else:
            values, reads = activity.outputs[connection.source], parameter.reads
            read = packing.earlier[: len(rows)] if connection.delay else rows
            read = packing.ranks[read] if connection.source in self.steady else read
            products *= values[read, None] == reads if values.ndim == 1 else values[np.ix_(read, reads)]
        return np.bincount(packing.owners[rows], products.sum(axis=1), count)

    def gradient(self, which: Address | Parameter) -> Number:
        """What the rule acted on."""
        parameter = self.parameter(which)
        value = self.trace.gradient[self.flat_index(parameter)]
        return Number(float(value) * parameter.sign, "error", parameter.address)

    def new_weight(self, which: Address | Parameter) -> Number:
        return self.weight(which, self.trace.after)
