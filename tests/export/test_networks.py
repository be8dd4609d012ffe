"""Exported networks against nnsim: under ONNX Runtime, and as executed PyTorch scripts."""

import ast
import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from builders import (
    document,
    layered,
    layered_keys,
    perceptron,
    random_graph,
    random_loops,
    random_maps,
    small_captioner,
)
from runtimes import check_onnx_sequences, executed, expected, session_of, training_rows

import nnsim
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.data.sequence_tables import text_table
from nnsim.data.sets import named_set
from nnsim.data.source import FEATURES, Data
from nnsim.engine.reading import captioned, read
from nnsim.engine.trainer import updates_per_epoch
from nnsim.errors import NnsimError
from nnsim.export.onnx_model import onnx_bytes
from nnsim.export.torch_module import ModuleSource
from nnsim.export.torch_script import torch_source
from nnsim.model.edits.fitting_network import network_for, network_for_sequences
from nnsim.model.edits.weights import set_training
from nnsim.ops.activations import ACTIVATIONS

HOSTILE = ["<b>x</b>", "=1+1", "%s {a}", 'say "hi"\nimport os', "\"\"\" ''' \\", "神经元"]
EVERY_KIND = [name for name in ACTIVATIONS if name != "softmax"]
SMOOTH = [name for name in EVERY_KIND if not ACTIVATIONS[name].threshold]


def hostile():
    data = {
        "inputs": [[2020.3, 0, 1], [2021.7, 2, 3], [2019.1, 1, 2]],
        "targets": [[0], [1], [2]],
        "input_names": HOSTILE[:3],
        "classes": HOSTILE[3:],
        "categories": [[], HOSTILE[:3], []],
        "scaling": {"centre": [2020, 0, 2], "spread": [0.7, 1, 2]},
    }
    keys = layered_keys([5, 6, 3], output="softmax", data=data, loss="cross_entropy")
    keys["layers"][1] |= {"names": HOSTILE, "id": HOSTILE[3]}
    keys["connections"][0]["to"] = keys["connections"][1]["from"] = HOSTILE[3]
    return document(title=HOSTILE[4], **keys)


def permuted():
    data = {
        "inputs": [[1, 20], [3, 50], [0, 0]],
        "targets": [[10, 1], [30, 2], [5, 0]],
        "scaling": {"centre": [2, 30], "spread": [1, 20]},
        "target_scaling": {"centre": [20, 1], "spread": [10, 2]},
        "features": list(FEATURES),
    }
    keys = layered_keys([7, 3, 2], output="linear", data=data, loss="squared", reduction="sum", learning_rate=0.01)
    keys["layers"][0]["columns"], keys["layers"][2]["columns"] = [3, 0, 6, 1, 5, 2, 4], [1, 0]
    keys["layers"][1]["learn_bias"] = [True, False, True]
    keys["connections"][1]["learn_weights"] = False
    return document(**keys)


def on_the_edge(at_zero, **options):
    rows = [[0.3, 0.1, 0.2], [0.7, 0.6, 0.1], [1234.56, 1234.5, 0.06], [0.300001, 0.1, 0.2], [0, 0, 0], [0, 0, 1e-8]]
    return perceptron(rows, [1, 0, 1, 0, 1, 0], [1, -1, -1], at_zero=at_zero, **options)


def lessons(*names):
    return {name: lambda name=name: nnsim.load(name) for name in names}


def seeded(build, count, *arguments, label="", **options):
    return {f"{build.__name__}{label}{n}": lambda n=n: build(n, *arguments, **options) for n in range(count)}


TRAINABLE = {
    "hostile": hostile,
    "permuted": permuted,
    "fires": lambda: on_the_edge("fires", learn_bias=False),
    "silent": lambda: on_the_edge("silent", activation="sign", rule="perceptron_margin", batch=2),
    "adam": lambda: layered([2, 3, 1], output="tanh", optimizer="adam", batch=5, schedule="cosine", epochs=3),
    "momentum": lambda: layered([2, 3, 1], momentum=0.9, batch=5, schedule="cosine", epochs=4),
    **seeded(random_graph, 8, SMOOTH, SMOOTH, "half_squared", momentum=0.5, l1=0.01, l2=0.1, clip=0.5, batch=2),
    **seeded(random_graph, 8, SMOOTH, ["softmax", "logistic", "unit_tanh"], "cross_entropy", label="_softmax"),
    **seeded(random_maps, 5),
    **lessons("backpropagation", "perceptron", "penguins", "logic-gates"),
}
SINGLE_STEP = {
    **TRAINABLE,
    **seeded(random_graph, 8, EVERY_KIND, EVERY_KIND, "squared", label="_steps"),
    **lessons("lenet5", "rosenblatt"),
}
RECURRENT = {
    **seeded(random_loops, 5, True, label="_every"),
    **seeded(random_loops, 5, False, label="_last"),
    "story": lambda: network_for_sequences(Data(named_set("story")), "", 0),
    "series": lambda: layered([1, 3, 1], output="linear", data={"name": "waves", "size": 60}),
    "changes": lambda: network_for(
        prepare(read_plan("\n".join(str(n + n % 3 / 2) for n in range(30)).encode(), Options()), "").table, ""
    ),
    "characters": lambda: layered([5, 3, 5], output="softmax", data={"text": "Ab ba", "unit": "character"}),
}


def cases(builders):
    return pytest.mark.parametrize("build", builders.values(), ids=builders)


@cases(SINGLE_STEP)
def test_onnx_predicts_as_nnsim_does(build):
    doc = build()
    session, rows = session_of(doc), doc.data.table.inputs[:6]
    (given,) = session.get_inputs()
    assert given.shape == ["batch", *(doc.picture.image if doc.picture else rows.shape[1:])]
    (outputs,) = session.run(None, {given.name: rows.reshape(-1, *given.shape[1:]).astype(np.float32)})
    np.testing.assert_allclose(outputs, [expected(doc, row)[1] for row in range(len(rows))], rtol=0, atol=1e-5)


@cases(
    RECURRENT
    | {"picture_first": small_captioner, "picture_always": lambda: small_captioner(False)}
    | lessons("sentiment")
)
def test_onnx_reads_sequences_as_nnsim_does(build):
    check_onnx_sequences(build())


def test_in_onnx_a_delayed_wire_carries_nothing_between_rows():
    keys = layered_keys([2, 3, 1])
    doc = document(**keys | {"connections": [*keys["connections"], {"from": "h1", "to": "h1", "delay": 1}]})
    (outputs,) = session_of(doc).run(None, {"input": doc.data.table.inputs[:3].astype(np.float32)})
    np.testing.assert_allclose(outputs, [expected(doc, row)[1] for row in range(3)], atol=1e-6)


def test_onnx_keeps_names_in_its_metadata():
    metadata = session_of(hostile()).get_modelmeta().custom_metadata_map
    assert json.loads(metadata["input_names"]) + json.loads(metadata["class_names"]) == HOSTILE


def test_onnx_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(NnsimError, match="install the `onnx` package"):
        onnx_bytes(hostile())


@pytest.mark.parametrize("export", [onnx_bytes, torch_source])
def test_refusals_name_the_neuron(export):
    spiking, whole = nnsim.load("spiking-neuron"), layered([2, 3, 1])
    for doc, name in (
        (spiking, spiking.layers[0].neurons[0].name),
        (replace(whole, connections=whole.connections[:1]), whole.neurons("output")[0].name),
        (layered([3, 1]), "x₁"),
    ):
        with pytest.raises(NnsimError, match=name):
            export(doc)


@cases(SINGLE_STEP | RECURRENT | lessons("sentiment"))
def test_the_script_predicts_as_nnsim_does(build):
    doc = build()
    script = executed(doc)
    for row in range(min(6, len(doc.data.table))):
        example, outputs = expected(doc, row)
        np.testing.assert_allclose(script["predict"](example), outputs, rtol=0, atol=1e-5)


@cases(TRAINABLE | RECURRENT | {"captions": small_captioner})
def test_the_script_trains_as_nnsim_does(build):
    doc = set_training(build(), shuffle=False)
    doc = nnsim.train(doc, epochs=1).document  # so that the optimiser has something to remember
    script = executed(doc)
    trained = nnsim.train(doc, updates=2 * updates_per_epoch(doc)).document
    for _ in range(2):
        script["train"](*training_rows(doc))
    tolerance = 1e-4 if doc.training.precision == "float32" else 1e-6 if doc.training.clip else 1e-7
    for name, weights in ModuleSource(trained).weights.items():
        np.testing.assert_allclose(script["model"].state_dict()[name], weights, rtol=0, atol=tolerance)


def test_the_script_writes_the_same_caption():
    doc = small_captioner()
    script, picture = executed(doc), doc.data.table.inputs[0]
    passage = captioned(doc, picture)
    assert script["caption"](picture.tolist()) == list(passage.labels)
    np.testing.assert_allclose(script["predict"](picture.tolist()), read(doc, passage).y[-1], atol=1e-5)


@pytest.mark.parametrize(
    ("build", "said"),
    [
        (TRAINABLE["penguins"], "after training"),
        (hostile, "your own examples"),
        (SINGLE_STEP["rosenblatt"], "your own examples"),
        (lambda: layered([2, 1], data={"classes": ["a", "b"], "input_names": ["u", "v"]}), "your own examples"),
        (lambda: layered([2, 2, 1], hidden="step"), "no train function"),
    ],
)
def test_running_the_script_does_something(build, said, capsys):
    executed(build(), "__main__")
    printed = capsys.readouterr().out
    assert printed.startswith("prediction: [") and said in printed


@cases(TRAINABLE | RECURRENT)
def test_the_script_parses(build):
    ast.parse(torch_source(build()))


def test_names_are_only_string_constants():
    source = torch_source(hostile())
    tree = ast.parse(source)
    assigned = [node for node in tree.body if isinstance(node, ast.Assign)]
    texts = {each.value for node in assigned for each in ast.walk(node) if isinstance(each, ast.Constant)}
    assert texts >= set(HOSTILE)
    for name in HOSTILE:
        source = source.replace(repr(name), "''")
    assert not any(part in source for name in HOSTILE for part in name.split("\n"))


def flats():
    """Its labels look like places, and it has gaps."""
    rooms = ["1", "2", "3", "4+", "4+", "4+"] * 8
    lines = [
        f"{each},{'' if n == 5 else 4711.25 + n * 7 % 13},{'yes' if each == '2' or n % 7 == 0 else 'no'}"
        for n, each in enumerate(rooms)
    ]
    return trained_on("\n".join(["rooms,area,class", *lines]))


def trained_on(text):
    return nnsim.train(
        network_for(prepare(read_plan(text.encode(), Options()), "own.csv").table, ""), epochs=20
    ).document


def test_the_script_takes_labels_and_gaps_as_nnsim_does():
    doc = flats()
    predict = executed(doc)["predict"]
    for example in ([2, 4715], [2.0, 4715], ["4+", "NA"], [None, float("nan")], ["3", ""]):
        assert predict(example) == pytest.approx(nnsim.predict(doc, example).outputs)
    for unknown in (0, 5, "attic"):
        with pytest.raises(ValueError, match="is not one of"):
            predict([unknown, 4715])


def test_onnx_fills_gaps_and_gives_no_answer_for_an_unknown_category():
    doc, rows = flats(), [[np.nan, 4715], [1, np.nan], [4, 4715], [-1, 4715], [0.5, 4715], [1, np.inf]]
    (outputs,) = session_of(doc).run(None, {"input": np.array(rows, np.float32)})
    filled = [nnsim.predict(doc, example).outputs for example in (["NA", 4715], ["2", "NA"])]
    np.testing.assert_allclose(outputs[:2], filled, atol=1e-5)
    assert np.isnan(outputs[2:]).all()


def test_no_script_holds_a_row_of_the_users():
    secrets = [
        f"patient {name} has told us a secret,{n % 2}"
        for n, name in enumerate(["zed", "amy", "kim", "bob", "eve", "lou"])
    ]
    story = network_for(text_table("Zebras eat my secret lunch.", "word", sort=True), "")
    for doc in (flats(), trained_on("\n".join(["note,label", *secrets])), story):
        script = executed(doc, "__main__")
        assert not {"INPUTS", "TARGETS"} & script.keys()
        assert script["EXAMPLE"] in (["1", 0.0], ["‹?›"])
        assert not any(words in " ".join(script.get("VOCABULARY", [])) for words in ("secret lunch", "has told"))
