"""A document's network: its parameters and their gradient as two flat vectors, and its outputs for any inputs."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from weakref import proxy

import numpy as np

from nnsim.data.sequences import SequenceBatch
from nnsim.engine.activity import Activity, Inputs
from nnsim.engine.graph import Graph
from nnsim.engine.planner import Plan
from nnsim.engine.side_by_side import SideBySide
from nnsim.maths import Array, run
from nnsim.model import flat
from nnsim.model.document import Document
from nnsim.model.shapes import scores_per_step
from nnsim.ops.contexts import Block
from nnsim.ops.losses import Loss
from nnsim.ops.value import Value

MOST_PLANS = 4  # that are kept. Ragged batches seldom have the same shape twice.


def shape_of(inputs: Inputs) -> Hashable:
    """Batches that are alike in this can share a plan."""
    return (inputs.every_step, *inputs.packing.counts) if isinstance(inputs, SequenceBatch) else len(inputs)


class Network:
    def __init__(self, document: Document) -> None:
        self.document, self._spans = document, flat.spans(document)
        self.parameters = flat.flat_values(document).astype(document.training.precision, copy=False)
        self.gradient = np.zeros_like(self.parameters)
        self.blocks, self.gradients = (flat.unflatten(document, each) for each in (self.parameters, self.gradient))
        self.one_class_each = bool(document.data.table.classes)
        self.output_count = sum(len(layer) for layer in document.layers if layer.role == "output")
        self.neuron_count = scores_per_step(document) + sum(
            layer.size
            * max(1, 3 * len(layer.part.ports), 2 * bool(layer.extras or layer.dropout))
            // (3 if layer.window else 1)
            for layer in document.layers
        )
        self._joined: dict[Graph, SideBySide] = {}
        self._scratch: dict[Hashable, Plan] = {}

    @cached_property
    def row_graph(self) -> Graph:
        return Graph(self.document, sequences=False)

    @cached_property
    def sequence_graph(self) -> Graph:
        return Graph(self.document, sequences=True)

    def side_by_side(self, graph: Graph) -> SideBySide:
        return self._joined.get(graph) or self._joined.setdefault(graph, SideBySide(graph))

    def with_bias(self, weights: Block, bias: Block) -> tuple[Array, Array] | None:
        """Those weights with the biases as a last row, and the same of the gradient, if they lie so."""
        first, second = self._spans[weights.number], self._spans[bias.number]
        if first.stop != second.start or bias.port is not None:
            return None
        both, width = slice(first.start, second.stop), second.stop - second.start
        return self.parameters[both].reshape(-1, width), self.gradient[both].reshape(-1, width)

    def plan(self, inputs: Inputs, previous: Mapping[Value, Array] | None = None) -> Plan:
        """It holds this network weakly, so that the memory of both is freed the moment that they are dropped."""
        return Plan(proxy(self), inputs if isinstance(inputs, SequenceBatch) else len(inputs), previous)

    def forward(self, inputs: Inputs, previous: Mapping[Value, Array] | None = None) -> Activity:
        """All the steps of some sequences. Or one step for some rows, after the values `previous`."""
        return self.plan(inputs, previous).run_forward(inputs)

    def forward_in_scratch(self, inputs: Inputs) -> Activity:
        """Quicker than `forward`, since the next call may write over it."""
        if (shape := shape_of(inputs)) not in self._scratch:
            if len(self._scratch) >= MOST_PLANS:
                self._scratch.popitem()
            self._scratch[shape] = self.plan(inputs)
        return self._scratch[shape].run_forward(inputs)

    def backward(self, inputs: Inputs, targets: Array, loss: Loss) -> Plan:
        """Fills `gradient` with ∂E/∂w, summed over the examples."""
        plan = self.plan(inputs)
        plan.run_forward(inputs)
        plan.targets[...] = targets
        run(plan.backpropagate(loss))
        return plan


def loss_terms(activity: Activity, targets: Array, loss: Loss) -> Array:
    """(examples, outputs). An example's loss is the sum of its row."""
    return activity.graph.activations.map(loss.terms, activity.final_net_input, activity.y, targets)
