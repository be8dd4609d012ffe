"""Sequences against finite differences, single steps, and numbers from PyTorch."""

import numpy as np
import pytest
from builders import document, random_loops, small_captioner, values
from hypothesis import given, settings
from hypothesis import strategies as st

import nnsim
from nnsim.data.passage import row_passage, typed_passage
from nnsim.data.words import as_text
from nnsim.engine.network import Network
from nnsim.engine.reading import continued
from nnsim.engine.scores import Scorer, finish
from nnsim.explain.fading import fading_gradient, other_kinds
from nnsim.model.edits.sequences import count_words_only
from nnsim.model.edits.weights import set_training
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.flat import flat_values, flatten


def step_taken(doc):
    return flat_values(doc) - flat_values(nnsim.train(doc, updates=1).document)


def check_gradient(doc):
    network, scorer = Network(doc), Scorer(doc)
    numerical = np.zeros_like(network.parameters)
    for index in np.flatnonzero(flatten(doc, doc.trained)):
        for side in (1, -1):
            network.parameters[index] += side * 1e-6
            numerical[index] += side * finish(scorer.score(network, scorer.train)).loss / 2e-6
            network.parameters[index] -= side * 1e-6
    assert step_taken(set_training(doc, learning_rate=1)) == pytest.approx(numerical, rel=1e-5, abs=1e-6)


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6), every_step=st.booleans())
def test_the_gradient_through_delayed_wires_and_ragged_batches(seed, every_step):
    check_gradient(random_loops(seed, every_step))


@settings(max_examples=4)
@given(seed=st.integers(0, 10**6), first_step=st.booleans())
def test_the_gradient_from_a_caption_back_into_its_picture(seed, first_step):
    check_gradient(small_captioner(first_step, seed=seed))


@pytest.mark.parametrize("first_step", [True, False])
def test_the_gradient_through_gates_that_a_picture_feeds(first_step):
    doc = other_kinds(small_captioner(first_step))["LSTM"]
    assert Network(doc).side_by_side(Network(doc).sequence_graph).gates
    check_gradient(doc)


@given(seed=st.integers(0, 10**6), every_step=st.booleans())
def test_a_ragged_batch_has_the_loss_of_its_sequences_taken_a_step_at_a_time(seed, every_step):
    doc = random_loops(seed, every_step)
    network, table, total = Network(doc), doc.data.table, 0.0
    for row in range(len(table)):
        state, outputs, span = None, [], table.sequences.span(row)
        for step in table.sequences.values[span]:
            activity = network.forward(step[None], state)
            state, outputs = activity.values, [*outputs, activity.y[0]]
        misses = np.array(outputs) - table.targets[span] if every_step else outputs[-1] - table.targets[row]
        total += (misses**2).sum() / 2
    assert nnsim.train(doc, updates=0).train_loss == pytest.approx(total / len(table))


def test_three_updates_give_what_pytorch_does():
    loop = [[-0.433, 0.479, -0.649], [-0.566, -0.253, 0.658], [0.545, 0.181, 0.062]]
    doc = document(
        layers=[
            {"id": "x", "shape": [1], "role": "input"},
            {"id": "h", "shape": [3], "activation": "tanh", "bias": [-0.011, -0.627, -0.274]},
            {"id": "y", "shape": [1], "activation": "logistic", "bias": [-0.063], "role": "output"},
        ],
        connections=[
            {"from": "x", "to": "h", "weights": [[-0.727, -0.098, -0.422]]},
            {"from": "h", "to": "h", "weights": loop, "delay": 1},
            {"from": "h", "to": "y", "weights": [[0.333], [0.087], [-0.714]]},
        ],
        data={"sequences": [[[1], [0]], [[1], [1], [0], [1]], [[0], [1], [1]]], "targets": [[1], [1], [0]]},
        training={"batch": "all", "shuffle": False, "learning_rate": 0.5},
    )
    result = nnsim.train(doc, updates=3)
    assert result.train_loss == pytest.approx(0.1103186674668097, rel=1e-12)
    assert values(result.document)[3:5] == pytest.approx([-0.43025343735947513, 0.4819290719359528], rel=1e-12)


def test_clipping_shortens_the_gradient_and_keeps_its_direction():
    whole = step_taken(random_loops(3, True, learning_rate=1))
    assert step_taken(random_loops(3, True, learning_rate=1, clip=0.01)) == pytest.approx(
        0.01 * whole / np.linalg.norm(whole)
    )
    assert step_taken(random_loops(3, True, learning_rate=1, clip=1e6)).tolist() == whole.tolist()


@pytest.mark.parametrize("weight", [0.5, 2.0])
def test_the_gradient_changes_by_the_loop_weight_at_each_step(weight):
    doc = document(
        layers=[{"id": "x", "shape": [1], "role": "input"}, {"id": "y", "shape": [1], "role": "output"}],
        connections=[{"from": "x", "to": "y"}, {"from": "y", "to": "y", "weights": [[weight]], "delay": 1}],
        data={"sequences": [[[1]] * 9], "targets": [[3]]},
    )
    sizes = fading_gradient(doc, row_passage(doc.data.table, 0))
    assert sizes / sizes[-1] == pytest.approx(weight ** np.arange(8, -1, -1))


@pytest.mark.parametrize(
    "make", [lambda: random_loops(2, True, batch=3, shuffle=True), lambda: nnsim.load("next-word")]
)
def test_a_run_resumes_from_its_file(make):
    halfway = decode(encode(nnsim.train(make(), updates=5).document))
    assert values(nnsim.train(halfway, updates=6).document) == values(nnsim.train(make(), updates=11).document)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_text_lessons_learn_from_new_weights(seed):
    assert nnsim.predict(nnsim.train("next-word", seed=seed).document, "The cat chased the").label == "mouse"
    assert nnsim.train("sentiment", seed=seed).test_accuracy >= 0.95


def test_counting_words_cannot_tell_a_review_from_its_opposite():
    recurrent = nnsim.load("sentiment")
    counting = nnsim.train(count_words_only(recurrent), epochs=8)
    pair = "not dull, but charming", "not charming, but dull"
    assert [nnsim.predict(recurrent, each).label for each in pair] == ["favourable", "unfavourable"]
    first, second = (nnsim.predict(counting.document, each).outputs for each in pair)
    assert first == pytest.approx(second, abs=1e-4)
    assert counting.test_accuracy < 0.7


def test_generation_is_fixed_at_temperature_0_and_varied_above():
    doc = nnsim.load("next-word")

    def generated(start, temperature, seed):
        return as_text(finish(continued(doc, typed_passage(doc.data.table, start), temperature, seed)).labels, "word")

    assert {generated("The dog chased", 0, seed) for seed in range(3)} == {"the dog chased the cat."}
    assert len({generated("The", 1, seed) for seed in range(10)}) > 4


def test_the_shipped_captioner_gets_unseen_pictures_exactly_right():
    doc = nnsim.load("captions")
    scorer = Scorer(doc)
    assert finish(scorer.score(Network(doc), scorer.test)).accuracy >= 0.95
    assert doc.progress.epoch * len(scorer.train) <= 140_000
