"""A lecture given with a clicker, and moves recorded for one."""

import pytest
from builders import key
from PySide6.QtTest import QTest

import nnsim
from nnsim.errors import NnsimError
from nnsim.explain.script import moves_of
from nnsim.model.edits import weights
from nnsim.model.edits.moves import with_edits_of
from nnsim.model.lessons import lesson_names
from nnsim.model.moves import Move


def click(app, name="PgDown"):
    app.step(name)
    app.window.controller.hurry()
    app.wait_until(lambda: not app.window.controller.playing)
    app.settle()


def sight(app):
    working = app.workspace.working
    return app.document.page, app.document.progress.updates, parameters(app.document), working and working.index


def parameters(document):
    return [block["value"].tolist() for block in document.blocks]


def walk(app):
    seen = [sight(app)]
    while app.window.clicker.next_words:
        click(app)
        seen.append(sight(app))
        assert len(seen) <= 40
    return seen


@pytest.mark.parametrize("lesson", ["perceptron", "backpropagation", "delta-rule", "spiking-neuron"])
def test_forward_reaches_the_end_and_back_retraces_it_exactly(launch, lesson):
    app = launch(lesson)
    app.press("F5")
    seen = walk(app)
    assert app.document.page == len(app.document.pages) - 1 and any(updates for _, updates, *_ in seen)
    for earlier in reversed(seen[:-1]):
        click(app, "PgUp")
        assert sight(app) == earlier


def test_a_run_ends_on_the_numbers_that_training_gives(launch):
    app = launch("activations")
    app.press("F5")
    click(app)
    start = nnsim.load("activations")
    assert parameters(app.document) == parameters(nnsim.train(start, epochs=start.training.epochs).document)


@pytest.mark.parametrize("lesson", lesson_names())
def test_every_shipped_move_can_be_made(lesson):
    for number in range(len(nnsim.load(lesson).pages)):
        document = nnsim.load(lesson, number + 1)
        for move in moves_of(document):
            before, document = document, with_edits_of(document, move)
            assert not (move.weights or move.sizes) or parameters(document) != parameters(before)


@pytest.mark.parametrize(
    ("lesson", "page"), [("neuron", 3), ("logic-gates", 2), ("logic-gates", 3), ("perceptron", 2), ("xor", 3)]
)
def test_a_solution_gets_every_example_right(lesson, page):
    document = nnsim.load(lesson, page)
    (move,) = moves_of(document)
    solved, table = with_edits_of(document, move), document.data.table
    answers = [nnsim.predict(solved, row).outputs[0] > 0.5 for row in table.inputs.tolist()]
    assert answers == (table.targets[:, 0] > 0.5).tolist()


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (Move(sizes={"nowhere": 2}), "layer"),
        (Move(training={"learning_rate": "fast"}), "learning_rate"),
        (Move(weights=[("nobody", "y", 1.0)]), "weight"),
    ],
)
def test_a_wrong_move_names_its_cause(move, cause):
    with pytest.raises(NnsimError, match=cause):
        with_edits_of(nnsim.load("perceptron"), move)


def test_a_blank_screen_comes_back_with_a_click_that_does_nothing_else(launch):
    app = launch("perceptron")
    app.press("F5", "B")
    before = sight(app)
    assert app.window.grab().toImage().pixelColor(200, 200).lightness() == 0
    click(app)
    assert app.window.grab().toImage().pixelColor(200, 200).lightness() > 0 and sight(app) == before


def test_recorded_moves_are_saved_and_give_what_was_done(launch, tmp_path):
    app = launch("perceptron")
    app.window.menus.actions["record"].trigger()
    bias = None, key(app.document, "y")
    app.workspace.apply("Set the bias", lambda old: weights.set_parameters(old, {bias: 0.5}))
    app.press("K")
    app.step("Right", "Right", "Right")
    app.press("K")
    recorded = sight(app)
    nnsim.save(app.document, tmp_path / "mine.nnsim")
    app = launch(tmp_path / "mine.nnsim")
    app.press("Ctrl+R", "F5")
    assert len(app.window.clicker.moves) == 2
    click(app)
    click(app)
    assert sight(app) == recorded


def test_the_whole_page_and_its_goal_come_on_request(launch):
    app = launch(nnsim.load("perceptron", 2))
    app.press("F5")
    assert not app.window.page.isVisible()
    app.press("H")
    click(app)
    app.wait_until(lambda: "Solved" in app.window.page.goal.text())
    assert app.window.page.isVisible()


def test_a_half_typed_value_stays_on_its_page_when_the_clicker_turns_it(launch):
    app = launch("xor")
    app.press("F5")
    click(app)
    rate, field = nnsim.load("xor", 2).training.learning_rate, app.window.transport.learning_rate
    app.window.transport.show()
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "0.25")
    click(app)
    app.window.setFocus()
    assert (app.document.page, app.document.training.learning_rate) == (1, rate)
    click(app, "PgUp")
    assert (app.document.page, app.document.training.learning_rate) == (0, 0.25)
