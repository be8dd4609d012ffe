"""Linear layers multiply out to one."""

from dataclasses import replace

import numpy as np

from nnsim.errors import require
from nnsim.model.document import Document
from nnsim.model.edits import layout, neurons
from nnsim.model.edits.regroup import with_connections
from nnsim.model.layers import PARAMETER, Layer
from nnsim.model.selection import Selection
from nnsim.model.shapes import check_weights
from nnsim.parts.neurons import Neurons, Words


def linear_neurons(document: Document) -> list[int]:
    """Those that can be collapsed: only plain neurons, which feed only others, outside any loop or link."""
    kept = document.joined_as_wholes | {
        end for c in document.connections if c.delay or c.first_step for end in (c.source, c.target)
    }
    kept |= {c.source for c in document.connections if c.target in kept and document.recurrent}
    special = {layer.id for layer in document.layers if type(layer.part) not in (Neurons, Words)}
    kept |= special | {c.source for c in document.connections if c.target in special}
    kept |= {name for layer in document.layers if layer.links or layer.dropout for name in (layer.id, *layer.links)}
    layers = [layer for layer in document.layers if layer.role == "hidden" and layer.id not in kept]
    return [neuron.key for layer in layers for neuron in layer.neurons if neuron.activation.name == "linear"]


def collapse_linear(document: Document) -> Document:
    """Removes every linear hidden neuron, and wires around it so that the network computes the same."""
    keys = linear_neurons(document)
    require(keys, "There are no linear hidden neurons to collapse.")
    for name in {document.layer_of(key).id: None for key in keys}:
        layer = document.layer_by_id[name]
        document = _bypass(document, layer, np.flatnonzero(np.isin(layer.keys, keys)).tolist())
    return layout.tidy(document)


def _bypass(document: Document, layer: Layer, linear: list[int]) -> Document:
    """(xU + b)V = x(UV) + bV, so each source gets UV to each target, and each target's bias gains bV."""
    into = document.connections_into(layer)
    out_of = document.connections_out_of(layer)
    check_weights(document, [*document.connection_by_ends, *((a.source, b.target) for a in into for b in out_of)])
    blocks = {ends: weights.copy() for ends, weights in document.plain_weights.items()}
    biases = {each.id: each.bias.copy() for each in document.layers}
    for after in out_of:
        second = after.weights[linear]
        for field in ("value", "start"):
            biases[after.target][field] += layer.bias[field][linear] @ second[field]
        for before in into:
            first = before.weights[:, linear]
            block = blocks.setdefault((before.source, after.target), np.zeros((len(first), second.shape[1]), PARAMETER))
            for field in ("value", "start"):
                block[field] += first[field] @ second[field]
            new = (first["present"] @ second["present"]) & ~block["present"]
            block["present"] |= new
            block["learned"] |= new
    layers = tuple(replace(each, bias=biases[each.id]) for each in document.layers)
    document = with_connections(replace(document, layers=layers), blocks)
    return neurons.delete(document, Selection(frozenset(layer.keys[index] for index in linear)))
