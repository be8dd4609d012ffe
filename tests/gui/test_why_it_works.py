import math

import numpy as np
import pytest
from builders import GATE_INPUTS, key, layered, values, wires
from driver import at
from PySide6.QtCore import QPoint

import nnsim
from nnsim import Document
from nnsim.engine.scores import finish, outcomes
from nnsim.model.edits import weights
from nnsim.parts.spiking import Spiking


def slide(app, slider, share):
    bar = slider.bar
    along = (bar.value() - bar.minimum()) / (bar.maximum() - bar.minimum())
    start, end = (QPoint(round(7 + each * (bar.width() - 14)), bar.height() // 2) for each in (along, share))
    app.drag(start, end, bar)


def truth(app):
    return finish(outcomes(app.document)).y.T.tolist()


def test_sliders_move_the_working_point_along_the_curve(launch):
    app = launch("neuron")
    view = app.window.side["neuron"]
    app.fill(view.inputs[1].field, "0.5")
    slide(app, view.inputs[0], 0.9)
    slide(app, view.weights[0], 0.9)
    x, w = app.workspace.pointer.typed_input[0], wires(app.document)["x₁", "y"]
    a = w * x - 0.5 - 0.5
    y = 1 / (1 + math.exp(-a))
    assert (x > 0.5, w) == (True, pytest.approx(4, abs=0.3))
    assert np.ravel(view.point.getData()) == pytest.approx([a, y])
    run, rise = np.diff(view.tangent.getData()).ravel()
    assert rise / run == pytest.approx(y * (1 - y))
    app.press("Ctrl+Z")
    assert values(app.document) == values(nnsim.load("neuron"))


def test_activations_are_compared_and_raced(launch):
    app = launch(layered([2, 3, 1], batch=14, epochs=20))
    app.open_tab("activations")
    view, before = app.window.side["activations"], app.document
    app.fill(view.beta.field, "3")
    a, z = view.curves["swish"].getData()
    assert z == pytest.approx(a / (1 + np.exp(-3 * a)))
    app.click(view.boxes["logistic"])
    app.click(view.race)
    app.settle()
    ghosts = app.window.comparisons.ghosts
    assert ([ghost.label for ghost in ghosts], app.document) == (["tanh", "ReLU", "Swish"], before)
    assert app.window.side["loss"].ghost_lines[0].getData()[1][-1] == nnsim.train(before).train_loss


def test_spiking_neurons_are_wired_in_a_loop_and_run(launch):
    app = launch(Document())
    app.drop("LIF", (200, 200))
    app.drop("Izhikevich", (450, 250))
    app.drag(app.rim("n₁"), app.centre("n₂"))
    app.drag(app.rim("n₂"), app.centre("n₁"))
    box = app.window.panel.inspector.boxes[Spiking]
    app.choose(box.cell_type, "Fast spiking")
    app.choose(box.injection, "Pulsed")
    app.fill(box.fields["current"], "10")
    app.click_cell(0, 0)
    app.type("-5")
    assert wires(app.document) == {("n₁", "n₂"): -5, ("n₂", "n₁"): 0.5}
    app.step(*["Right"] * 20, "Left")
    side, clock = app.window.side, app.document.progress.clock
    assert (app.window.transport.epoch.text(), side.upper.current, side.lower.current) == ("19", "voltage", "spikes")
    assert set(clock.spikes[:, 1]) == {0, 1}
    assert side["spikes"].marks.getData()[0][::2].tolist() == clock.spikes[:, 0].tolist()
    assert len(side["voltage"].traces[1].getData()[0]) == 4 * 19
    app.play_until(lambda: app.document.progress.clock.time > 25)
    app.press("Shift+R")
    assert "run in time" in app.canvas.bubble.text()
    app.open_tab("rate")
    assert side["rate"].rate.getData()[1].max() > 100
    app.open_tab("anatomy")


def test_and_is_built_by_hand_in_ten_actions(launch):
    app = launch(Document())
    actions = [
        lambda: app.click(app.window.transport.data),
        lambda: app.click(app.window.transport.data_picker.thumbnails["and"]),
        lambda: app.click(app.part("Output")),
        lambda: app.click(app.canvas.banner.fix_button),
        lambda: app.choose(app.window.panel.inspector.activation, "step"),
        lambda: app.click_cell(0, 0),
        lambda: app.type("-1.5", then="Tab"),
        lambda: app.type("1", then="Tab"),
        lambda: app.type("1"),
    ]
    for action in actions:
        action()
    app.settle()
    assert (truth(app), app.window.side.score.text()) == ([[0, 0, 0, 1]], "4 of 4 points right")


def test_gates_are_wired_into_xor_and_its_inputs_flipped(launch):
    app = launch(Document())
    app.press("I", "I")
    for gate, place in (("OR", (380, 150)), ("NAND", (380, 290)), ("AND", (600, 220))):
        app.drop(gate, place)
    app.drag(app.card("x₁").buttons()["wire"], app.centre("OR"))
    app.drag(app.card("OR").buttons()["wire"], app.centre("AND"))
    app.click(app.canvas.banner.fix_button)
    assert truth(app) == [[0, 1, 1, 0]]
    for name, fires in (("x₁", 1), ("x₂", 0), ("x₁", 1)):
        app.click(app.centre(name))
        assert app.canvas.scene().marks.numbers.output(key(app.document, "AND")).value == fires
    app.drop("NOR", app.centre("AND"))
    assert truth(app) == [[0, 0, 0, 0]]


def test_the_truth_table_marks_wrong_rows_and_builds_a_network(launch):
    app = launch("logic-gates")
    view = app.window.side["data"]
    app.click_table(view.table, 0, 4)
    app.settle()
    assert [view.model.text(row, 7) for row in range(4)] == ["✗", "✓", "✓", "✓"]
    app.click(view.build_button)
    app.settle()
    assert truth(app) == [[0, 1, 1, 0], [1, 0, 0, 1]]
    assert "14 of the 16" in app.canvas.banner.message.text()


def test_soften_and_its_gain(launch):
    app = launch("logic-gates")
    steepness = app.window.panel.overview.steepness
    app.click(steepness.soften)
    assert truth(app)[1] == pytest.approx([1 / (1 + math.exp(-4 * (sum(row) - 1.5))) for row in GATE_INPUTS])
    slide(app, steepness.gain, 1)
    assert truth(app)[1] == pytest.approx([0, 0, 0, 1], abs=1e-5)


def test_xor_becomes_separable_in_the_hidden_layer(launch):
    app = launch("hidden-layers")
    view = app.window.side["hidden"]

    def sides():
        (x0, x1), (y0, y1) = view.boundary.getData()
        x, y = view.points.getData()
        return ((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)).tolist()

    app.full_speed()
    app.play_until(lambda: not app.window.controller.playing)
    assert sides() in ([True, False, False, True], [False, True, True, False])
    assert np.isfinite(view.grid.getData()[0]).sum() == 18 * 33


def test_basis_functions_add_up_to_the_curve_and_the_target_is_sketched(launch):
    app = launch("approximation")
    panel = app.window.side["plane"]
    plane = panel.plane
    parts = plane.basis.getData()[1].reshape(5, -1)[:, :-1]
    assert parts.sum(axis=0) + values(app.document)[-1] == pytest.approx(plane.curve.getData()[1])
    app.click(panel.tool_buttons["sketch"])
    app.drag(at(plane, -2, -1), at(plane, 2, 1), plane.viewport())
    x, t = app.document.data.table.inputs[:, 0], app.document.data.table.targets[:, 0]
    assert t[np.abs(x) < 1.9] == pytest.approx(x[np.abs(x) < 1.9] / 2, abs=0.03)


def test_collapse_is_in_the_menu(launch):
    app = launch(layered([2, 3, 3, 1], "linear"))
    before = truth(app)[0]
    app.window.menus.actions["collapse"].trigger()
    assert (len(app.document.layers), truth(app)[0]) == (2, pytest.approx(before))


def test_a_click_on_the_surface_starts_there(launch):
    app = launch("gradient-descent")
    view = app.window.side["weights"]
    assert view.surface.shown.losses.shape == (81, 81)
    app.click(at(view.plot, -1, -3), view.plot.viewport())
    app.full_speed()
    app.play_until(lambda: not app.window.controller.playing)
    path = np.array(view.path.getData()).T
    assert (path[0], path[-1].tolist()) == (pytest.approx([-1, -3], abs=0.05), values(app.document)[:2])
    assert ("slice" in view.note.text(), "local minimum" in app.canvas.banner.message.text()) == (False, True)


def test_with_more_weights_the_surface_is_a_slice_that_follows_training(launch):
    app = launch("hidden-layers")
    app.open_tab("weights")
    view = app.window.side["weights"]
    before = view.surface.shown
    assert "slice: 7 other weights" in view.note.text()
    app.play_until(lambda: view.surface.shown is not before)
    assert view.surface.shown.losses.shape == (81, 81)
    app.choose(view.axes.menus[1], "b(y)")
    app.settle()
    assert view.path.getData()[1][-1] == values(app.document)[-1]


def test_twenty_starts_and_a_kept_run(launch):
    app = launch("gradient-descent")
    loss = app.window.side["loss"]
    app.step("Right", "Right")
    app.click(loss.keep)
    app.settle()
    app.workspace.apply("Faster", lambda old: weights.set_training(old, learning_rate=0.2))
    app.click(loss.compare)
    app.click(app.window.side.sweep_box.starts)
    app.settle()
    assert (len(loss.ghost_lines), "η 0.1" in loss.plot.names[loss.ghost_lines[-1]]) == (21, True)
    assert len(app.window.side["weights"].ends.getData()[0]) == 20
    app.click(app.canvas.banner.fix_button)
    kept, trials = nnsim.train(app.document, updates=0), app.window.comparisons.trials
    assert kept.validation_loss == min(trial.validation.loss for trial in trials)
    app.click(loss.clear)
    assert not any(line.isVisible() for line in loss.ghost_lines)


def test_a_diagnosis_marks_its_neurons_and_is_put_right_in_a_click(launch):
    app = launch(layered([2, 3, 1], "linear", batch=14))
    app.full_speed()
    app.play_until(lambda: app.document.progress.epoch > 100)
    assert "linear hidden" in app.canvas.banner.message.text()
    assert app.document.names(app.canvas.scene().problems[0].neurons) == ["h₁", "h₂", "h₃"]
    app.click(app.canvas.banner.fix_button)
    assert app.document.neuron(key(app.document, "h₁")).activation.name == "tanh"


def test_tabs_and_tools_are_right_after_going_from_lesson_to_lesson(launch):
    app = launch("circle")
    side = app.window.side
    for name in ("spiking-neuron", "circle", "rosenblatt", "logic-gates"):
        app.window.files.open_lesson(name)
        app.settle()
        for bar in (side.upper.bar, side.lower.bar):
            shown = [index for index in range(bar.count()) if bar.isTabVisible(index)]
            assert all(
                bar.tabRect(index).width() >= bar.fontMetrics().horizontalAdvance(bar.tabText(index)) for index in shown
            )
            assert bar.tabRect(shown[-1]).right() <= bar.width()
        assert side["plane"].plane.tools.tool == "move"
