"""Texts, labelled sentences and series, as people bring them."""

import hashlib
from datetime import date, timedelta

import numpy as np
import pytest
from builders import document

import nnsim
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.data.importing.prose import is_prose
from nnsim.data.passage import row_text, typed_passage
from nnsim.data.sequence_tables import text_table
from nnsim.data.sets import named_set
from nnsim.data.words import sentences_in, tokens
from nnsim.errors import NnsimError
from nnsim.model.edits.fitting_network import network_for
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode

VALUES = [round(100 + 30 * np.sin(n / 2), 1) for n in range(60)]
DAYS = [date(2023, 12, 20) + timedelta(n) for n in range(60)]
REVIEWS = "".join(f'{word} film, take {n} "of\x85many  \t{n % 2}\n' for n, word in enumerate(["Bad", "Good"] * 20))


def imported(text):
    return prepare(read_plan(text.encode(), Options()), "file").table


def dated(spelling, order=1):
    return "Date,Sales\n" + "".join(
        [f"{day:{spelling}},{value}\n" for day, value in zip(DAYS, VALUES, strict=True)][::order]
    )


def test_words_do_not_depend_on_case_quotes_or_line_ends():
    assert tokens("‘I don’t KNOW—it’s 3.5,’ said Zoë.", "word") == [
        "i",
        "don't",
        "know",
        "it's",
        "3.5",
        ",",
        "said",
        "zoë",
        ".",
    ]
    assert sentences_in("Mr. Fox ran\r\nhome. He slept!\r\n\r\nThe end") == [
        "Mr. Fox ran\nhome.",
        "He slept!",
        "The end",
    ]
    assert sentences_in("Anna\nBoris\nChen") == ["Anna", "Boris", "Chen"]


def test_each_words_target_is_the_next_and_a_long_sentence_is_cut_into_pieces():
    table = text_table(" ".join(f"w{n}" for n in range(90)), "word")
    assert table.sequences.lengths.tolist() == [40, 40, 10]
    assert [table.classes[table.targets[place, 0]] for place in (0, 39, 89)] == ["w1", "w40", "‹end›"]
    assert typed_passage(table, "W1 zebra").unknown == ["zebra"]


def test_prose_is_told_from_tables():
    assert is_prose("It was late, and dark.\nNobody came\nto the door, or to the\nwindow, all night, or after\nthat")
    assert not any(map(is_prose, [REVIEWS, dated("%F"), "sunny hot no\nrain mild yes\n" * 4, "red,big,yes\n" * 9]))


def test_labelled_sentences_are_the_input_and_only_training_words_are_known():
    table = imported(REVIEWS)
    assert (len(table), table.classes, row_text(table, 1)) == (40, ("0", "1"), 'Good film, take 1 "of many')
    assert not {str(row) for row in np.flatnonzero(table.test)} & set(table.sequences.names)
    assert nnsim.train(network_for(table, "")).test_accuracy == 1


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(str, VALUES)),
        "Our sales, by day\n\nSales\n" + "\r\n".join(map(str, VALUES)),
        "Sales\n" + "\n".join(map(str, VALUES)).replace(".", ","),
        *(dated(spelling, order) for spelling in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y") for order in (1, -1)),
    ],
)
def test_a_series_runs_forwards_however_it_was_saved_and_is_tested_on_its_end(text):
    table = imported(text)
    assert table.sequences.values[:, 0].tolist() == VALUES
    assert table.targets[table.test, 0].tolist() == VALUES[-11:]
    assert table.target_scaling.centre == pytest.approx(np.mean(VALUES[:-11]))


def test_a_series_with_muddled_dates_is_sorted_and_several_series_are_refused():
    header, first, *rest = dated("%d/%m/%Y").splitlines()
    assert imported("\n".join([header, *rest, first])).targets.tolist() == imported(dated("%F")).targets.tolist()
    with pytest.raises(NnsimError, match="dates in “Date” start again"):
        imported("\n".join([header, *rest, *rest]))


@pytest.mark.parametrize(
    "make",
    [
        lambda: imported(REVIEWS),
        lambda: imported(dated("%F")),
        lambda: text_table("A <b>.\nIt's “so”! " * 40, "character", 0.1),
    ],
)
def test_imported_sequences_are_saved_whole(make):
    doc = network_for(make(), "title")
    again = decode(encode(doc))
    assert encode(again) == encode(doc)
    assert nnsim.train(again, updates=3).test_loss == nnsim.train(doc, updates=3).test_loss


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"sequences": [[[1], [2, 3]]], "targets": [[1]]}, "example 1: Row 2 of “sequences” has 2 numbers"),
        ({"sequences": [[[1]], []], "targets": [[1], [1]]}, "example 2: “sequences” has no steps"),
        ({"sequences": [[[1], [2]]], "step_targets": [[[1]]]}, "“step_targets” has 1 row, but should have 2"),
        ({"sequences": [[[1]]]}, "either “targets” or “step_targets”"),
        ({"sequences": [[[1]]], "inputs": [[1]]}, "“inputs” cannot go with “sequences”"),
        ({"series": [1, 2]}, "more values than its window"),
        ({"text": "?"}, "at least two words"),
    ],
)
def test_bad_sequences_are_refused_with_the_cause(data, cause):
    with pytest.raises(NnsimError, match=cause):
        document(data=data)


def test_generated_sequences_never_change_and_test_reviews_are_new():
    tables = [named_set(name).table() for name in ("story", "reviews", "waves", "captions")]
    assert len(set(tables[1].sequences.texts)) == len(tables[1])
    parts = [part for t in tables for part in (t.sequences.values.round(6), t.test, t.inputs[:50] // 128)]
    assert hashlib.sha256(repr([part.tolist() for part in parts]).encode()).hexdigest()[:12] == "59d987064942"
