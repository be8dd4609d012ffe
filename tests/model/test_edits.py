import contextlib

import numpy as np
import pytest
from builders import key, keys, layered, mazur, values, wires
from hypothesis import given
from hypothesis import strategies as st

import nnsim
from nnsim import NnsimError
from nnsim.data.sets import SETS, named_set
from nnsim.model import graph
from nnsim.model.document import Document
from nnsim.model.edits import clipboard, data, layout, neurons, placing, weights
from nnsim.model.edits.wires import connect, cut, possible_targets, refusal
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.problems import find_problems
from nnsim.model.selection import Selection, everything


def chosen(doc, *names):
    return Selection(frozenset(keys(doc, *names)))


def test_neurons_dropped_in_a_column_join_one_layer():
    doc = Document()
    for point in ((0, 0), (10, 90), (-8, 180), (200, 0)):
        doc = neurons.add_neuron(doc, "hidden", point)
    assert [len(layer) for layer in doc.layers] == [3, 1]
    assert [(n.x, n.y) for n in doc.layers[0].neurons] == [(0, 0), (0, 90), (0, 180)]


def test_wiring_within_a_layer_splits_it_and_keeps_every_neuron_and_weight():
    doc = layered([2, 3, 2], data={"inputs": [[1, 2]], "targets": [[0.2, 0.4]]})
    result = connect(connect(doc, keys(doc, "h₃"), keys(doc, "h₁")), keys(doc, "y₂"), keys(doc, "y₁"))
    assert len(result.layers) == 5
    assert all(result.neuron(each) == doc.neuron(each) for each in doc.places)
    new = Selection(wires=frozenset([tuple(keys(doc, "h₃", "h₁")), tuple(keys(doc, "y₂", "y₁"))]))
    silent = decode(encode(weights.zero(result, new)))
    assert nnsim.predict(silent, [1, 2]).outputs == pytest.approx(nnsim.predict(doc, [1, 2]).outputs)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [("h₁", "x₁", "is an input"), ("x₁", "h₁", "already")],
)
def test_a_refused_wire_says_why(source, target, reason):
    doc = layered([2, 2, 1])
    with pytest.raises(NnsimError, match=reason):
        connect(doc, keys(doc, source), keys(doc, target))


def test_growing_a_trained_layer_keeps_what_was_learned():
    doc = nnsim.train("circle", epochs=100).document
    grown = neurons.resize(doc, doc.layers[1].keys, 6)
    assert wires(doc).items() <= wires(grown).items()
    assert len(wires(grown)) == len(wires(doc)) + 2 + 3
    assert nnsim.train(grown, updates=0).test_accuracy >= 0.95


def test_an_inserted_layer_replaces_the_bundle():
    doc = layered([2, 2, 1])
    result = neurons.insert_layer(doc, ("h1", "y"))
    assert [len(layer) for layer in graph.layers_in_order(result)] == [2, 2, 4, 1]
    assert len(wires(result)) == 4 + 8 + 4


def test_an_input_keeps_its_data_column_when_another_goes():
    doc = layered([2, 1])
    result = decode(encode(neurons.delete(doc, chosen(doc, "x₁"))))
    assert [(n.name, n.column) for n in result.neurons("input")] == [("x₂", 1)]
    mended = data.fit_to_data(result)
    assert mended.names(n.key for n in mended.neurons("input")) == ["x₁", "x₂"]
    assert wires(mended)["x₂", "y"] == wires(doc)["x₂", "y"]


def test_frozen_weights_outlast_training_replay_and_new_weights():
    doc = layered([2, 2, 1], optimizer="adam", l2=0.1)
    masks = weights.one_parameter(doc, *keys(doc, "x₁", "h₁"))
    doc = nnsim.train(doc, epochs=1).document
    doc = weights.set_learned(weights.set_values(doc, masks, 0.25), masks, False)
    for result in (nnsim.train(doc, epochs=2).document, weights.replay(doc), weights.reseed(doc, 5)):
        assert wires(result)["x₁", "h₁"] == 0.25
        assert wires(result)["x₂", "h₁"] != wires(doc)["x₂", "h₁"]


def test_layout_leaves_the_run_alone_but_structure_resets_the_optimiser():
    doc = nnsim.train(layered([2, 2, 1], optimizer="adam"), updates=5).document
    assert layout.move(doc, {key(doc, "h₁"): (5, 900)}).progress is doc.progress
    assert cut(doc, [tuple(keys(doc, "x₁", "h₁"))]).progress.memory.steps == 0


def test_a_pasted_part_has_its_own_names_and_the_same_weights():
    doc = layered([2, 2, 2, 1])
    part = decode(encode(clipboard.extract(doc, chosen(doc, "h₁", "h₃"))))
    result = clipboard.paste(doc, part, (0, 300))
    assert wires(result) == wires(doc) | {("h₅", "h₆"): wires(doc)["h₁", "h₃"]}


def test_a_feature_comes_and_goes_with_its_input():
    doc = layered([2, 2, 1])
    both = data.set_feature(data.set_feature(doc, "x1^2", True), "x1*x2", True)
    one = data.set_feature(both, "x1^2", False)
    assert [(n.name, n.column) for n in one.neurons("input")] == [("x₁", 0), ("x₂", 1), ("x₁x₂", 2)]
    assert wires(one)["x₁x₂", "h₁"] == wires(both)["x₁x₂", "h₁"]
    assert not find_problems(one)


@pytest.mark.parametrize("start", ["circle", "penguins"])
@pytest.mark.parametrize("name", SETS)
def test_one_click_fits_the_network_to_any_data(start, name):
    doc = data.choose_data(nnsim.load(start), named_set(name))
    if problems := find_problems(doc):
        doc = problems[0].fix.edit(doc)
    assert not find_problems(doc)
    table = doc.data.table
    assert doc.names(n.key for n in doc.neurons("input")) == list(doc.data.input_names)
    assert doc.names(n.key for n in doc.neurons("output")) == list(table.output_names(table.output_count))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: neurons.delete(d, chosen(d, "y")), "no output"),
        (lambda d: neurons.delete(d, chosen(d, "x₁", "x₂")), "no input"),
        (lambda d: neurons.delete(d, chosen(d, "h₁", "h₂")), "y is not wired"),
        (lambda d: placing.place_neuron(d, "hidden"), "h₃ is not wired"),
        (lambda d: placing.place_neuron(d, "input"), "needs 2 inputs"),
        (lambda d: neurons.set_activation(d, keys(d, "h₁"), name="step"), "no slope"),
        (lambda d: weights.set_training(d, rule="perceptron"), "not step or sign"),
        (lambda d: neurons.set_activation(d, keys(d, "y"), name="softmax"), "always gives 1"),
        (lambda d: neurons.set_activation(d, keys(d, "y"), name="relu"), "cross-entropy"),
    ],
)
def test_each_problem_stops_training_and_its_fix_ends_it(edit, message):
    doc = edit(layered([2, 2, 1], loss="cross_entropy"))
    with pytest.raises(NnsimError, match=message):
        nnsim.train(doc, updates=1)
    assert nnsim.train(find_problems(doc)[0].fix.edit(doc), updates=1).updates == 1


def test_the_editor_refuses_what_is_past_the_limits():
    doc = layered([2, 2, 1])
    with pytest.raises(NnsimError, match="limit is 4,096"):
        neurons.resize(doc, doc.layers[1].keys, 2_000_000_000)


def random_edit(doc, random):
    some = [int(each) for each in random.permutation(list(doc.places))]
    role = str(random.choice(["input", "hidden", "hidden", "output"]))
    edits = [lambda: placing.place_neuron(doc, role), lambda: placing.place_layer(doc), lambda: data.fit_to_data(doc)]
    if len(some) > 3:
        layer = doc.layer_of(some[0])
        edits += [lambda: connect(doc, some[:1], some[1:2]), lambda: connect(doc, some[:2], some[2:4])] * 4
        edits += [
            lambda: neurons.delete(doc, Selection(frozenset(some[:1]))),
            lambda: neurons.resize(doc, layer.keys, len(layer) + 1),
            lambda: placing.wire_loose_ends(doc),
            lambda: clipboard.paste(doc, clipboard.extract(doc, Selection(frozenset(some[:3]))), (9, 9)),
            lambda: layout.tidy(doc),
        ]
    with contextlib.suppress(NnsimError):
        return edits[random.integers(len(edits))]()
    return doc


@given(seed=st.integers(0, 10**6))
def test_any_edits_leave_a_document_that_saves_and_keeps_its_weights(seed):
    random, doc = np.random.default_rng(seed), Document()
    for _ in range(25):
        before, doc = doc, random_edit(doc, random)
        shared = wires(before).keys() & wires(doc).keys()
        assert all(wires(doc)[wire] == wires(before)[wire] for wire in shared)
    assert encode(decode(encode(doc))) == encode(doc)
    source = list(doc.places)[:1]
    assert possible_targets(doc, source) == {each for each in doc.places if not refusal(doc, source, [each])}
    assert not any(values(weights.zero(doc, everything(doc))))


def test_a_new_neuron_does_not_copy_one_neighbours_skip_wire():
    doc = layered([2, 2, 1])
    doc = connect(doc, keys(doc, "x₂"), keys(doc, "y"))
    assert ("x₃", "y") not in wires(neurons.resize(doc, doc.layers[0].keys, 3))


def test_a_loop_stays_whole_and_delayed_as_its_layer_grows_splits_and_is_pasted():
    doc = layered([1, 2, 1], output="linear", data={"name": "waves", "size": 30})
    doc = connect(doc, keys(doc, "h₁", "h₂"), keys(doc, "h₁", "h₂"))
    doc = neurons.resize(doc, keys(doc, "h₁", "h₂"), 3)
    split = neurons.set_role(doc, key(doc, "h₃"), "output")
    pasted = clipboard.paste(doc, decode(encode(clipboard.extract(doc, chosen(doc, "h₁", "h₂")))), (0, 300))
    for result, delayed in ((doc, 9), (split, 9), (pasted, 13)):
        assert sum(c.wired.sum() for c in result.connections if c.delay) == delayed
        assert sum(c.wired.sum() for c in result.connections if not c.delay) == 6


def test_typed_rows_follow_the_network_when_an_output_goes_and_an_input_comes():
    doc = mazur()
    doc = neurons.delete(doc, Selection(frozenset([doc.neurons("output")[0].key])))
    doc = neurons.resize(doc, doc.layers[0].keys, 3)
    doc = find_problems(doc)[0].fix.edit(doc)
    assert (doc.data.table.inputs.tolist(), doc.data.table.targets.tolist()) == ([[0.05, 0.1, 0]], [[0.99]])
    assert not find_problems(decode(encode(doc)))


def test_a_word_that_is_made_a_hidden_neuron_is_saved_and_opens_again():
    doc = nnsim.load("next-word")
    word = doc.neurons("output")[5]
    opened = decode(encode(neurons.set_role(doc, word.key, "hidden")))
    assert word.name in [neuron.name for neuron in opened.neurons("hidden")]
