"""A cell's gates do the same sums with different weights, so a plan does them all in one call.

The graph keeps a value for each gate, for the working and the exports. Here those are joined into wide values of the
same operations, whose columns take the gates in turn, as the weights do.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nnsim.engine.graph import Graph, Stretch
from nnsim.maths import Array, Calls
from nnsim.ops.activate import Activate
from nnsim.ops.contexts import EVERY_PORT, Arrays, Block
from nnsim.ops.in_place import gates_calls
from nnsim.ops.timing import EveryStep, FirstStep
from nnsim.ops.value import Add, Value
from nnsim.ops.weigh import Bias, Weigh


class Gates(Value):
    """All their activations. Only its forward pass is used: each gate takes its own error back."""

    def __init__(self, net_inputs: Value, gates: list[Activate]) -> None:
        super().__init__(net_inputs)
        self.gates = gates

    def forward(self, at: Arrays) -> Calls:
        if at[self.source].itemsize == 8:
            return [call for gate in self.gates for call in gate.forward(at)]
        is_logistic = np.array([gate.activations.name == "logistic" for gate in self.gates])
        return gates_calls(at[self.source], at[self], is_logistic, at.examples)


class SideBySide:
    """A graph's stretches with its gates joined, for each pass."""

    def __init__(self, graph: Graph) -> None:
        self.members: dict[Value, list[Value]] = {}  # of each wide sum
        self.gates: list[Gates] = []
        for stretch in graph.stretches:
            for name in dict.fromkeys(value.layer for value in stretch.values if stretch.loops):
                self._join_gates(graph, stretch, name)
        whole_of = {member: whole for whole, members in self.members.items() for member in members}
        activating = {gate: each for each in self.gates for gate in each.gates}
        self.backward = [_replaced(stretch, whole_of) for stretch in graph.stretches if stretch.values]
        self.forward = [_replaced(stretch, activating) for stretch in self.backward]

    def _join_gates(self, graph: Graph, stretch: Stretch, layer: str) -> None:
        ports = len(graph.layers[layer].part.ports)
        own = (value for value in stretch.values if value.layer == layer and isinstance(value, Activate))
        by_port = {
            block.port: gate
            for gate in own
            for term in gate.source.inputs
            for block in term.blocks
            if block.port is not None and gate.activations.name in ("logistic", "tanh")
        }
        if ports and len(by_port) == ports:
            gates, found = [by_port[port] for port in range(ports)], dict[Value, list[Value]]()
            if whole := _joined([gate.source for gate in gates], found):
                self.members |= found
                self.gates.append(Gates(whole, gates))


class WideArrays:
    """One plan's arrays for the wide values. Each gate's own are views of them."""

    def __init__(self, joined: SideBySide, rows: int, examples: int, dtype: np.dtype[Any]) -> None:
        self._joined, self._rows, self._examples, self._dtype = joined, rows, examples, dtype
        self._weights, self._gradients = dict[Block, tuple[Array, Array]](), dict[Block, tuple[Array, Array]]()
        self.values = self.with_members({whole: self._zeros(whole) for whole in joined.members})
        for each in joined.gates:
            planes = np.empty((len(each.gates), rows, each.gates[0].width), dtype)
            self.values |= {each: planes.transpose(1, 2, 0)} | dict(zip(each.gates, planes, strict=True))

    def _zeros(self, whole: Value) -> Array:
        return np.zeros((self._examples if whole.steady else self._rows, whole.width), self._dtype)

    def with_members(self, arrays: dict[Value, Array]) -> dict[Value, Array]:
        return arrays | {
            member: arrays[whole][:, port :: len(members)]
            for whole, members in self._joined.members.items()
            if whole in arrays
            for port, member in enumerate(members)
        }

    def errors(self) -> dict[Value, Array]:
        """Of the gates' net inputs."""
        return {each.source: self._zeros(each.source) for each in self._joined.gates}

    def weights(self, block: Block, by_port: Array) -> Array:
        """The parameters lie port by port, so this is a copy, which `gathering` fills."""
        matrix = _as_matrix(self._weights.setdefault(block, (np.empty(by_port.shape, self._dtype), by_port))[0])
        matrix.flags.writeable = False  # so that a loop does not cut it into steps
        return matrix

    def gradient(self, block: Block, by_port: Array) -> Array:
        return _as_matrix(self._gradients.setdefault(block, (by_port, np.empty(by_port.shape, self._dtype)))[1])

    def gathering(self) -> Calls:
        return [partial(np.copyto, *pair) for pair in self._weights.values()]

    def scattering(self) -> Calls:
        return [partial(np.copyto, *pair) for pair in self._gradients.values()]


def _as_matrix(block: Array) -> Array:
    return block.reshape(*block.shape[:-2], -1)


def _joined(members: list[Value], found: dict[Value, list[Value]]) -> Value | None:
    """One value for them all, if they differ only in their port. It and those that it reads go into `found`."""
    first, keys = members[0], tuple(key for key in members[0].keys for _ in members)
    if any(type(each) is not type(first) or len(each.inputs) != len(first.inputs) for each in members):
        return None
    blocks = [Block(block.number, EVERY_PORT) for block in first.blocks]
    whole: Value
    if isinstance(first, Weigh) and all(each.source is first.source for each in members):
        whole = type(first)(first.source, keys, *blocks)
    elif isinstance(first, Bias):
        whole = Bias(keys, *blocks)
    elif isinstance(first, Add | EveryStep | FirstStep):
        inputs = [_joined(list(alike), found) for alike in zip(*(each.inputs for each in members), strict=True)]
        if None in inputs:
            return None
        whole = type(first)(*filter(None, inputs))
    else:
        return None
    found[whole] = members
    return whole


def _replaced(stretch: Stretch, by: dict[Any, Any]) -> Stretch:
    """Each replacement stands where the first that it replaces stood."""
    return replace(stretch, values=list(dict.fromkeys(by.get(value, value) for value in stretch.values)))
