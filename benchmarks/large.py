"""Documents at the edge of the limits, or at least of what people make."""

import base64
import json
from itertools import pairwise

import numpy as np
from contests import ADAM, chain, layer

from nnsim.model.file.reading import decode


def scattered():
    """190 neurons that are a layer each, in 19 columns, each wired to the whole of the next."""
    columns = [[f"n{across}_{down}" for down in range(10)] for across in range(19)]
    hidden = [layer(name, 1, "tanh") for column in columns for name in column]
    layers = [layer("x", 2, role="input"), *hidden, layer("y", 1, "logistic", role="output")]
    wired = [
        {"from": one, "to": other}
        for ones, others in pairwise([["x"], *columns, ["y"]])
        for one in ones
        for other in others
    ]
    return decode(json.dumps({"nnsim": 1, "layers": layers, "connections": wired, "data": {"name": "circle"}}).encode())


def text():
    """5 MB."""
    text = "\n".join(
        " ".join(f"w{n}" for n in line) for line in np.random.default_rng(0).integers(198, size=(94_000, 12))
    )
    layers = [layer("x", 200, words=True), layer("e", 16), layer("h", 32, "tanh"), layer("y", 200, "softmax")]
    return chain(layers, {"text": text}, ADAM | {"batch": 32}, loops=["h"])


def sequence():
    """Of 10,000 steps."""
    steps = np.random.default_rng(0).normal(size=(2, 10_000, 1)).round(2).tolist()
    layers = [layer("x", 1), layer("h", 4, "tanh"), layer("y", 1)]
    return chain(layers, {"sequences": steps, "targets": [[0], [1]]}, {"learning_rate": 0.001}, loops=["h"])


def table():
    """500,000 rows of 26 numbers."""
    inputs = np.random.default_rng(0).normal(size=(500_000, 26)).round(4)
    packed = {"shape": inputs.shape, "type": "float64", "base64": base64.b64encode(inputs).decode()}
    rows = {"inputs": packed, "targets": (inputs[:, :1] > 0).astype(int).tolist(), "classes": ["no", "yes"]}
    return chain([layer("x", 26), layer("h", 32, "relu"), layer("y", 1, "logistic")], rows, ADAM | {"batch": 64})


def million():
    """Of weights."""
    layers = [layer("x", 2), layer("g", 1000, "relu"), layer("h", 1000, "relu"), layer("y", 1, "logistic")]
    return chain(layers, {"name": "circle"}, ADAM | {"batch": 10})
