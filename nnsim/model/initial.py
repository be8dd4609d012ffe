"""First weights that suit the activation."""

import numpy as np
from numpy.random import RandomState

from nnsim.maths import Array
from nnsim.model.document import Connection, Document, Layer
from nnsim.model.graph import wire_counts


def draw_blocks(document: Document, random: RandomState) -> list[Array]:
    """A fresh value for every entry of `document.blocks`."""
    wires_in, _ = wire_counts(document)
    weights = [_draw_weights(document, c, wires_in[c.target], random) for c in document.connections]
    return weights + [_draw_bias(document, layer, random) for layer in document.layers]


def _draw_weights(document: Document, connection: Connection, wires_in: Array, random: RandomState) -> Array:
    """Uniform, with variance 2/n into a rectifier (He) and 1/n into the rest (LeCun), for n wires in."""
    target = document.layer_by_id[connection.target]
    gain = np.array([2 if neuron.activation.kind.rectifier else 1 for neuron in target.neurons])
    limit = np.sqrt(3 * gain / np.maximum(wires_in, 1))
    weights: Array = random.uniform(-1, 1, connection.weights.shape) * limit
    return weights


def _draw_bias(document: Document, layer: Layer, random: RandomState) -> Array:
    """The first hidden layer's lines are spread out, or all would pass through the origin. Others get 0."""
    sources = [document.layer_by_id[c.source] for c in document.connections if c.target == layer.id]
    if layer.role != "hidden" or not any(source.role == "input" for source in sources):
        return np.zeros(len(layer))
    # A rectifier with a large negative bias would start dead.
    spread = np.array([0.1 if neuron.activation.kind.rectifier else 1.0 for neuron in layer.neurons])
    bias: Array = random.uniform(-1, 1, len(layer)) * spread
    return bias
