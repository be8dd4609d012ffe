import numpy as np
import pytest
from builders import document, layered, layered_keys, values
from hypothesis import given
from hypothesis import strategies as st

import nnsim
from nnsim.errors import NnsimError
from nnsim.explain.guesses import is_right
from nnsim.maths.equations import Number, equation
from nnsim.model.edits import layout, pages
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode


def written_by_hand():
    more = [{"text": "two", "view": {"tab": "data"}}, {"text": "three", "document": layered_keys([2, 1])}]
    return document(**layered_keys([2, 3, 1]), title="Mine", pages=[{"text": "one"}, *more])


def trained(doc):
    return layout.with_view_of(nnsim.train(doc, updates=2).document, doc)


def test_a_page_continues_the_one_before_or_has_its_own_document():
    worked = trained(written_by_hand())
    second, third = (pages.turn_to(worked, index) for index in (1, 2))
    assert (values(second), second.view.tab) == (values(worked), "data")
    assert (len(third.layers), third.title) == (2, "Mine")
    assert values(pages.turn_to(decode(encode(third)), 0)) == values(worked)
    assert values(pages.reset_page(second)) == values(written_by_hand()) == values(pages.to_hand_out(third))


def test_training_writes_one_page_as_a_plain_document(tmp_path):
    nnsim.save(pages.turn_to(written_by_hand(), 2), tmp_path / "lesson.nnsim")
    first = nnsim.train(tmp_path / "lesson.nnsim", updates=1).document
    assert (len(first.layers), first.pages) == (3, ())
    with pytest.raises(NnsimError, match="There is no page 4: it has 3 pages"):
        nnsim.load(tmp_path / "lesson.nnsim", 4)


@given(seed=st.integers(0, 10**6))
def test_however_pages_are_reordered_each_keeps_its_network_and_the_lesson_saves_whole(seed):
    random, doc, starts = np.random.default_rng(seed), layered([2, 2, 1]), {}
    for step in range(14):
        move, by = random.integers(5), int(random.choice([-1, 1]))
        if move == 0 or not doc.pages:
            starts[str(step)] = values(doc)
            doc = pages.rewrite_page(pages.add_page(doc, ()), text=str(step))
        elif move == 1:
            doc = trained(doc)
        elif move == 2 and random.random() < 0.5:
            doc = pages.delete_page(doc)
        elif 0 <= doc.page + by < len(doc.pages):
            doc = pages.move_page(doc, by) if move == 3 else pages.turn_to(doc, doc.page + by)
    again = decode(encode(doc))
    assert (encode(again), values(again)) == (encode(doc), values(doc))
    assert all(values(pages.start_of(again.pages, n)) == starts[page.text] for n, page in enumerate(again.pages))


@pytest.mark.parametrize(
    ("typed", "results", "right"),
    [
        ("0.59", [0.59327], True),
        ("0,5932", [0.59327], True),
        ("0.6", [0.59327], False),
        ("0.5936", [0.59327], False),
        ("0", [0.0008], False),
        ("-1/2", [-0.5], True),
        ("(-2, -2)", [-2, -2], True),
        ("1,2", [1, 2], True),
        ("0,5; 1,5", [0.5, 1.5], True),
        ("2 1", [1, 2], False),
    ],
)
def test_a_prediction_is_marked_to_the_decimals_that_were_typed(typed, results, right):
    assert is_right(typed, equation("w", [], [Number(value) for value in results]), 4) == right
