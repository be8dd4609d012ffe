import io
from pathlib import Path

import numpy as np
import pytest
from arithmetic import check
from builders import (
    GATE_INPUTS,
    keys,
    layered,
    mazur,
    perceptron,
    random_graph,
    random_loops,
    random_maps,
    small_captioner,
    values,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import nnsim
from nnsim.data.sets import named_set
from nnsim.engine.scores import finish
from nnsim.engine.survey import follow
from nnsim.engine.timeline import Timeline
from nnsim.engine.trainer import Trainer
from nnsim.explain.chain_rule import chain_rule
from nnsim.explain.numbers import PassNumbers
from nnsim.explain.steps import MOST_ROWS
from nnsim.explain.worked_table import review, write_table
from nnsim.explain.working import Working
from nnsim.maths.equations import Number, written
from nnsim.model.edits import neurons
from nnsim.model.edits.conventions import PRESETS
from nnsim.model.edits.data import choose_data
from nnsim.model.edits.layout import set_view
from nnsim.ops.activations import ACTIVATIONS

HIDDEN = [name for name, kind in ACTIVATIONS.items() if not kind.threshold and name != "softmax"]
views = st.fixed_dictionaries(
    {
        "offset": st.sampled_from(["bias", "threshold"]),
        "delta": st.sampled_from(["gradient", "negative", "error"]),
        "rate": st.sampled_from(["eta", "alpha"]),
    }
)
methods = st.fixed_dictionaries(
    {
        "optimizer": st.sampled_from(["sgd", "sgd", "adam"]),
        "momentum": st.sampled_from([0.0, 0.9]),
        "batch": st.sampled_from([1, 1, 2, 5]),
        "reduction": st.sampled_from(["mean", "sum"]),
        "l1": st.sampled_from([0.0, 0.0, 0.01]),
        "l2": st.sampled_from([0.0, 0.0, 0.1]),
    }
)
endings = st.sampled_from(
    [(loss, outputs) for loss in ("half_squared", "squared") for outputs in (HIDDEN, ["softmax", "tanh"])]
    + [("cross_entropy", ["logistic", "unit_tanh"]), ("cross_entropy", ["softmax", "logistic"])]
)


def working_of(doc, updates=0, example=0):
    trace = Trainer(nnsim.train(doc, updates=updates).document).traced_update()
    return Working.of_update(trace, doc, example % len(trace.rows))


def equations_of(working):
    assert all(len(step.equations) <= MOST_ROWS and step.sentence.endswith(".") for step in working.steps)
    return [each for step in working.steps for each in step.equations]


@settings(max_examples=150)
@given(seed=st.integers(0, 10**6), ending=endings, method=methods, view=views, updates=st.integers(0, 2))
def test_each_equation_of_backpropagation_gives_its_result(seed, ending, method, view, updates):
    doc = set_view(random_graph(seed, HIDDEN, ending[1], ending[0], learning_rate=0.01, **method), **view)
    working = working_of(doc, updates, seed)
    check(equations_of(working))
    rows = chain_rule(working.numbers, working.numbers.wires_into(working.numbers.outputs[0])[0])
    check(rows)
    assert rows[-1].result[0].value == pytest.approx(rows[-2].result[0].value, rel=1e-4, abs=1e-6)


@settings(max_examples=80)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(1, 7), st.integers(1, 5)),
    rule=st.sampled_from(["perceptron", "perceptron_margin"]),
    activation=st.sampled_from(["step", "sign"]),
    at_zero=st.sampled_from(["fires", "silent"]),
    batch=st.sampled_from([1, 1, 3, 8]),
    view=views,
)
def test_each_equation_of_the_perceptron_gives_its_result(seed, shape, rule, activation, at_zero, batch, view):
    random = np.random.default_rng(seed)
    inputs, targets = random.integers(-2, 3, (8, shape[0])) / 2, random.integers(0, 2, (8, shape[1]))
    doc = perceptron(
        inputs.tolist(), targets.tolist(), None, 0, activation, at_zero, rule=rule, batch=batch, learning_rate=0.1
    )
    check(equations_of(working_of(set_view(doc, **view), seed % 5, seed)), at_zero == "fires")


@pytest.mark.parametrize("name", ["spirals", "penguins", "rosenblatt"])
def test_long_sums_fold_and_large_layers_step_as_a_whole(name):
    working = working_of(nnsim.load(name), 3)
    check(equations_of(working))
    assert len(working.steps) < 70
    assert max(len(written(each.terms, 4)) for each in equations_of(working)) < 125


def test_the_working_holds_every_number_of_mazurs_example():
    results = {
        each.formula.split(" = ")[0].split(" ← ")[0]: written(each.result, 6)
        for each in equations_of(working_of(mazur()))
    }
    assert (
        results.items()
        >= {
            "a(h₁)": "0.3775",
            "h₁": "0.59327",
            "y₁": "0.751365",
            "y₂": "0.772928",
            "E": "0.298371",
            "δ(y₁)": "0.138499",
            "∂E/∂w(h₁ → y₁)": "0.082167",
            "∂E/∂w(x₁ → h₁)": "0.000439",
            "w(h₁ → y₁)": "0.358916",
            "w(x₁ → h₁)": "0.149781",
            "E after": "0.291028",
        }.items()
    )


@given(view=views)
def test_notation_changes_only_the_display(view):
    doc = layered([2, 2, 1], loss="squared")
    assert values(nnsim.train(set_view(doc, **view), updates=9).document) == values(
        nnsim.train(doc, updates=9).document
    )


def test_the_preset_with_alpha_drops_the_two():
    doc = PRESETS["error"].apply(nnsim.load("delta-rule"))
    update = next(step for step in working_of(doc).steps if step.phase == "Update").equations[0]
    y = 1 / (1 + np.exp(-0.6))
    assert (update.formula, doc.training.loss) == ("w(x₁ → AND) ← w + α δ x₁", "squared")
    assert update.result[0].value == pytest.approx(0.2 + 1 * (1 - y) * y * (1 - y))


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_still_learns_and(name):
    doc = PRESETS[name].apply(perceptron(GATE_INPUTS, [0, 0, 0, 1]))
    assert (PRESETS[name].holds_in(doc), nnsim.train(doc).status) == (True, "converged")


def test_a_small_number_never_shows_as_zero():
    assert [Number(value).text(4) for value in (-0.00002345, 1e-17, 0.00012)] == ["(−2.35e−5)", "0", "0.0001"]


def test_the_table_of_a_batch_has_a_row_for_each_example():
    doc = layered([2, 2, 1], data={"name": "xor"}, batch="all", shuffle=False)
    header, *rows = nnsim.trace(doc, updates=2)
    column = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert (column["update"], column["example"]) == ((1,) * 4 + (2,) * 4, (1, 2, 3, 4) * 2)
    assert column["y"][:4] == pytest.approx([nnsim.predict(doc, row).outputs[0] for row in GATE_INPUTS])
    assert column["w(x₁ → h₁)"][2:4] == (values(doc)[0], values(nnsim.train(doc, updates=1).document)[0])


def test_a_name_is_never_a_spreadsheet_formula():
    doc, text = nnsim.load("perceptron"), io.StringIO()
    write_table(nnsim.trace(neurons.rename(doc, *keys(doc, "x₁"), '=1+1,"x"'), updates=1), text)
    assert ',"\'=1+1,""x""",' in text.getvalue()


@settings(max_examples=40)
@given(seed=st.integers(0, 10**6), method=methods, view=views)
def test_each_equation_of_a_convolutional_network_gives_its_result(seed, method, view):
    check(equations_of(working_of(set_view(random_maps(seed, **method), **view), 1, seed)))


def test_a_kernels_numbers_point_at_no_wire():
    document = random_maps(0)
    terms = [term for each in equations_of(working_of(document, 1, 0)) for term in (*each.terms, *each.result)]
    wires = {term.about for term in terms if isinstance(term, Number) and term.about and term.about[0] is not None}
    assert all(document.parameter(*wire) is not None for wire in wires)


@settings(max_examples=25)
@given(
    seed=st.integers(0, 10**6), every_step=st.booleans(), view=views, method=methods, clip=st.sampled_from([None, 0.1])
)
def test_every_equation_through_time_works_out(seed, every_step, view, method, clip):
    working = working_of(set_view(random_loops(seed, every_step, **method, clip=clip), **view), 1, seed)
    check(equations_of(working))
    wire = working.numbers.wires_into(working.numbers.outputs[0])[-1]
    summed, nudged = (each.result[0].value for each in chain_rule(working.numbers, wire))
    assert summed == pytest.approx(nudged, rel=1e-4, abs=1e-7)


@pytest.mark.parametrize("first_step", [True, False])
def test_every_equation_of_a_caption_works_out(first_step):
    check(equations_of(working_of(small_captioner(first_step, clip=1), 1, 1)))


def test_the_worked_table_has_a_row_for_each_sequence():
    doc = random_loops(1, True)
    header, *rows = nnsim.trace(doc, updates=1)
    assert [row[header.index("sequence")].count(",") + 1 for row in rows] == doc.data.table.sequences.lengths.tolist()
    assert np.mean([row[header.index("E")] for row in rows]) == pytest.approx(nnsim.train(doc, updates=0).train_loss)


def test_the_worked_table_leaves_out_updates_from_before_the_data_became_sequences():
    rows = layered([1, 2, 1], data={"name": "sine"}, batch=20)
    trained = nnsim.train(rows, updates=1).document
    series = choose_data(trained, named_set("waves"))
    timeline = Timeline.starting_at(rows).trained(trained).edited(series, "Choose data")
    found = finish(review(nnsim.train(series, updates=1).document, timeline, 100, None))
    assert {(row[0], len(row)) for row in found.rows} == {(2, len(found.header))}


def test_the_working_of_a_typed_input_passes_over_maps_that_are_not_wired():
    doc = nnsim.load(Path(__file__).parents[1] / "fixtures" / "format-1" / "unfinished.nnsim")
    steps = Working.of_pass(PassNumbers(doc, follow(doc, np.zeros(2)))).steps
    assert {name for step in steps[1:] for name in doc.names(step.neurons)} == {"h₁", "h₂"}
