"""Looks up the engine's numbers for one example, as terms that know their wires and neurons."""

from functools import cached_property

import numpy as np

from nnsim.engine.network import Activity, flat_index
from nnsim.engine.trainer import Trace
from nnsim.explain.equations import Number
from nnsim.explain.notation import Notation
from nnsim.explain.steps import SMALL_LAYER
from nnsim.maths import Array
from nnsim.maths.activations import as_on_paper
from nnsim.model.document import Address, Document
from nnsim.model.graph import layers_in_order


class Shared(tuple[int, int]):
    """The address of one weight of a connection to or from feature maps. It may act at many positions."""

    block: int
    place: int
    name: str
    reads: Array  # at each position, which of the source's outputs
    feeds: Array  # and which of the target's net inputs

    def __new__(
        cls, source: int, target: int, block: int, place: int, name: str, reads: Array, feeds: Array
    ) -> "Shared":
        self = super().__new__(cls, (source, target))
        self.block, self.place, self.name, self.reads, self.feeds = block, place, name, reads, feeds
        return self


class PassNumbers:
    """Of a forward pass."""

    def __init__(self, document: Document, activity: Activity, example: int = 0) -> None:
        self.document, self.activity, self.example = document, activity, example
        self.notation = Notation(document)
        self.name = self.notation.name
        self.inputs = [neuron.key for neuron in document.neurons("input")]
        self.outputs = [neuron.key for neuron in document.neurons("output")]

    @cached_property
    def groups(self) -> list[list[int]]:
        """What steps together, in the order of the signal: each neuron, or the whole of a large layer."""
        layers = [layer for layer in layers_in_order(self.document) if layer.role != "input"]
        return [
            group
            for each in layers
            for group in (
                [each.keys]
                if len(each) > SMALL_LAYER or each.window or self.reads_maps(each.keys[0])
                else [[k] for k in each.keys]
            )
        ]

    def reads_maps(self, key: int) -> bool:
        """Whether a connection that joins layers as wholes leads into this neuron's."""
        return any(not c.plain and c.target == self.document.layer_of(key).id for c in self.document.connections)

    def parameter_name(self, address: Address) -> str:
        return address.name if isinstance(address, Shared) else self.notation.parameter_name(address)

    def flat_index(self, address: Address) -> int:
        if isinstance(address, Shared):
            return address.place + sum(int(block.size) for block in self.document.blocks[: address.block])
        return flat_index(self.document, address)

    def net_input(self, key: int) -> Number:
        layer, index = self.document.places[key]
        value = self.activity.net_inputs[layer.id][self.example, index]
        on_paper = self.document.neuron(key).activation.kind.threshold
        return Number(float(as_on_paper(value) if on_paper else value), "plain", (None, key))

    def output(self, key: int, example: int | None = None) -> Number:
        layer, index = self.document.places[key]
        value = self.activity.outputs[layer.id][self.example if example is None else example, index]
        return Number(float(value), "signal", (None, key))

    def slope(self, key: int) -> Number:
        a, z = np.array(self.net_input(key).value), np.array(self.output(key).value)
        return Number(float(self.document.neuron(key).activation.slope(a, z)), "plain", (None, key))

    def weight(self, address: Address, document: Document | None = None) -> Number:
        """A bias comes as a threshold, if that is the notation."""
        if isinstance(address, Shared):
            return Number(
                float((document or self.document).blocks[address.block]["value"].flat[address.place]), "weight"
            )
        record = (document or self.document).parameter(*address)
        assert record is not None
        return Number(float(record["value"]) * self.notation.sign_of(address), "weight", address)

    def is_learned(self, address: Address) -> bool:
        record = self.document.parameter(*address)
        return record is not None and bool(record["learned"])

    def wires_into(self, key: int) -> list[tuple[int, int]]:
        layer, index = self.document.places[key]
        return [
            (self.document.layer_by_id[c.source].neurons[row].key, key)
            for c in self.document.connections
            if c.target == layer.id and c.plain
            for row in np.flatnonzero(c.wired[:, index])
        ]

    def wires_out_of(self, key: int) -> list[tuple[int, int]]:
        layer, index = self.document.places[key]
        return [
            (key, self.document.layer_by_id[c.target].neurons[column].key)
            for c in self.document.connections
            if c.source == layer.id and c.plain
            for column in np.flatnonzero(c.wired[index])
        ]

    def parameters_of(self, key: int) -> list[Address]:
        return [*self.wires_into(key), (None, key)]


class TraceNumbers(PassNumbers):
    """Of a whole update. `document` is the trace's own, perhaps with other names or notation."""

    def __init__(self, document: Document, trace: Trace, example: int) -> None:
        super().__init__(document, trace.activity, example)
        self.trace, self.batch = trace, len(trace.rows)
        self.rate = Number(document.training.rate_in(document.progress.epoch) * self.notation.rate_scale, "given")

    def target(self, key: int) -> Number:
        return Number(float(self.trace.targets[self.example, self.outputs.index(key)]), "plain", (None, key))

    def delta(self, key: int, example: int | None = None) -> Number:
        """δ in the chosen notation, or a perceptron's e."""
        layer, index = self.document.places[key]
        scale = self.notation.delta_scale if self.document.training.by_gradient else 1.0
        value = self.trace.deltas[layer.id][self.example if example is None else example, index]
        return Number(float(value) * scale, "error", (None, key))

    def example_gradient(self, address: Address, example: int | None = None) -> Number:
        """One example's share of what the engine sums: δ·z."""
        if isinstance(address, Shared):
            deltas, signals = self.shared_factors(address, self.example if example is None else example)
            return Number(float(deltas.astype(float) @ signals), "error")
        source, target = address
        delta = self.delta(target, example).value / self.notation.delta_scale
        factor = self.notation.sign_of(address) if source is None else self.output(source, example).value
        return Number(delta * factor, "error", address)

    def shared_factors(self, address: Shared, example: int) -> tuple[Array, Array]:
        """∂E/∂a, and the input z, at each position where the weight acts."""
        source, target = (self.document.layer_of(key).id for key in address)
        return self.trace.deltas[target][example, address.feeds], self.activity.outputs[source][example, address.reads]

    def gradient(self, address: Address) -> Number:
        """What the rule acted on."""
        value = self.trace.gradient[self.flat_index(address)]
        return Number(float(value) * self.notation.sign_of(address), "error", address)

    def new_weight(self, address: Address) -> Number:
        return self.weight(address, self.trace.after)
