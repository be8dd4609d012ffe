"""The GRU and Oja's rule, against ONNX Runtime's own GRU, published weights and principal components."""

import json

import numpy as np
import onnxruntime
import pytest
from builders import document, layered_keys
from onnx import TensorProto, helper, numpy_helper

import nnsim
from nnsim.data.passage import row_passage
from nnsim.data.sets import named_set
from nnsim.engine.reading import read
from nnsim.model.document import Document
from nnsim.model.edits import conventions, data, neurons
from nnsim.model.file.writing import encode
from nnsim.model.problems import can_train

STEPS = np.random.default_rng(0).normal(size=(5, 2)).round(2)
POINTS = [[-5, -4], [-2, 0], [0, -1], [0, 1], [3, 2], [4, 2]]


def gru(layer=None, connection=None):
    keys = layered_keys([2, 3, 1], hidden="linear", data={"sequences": [STEPS.tolist()], "targets": [[1]]})
    keys["layers"][1] |= {"kind": "gru", **(layer or {})}
    keys["connections"][0] |= connection or {}
    return document(**keys)


def oja(inputs, **training):
    keys = layered_keys([2, 1], output="linear", data={"inputs": inputs}, rule="oja", **training)
    keys["layers"][1]["learn_bias"], keys["connections"][0]["weights"] = False, [[-1], [0]]
    return document(**keys)


def test_the_gru_is_that_of_onnx():
    doc = nnsim.train(gru(), updates=5).document
    saved, order = json.loads(encode(doc)), ("update", "reset", "candidate")
    layer, weights = saved["layers"][1], saved["connections"][0]["weights"]
    arrays = {
        name: np.vstack([np.transpose(by[port]) for port in order])
        for name, by in (("W", weights), ("R", layer["recurrent"]))
    }
    arrays["B"] = np.concatenate([*(layer["bias"][port] for port in order), np.zeros(9)])
    graph = helper.make_graph(
        [helper.make_node("GRU", ["X", *arrays], ["Y"], hidden_size=3)],
        "gru",
        *([helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "XY"),
        [numpy_helper.from_array(each[None].astype(np.float32), name) for name, each in arrays.items()],
    )
    model = helper.make_model(graph, ir_version=7, opset_imports=[helper.make_opsetid("", 14)])
    (states,) = onnxruntime.InferenceSession(model.SerializeToString()).run(
        None, {"X": STEPS[:, None].astype(np.float32)}
    )
    np.testing.assert_allclose(read(doc, row_passage(doc.data.table, 0)).outputs["h1"], states[:, 0, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("layer", "connection", "cause"),
    [
        ({"kind": "grue"}, None, "no kind “grue”"),
        ({"bias": {"forget": 1}}, None, "no port “forget”"),
        ({"bias": {"reset": [1, 2]}}, None, "port “reset”: “bias” lists 2"),
        ({"activation": "tanh"}, None, "no activation"),
        ({"role": "output"}, None, "hidden layer"),
        ({"recurrent": {"reset": [[0] * 3] * 3}}, None, "“recurrent” has no “update”"),
        ({"kind": "neurons", "recurrent": {"reset": []}}, None, "delayed connection"),
        (None, {"weights": [[0] * 3] * 2}, "an object, with reset, update and candidate"),
        (None, {"weights": dict.fromkeys(("reset", "update", "candidate"), "x")}, "port “reset”"),
    ],
)
def test_a_faulty_gru_is_refused_with_its_cause(layer, connection, cause):
    with pytest.raises(nnsim.NnsimError, match=cause):
        gru(layer, connection)


def test_ojas_rule_makes_the_published_steps():
    doc = oja(POINTS, batch="all", learning_rate=0.01, reduction="sum")
    assert nnsim.train(doc, updates=2).document.connections[0].weights["value"][:, 0] == pytest.approx(
        [-0.854344, -0.49597296]
    )


def test_ojas_rule_finds_the_first_principal_component():
    points = np.random.default_rng(0).multivariate_normal([0, 0], [[3, 1], [1, 1]], 200)
    result = nnsim.train(oja(points.tolist(), batch="all", learning_rate=0.1), epochs=200)
    first = np.linalg.svd(points)[2][0]
    assert abs(result.document.connections[0].weights["value"][:, 0] @ first) == pytest.approx(1, abs=1e-9)
    assert (result.train_loss, result.train_accuracy) == (None, None)


def test_rows_without_targets_need_a_rule_that_needs_none():
    with pytest.raises(nnsim.NnsimError, match="no targets"):
        nnsim.train(document(**layered_keys([2, 1], data={"inputs": POINTS})))


def test_leaving_ojas_rule_gives_a_classifier_again():
    start = nnsim.load("neuron", 4)
    back = conventions.use_rule(conventions.use_rule(start, "oja"), "gradient")
    (output,) = back.neurons("output")
    assert output.activation.name == "logistic" and back.layer_of(output.key).bias["learned"].all()
    assert can_train(back)


def test_an_output_drawn_for_values_brings_a_loss_that_suits_it():
    document = neurons.add_neuron(data.choose_data(Document(), named_set("waves")), "output", (0, 0))
    assert (document.neurons("output")[0].activation.name, document.training.loss) == ("linear", "half_squared")
