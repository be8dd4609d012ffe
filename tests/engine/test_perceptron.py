from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from builders import GATE_INPUTS, layered, perceptron, values
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

import nnsim
from nnsim.engine.scores import finish
from nnsim.engine.separability import find_conflict, mistake_bound
from nnsim.engine.timeline import Timeline
from nnsim.explain.verdict import judge, recall_best
from nnsim.model.edits import weights
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode

FOUR_POINTS = [[2, 2], [1, -2], [-2, 2], [-1, 1]]
tenths = st.integers(-20, 20).map(lambda n: Fraction(n, 10))


@pytest.mark.parametrize(
    ("doc", "updates", "expected"),
    [
        (
            perceptron(GATE_INPUTS, [0, 0, 0, 1], [0.3, -0.1], -0.2, learn_bias=False, learning_rate=0.1),
            20,
            [0.1, 0.1, -0.2],
        ),
        (perceptron(FOUR_POINTS, [0, 1, 0, 1]), 12, [-2, -3, 1]),
        (perceptron(GATE_INPUTS, [-1, -1, -1, 1], activation="sign"), 24, [4, 2, -6]),
        (perceptron([[3, 3], [4, 3], [1, 1]], [1, 1, -1], activation="sign", rule="perceptron_margin"), 18, [1, 1, -3]),
    ],
    ids=["Negnevitsky", "Hagan", "signs", "Li Hang"],
)
def test_textbook_runs(doc, updates, expected):
    result = nnsim.train(doc)
    assert (result.status, result.updates, result.train_accuracy) == ("converged", updates, 1)
    assert values(result.document)[:2] + values(result.document)[-1:] == expected


def exact_run(rows, targets, w, rate, batch, rule, low, fires_at_zero, updates):
    rows = [[*row, 1] for row in rows]
    batches = [range(start, min(start + batch, len(rows))) for start in range(0, len(rows), batch)]
    for update in range(updates):
        errors = {}
        for index in batches[update % len(batches)]:
            a = sum(weight * x for weight, x in zip(w, rows[index], strict=True))
            y, sign = 1 if a > 0 or (a == 0 and fires_at_zero) else low, 1 if targets[index] > 0 else -1
            errors[index] = (1 if sign > 0 else low) - y if rule == "perceptron" else sign * (sign * a <= 0)
        w = [weight + rate * sum(e * rows[index][i] for index, e in errors.items()) for i, weight in enumerate(w)]
    return w


@settings(max_examples=200)
@given(
    examples=st.lists(
        st.tuples(st.lists(tenths, min_size=2, max_size=2), st.sampled_from([-1, 0, 1, 2])), min_size=2, max_size=6
    ),
    start=st.lists(tenths, min_size=3, max_size=3),
    rate=st.sampled_from([Fraction(1, 10), Fraction(1, 4), Fraction(3, 10), Fraction(1)]),
    batch=st.integers(1, 3),
    rule=st.sampled_from(["perceptron", "perceptron_margin"]),
    activation=st.sampled_from(["step", "sign"]),
    at_zero=st.sampled_from(["fires", "silent"]),
)
def test_runs_on_short_decimals_equal_exact_fractions(examples, start, rate, batch, rule, activation, at_zero):
    rows, targets = zip(*examples, strict=True)
    floats, (*w, b) = [list(map(float, row)) for row in rows], map(float, start)
    doc = perceptron(floats, targets, w, b, activation, at_zero, rule=rule, batch=batch, learning_rate=float(rate))
    result = nnsim.train(doc, updates=60)
    low = 0 if activation == "step" else -1
    expected = exact_run(rows, targets, start, rate, batch, rule, low, at_zero == "fires", result.updates)
    assert values(result.document)[:2] + values(result.document)[-1:] == list(map(float, expected))


@pytest.mark.parametrize(("inputs", "separable"), [(2, 14), (3, 104)])
def test_how_many_boolean_functions_one_unit_computes(inputs, separable):
    rows = [list(row) for row in product([0, 1], repeat=inputs)]
    tables = list(product([0, 1], repeat=len(rows)))
    statuses = Counter(nnsim.train(perceptron(rows, table), epochs=30).status for table in tables)
    assert statuses == {"converged": separable, "not_separable": len(tables) - separable}


@pytest.mark.parametrize(
    ("targets", "bias", "at_zero", "status"),
    [
        ([0, 0, 0, 1], 0.2, "fires", "not_separable"),
        ([0, 1, 1, 1], 0, "fires", "not_separable"),
        ([0, 1, 1, 1], 0, "silent", "limit"),
        ([1, 0, 0, 0], 0, "fires", "limit"),
        ([0, 0, 0, 1], -0.2, "fires", "limit"),
    ],
)
def test_the_proof_respects_a_frozen_bias_and_the_rule_at_zero(targets, bias, at_zero, status):
    doc = perceptron(GATE_INPUTS, targets, bias=bias, at_zero=at_zero, learn_bias=False)
    assert nnsim.train(doc, updates=1).status == status


def test_the_proof_respects_cut_wires_and_checks_every_unit():
    assert nnsim.train(perceptron(GATE_INPUTS, [0, 0, 0, 1], [0, None]), epochs=2).status == "not_separable"
    half_adder = perceptron(GATE_INPUTS, [[0, 0], [0, 1], [0, 1], [1, 0]])
    conflict = finish(find_conflict(half_adder))
    assert (half_adder.neuron(conflict.unit).name, conflict.meeting.tolist()) == ("y₂", [0.5, 0.5])


def test_a_narrow_gap_is_not_called_inseparable():
    assert nnsim.train(perceptron([[0], [1], [1.000001], [2]], [0, 0, 1, 1]), epochs=3).status == "limit"


@pytest.mark.parametrize("seed", range(5))
def test_the_margin_is_a_support_vector_machines_and_bounds_the_mistakes(seed):
    points = np.random.default_rng(seed).normal(size=(25, 2))
    points = points[np.abs(points @ [1, -2] + 0.5) > 0.3]
    labels = (points @ [1, -2] + 0.5 > 0).astype(int)
    doc = perceptron(points.tolist(), labels.tolist())
    radius, margin = finish(mistake_bound(doc))
    signed = np.column_stack([points, np.ones(len(points))]) * (2 * labels[:, None] - 1)
    machine = SVC(kernel="linear", C=1e9, tol=1e-9).fit(
        np.vstack([signed, -signed]), [1] * len(signed) + [0] * len(signed)
    )
    assert margin == pytest.approx(1 / np.linalg.norm(machine.coef_), rel=1e-4)
    assert 0 < nnsim.train(doc).document.progress.all_mistakes <= (radius / margin) ** 2


def test_the_best_weights_so_far_can_be_recalled_even_after_saving():
    doc = layered([2, 1], output="step", data={"name": "moons", "size": 40, "test_share": 0}, rule="perceptron")
    seen = [nnsim.train(doc, updates=count).train_accuracy for count in range(1, 81)]
    trained = decode(encode(nnsim.train(doc, updates=80).document))
    assert nnsim.train(recall_best(trained), updates=0).train_accuracy == max(seen)


def test_an_edit_during_a_pass_does_not_pass_for_convergence():
    solved = nnsim.train(perceptron(GATE_INPUTS, [0, 1, 1, 1])).document
    spoilt = weights.set_parameters(nnsim.train(solved, updates=1).document, {(None, 2): 5})
    assert nnsim.train(spoilt, updates=3).status == "limit"


def test_hidden_units_stay_fixed_and_can_make_xor_separable():
    doc = layered([2, 6, 1], "tanh", "step", {"name": "xor"}, rule="perceptron", epochs=5000)
    doc = weights.reseed(doc, 1)
    result = nnsim.train(doc)
    assert (result.status, result.parameters) == ("converged", 7)
    assert values(result.document)[:12] == values(doc)[:12]


def test_xor_is_shown_to_loop():
    doc = nnsim.train("xor", epochs=4).document
    message = finish(judge(doc, Timeline.starting_at(doc))).message
    assert (
        message == "No line separates these: the classes' hulls overlap at (0.5, 0.5). The weights repeat every epoch."
    )


def test_rosenblatts_machine_learns_its_letters():
    result = nnsim.train("rosenblatt")
    assert (result.status, result.test_accuracy >= 0.95) == ("converged", True)
