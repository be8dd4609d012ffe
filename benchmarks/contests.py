"""The documents that are timed beside the peers."""

import json
from dataclasses import replace
from itertools import pairwise

import numpy as np

import nnsim
from nnsim.model.document import Document
from nnsim.model.edits import data, neurons, weights, wires
from nnsim.model.file.reading import decode

ADAM = {"loss": "cross_entropy", "optimizer": "adam", "learning_rate": 0.003}


def chain(layers, rows, training, loops=()):
    connections = [{"from": source["id"], "to": target["id"]} for source, target in pairwise(layers)]
    connections += [{"from": name, "to": name, "delay": 1} for name in loops]
    layers = [layers[0] | {"role": "input"}, *layers[1:-1], layers[-1] | {"role": "output"}]
    return decode(
        json.dumps(
            {"nnsim": 1, "layers": layers, "connections": connections, "data": rows, "training": training}
        ).encode()
    )


def layer(name, size, activation="linear", **more):
    return {"id": name, "shape": [size], "activation": activation, **more}


def small():
    layers = [layer("x", 2), layer("g", 8, "tanh"), layer("h", 8, "tanh"), layer("y", 1, "logistic")]
    rows = {"name": "circle", "size": 500, "test_share": 0}
    return chain(layers, rows, {"loss": "cross_entropy", "learning_rate": 0.03, "batch": 10})


def small_by_hand():
    """The same, by the edits that the editor makes when each neuron is dropped, and each wire drawn, by itself."""
    layered, columns = small(), []
    document = Document(data=layered.data, training=layered.training)
    for place, (role, size) in enumerate([("input", 2), ("hidden", 8), ("hidden", 8), ("output", 1)]):
        before = document
        for row in range(size):
            document = neurons.add_neuron(document, role, (220 * place + 3 * row, 70 * row))
        columns.append(neurons.added(before, document))
    for sources, targets in pairwise(columns):
        for source in sources:
            for target in targets:
                document = wires.connect(document, [source], [target])
    return document.with_blocks(layered.blocks)


def tangle():
    """1,100 wires, each drawn as a line."""
    layers = [layer("x", 2), *(layer(f"h{n}", 10, "tanh") for n in range(12)), layer("y", 1, "logistic")]
    return chain(layers, {"name": "circle"}, {})


def wide():
    table = nnsim.load("lenet5").data.table
    pixels = table.inputs[~table.test].reshape(-1, 32, 32)[:, 2:30, 2:30].reshape(-1, 784)
    rows = {
        "inputs": pixels.tolist(),
        "image": [1, 28, 28],
        "targets": table.targets[~table.test].tolist(),
        "classes": list(table.classes),
    }
    layers = [{"id": "x", "shape": [1, 28, 28]}, layer("h", 128, "relu"), layer("y", 10, "softmax")]
    return chain(layers, rows, ADAM | {"batch": 64, "precision": "float32"})


def lenet():
    return weights.reseed(weights.set_training(nnsim.load("lenet5"), shift=0, schedule="constant"), 0)


def recurrent():
    """Random words, since only the sizes matter."""
    text = "\n".join(
        " ".join(f"w{n}" for n in line) for line in np.random.default_rng(0).integers(198, size=(3200, 12))
    )
    layers = [
        layer("x", 200, words=True),
        layer("e", 32, learn_bias=False),
        layer("h", 64, "tanh"),
        layer("y", 200, "softmax"),
    ]
    return chain(layers, {"text": text}, ADAM | {"batch": 32, "precision": "float32"}, loops=["h"])


def gated(kind):
    """The adding problem, as its lesson has it."""
    layers = [layer("x", 2), layer("h", 16, kind=kind), layer("y", 1)]
    training = ADAM | {"loss": "squared", "batch": 32, "clip": 1, "precision": "float32"}
    return chain(layers, {"name": "adding", "test_share": 0}, training)


def transformer():
    document = weights.set_training(nnsim.load("transformer", 2), schedule="constant")
    return data.choose_data(document, replace(document.data.source, size=6400, test_share=0))
