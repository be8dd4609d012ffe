from itertools import product

import numpy as np
import pytest
from builders import GATE_INPUTS, key, keys, layered, perceptron, random_graph, values
from hypothesis import given
from hypothesis import strategies as st

import nnsim
from nnsim import Document, NnsimError
from nnsim.engine.scores import finish, outcomes
from nnsim.model.edits import logic, neurons, placing
from nnsim.model.edits.collapse import collapse_linear, linear_neurons
from nnsim.model.edits.synthesis import build_from_truth_table, count_threshold_functions
from nnsim.model.edits.wires import connect, cut
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.problems import find_problems


def rows_of(inputs, levels=(0, 1)):
    return [list(row) for row in product(levels, repeat=inputs)]


def answers(doc):
    return finish(outcomes(doc)).y


def test_the_builder_is_right_for_all_256_functions_of_three_inputs():
    single = 0
    for table in product([0, 1], repeat=8):
        built = build_from_truth_table(perceptron(rows_of(3), table))
        assert tuple(answers(built)[:, 0]) == table
        assert not any(problem.blocks for problem in find_problems(built))
        single += not built.neurons("hidden")
    assert single == 104


def test_the_published_counts_of_threshold_functions():
    assert [count_threshold_functions(inputs) for inputs in (1, 2, 3, 4)] == [4, 14, 104, 1882]


@given(seed=st.integers(0, 10**6), low=st.sampled_from([0, -1]))
def test_five_inputs_get_one_unit_whenever_one_is_enough(seed, low):
    random, rows = np.random.default_rng(seed), np.array(rows_of(5, (low, 1)))
    separable = rows @ random.normal(size=5) > random.normal()
    targets = np.where(np.column_stack([separable, random.random(32) < 0.5]), 1, low)
    both = build_from_truth_table(perceptron(rows.tolist(), targets.tolist()))
    assert (answers(both) == targets).all()
    assert not build_from_truth_table(perceptron(rows.tolist(), targets[:, 0].tolist())).neurons("hidden")


def test_the_builder_copes_with_parity_and_refuses_what_it_cannot_do():
    parity = [sum(row) % 2 for row in rows_of(5)]
    assert answers(build_from_truth_table(perceptron(rows_of(5), parity)))[:, 0].tolist() == parity
    for doc, reason in ((perceptron([[0], [0]], [0, 1]), "same inputs"), (nnsim.load("circle"), "0s and 1s")):
        with pytest.raises(NnsimError, match=reason):
            build_from_truth_table(doc)


def one_gate(gate, inputs):
    doc = Document()
    for _ in range(inputs):
        doc = placing.place_neuron(doc, "input")
    doc = logic.add_gate(doc, gate, (200, 0))
    doc = connect(doc, range(inputs), [inputs])
    return decode(encode(find_problems(doc)[0].fix.edit(doc)))


@pytest.mark.parametrize("inputs", [1, 2, 3])
@pytest.mark.parametrize(
    ("gate", "rule"),
    [
        ("and", all),
        ("or", any),
        ("nand", lambda row: not all(row)),
        ("nor", lambda row: not any(row)),
        ("not", lambda row: not any(row)),
    ],
)
def test_a_gate_follows_its_wires(gate, rule, inputs):
    assert answers(one_gate(gate, inputs))[:, 0].tolist() == [rule(row) for row in rows_of(inputs)]


def test_a_gate_is_retuned_by_a_cut_but_not_by_other_edits():
    doc = cut(one_gate("and", 3), [(2, 3)])
    assert answers(doc)[:, 0].tolist() == [row[0] and row[1] for row in rows_of(3)]
    trained = nnsim.train(doc, epochs=1).document
    assert (
        values(neurons.add_neuron(trained, "hidden", (900, 0)))[: len(values(trained))]
        == values(trained)
        != values(doc)
    )


def test_softened_gates_approach_the_steps_as_the_gain_grows_and_harden_again():
    hard = nnsim.load("logic-gates")
    soft = decode(encode(logic.soften(hard)))
    errors = [np.abs(answers(logic.set_gain(soft, gain)) - answers(hard)).max() for gain in (4, 10, 30)]
    assert errors[0] > errors[1] > errors[2] < 1e-5
    assert not find_problems(soft)
    assert values(logic.harden(logic.set_gain(soft, 7.3))) == values(hard)


def test_a_wider_truth_table_keeps_its_targets():
    doc = placing.place_neuron(perceptron(GATE_INPUTS, [0, 1, 1, 0]), "input")
    doc = find_problems(doc)[0].fix.edit(doc)
    assert doc.data.table.targets[:, 0].tolist() == [0, 0, 1, 1, 1, 1, 0, 0]


def test_linear_layers_collapse_to_their_product():
    doc = layered([2, 5, 3, 1], "linear")
    product_of_all = np.linalg.multi_dot([connection.weights["value"] for connection in doc.connections])
    (only,) = collapse_linear(doc).connections
    assert only.weights["value"] == pytest.approx(product_of_all)


@given(seed=st.integers(0, 10**6))
def test_collapsing_never_changes_what_is_computed(seed):
    doc = random_graph(seed, ["linear", "linear", "tanh"], ["logistic"], "squared")
    result = collapse_linear(doc) if linear_neurons(doc) else doc
    assert not linear_neurons(result)
    assert answers(result) == pytest.approx(answers(doc))


def test_a_neuron_made_an_output_keeps_its_wires():
    doc = layered([2, 2, 1])
    result = neurons.set_role(doc, key(doc, "h₂"), "output")
    assert [neuron.key for neuron in result.neurons("output")] == keys(doc, "y", "h₂")
    assert nnsim.predict(result, [1, 2]).outputs[0] == pytest.approx(nnsim.predict(doc, [1, 2]).outputs[0])
