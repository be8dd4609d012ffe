"""Convolution and pooling against finite differences, and against loops that follow the definition."""

from dataclasses import replace

import numpy as np
import pytest
from builders import document, layered, random_maps, values
from hypothesis import given, settings
from hypothesis import strategies as st

import nnsim
from nnsim.data.sets import named_set
from nnsim.engine.network import Network
from nnsim.engine.survey import follow
from nnsim.engine.trainer import Trainer
from nnsim.explain.maps import MapWorking, receptive_fields
from nnsim.model.edits import data, maps, weights
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.flat import flat_values, flatten
from nnsim.model.problems import find_problems

seeds = st.integers(0, 10**6)


def by_definition(doc, picture):
    found = picture.reshape(doc.picture.image)
    for connection in doc.connections[:-1]:
        layer = doc.layer_by_id[connection.target]
        window, result = layer.window, np.zeros(layer.image)
        padded = np.pad(found, [(0, 0), *[(window.padding,) * 2] * 2])
        for index, row, column in np.ndindex(layer.image):
            top, left = row * window.stride, column * window.stride
            patch = padded[:, top : top + window.size, left : left + window.size]
            if window.pools:
                result[index, row, column] = (np.max if window.kind == "max_pool" else np.mean)(patch[index])
            else:
                kernels = connection.weights["value"][:, index]
                result[index, row, column] = np.tanh((patch * kernels).sum() + layer.bias["value"][index])
        found = result
    scores = np.exp(found.ravel() @ doc.connections[-1].weights["value"] + doc.layers[-1].bias["value"])
    return scores / scores.sum()


@settings(max_examples=40)
@given(seed=seeds)
def test_the_forward_pass_follows_the_definition(seed):
    doc = random_maps(seed)
    picture = doc.data.table.inputs[0]
    assert nnsim.predict(doc, picture).outputs == pytest.approx(by_definition(doc, picture))


@settings(max_examples=40)
@given(seed=seeds)
def test_an_update_follows_the_finite_difference_gradient(seed):
    doc = random_maps(seed, batch="all", learning_rate=1)
    network, table = Network(doc), doc.data.table
    numerical = np.zeros_like(network.parameters)
    for index in np.flatnonzero(flatten(doc, doc.trained)):
        for side in (1, -1):
            network.parameters[index] += side * 1e-6
            loss = -(table.targets * np.log(network.forward(table.inputs).y)).sum() / len(table)
            numerical[index] += side * loss / 2e-6
            network.parameters[index] -= side * 1e-6
    step = flat_values(doc) - flat_values(nnsim.train(doc, updates=1).document)
    assert step == pytest.approx(numerical, rel=1e-5, abs=1e-6)


@given(seed=seeds, precision=st.sampled_from(["float32", "float64"]))
def test_saving_half_way_changes_nothing(seed, precision):
    doc = random_maps(seed, optimizer="adam", batch=2, shift=1, schedule="cosine", epochs=5, precision=precision)
    reopened = decode(encode(nnsim.train(doc, updates=3).document))
    assert values(nnsim.train(reopened, updates=3).document) == values(nnsim.train(doc, updates=6).document)


@given(seed=seeds)
def test_a_pixel_depends_on_nothing_outside_its_receptive_field(seed):
    doc = random_maps(seed)
    layer, picture = doc.layers[-2], doc.data.table.inputs[0]
    row, column = (side - 1 for side in layer.image[1:])
    top, left, height, width = receptive_fields(doc, layer, row, column)["x"]
    inside = np.zeros(doc.picture.image, bool)
    inside[:, max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)] = True
    before, after = (
        MapWorking(doc, follow(doc, each), layer.keys[0]) for each in (picture, np.where(inside.ravel(), picture, 9))
    )
    assert after.output[row, column] == pytest.approx(before.output[row, column])
    assert before.contributions().sum(axis=0) + before.bias == pytest.approx(before.net_input)


def test_a_shift_moves_the_picture_whole_and_no_further_than_asked():
    dot = np.eye(1, 35, 17).tolist()
    keys = {
        "layers": [{"id": "x", "shape": [1, 5, 7], "role": "input"}, {"id": "y", "shape": [1], "role": "output"}],
        "connections": [{"from": "x", "to": "y"}],
    }
    trainer = Trainer(document(**keys, data={"inputs": dot, "targets": [[1]]}, training={"shift": 1}))
    seen = {tuple(np.argwhere(trainer.traced_update().inputs.reshape(5, 7)).ravel()) for _ in range(80)}
    assert seen == {(row, column) for row in (1, 2, 3) for column in (2, 3, 4)}


def test_half_way_through_a_cosine_schedule_a_step_is_half_as_long():
    doc = nnsim.train(layered([2, 2, 1], batch="all", epochs=4, schedule="cosine"), updates=2).document
    constant = weights.set_training(doc, schedule="constant")
    slow, full = (flat_values(nnsim.train(each, updates=1).document) - flat_values(doc) for each in (doc, constant))
    assert slow == pytest.approx(full / 2)


def test_lenet5_has_its_published_shapes_and_opens_trained():
    doc = nnsim.load("lenet5")
    assert [layer.size for layer in doc.layers] == [1024, 4704, 1176, 1600, 400, 120, 84, 10]
    assert doc.parameter_count == 61_706
    assert (len(doc.data.table), doc.data.table.test.sum()) == (5000, 1000)
    assert nnsim.train(doc, updates=0).test_accuracy >= 0.975


def test_a_window_that_does_not_fit_has_a_fix():
    doc = maps.set_window(nnsim.load("lenet5"), "c3", size=20)
    problem = find_problems(doc)[0]
    assert problem.message == "A window of 20×20 does not fit in maps of 14×14."
    while problems := find_problems(doc):
        doc = problems[0].fix.edit(doc)
    assert len(nnsim.predict(doc, doc.data.table.inputs[0]).outputs) == 10


def test_new_outputs_learn_another_task_from_frozen_features():
    start = nnsim.load("lenet5")
    doc = maps.new_output(data.choose_data(start, replace(named_set("fashion"), test_share=0.05)))
    result = nnsim.train(weights.set_training(doc, shift=0), updates=120)
    for before, after in zip(start.connections[:-1], result.document.connections, strict=False):
        assert np.array_equal(before.weights["value"], after.weights["value"])
    assert result.test_accuracy > 0.4


def test_fitting_trained_maps_to_other_classes_keeps_what_they_learned():
    start = nnsim.load("lenet5")
    table = start.data.table
    doc = data.fit_to_data(data.choose_data(start, replace(table, classes=("even", "odd"), targets=table.targets % 2)))
    assert doc.names(neuron.key for neuron in doc.neurons("output")) == ["even", "odd"]
    assert not find_problems(doc)
    for before, after in zip(start.connections[:-1], doc.connections, strict=False):
        assert np.array_equal(before.weights["value"], after.weights["value"])


def test_a_kernel_that_leaves_nothing_to_pool_is_the_one_that_is_fixed():
    doc = maps.set_window(nnsim.load("convolution"), "c", size=32)
    assert find_problems(doc)[0].fix.edit(doc).layer_by_id["p"].image == (1, 9, 9)
