"""The forward pass as ONNX nodes."""

from collections.abc import Callable

import numpy as np

from nnsim.export.exportable import activation_groups, output_layers
from nnsim.export.onnx_graph import Graph
from nnsim.maths.activations import LEAK, Activation
from nnsim.model.document import Connection, Document, Layer
from nnsim.model.graph import layers_in_order


def _fires(graph: Graph, a: str, h: Activation) -> str:
    """A net input that rounds to 0 at 9 decimals counts as 0."""
    if h.at_zero == "fires":
        return graph.cast(graph.add("Not", graph.arithmetic("Less", a, -5e-10)))
    return graph.cast(graph.arithmetic("Greater", a, 5e-10))


_ACTIVATIONS: dict[str, Callable[[Graph, str, Activation], str]] = {
    "linear": lambda graph, a, h: a,
    "step": _fires,
    "sign": lambda graph, a, h: graph.arithmetic("Sub", graph.arithmetic("Mul", _fires(graph, a, h), 2), 1),
    "logistic": lambda graph, a, h: graph.add("Sigmoid", a),
    "tanh": lambda graph, a, h: graph.add("Tanh", a),
    "unit_tanh": lambda graph, a, h: graph.arithmetic("Div", graph.arithmetic("Add", graph.add("Tanh", a), 1), 2),
    "relu": lambda graph, a, h: graph.add("Relu", a),
    "leaky_relu": lambda graph, a, h: graph.add("Max", a, graph.arithmetic("Mul", a, LEAK)),
    "swish": lambda graph, a, h: _swish(graph, a, h.beta),
    "softmax": lambda graph, a, h: graph.add("Softmax", a, axis=1),
}


def _swish(graph: Graph, a: str, beta: float) -> str:
    # Written as a · Sigmoid, ONNX Runtime fuses it into an operator that it has only in 32 bits.
    return graph.add("Div", a, graph.arithmetic("Add", graph.add("Exp", graph.arithmetic("Mul", a, -beta)), 1))


def forward(graph: Graph, document: Document, x: str) -> str:
    """From the input neurons' values to the outputs, both in the order of the data's columns."""
    net_inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}
    feeding = {connection.source for connection in document.connections}
    for layer in layers_in_order(document):
        into = document.connections_into(layer)
        if layer.role == "input":
            outputs[layer.id] = graph.columns(x, [n.column for n in layer.neurons], len(document.data.input_names))
        elif layer.id in feeding or layer.role == "output":
            if layer.window:
                net_inputs[layer.id] = _slide(graph, document, into[0], outputs[into[0].source])
            else:
                net_inputs[layer.id] = _weighted_sum(graph, document, layer, into, outputs, x)
            if layer.id in feeding:
                outputs[layer.id] = _activated(graph, net_inputs[layer.id], activation_groups(layer.neurons))
    # Softmax spans all the outputs that have it, whichever layers they are in.
    layers, order = output_layers(document)
    final = graph.columns(graph.side_by_side([net_inputs[layer.id] for layer in layers]), order, len(order))
    return _activated(graph, final, activation_groups(document.neurons("output")))


def _weighted_sum(
    graph: Graph, document: Document, layer: Layer, into: list[Connection], outputs: dict[str, str], x: str
) -> str:
    total = graph.constant(layer.bias["value"])
    if not into:  # its bias still needs a row for each example
        return graph.add("Add", graph.arithmetic("Mul", graph.columns(x, [0]), 0), total)
    for connection in into:
        source = outputs[connection.source]
        if document.layer_by_id[connection.source].window:
            source = graph.add("Flatten", source)
        total = graph.add("Add", graph.arithmetic("MatMul", source, connection.weights["value"]), total)
    return total


def _slide(graph: Graph, document: Document, connection: Connection, maps: str) -> str:
    source, layer = document.ends(connection)
    window = layer.window
    assert window and source.image
    if not source.window:
        maps = graph.add("Reshape", maps, graph.constant([-1, *source.image], np.int64))
    maps = graph.cast(maps, "float32")  # runtimes convolve in nothing wider
    square = {"kernel_shape": [window.size] * 2, "strides": [window.stride] * 2}
    if window.pools:
        return graph.cast(graph.add("MaxPool" if window.kind == "max_pool" else "AveragePool", maps, **square))
    kernels = graph.constant(connection.weights["value"].swapaxes(0, 1), np.float32)
    bias = graph.constant(layer.bias["value"], np.float32)
    return graph.cast(graph.add("Conv", maps, kernels, bias, pads=[window.padding] * 4, **square))


def _activated(graph: Graph, a: str, groups: dict[Activation, list[int]]) -> str:
    places = [place for group in groups.values() for place in group]
    parts = [_ACTIVATIONS[h.name](graph, graph.columns(a, group, len(places)), h) for h, group in groups.items()]
    return graph.columns(graph.side_by_side(parts), np.argsort(places).tolist(), len(places))
