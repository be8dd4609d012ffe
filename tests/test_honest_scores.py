"""No score flatters: what is tested on was never trained on, and only real answers count."""

import json
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pytest
from builders import GATE_INPUTS, document, garden, layered_keys

import nnsim
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.data.preparation import preparation
from nnsim.data.sequence_tables import text_table
from nnsim.data.sets import named_set
from nnsim.engine.scores import finish, outcomes
from nnsim.model.edits import data, maps, weights
from nnsim.model.edits.fitting_network import network_for, with_own_network
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode


def csv_of(rows, header):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def imported(text, seed=0, **changes):
    return prepare(replace(read_plan(text.encode(), Options()), **changes), "rows.csv", seed).table


def with_set(doc, **settings):
    return data.choose_data(doc, replace(doc.data.source, **settings))


def rows_of(doc, *, test):
    table = doc.data.table
    return {row.tobytes() for row in table.inputs[table.test == test]}


def always_saying(word, text):
    vocabulary = ["‹?›", "‹end›", "a", "b"]
    keys = layered_keys([4, 4], output="softmax", data={"text": text, "vocabulary": vocabulary}, loss="cross_entropy")
    keys["connections"][0]["weights"] = np.zeros((4, 4)).tolist()
    keys["layers"][1]["bias"] = [3 * (each == word) + (each == "b") for each in vocabulary]
    return document(**keys)


@pytest.mark.parametrize(("word", "right"), [("‹?›", 1 / 5), ("‹end›", 0), ("a", 2 / 5)])
def test_only_known_words_are_right_answers(word, right):
    assert nnsim.train(always_saying(word, "b a kiwi a lime b"), updates=0).train_accuracy == right


@pytest.mark.parametrize("between", [" ", "\n"])
def test_words_that_never_recur_score_nothing(between):
    words = between.join("".join(letters) for letters in product("abcdefghi", repeat=3))
    assert nnsim.train(network_for(text_table(words, "word", 0.1), ""), epochs=2).train_accuracy == 0


@pytest.mark.parametrize("settings", [{"seed": 1}, {"test_share": 0.6}, {"seed": 2, "test_share": 0.5}])
def test_another_split_never_tests_on_trained_rows(settings):
    lenet = nnsim.load("lenet5")
    changed = with_set(lenet, **settings)
    assert rows_of(changed, test=True) <= rows_of(lenet, test=True)
    assert changed.data.table.test.sum() > 150
    assert np.array_equal(decode(encode(changed)).data.table.test, changed.data.table.test)
    for start_again in (weights.replay, partial(weights.reseed, seed=0)):
        assert start_again(changed).data.table.test.mean() == changed.data.source.test_share


def test_what_was_trained_on_is_remembered_through_other_data_and_under_frozen_weights():
    trained = nnsim.train("penguins", epochs=2).document
    away = data.choose_data(trained, named_set("iris"))
    back = data.choose_data(away, replace(trained.data.source, seed=5))
    frozen = with_set(weights.reseed(maps.new_output(trained), 3), seed=5)
    for doc in (back, frozen, with_set(weights.replay(weights.restart(trained)), seed=5)):
        assert set() < rows_of(doc, test=True) <= rows_of(trained, test=True)


def test_another_split_keeps_the_scaling():
    trained = nnsim.train("penguins", epochs=20).document
    changed, bird = decode(encode(with_set(trained, seed=4))), [48, 15, 220, 5400]
    assert nnsim.predict(changed, bird) == nnsim.predict(trained, bird)


@pytest.mark.parametrize("own", [False, True])
def test_a_split_changed_by_hand_in_the_file_tests_on_no_trained_row(own):
    start = network_for(imported(garden()), "") if own else nnsim.load("penguins")
    trained = nnsim.train(start, epochs=1).document
    saved = json.loads(encode(trained))
    saved["data"] |= {"test_rows": list(range(0, 80, 2))} if own else {"seed": 9}
    assert set() < rows_of(decode(json.dumps(saved).encode()), test=True) < rows_of(trained, test=True)


def test_copies_of_a_row_stay_together():
    random = np.random.default_rng(0)
    rows = np.column_stack([random.normal(size=(100, 6)).round(2), random.integers(2, size=100)]).repeat(3, axis=0)
    doc = network_for(imported(csv_of(random.permutation(rows), "a,b,c,d,e,f,coin")), "")
    assert rows_of(doc, test=True).isdisjoint(rows_of(doc, test=False))
    assert (doc.data.table.test.sum(), nnsim.train(doc).test_accuracy < 0.7) == (75, True)


def test_copies_of_a_sentence_stay_together():
    lines = [f"this is what number {word} had to say,{len(word) % 2}" for word in map(str, range(5, 45))] * 3
    table = imported("\n".join(["text,label", *lines]))
    texts = np.array(table.sequences.texts)
    assert table.test.any() and set(texts[table.test]).isdisjoint(texts[~table.test])
    assert not text_table("".join(f"Line {n} is here. " for n in range(40)) * 2, "word", 0.1).test.any()


def test_repeats_of_a_few_possible_cases_fall_on_both_sides():
    doc = network_for(imported(csv_of([(a, b, a ^ b) for a, b in GATE_INPUTS] * 20, "a,b,class")), "")
    assert (doc.data.table.test.sum(), nnsim.train(doc).test_accuracy) == (20, 1)


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_dated_table_is_tested_on_its_latest_rows(newest_first):
    walks = np.random.default_rng(0).normal(size=(200, 3)).cumsum(axis=0).round(2)
    rows = [(day, *row) for day, row in zip(np.datetime64("2020-01-01") + np.arange(200), walks, strict=True)]
    table = imported(csv_of(rows[::-1] if newest_first else rows, "date,a,b,c"))
    assert np.flatnonzero(table.test[::-1] if newest_first else table.test).tolist() == list(range(150, 200))
    assert "the latest rows held out" in preparation(table)


def test_a_kept_network_reads_a_new_file_as_it_read_the_old():
    trained = nnsim.train(network_for(imported(garden()), "")).document
    header, *lines = (line.split(",") for line in garden().splitlines())
    some = [cells for cells in lines if cells[3] != "clay" and float(cells[2]) > 38]
    order = [6, 3, 2, 5, 4, 7]
    new = imported(csv_of([[cells[n] for n in order] for cells in some], ",".join(header[n] for n in order)))
    kept = with_own_network(trained, new)
    places = [int(cells[0]) - 1 for cells in some]
    assert finish(outcomes(kept)).y == pytest.approx(finish(outcomes(trained)).y[places])
    assert not (kept.data.table.test & ~trained.data.table.test[places]).any()


def test_a_kept_network_keeps_its_vocabulary_and_classes():
    trained = nnsim.load("sentiment")
    lines = [
        "the film is wonderful indeed,favourable",
        "the story was dull sadly,unfavourable",
        "it was not a bad one,favourable",
    ]
    kept = with_own_network(trained, imported("\n".join(["review,favourable", *lines])))
    assert kept.data.table.classes == trained.data.table.classes
    assert nnsim.predict(kept, "not dull, but funny") == nnsim.predict(trained, "not dull, but funny")


def test_a_kept_network_starts_again_on_other_inputs():
    kept = with_own_network(nnsim.train("circle", epochs=2).document, imported(garden()))
    assert (kept.progress.updates, kept.data.table.scaling is not None) == (0, True)
