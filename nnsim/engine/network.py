"""A document's graph as matrix products: the forward pass and backpropagation."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from nnsim.data.sequences import SequenceBatch
from nnsim.engine.stages import Activity, Inputs, Link, Stage
from nnsim.engine.through_time import ThroughTime
from nnsim.maths import Array
from nnsim.maths.activations import Activation, ActivationRow
from nnsim.maths.losses import Loss
from nnsim.model.document import Address, Document
from nnsim.model.graph import layers_in_order

Fire = Callable[[str, Array], Array]  # from a layer and what arrives at it, to its spikes


def flatten(blocks: list[Array], field_name: str) -> Array:
    return np.concatenate([np.zeros(0), *(block[field_name].ravel() for block in blocks)])


def unflatten(flat: Array, blocks: list[Array]) -> list[Array]:
    """Views of `flat`, shaped like `blocks`."""
    ends = np.cumsum([block.size for block in blocks])
    return [flat[end - block.size : end].reshape(block.shape) for block, end in zip(blocks, ends, strict=True)]


class Network:
    def __init__(self, document: Document) -> None:
        blocks = document.blocks
        # One flat vector each, so that an optimiser treats all parameters in a few NumPy calls.
        self.parameters = flatten(blocks, "value").astype(document.training.precision, copy=False)
        self.learned = np.concatenate([np.zeros(0), *(mask.ravel() for mask in document.trained)]).astype(
            self.parameters.dtype
        )
        self.gradient = np.zeros_like(self.parameters)
        self.weight_count = sum(connection.weights.size for connection in document.connections)
        views = list(zip(unflatten(self.parameters, blocks), unflatten(self.gradient, blocks), strict=True))

        outputs = document.neurons("output")
        rank = {neuron.key: place for place, neuron in enumerate(outputs)}
        stages = {}
        for layer, bias_views in zip(document.layers, views[len(document.connections) :], strict=True):
            columns = _as_slice([rank.get(neuron.key, neuron.column) for neuron in layer.neurons])
            activations = ActivationRow([neuron.activation for neuron in layer.neurons], layer.size // len(layer))
            stages[layer.id] = Stage(
                layer.id,
                layer.role,
                bool(layer.model),
                activations,
                columns,
                bias_views[0],
                bias_views[1],
                layer.window,
                layer.image,
            )
        for connection, weight_views in zip(document.connections, views, strict=False):
            link = Link(
                stages[connection.source], weight_views[0], weight_views[1], connection.delay, connection.first_step
            )
            stages[connection.target].links.append(link)

        self._stages = [stages[layer.id] for layer in layers_in_order(document)]
        self._final_stages = [stage for stage in self._stages if stage.role == "output"]
        self._final_activations = ActivationRow([neuron.activation for neuron in outputs])
        self.output_count = len(outputs)
        self._through_time = ThroughTime(document, stages) if document.data.table.sequences else None
        self.neuron_count = sum(layer.size // (3 if layer.window else 1) for layer in document.layers)

    def forward(
        self, inputs: Inputs, previous: Mapping[str, Array] | None = None, fire: Fire | None = None
    ) -> Activity:
        """One step of time. For each layer in turn, a = b + Σ z·W over the layers that feed it, and z = h(a).

        Delayed wires read the outputs of the step before, `previous`, which are 0 before the first.
        A spiking layer has a state in place of h, and `fire` carries it on.
        Given sequences, it makes all their steps.
        """
        if isinstance(inputs, SequenceBatch):
            return self._forward_through_time(inputs)
        net_inputs: dict[str, Array] = {}
        outputs: dict[str, Array] = {}
        patches: dict[str, Array] = {}
        inputs = inputs.astype(self.parameters.dtype, copy=False)
        for stage in self._stages:
            if stage.role == "input":
                outputs[stage.id] = inputs[:, stage.columns]
                continue
            net_input = stage.bias
            for link in stage.links:
                if stage.window:
                    net_input = stage.slide(outputs[link.source.id], patches)
                elif link.source.id in (signals := (previous or {}) if link.delay else outputs):
                    if link.first_step and previous:
                        continue
                    net_input = net_input + signals[link.source.id].dot(link.weights)
            net_inputs[stage.id] = net_input = (
                np.tile(net_input, (len(inputs), 1)) if net_input.ndim == 1 else net_input
            )
            if stage.spikes and fire:
                outputs[stage.id] = fire(stage.id, net_input)
            else:
                outputs[stage.id] = stage.activations.map(Activation.__call__, net_input)
        return self._finish(net_inputs, outputs, patches, len(inputs))

    def _forward_through_time(self, batch: SequenceBatch) -> Activity:
        assert self._through_time
        steps = self._finish(*self._through_time.forward(batch, self.parameters.dtype), len(batch.packing))
        return replace(steps, final_net_input=steps.final_net_input[batch.scored], y=steps.y[batch.scored], batch=batch)

    def _finish(
        self, net_inputs: dict[str, Array], outputs: dict[str, Array], patches: dict[str, Array], examples: int
    ) -> Activity:
        if len(self._final_stages) == 1 and isinstance((only := self._final_stages[0]).columns, slice):
            return Activity(net_inputs, outputs, net_inputs[only.id], outputs[only.id], patches)
        # Softmax spans all the outputs that have it, whichever layers they are in.
        net_input = np.empty((examples, self.output_count), self.parameters.dtype)
        for stage in self._final_stages:
            net_input[:, stage.columns] = net_inputs[stage.id]
        y = self._final_activations.map(Activation.__call__, net_input)
        outputs.update({stage.id: y[:, stage.columns] for stage in self._final_stages})
        return Activity(net_inputs, outputs, net_input, y, patches)

    def loss_terms(self, activity: Activity, targets: Array, loss: Loss) -> Array:
        """(examples, outputs). An example's loss is the sum of its row."""
        return self._final_activations.map(loss.terms, activity.final_net_input, activity.y, targets)

    def backward(self, activity: Activity, targets: Array, loss: Loss) -> dict[str, Array]:
        """Fills `gradient` with ∂E/∂w summed over the examples, and returns δ = ∂E/∂a by layer.

        At an output, δ comes from the loss. Inside, δⱼ = h′(aⱼ) Σₗ wⱼₗ δₗ. Then ∂E/∂wᵢⱼ = zᵢ δⱼ.
        """
        targets = targets.astype(self.parameters.dtype, copy=False)
        from_loss = self._final_activations.map(loss.delta, activity.final_net_input, activity.y, targets)
        if self._through_time and activity.batch:
            return self._through_time.backward(activity, from_loss)
        errors: dict[str, Array] = {}  # Σₗ wⱼₗ δₗ, gathered from the layers after
        deltas = {}
        for stage in reversed(self._stages):
            if stage.role == "input":
                continue
            net_input, output = activity.net_inputs[stage.id], activity.outputs[stage.id]
            if stage.id in errors:
                delta = stage.activations.map(Activation.backward, errors[stage.id], net_input, output)
                if stage.role == "output":
                    delta = delta + from_loss[:, stage.columns]
            else:
                delta = from_loss[:, stage.columns] if stage.role == "output" else np.zeros_like(output)
            deltas[stage.id] = delta
            if not stage.window:
                stage.correlate(activity, delta)
            for link in stage.links:
                source, is_end = link.source.id, link.source.role == "input" or link.delay
                error = stage.slide_back(activity, delta) if stage.window else None if is_end else link.back(delta)
                if error is not None:
                    errors[source] = errors[source] + error if source in errors else error
        return deltas

    def correlate_outputs(self, activity: Activity, errors: Array) -> dict[str, Array]:
        """Fills the outputs' part of `gradient` with Σ e·x over the examples, and returns e by layer."""
        by_layer = {stage.id: errors[:, stage.columns] for stage in self._final_stages}
        for stage in self._final_stages:
            stage.correlate(activity, by_layer[stage.id])
        return by_layer


def _as_slice(columns: list[int]) -> Array | slice:
    """A slice where one will do, since it indexes without copying."""
    run = range(columns[0], columns[0] + len(columns))
    return slice(run.start, run.stop) if columns == list(run) else np.array(columns)


def with_values(document: Document, flat: Array) -> Document:
    """`document` with the parameters of a flat vector."""
    blocks = [block.copy() for block in document.blocks]
    for block, values in zip(blocks, unflatten(flat, blocks), strict=True):
        np.copyto(block["value"], values, where=block["learned"])  # float32 must not round what is frozen
    return document.with_blocks(blocks)


def flat_index(document: Document, address: Address) -> int:
    """Where a weight or a bias stands in the flat vector."""
    source, target = address
    layer, index = document.places[target]
    if source is None:
        block = len(document.connections) + document.layers.index(layer)
    else:
        source_layer, row = document.places[source]
        block = document.connections.index(document.connection_by_ends[source_layer.id, layer.id])
        index += row * len(layer)
    return index + sum(int(each.size) for each in document.blocks[:block])
