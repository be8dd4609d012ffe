"""From a graph to lists of NumPy calls, forwards and back, on arrays that are made once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import proxy

import numpy as np

from nnsim.data.sequences import SequenceBatch
from nnsim.engine.activity import Activity, Inputs
from nnsim.engine.graph import Graph, Stretch
from nnsim.engine.looping import Loop
from nnsim.engine.side_by_side import WideArrays
from nnsim.maths import Array, Calls, assign, in_one_line, run
from nnsim.ops.activate import Activate
from nnsim.ops.contexts import EVERY_PORT, Block, Update
from nnsim.ops.losses import Loss
from nnsim.ops.timing import Retime
from nnsim.ops.value import Value

if TYPE_CHECKING:
    from nnsim.engine.network import Network

SlopeCalls = Callable[[Array, Array], Calls]


class Plan:
    """For batches of one shape. `load` one, then make the calls of `forward`, and any that go back.

    Rows and feature maps lie in memory neuron by neuron. The steps of sequences lie row by row, to be cut apart.
    """

    def __init__(
        self,
        network: Network,
        like: int | SequenceBatch,
        previous: Mapping[Value, Array] | None = None,
        state: Mapping[Value, Any] | None = None,
        update: Update | None = None,
    ) -> None:
        batch = like if isinstance(like, SequenceBatch) else None
        self._network, self._dtype = network, network.parameters.dtype
        self.graph: Graph = network.sequence_graph if batch else network.row_graph
        self.examples, self.packing = like if isinstance(like, int) else len(like), batch.packing if batch else None
        self.previous, self.state, self.update = previous, dict(state or {}), update
        self._rows = len(self.packing) if self.packing else self.examples
        self._loop = Loop(proxy(self), network.parameters) if batch else None
        self._joined = network.side_by_side(self.graph)
        self._wide = WideArrays(self._joined, self._rows, self.examples, self._dtype)
        self._reserved: dict[Value, Array] = {}  # where a gate's error must go: its columns of the wide one
        self._with_ones: dict[Value, Array] = {}
        self._slopes: dict[Value, Array] = {}
        self._slope_calls: Calls = []
        self.errors: dict[Value, Array] = {}  # ∂E/∂value, until its operation has turned it into its input's
        self._arrays = self._allocate()
        self.inputs = self._arrays[self.graph.given]
        self.forward: Calls = []
        for stretch in self._joined.forward:
            if stretch.loops and self._loop:
                self.forward += self._loop.forward(stretch.values)
            else:
                self.forward += [call for value in stretch.values for call in value.forward(self)]
        self.forward[:0] = self._wide.gathering()
        self._last = np.zeros(self.examples, int) if batch and not batch.every_step else None
        self.net_input, self.y = self._scored(self.graph.net_input), self._scored(self.graph.y)
        self.targets, self.output_error = np.empty_like(self.y), np.empty_like(self.y)
        net_inputs, outputs = (
            {name: self._arrays[value] for name, value in by_layer.items()}
            for by_layer in (self.graph.net_inputs, self.graph.outputs)
        )
        self.activity = Activity(net_inputs, outputs, self.net_input, self.y, self.graph, self._arrays)

    def _allocate(self) -> dict[Value, Array]:
        given = self.graph.given
        if self.packing:
            special = self._wide.values | ({given: np.empty(self._rows, np.intp)} if given.words else {})
            return {value: self.spare(value) for value in self.graph.values if value not in special} | special
        # Each value has a column of 1s beside it, for a bias to multiply. Those with like slopes lie end to end.
        alike: dict[SlopeCalls | None, list[Value]] = {}
        for value in self.graph.values:
            kind = value.kind if isinstance(value, Activate) and value is not self.graph.y else None
            alike.setdefault(kind.slope_calls if kind and not value.image else None, []).append(value)
        self._with_ones[given] = np.ones((self._rows, given.width + 1), self._dtype)
        for value in alike.pop(None)[1:]:
            self._with_ones[value] = np.empty((value.width + 1, self._rows), self._dtype).T
            self._with_ones[value][:, -1] = 1
        for calls, values in alike.items():
            assert calls
            outputs, slopes = np.ones((2, sum(value.width + 1 for value in values), self._rows), self._dtype)
            self._slope_calls += calls(outputs.ravel(), slopes.ravel())
            for value in values:
                self._with_ones[value], self._slopes[value] = outputs[: value.width + 1].T, slopes[: value.width].T
                outputs, slopes = outputs[value.width + 1 :], slopes[value.width + 1 :]
        return {value: array[:, :-1] for value, array in self._with_ones.items()}

    def _scored(self, value: Value) -> Array:
        """At the steps that have targets."""
        if self._last is None:
            return self[value]
        at_ends = np.empty((self.examples, value.width), self._dtype)
        self.forward.append(partial(self[value].take, self._last, 0, at_ends, "clip"))
        return at_ends

    def load(self, inputs: Inputs) -> None:
        if not isinstance(inputs, SequenceBatch):
            self.inputs[...] = inputs[:, : self.inputs.shape[1]]
            return
        self.inputs[...], self.activity = inputs.values, replace(self.activity, batch=inputs)
        if self.graph.picture:
            self[self.graph.picture][...] = inputs.steady
        if self._last is not None:
            self._last[:] = inputs.packing.last

    def run_forward(self, inputs: Inputs) -> Activity:
        """It holds good until this plan is used again."""
        self.load(inputs)
        with np.errstate(over="ignore"):  # a logistic's exponential may be infinite, which gives the right 0
            run(self.forward)
        return self.activity

    def __getitem__(self, value: Value) -> Array:
        return self._arrays[value]

    def parameter(self, block: Block) -> Array:
        values = block.of(self._network.blocks)
        return self._wide.weights(block, values) if block.port == EVERY_PORT else values

    def gradient(self, block: Block) -> Array:
        gradient = block.of(self._network.gradients)
        return self._wide.gradient(block, gradient) if block.port == EVERY_PORT else gradient

    def with_bias(self, source: Value, weights: Block, bias: Block) -> tuple[Array, Array, Array] | None:
        joined = None if self.packing else self._network.with_bias(weights, bias)
        return joined and (self._with_ones[source], *joined)

    def spare(self, like: Value) -> Array:
        rows = self.examples if like.steady else self._rows
        by_row = self.packing is not None and not like.image
        return np.empty((rows, like.width), self._dtype, "C" if by_row else "F")

    def share(self, value: Value) -> Array:
        return self._reserved[value] if value in self._reserved and value not in self.errors else self.spare(value)

    def slopes(self, value: Value, calls: SlopeCalls, times: Array | None = None) -> Array:
        if value not in self._slopes:
            self._slopes[value] = self.spare(value)
            self._slope_calls += calls(*in_one_line(self[value], self._slopes[value]))
        if times is not None:
            self._slope_calls.append(partial(np.multiply, self._slopes[value], times, self._slopes[value]))
        return self._slopes[value]

    def is_read_once(self, value: Value) -> bool:
        return len(self.graph.readers[value]) == 1

    @property
    def window(self) -> int:
        return self.graph.window

    def send(self, value: Value, error: Array, *, lent: bool = False) -> Calls:
        if value.is_given:
            return []
        if (so_far := self.errors.get(value)) is not None:
            return [partial(np.add, so_far, error, so_far)]
        if (reserved := self._reserved.get(value)) is not None:
            self.errors[value] = reserved
            return [] if error is reserved else [partial(np.copyto, reserved, error)]
        if lent and (value.overwrites_error or len(self.graph.readers.get(value, ())) > 1):
            self.errors[value] = self.spare(value)
            return [partial(np.copyto, self.errors[value], error)]
        self.errors[value] = error
        return []

    def backpropagate(self, loss: Loss) -> Calls:
        activations, arrays = self.graph.activations, (self.y, self.targets)
        if loss.delta_is_y_minus_t(activations.name, one_class_each=self._network.one_class_each):
            first = partial(np.subtract, *in_one_line(*arrays, self.output_error))
        else:
            first = assign(self.output_error, activations.map, loss.delta, self.net_input, *arrays)
        return [first, *self._backward(through_weights=True)]

    def send_back(self) -> Calls:
        """From an `output_error` of the caller's own."""
        return self._backward(through_weights=True)

    def correlate(self) -> Calls:
        return self._backward(through_weights=False)

    def _backward(self, *, through_weights: bool) -> Calls:
        """From `output_error`, at the outputs' net inputs, to every gradient."""
        calls: Calls = []
        self._reserved = self._wide.with_members(wide := self._wide.errors())
        self.errors = {self.graph.net_input: self.output_error} | wide
        if self._last is not None:
            everywhere = self.errors[self.graph.net_input] = self.spare(self.graph.net_input)
            calls += [partial(everywhere.fill, 0), partial(everywhere.__setitem__, self._last, self.output_error)]
        for stretch in reversed(self._joined.backward):
            if stretch.loops and self._loop:
                calls += self._open_loop(stretch)
                calls += self._loop.backward(stretch.values, self.errors)
                calls += [call for value in stretch.values for call in self._gradients(value)]
                continue
            for value in reversed(stretch.values):
                calls += self._gradients(value)
                goes_on = not all(each.is_given for each in value.inputs) and (through_weights or not value.blocks)
                calls += value.backward(self, self.errors[value]) if goes_on and value in self.errors else []
        self.errors, calls = self._wide.with_members(self.errors), calls + self._wide.scattering()
        return [*self._slope_calls, *calls] if through_weights else calls

    def _open_loop(self, stretch: Stretch) -> Calls:
        """What is read at another step gathers its error a step at a time, from 0."""
        calls: Calls = []
        for source in (value.source for value in stretch.values if isinstance(value, Retime)):
            if source not in self.errors:
                self.errors[source] = self.spare(source)
                calls.append(partial(self.errors[source].fill, 0))
        return calls

    def _gradients(self, value: Value) -> Calls:
        if value in self.errors:
            return value.gradients(self, self.errors[value])
        return [partial(self.gradient(block).fill, 0) for block in value.blocks]

    @property
    def deltas(self) -> dict[str, Array]:
        """δ = ∂E/∂a by layer, from the last to the first. It is 0 for a layer that leads to no output."""
        return {name: self.error_of(value) for name, value in reversed(self.graph.net_inputs.items())}

    def error_of(self, value: Value) -> Array:
        return self.errors[value] if value in self.errors else np.zeros_like(self[value])
