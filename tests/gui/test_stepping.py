import numpy as np
import pytest
from builders import GATE_INPUTS, key, keys, layered, perceptron, values, wires
from driver import at
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.model.edits.layout import set_view
from nnsim.model.file.writing import encode


def weights_after(source, updates):
    return values(nnsim.train(source, updates=updates).document)


def test_a_perceptron_update_in_five_steps(launch):
    app = launch("perceptron")
    app.step(*["Right"] * 19)
    assert (app.workspace.working.step.phase, app.document.progress.updates) == ("Compare", 3)
    app.step("Right")
    assert app.lines == [
        "a = w·x + b = (−2) × (−1) + (−2) × 1 + (−1) = −1",
        "y = step(a) = step(−1) = 0",
        "e = t − y = 1 − 0 = 1",
        "w ← w + η e x = (−2, −2) + 1 × 1 × (−1, 1) = (−3, −1)",
        "b ← b + η e = (−1) + 1 × 1 = 0",
    ]
    unit = app.window.side["plane"].plane.unit
    assert (unit.ghost.tolist(), unit.line.values.tolist()) == ([-2, -2, -1], [-3, -1, 0])
    app.settle()
    assert app.workspace.verdict.wrong_rows.tolist() == [1, 2]


@pytest.mark.parametrize("size", ["calculation", "example", "update", "epoch"])
@pytest.mark.parametrize("seed", range(2))
def test_going_back_and_forwards_changes_nothing(launch, size, seed):
    doc = set_view(layered([2, 1], data={"name": "xor"}, batch=3, optimizer="adam"), step_by=size)
    app, random, place, seen = launch(doc), np.random.default_rng(seed), 0, {}
    for forwards in [True] * 6 + list(random.random(50) < 0.6):
        if forwards or place > 1:
            app.step("Right" if forwards else "Left")
            place += 1 if forwards else -1
            state = encode(app.document), app.workspace.working and app.lines
            assert seen.setdefault(place, state) == state
    assert values(app.document) == weights_after(doc, app.document.progress.updates)
    app.step(*["Left"] * place)
    assert (values(app.document), app.workspace.working) == (values(doc), None)


def test_slow_play_goes_through_the_same_steps_and_stops_on_convergence(launch):
    app = launch(perceptron([[1], [-1]], [1, 0], [1]))
    app.window.controller.set_speed(10)
    phases = []
    app.workspace.working_changed.connect(lambda: phases.append(app.workspace.working.step.phase))
    app.play_until(lambda: not app.window.controller.playing)
    assert phases == ["Pick", "Sum", "Fire", "Compare", "Update"] * 2
    assert "Converged" in app.canvas.banner.message.text()


def test_signals_travel_forwards_and_errors_back(launch):
    app = launch("backpropagation")
    for presses, start in ((2, 0), (7, 1)):
        app.step(*["Right"] * presses)
        assert app.canvas.scene().signals == pytest.approx(start, abs=0.49)
    lit = app.canvas.scene().spotlight
    assert {tuple(app.document.names(wire)) for wire in lit.wires} == {("h₁", "y₁"), ("h₁", "y₂")}


def test_next_mistake(launch):
    app = launch("perceptron")
    for update in (1, 4, 6):
        app.step("M")
        assert (app.workspace.working.trace.after.progress.updates, app.workspace.working.step.phase) == (
            update,
            "Compare",
        )
    app.step("M")
    assert "No mistake" in app.canvas.bubble.text()


def test_a_term_finds_its_wire_and_the_reverse(launch):
    app = launch("backpropagation")
    app.step("Right", "Right")
    view = app.window.panel.working.equations
    app.hover(next(piece for piece in view.pieces if piece.text == "0.2").rect.center(), view)
    assert app.canvas.scene().link == tuple(keys(app.document, "x₂", "h₁"))
    app.hover(app.on_wire("x₁", "h₁"))
    assert [piece.text for piece in view.pieces if piece.about == app.workspace.pointer.link] == ["0.15"]


@pytest.mark.parametrize("name", ["backpropagation", "delta-rule", "penguins", "spirals", "rosenblatt"])
def test_every_step_fits_the_panel_in_readable_type(launch, name):
    app = launch(set_view(nnsim.load(name), step_by="calculation"))
    panel = app.window.panel.working
    while not app.document.progress.updates:
        app.step("Right")
        assert all(
            panel.equations.rect().toRectF().contains(piece.rect.adjusted(0, 1, 0, -1))
            for piece in panel.equations.pieces
        )
        assert panel.equations.pieces[0].font.pixelSize() >= 11, app.lines
        assert panel.sentence.fontMetrics().horizontalAdvance(panel.sentence.text()) <= panel.sentence.width()


def test_decimals_and_the_followed_example_are_chosen_in_place(launch):
    app = launch(layered([2, 1], data={"name": "or"}, batch="all", shuffle=False))
    panel = app.window.panel.working
    app.step("Right", "Right")
    app.choose(panel.example, "4")
    app.choose(panel.decimals, "1 decimal")
    assert app.lines[1].endswith(f"= {nnsim.predict(app.document, [1, 1]).outputs[0]:.1f}")
    app.click(next(phase for phase in panel.phases if phase.text() == "Combine"))
    assert ") / 4 =" in app.lines[0]


def test_scrubbing_only_looks_and_an_edit_goes_on_from_there(launch):
    app = launch("circle")
    app.full_speed()
    app.play_until(lambda: app.document.progress.epoch >= 20)
    present, bar = app.document, app.window.panel.timeline
    app.click(bar.point_of(present.progress.updates // 2), bar)
    app.settle()
    middle = app.document.progress.updates
    assert middle == pytest.approx(present.progress.updates / 2, rel=0.02)
    assert (values(app.document), app.workspace.present) == (weights_after("circle", middle), present)
    app.fill(app.window.transport.learning_rate, "0.01")
    app.step("Right")
    assert [edit.updates for edit in app.workspace.timeline.edits] == [middle]
    assert app.workspace.timeline.last < present.progress.updates
    app.press("Ctrl+Z", "Ctrl+Z")
    assert app.workspace.present is present


def test_stepping_walks_through_an_edit_both_ways(launch):
    app = launch(set_view(nnsim.load("perceptron"), step_by="update"))
    app.step("Right", "Right")
    app.click(app.centre("y"))
    app.click_cell(0, 0)
    app.type("10")
    app.step("Right")
    present = app.document
    app.step("Left", "Left", "Left")
    assert values(app.document) == values(nnsim.load("perceptron"))
    app.step("Right", "Right", "Right")
    assert app.document is present


def test_moving_a_neuron_in_the_past_keeps_the_future(launch):
    app = launch("circle")
    app.step("Right", "Right", "Left")
    app.drag(app.centre("y"), app.centre("y") + QPointF(0, 50))
    moved = app.document.neuron(key(app.document, "y"))
    app.step("Right")
    assert (app.document.neuron(moved.key), app.workspace.timeline.edits) == (moved, [])
    assert app.workspace.undo_text == "Move"


def test_the_table_fills_goes_to_a_row_and_copies_what_trace_prints(launch):
    app = launch(set_view(nnsim.load("perceptron"), step_by="update"))
    view = app.window.side["table"]
    app.step(*["Right"] * 6)
    app.settle()
    assert view.model.texts(3) == ["4", "4", "−1", "1", "1", "−1", "0", "1", "−3", "−1", "0"]
    app.click_table(view.table, 3, 2)
    app.settle()
    assert (app.document.progress.updates, view.model.rowCount(), view.model.current) == (4, 6, 3)
    app.click(view.copy_button)
    copied = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [list(map(float, row)) for row in copied[1:]] == list(nnsim.trace("perceptron", updates=6))[1:]


def test_an_input_is_followed_by_pointing_or_typing_without_training(launch):
    app = launch("circle")
    before, plane, overview = app.document, app.window.side["plane"].plane, app.window.panel.overview
    app.hover(at(plane, 0.95, 0.95), plane.viewport())
    numbers = app.canvas.scene().marks.numbers
    assert numbers.output(key(before, "y")).value == pytest.approx(
        nnsim.predict(before, [0.95, 0.95]).outputs[0], abs=0.01
    )
    app.hover((5, 5))
    assert app.canvas.scene().marks is None
    app.fill(overview.fields[0], "1/2")
    app.fill(overview.fields[1], "-1")
    expected = f"{nnsim.predict(before, [0.5, -1]).outputs[0]:.4f}".rstrip("0")
    assert overview.result.text() == f"y = {expected}"
    app.click(overview.work)
    app.step(*["Right"] * 9)
    assert (app.lines[-1].endswith(expected), app.document) == (True, before)


def test_the_boundary_and_w_are_dragged_and_a_point_is_presented(launch):
    app = launch("perceptron")
    plane = app.window.side["plane"].plane
    surface = plane.viewport()
    app.drag(at(plane, 0, 0), at(plane, -2, -1), surface)
    assert plane.unit.line.values == pytest.approx([-2, -1, 0], abs=0.06)
    app.drag(at(plane, -0.5, 1), at(plane, 0.5, 1), surface)
    assert plane.unit.line.values == pytest.approx([-2, -1, 2], abs=0.15)
    app.click(at(plane, -2, 2), surface)
    app.step("Right")
    assert app.workspace.working.step.sentence == "Present example 3."
    app.step(*["Right"] * 5)
    assert app.workspace.working.step.sentence == "Present example 1."


def test_convergence_comes_with_the_bound_and_the_path(launch):
    app = launch("perceptron")
    app.full_speed()
    app.play_until(lambda: not app.window.controller.playing)
    side = app.window.side
    app.open_tab("mistakes")
    assert side["mistakes"].bars.opts["height"].tolist() == [2, 1, 0, 0]
    assert side["mistakes"].total.text().startswith("3 mistakes; at most (R/γ)² = (3/")
    app.open_tab("weights")
    path = list(dict.fromkeys(zip(*side["weights"].path.getData(), strict=True)))
    assert path == [(0, 0), (-2, -2), (-3, -1), (-2, -3)]


def test_an_inseparable_run_pauses_once_and_may_go_on(launch):
    app = launch(layered([2, 1], output="step", data={"name": "moons", "size": 30}, rule="perceptron", epochs=10**6))
    app.full_speed()
    app.play_until(lambda: not app.window.controller.playing)
    assert "No line separates these" in app.canvas.banner.message.text()
    stopped = app.document.progress.epoch
    app.play_until(lambda: app.document.progress.epoch > stopped + 50)
    app.choose(app.window.transport.step_by, "Update")
    while not app.canvas.banner.fix_button.isVisible():
        app.step("M")
        app.settle()
    wrong = len(app.workspace.verdict.wrong_rows)
    app.click(app.canvas.banner.fix_button)
    app.settle()
    assert len(app.workspace.verdict.wrong_rows) < wrong


def test_a_clicked_weight_shows_its_chain_rule_and_a_check(launch):
    app = launch("backpropagation")
    app.click(app.on_wire("h₁", "y₁"))
    app.settle()
    *_, by_chain, by_nudge = app.window.panel.inspector.chain_rule.equations.lines()
    assert (by_chain[-10:], by_nudge[-10:]) == ("= 0.082167",) * 2


def test_conventions_change_what_is_shown_and_typed(launch):
    app = launch(perceptron(GATE_INPUTS, [0, 0, 0, 1], [0.3, -0.1], -0.2))
    app.click(app.window.transport.more)
    more = app.window.transport.more_settings
    app.choose(more.conventions.choices["offset"], "Threshold θ")
    more.close()
    app.click(app.centre("y"))
    app.click_cell(0, 0)
    app.type("0.5")
    app.step("Right", "Right")
    assert (values(app.document)[-1], app.lines) == (-0.5, ["a = w·x − θ = 0.3 × 0 + (−0.1) × 0 − 0.5 = −0.5"])


def test_a_homework_example_is_typed_into_the_data_table(launch):
    app = launch("backpropagation")
    view = app.window.side["data"]
    app.click_table(view.table, 0, 1)
    for text in ("1", "1/2", "0.25"):
        app.type(text, then="Tab")
    app.type("0.75")
    app.step("Right")
    assert app.lines == ["x = (1, 0.5)", "t = (0.25, 0.75)"]
    app.click(view.add_button)
    app.click(view.add_button)
    app.click(view.delete_button)
    assert app.document.data.table.inputs.tolist() == [[1, 0.5]] * 2


@pytest.mark.parametrize(("size", "corner"), [(180, (25, 80)), (60, (150, 200))])
def test_the_retina_reads_drawn_letters_large_and_small(launch, size, corner):
    app = launch(nnsim.train("rosenblatt").document)
    view = app.window.side["draw"]
    letters = {
        "T": [(0, 0, 1, 0), (0.5, 0, 0.5, 1)],
        "X": [(0, 0, 0.9, 1), (0.9, 0, 0, 1)],
        "L": [(0, 0, 0, 1), (0, 1, 0.6, 1)],
    }
    for letter, strokes in letters.items():
        for x, y, far_x, far_y in strokes:
            app.drag(QPointF(*corner) + QPointF(x, y) * size, QPointF(*corner) + QPointF(far_x, far_y) * size, view.pad)
        assert view.reading.text() == f"It reads {letter}"
        app.click(view.clear)
    (matrix,) = app.canvas.shapes.matrices
    app.click(matrix.tiles[0].topLeft() + QPointF(1, 1))
    assert app.window.panel.inspector.about.text() == "x₁ → A"
    assert ("x₁", "A") in wires(app.document)


def test_a_threshold_typed_in_a_row_can_be_frozen_and_is_then_left_alone(launch):
    app = launch("perceptron")
    app.click(app.centre("y"))
    app.click_cell(0, 0)
    for text in ("-0.2", "0.3", "-0.1"):
        app.type(text, then="Tab")
    assert QApplication.focusWidget() is app.canvas
    app.click_cell(0, 0, on_lock=True)
    plane = app.window.side["plane"].plane
    app.drag(at(plane, 1, 1), at(plane, 2, 0), plane.viewport())
    assert (plane.unit.line.values.tolist(), "frozen" in app.canvas.bubble.text()) == ([0.3, -0.1, -0.2], True)


def test_the_table_keeps_the_current_row_in_view(launch):
    app = launch("perceptron")
    app.full_speed()
    app.play_until(lambda: not app.window.controller.playing)
    view = app.window.side["table"]
    assert view.table.viewport().rect().contains(view.table.visualRect(view.model.index(11, 0)))


def test_stepping_from_the_past_stops_at_an_edit_that_broke_the_network(launch):
    app = launch("circle")
    app.play_until(lambda: app.document.progress.epoch >= 1 and app.document.progress.offset)
    app.press("N")
    app.step("Left", "Right")
    assert (app.document, app.workspace.can_train) == (app.workspace.present, False)
