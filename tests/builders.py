"""Small documents for tests, written as a user would write them."""

import json
from itertools import pairwise, product

import numpy as np

from nnsim.model.file.reading import decode

GATE_INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def document(**keys):
    return decode(json.dumps({"nnsim": 1, **keys}).encode())


def layered_keys(sizes, hidden="tanh", output="logistic", data=None, **training):
    ids = ["x", *(f"h{n}" for n in range(1, len(sizes) - 1)), "y"]
    layers = [{"id": name, "shape": [size], "activation": hidden} for name, size in zip(ids, sizes, strict=True)]
    layers[0] = {"id": "x", "shape": [sizes[0]], "role": "input"}
    layers[-1] |= {"role": "output", "activation": output}
    return {
        "layers": layers,
        "connections": [{"from": source, "to": target} for source, target in pairwise(ids)],
        "data": data or {"name": "circle", "size": 40},
        "training": training,
    }


def layered(*arguments, **keywords):
    return document(**layered_keys(*arguments, **keywords))


def typed(weights, biases, activations, inputs, targets, learn_bias=True, **training):
    """A layered network with every number given, trained in order, one example at a time."""
    sizes = [len(weights[0]), *map(len, biases)]
    keys = layered_keys(sizes, data={"inputs": inputs, "targets": targets}, **{"shuffle": False, **training})
    for layer, bias, activation in zip(keys["layers"][1:], biases, activations, strict=True):
        layer |= {"bias": bias, "activation": activation, "learn_bias": learn_bias}
    for connection, matrix in zip(keys["connections"], weights, strict=True):
        connection["weights"] = matrix
    return document(**keys)


def mazur():
    """The network of Matt Mazur's step-by-step backpropagation example."""
    weights = [[[0.15, 0.25], [0.2, 0.3]], [[0.4, 0.5], [0.45, 0.55]]]
    biases = [[0.35, 0.35], [0.6, 0.6]]
    return typed(weights, biases, ["logistic"] * 2, [[0.05, 0.1]], [[0.01, 0.99]], False, learning_rate=0.5)


def random_graph(seed, hidden, outputs, loss, **training):
    """Any acyclic wiring: skip wires, cut wires, mixed activations, and outputs that feed outputs."""
    random = np.random.default_rng(seed)
    roles = ["input"] * random.integers(1, 3) + ["hidden"] * random.integers(0, 4) + ["output"] * random.integers(1, 3)
    layers = []
    for index, role in enumerate(roles):
        size = int(random.integers(2 if "softmax" in outputs and role == "output" else 1, 4))
        layer = {"id": f"L{index}", "shape": [size], "role": role}
        if role != "input":
            names = random.choice(hidden if role == "hidden" else outputs, size).tolist()
            if role == "output" and "softmax" in outputs:
                names[:2] = ["softmax"] * 2
            layer |= {"activation": names, "bias": random.normal(size=size).tolist(), "beta": random.uniform(0.5, 2)}
        layers.append(layer)
    connections = []
    for index, target in enumerate(layers):
        sources = [s for s in layers[:index] if "softmax" not in s.get("activation", [])]
        for source in sources if target["role"] != "input" else []:
            if source is sources[-1] or random.random() < 0.5:
                weights = random.normal(size=(source["shape"][0], target["shape"][0])).astype(object)
                weights[1:][random.random(weights[1:].shape) < 0.3] = None
                connections.append({"from": source["id"], "to": target["id"], "weights": weights.tolist()})
    width = {role: sum(layer["shape"][0] for layer in layers if layer["role"] == role) for role in roles}
    data = {
        "inputs": random.normal(size=(5, width["input"])).tolist(),
        "targets": random.random((5, width["output"])).tolist(),
    }
    random.shuffle(layers)  # the order in the file is not the order of the signal
    return document(layers=layers, connections=connections, data=data, training={"loss": loss, **training})


def key(doc, name):
    (found,) = (each for each in doc.places if doc.neuron(each).name == name)
    return found


def keys(doc, *names):
    return [key(doc, name) for name in names]


def wires(doc):
    """Every weight, by the names of its two neurons."""
    found = {}
    for connection in doc.connections:
        source, target = doc.ends(connection)
        for row, column in np.argwhere(connection.wired):
            found[source.neurons[row].name, target.neurons[column].name] = connection.weights["value"][row, column]
    return found


def values(doc):
    return [value for block in doc.blocks for value in block["value"].ravel().tolist()]


def perceptron(inputs, targets, weights=None, bias=0, activation="step", at_zero="fires", learn_bias=True, **training):
    """One unit, or one for each column of `targets` if its rows are lists."""
    targets = [row if isinstance(row, list) else [row] for row in targets]
    units = len(targets[0])
    keys = layered_keys([len(inputs[0]), units], output=activation, data={"inputs": inputs, "targets": targets})
    keys["layers"][1] |= {"bias": bias, "at_zero": at_zero, "learn_bias": learn_bias}
    keys["connections"][0]["weights"] = [[weight] * units for weight in weights or [0] * len(inputs[0])]
    keys["training"] = {"rule": "perceptron", "learning_rate": 1, "shuffle": False, **training}
    return document(**keys)


def garden(rows=80):
    """A CSV with an identifier, private remarks, a category, a constant, gaps, a class and a large number."""
    random, lines = np.random.default_rng(3), ["Id,remark,height (cm),soil,pots,leaves,price,species"]
    for number in range(rows):
        tall = number >= 0.75 * rows
        height, soil = random.normal(90 if tall else 40, 8), random.choice(["clay", "loam", "sand"])
        leaves = "NA" if number % 10 == 4 else random.integers(5, 30)
        price = 1000 * height + 20_000 * (soil == "loam")
        lines.append(
            f"{number + 1},secret note {number},{height:.1f},{soil},1,{leaves},{price:.0f},{'oak' if tall else 'fern'}"
        )
    return "\n".join(lines) + "\n"


def random_maps(seed, **training):
    """Two convolutions with a pool between, of any stride and padding, on an oblong picture."""
    random = np.random.default_rng(seed)
    shape = [int(random.choice([1, 3])), *random.integers(7, 11, 2).tolist()]
    layers, connections = [{"id": "x", "shape": shape, "role": "input"}], []
    for name in ("c", "p", "d"):
        maps, height, width = layers[-1]["shape"]
        if name == "p":
            size = stride = int(random.integers(2, min(height, width, 3) + 1))
            padding, window, layer = 0, {"kind": str(random.choice(["max_pool", "average_pool"]))}, {}
        else:
            maps, stride, padding = (int(each) for each in random.integers([1, 1, 0], [4, 3, 3]))
            size = int(random.integers(padding + 1, max(min(height, width, 3), padding + 1) + 1))
            window = {"kind": "convolution", "stride": stride, "padding": padding}
            layer = {"activation": "tanh", "bias": random.normal(0, 0.3, maps).tolist()}
        connections.append({"from": layers[-1]["id"], "to": name, "size": size, **window})
        sides = [(side + 2 * padding - size) // stride + 1 for side in (height, width)]
        layers.append({"id": name, "shape": [maps, *sides], **layer})
    return document(
        layers=[*layers, {"id": "y", "shape": [3], "role": "output", "activation": "softmax"}],
        connections=[*connections, {"from": "d", "to": "y"}],
        data={"inputs": random.normal(size=(3, np.prod(shape))).tolist(), "targets": np.eye(3).tolist()},
        training={"loss": "cross_entropy", "seed": seed, **training},
    )


def random_loops(seed, every_step, **training):
    """Ragged sequences through any wiring in time: loops within and between layers, delays and first-step wires."""
    random = np.random.default_rng(seed)
    sizes = {"x": 2, "g": int(random.integers(1, 4)), "h": int(random.integers(1, 4)), "y": 2}
    layers = [{"id": "x", "shape": [2], "role": "input"}]
    for name in "ghy":
        kinds = random.choice(["tanh", "logistic", "swish", "linear"], sizes[name]).tolist()
        layers.append(
            {"id": name, "shape": [sizes[name]], "activation": kinds, "bias": random.normal(size=sizes[name]).tolist()}
        )
    layers[-1]["role"], connections = "output", []
    for source, target in product(sizes, "ghy"):
        forwards = list(sizes).index(source) < list(sizes).index(target)
        timings = [{}, {"delay": 1}, {"first_step": True}] if forwards else [{"delay": 1}]
        timing = {} if source + target in ("xg", "hy") else timings[random.integers(len(timings))]
        if source + target in ("xg", "gh", "hh", "hy") or random.random() < 0.4:
            weights = random.normal(0, 0.6, (sizes[source], sizes[target])).astype(object)
            weights[1:][random.random(weights[1:].shape) < 0.2] = None
            connections.append({"from": source, "to": target, "weights": weights.tolist(), **timing})
    lengths = [3, *random.integers(1, 6, 3)]
    data = {"sequences": [random.normal(size=(length, 2)).tolist() for length in lengths]}
    if every_step:
        data["step_targets"] = [random.random((length, 2)).tolist() for length in lengths]
    else:
        data["targets"] = random.random((4, 2)).tolist()
    random.shuffle(layers)
    return document(
        layers=layers, connections=connections, data=data, training={"batch": "all", "shuffle": False, **training}
    )


def small_captioner(first_step=True, **training):
    return document(
        layers=[
            {"id": "x", "shape": [3, 32, 32], "role": "input"},
            {"id": "w", "shape": [14], "role": "input", "words": True},
            {"id": "c", "shape": [1, 4, 4], "activation": "tanh"},
            {"id": "f", "shape": [2], "activation": "tanh"},
            {"id": "h", "shape": [2], "activation": "tanh"},
            {"id": "y", "shape": [14], "role": "output", "activation": "softmax", "words": True},
        ],
        connections=[
            {"from": "x", "to": "c", "kind": "convolution", "size": 3, "stride": 8},
            {"from": "c", "to": "f"},
            {"from": "f", "to": "h", "first_step": first_step},
            {"from": "w", "to": "h"},
            {"from": "h", "to": "h", "delay": 1},
            {"from": "h", "to": "y"},
        ],
        data={"name": "captions", "size": 6, "noise": 0.2, "test_share": 0},
        training={"loss": "cross_entropy", "batch": "all", "shuffle": False, **training},
    )
