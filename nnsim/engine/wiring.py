"""A document's layers and connections as views of two flat vectors: its parameters, and their gradient."""

from functools import partial

import numpy as np

from nnsim.engine.stages import Activity, Link, Stage
from nnsim.maths import Array, Calls, assign, in_one_line
from nnsim.maths.activations import SLOPE_CALLS, Activation, ActivationRow
from nnsim.maths.losses import LOSSES, Loss
from nnsim.model import flat
from nnsim.model.document import Document
from nnsim.model.graph import layers_in_order


class Wiring:
    def __init__(self, document: Document) -> None:
        self.parameters = flat.flat_values(document).astype(document.training.precision, copy=False)
        self.gradient = np.zeros_like(self.parameters)
        spans, count = flat.spans(document), len(document.connections)
        values, gradients = (flat.unflatten(document, each) for each in (self.parameters, self.gradient))
        outputs = document.neurons("output")
        rank = {neuron.key: place for place, neuron in enumerate(outputs)}
        self.by_id: dict[str, Stage] = {}
        for layer, bias, bias_gradient in zip(document.layers, values[count:], gradients[count:], strict=True):
            columns = _as_slice([rank.get(neuron.key, neuron.column) for neuron in layer.neurons])
            activations = ActivationRow([neuron.activation for neuron in layer.neurons], layer.size // len(layer))
            facts = layer.id, layer.role, layer.size, bool(layer.model), activations, columns
            self.by_id[layer.id] = Stage(*facts, bias, bias_gradient, layer.window, layer.image)
        for connection, weights, gradient, span in zip(document.connections, values, gradients, spans, strict=False):
            stage, source = self.by_id[connection.target], self.by_id[connection.source]
            stage.links.append(Link(source, weights, gradient, connection.delay, connection.first_step))
            if not stage.window:  # of several links, the last is the one that the biases follow
                both = slice(span.start, span.stop + stage.size)
                stage.with_bias = (
                    self.parameters[both].reshape(-1, stage.size),
                    self.gradient[both].reshape(-1, stage.size),
                )
        self.stages = [self.by_id[layer.id] for layer in layers_in_order(document)]
        self.alike: dict[str, list[Stage]] = {}  # hidden layers, by the activation that they share
        for stage in self.stages:
            if stage.role == "hidden" and not stage.window and stage.activations.name in SLOPE_CALLS:
                self.alike.setdefault(stage.activations.name, []).append(stage)
        self.final_stages = [stage for stage in self.stages if stage.role == "output"]
        in_order = len(self.final_stages) == 1 and isinstance(self.final_stages[0].columns, slice)
        self.only_output = self.final_stages[0] if in_order else None
        self.final_activations = (
            self.only_output.activations if self.only_output else ActivationRow([n.activation for n in outputs])
        )
        self.output_count, self.has_maps = len(outputs), document.has_maps
        self.input_count = 1 + max(
            (n.column for layer in document.layers if layer.role == "input" for n in layer.neurons), default=-1
        )
        self._one_class_each = bool(document.data.table.classes)

    def share_outputs(self, activity: Activity) -> None:
        """Fills in the output neurons' a and y. Softmax spans all that have it, whichever layers they are in."""
        for stage in self.final_stages:
            activity.final_net_input[:, stage.columns] = activity.net_inputs[stage.id]
        activity.y[...] = self.final_activations.map(Activation.__call__, activity.final_net_input)
        for stage in self.final_stages:
            activity.outputs[stage.id][...] = activity.y[:, stage.columns]

    def delta_is_the_miss(self, loss: Loss) -> bool:
        """Whether δ = y − t at every output, as it is for the usual pairs of loss and activation."""
        name = self.final_activations.name
        if loss is LOSSES["cross_entropy"]:
            return name == "logistic" or (name == "softmax" and self._one_class_each)
        return loss is LOSSES["half_squared"] and name == "linear"

    def output_deltas(self, loss: Loss, activity: Activity, targets: Array, result: Array) -> Calls:
        if self.delta_is_the_miss(loss):
            return [partial(np.subtract, *in_one_line(activity.y, targets, result))]
        return [assign(result, self.final_activations.map, loss.delta, activity.final_net_input, activity.y, targets)]


def _as_slice(columns: list[int]) -> Array | slice:
    """A slice where one will do, since it indexes without copying."""
    run = range(columns[0], columns[0] + len(columns))
    return slice(run.start, run.stop) if columns == list(run) else np.array(columns)
