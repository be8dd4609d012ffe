import math

import pytest
from builders import layered, values, wires
from driver import at
from PySide6.QtCore import QPointF, Qt

import nnsim
from nnsim.model.edits.layout import set_view
from nnsim.text import fixed


def test_playing_gives_the_weights_and_scores_of_the_command(launch):
    app = launch("circle")
    app.play_until(lambda: app.document.progress.epoch >= 5)
    expected = nnsim.train("circle", updates=app.document.progress.updates)
    assert values(app.document) == values(expected.document)
    assert app.window.side["loss"].test_value.text() == f"test {fixed(expected.test_loss)}"
    assert app.window.transport.epoch.text() == str(expected.epochs)
    assert app.window.side["loss"].train_line.getData()[1][-1] == expected.train_loss
    app.press("Ctrl+Z")
    assert values(app.document) == values(nnsim.load("circle"))


def test_step_replay_and_new_weights(launch):
    app = launch("circle")
    start, buttons = values(app.document), app.window.transport.buttons
    app.click(buttons["step"])
    app.click(buttons["step"])
    app.settle()
    assert (app.document.progress.epoch, app.document.progress.offset) == (2, 0)
    app.click(buttons["replay"])
    assert (values(app.document), app.document.progress.updates) == (start, 0)
    app.click(buttons["new_weights"])
    assert values(app.document) != start
    assert "seed 4" in app.window.status.text()


def test_play_stops_at_the_limit_and_goes_on_when_pressed_again(launch):
    app = launch(layered([2, 2, 1], epochs=7))
    app.full_speed()
    for epochs in (7, 14):
        app.play_until(lambda: not app.window.controller.playing)
        assert (app.document.progress.epoch, "limit" in app.window.status.text()) == (epochs, True)


def test_edits_during_training_keep_what_was_learned(launch):
    app = launch("circle")
    app.press("Space")
    app.wait_until(lambda: app.document.progress.epoch >= 2)
    seen = []
    app.workspace.edited.connect(lambda: seen.append((shown[-1], app.document)))
    shown = [app.document]
    app.workspace.changed.connect(lambda: shown.append(app.document))
    app.click(app.card("h₁").buttons()["more"])
    app.fill(app.window.transport.learning_rate, "0,05")
    assert len(seen) == 2
    assert all(wires(before).items() <= wires(after).items() for before, after in seen)
    app.wait_until(lambda: app.document.progress.epoch >= seen[-1][1].progress.epoch + 2)
    assert (app.document.training.learning_rate, len(app.document.layers[1])) == (0.05, 6)


def test_training_waits_for_an_unwired_neuron(launch):
    app = launch("circle")
    app.press("Space", "N")
    assert "waits" in app.window.status.text()
    stopped_at = app.document.progress.updates
    app.click(app.canvas.banner.fix_button)
    app.wait_until(lambda: app.document.progress.updates > stopped_at)


def test_overflow_pauses_names_the_cause_and_offers_a_way_on(launch):
    app = launch(layered([1, 1], output="linear", data={"name": "sine"}, learning_rate=3))
    app.play_until(lambda: not app.window.controller.playing)
    assert "learning rate, 3" in app.canvas.banner.message.text()
    assert all(map(math.isfinite, values(app.document)))
    app.window.grab()
    app.click(app.canvas.banner.fix_button)
    assert (app.document.training.learning_rate, app.document.progress.updates) == (0.1, 0)


def test_more_settings_apply_at_once_and_refuse_bad_values(launch):
    app = launch("circle")
    app.choose(app.window.transport.rule, "Adam")
    app.click(app.window.transport.more)
    more = app.window.transport.more_settings
    for name, text in (("batch", "All"), ("l2", "1e-3"), ("l1", "-1")):
        app.fill(more.fields[name], text)
    more.close()
    training = app.document.training
    assert (training.optimizer, training.batch, training.l2, training.l1) == ("adam", "all", 0.001, 0)
    assert more.fields["l1"].text() == "0"


def test_other_data_is_fitted_in_one_click_and_shown_as_a_slice(launch):
    app = launch("circle")
    app.choose_data("iris")
    assert "needs 4 inputs" in app.canvas.banner.message.text()
    app.click(app.canvas.banner.fix_button)
    panel = app.window.side["plane"]
    app.choose(panel.axes.menus[1], "petal width (cm)")
    assert "slice" in panel.title.text()
    assert panel.plane.points.getData()[1].tolist() == app.document.data.table.inputs[:, 3].tolist()
    app.play_until(lambda: app.document.progress.epoch >= 1)


def test_data_settings_and_features(launch):
    app = launch("circle")
    app.click(app.window.transport.data)
    picker = app.window.transport.data_picker
    app.fill(picker.fields["size"], "80")
    app.fill(picker.fields["test_share"], "50")
    app.click(picker.features["x1^2"])
    picker.close()
    assert (len(app.document.data.table), app.document.data.table.test.sum()) == (80, 40)
    assert ("x₁²", "h₁") in wires(app.document)


def test_a_regression_shows_the_networks_curve(launch):
    app = launch(layered([1, 3, 1], output="linear", data={"name": "sine"}))
    x, y = app.window.side["plane"].plane.curve.getData()
    assert y[::20] == pytest.approx([nnsim.predict(app.document, [each]).outputs[0] for each in x[::20]])


def test_the_boundary_is_where_the_output_is_a_half(launch):
    app = launch(nnsim.train("circle", epochs=100).document)
    x, y = app.window.side["plane"].plane.boundary.getData()
    outputs = [nnsim.predict(app.document, point).outputs[0] for point in list(zip(x, y, strict=True))[::10]]
    assert outputs == pytest.approx([0.5] * max(len(outputs), 10), abs=0.02)


@pytest.mark.parametrize("playing", [False, True])
def test_points_are_added_painted_moved_relabelled_and_erased(launch, playing):
    app = launch(set_view(layered([2, 2, 1], data={"name": "xor"}, epochs=10**6), step_by="epoch"))
    panel = app.window.side["plane"]
    plane, surface = panel.plane, panel.plane.viewport()
    if playing:
        app.press("Space")

    def table():
        return app.document.data.table

    app.drag(at(plane, 1, 1), at(plane, 1.25, 0.5), surface)
    assert table().inputs[3] == pytest.approx([1.25, 0.5], abs=0.02)
    app.click(panel.class_buttons[0])
    app.click(at(plane, 0.5, 0.5), surface)
    assert (len(table()), table().labels()[-1]) == (5, 0)
    app.click(panel.tool_buttons["relabel"])
    app.click(at(plane, 0, 1), surface)
    assert table().labels()[1] == 0
    app.click(panel.tool_buttons["add"])
    app.drag(at(plane, -0.3, -0.3), at(plane, -0.3, -0.3) + QPointF(135, 0), surface)
    assert len(table()) == 16
    app.click(at(plane, 0, 0), surface, button=Qt.MouseButton.RightButton)
    assert [0, 0] not in table().inputs.tolist()
    assert app.window.controller.playing == playing
    if not playing:
        app.press("Ctrl+Z", "Ctrl+Z")
        assert len(table()) == 5


def test_a_step_unit_set_by_hand_is_no_fault_until_training_is_tried(launch):
    app = launch(layered([2, 1], output="step", data={"name": "and"}))
    assert app.canvas.banner.isHidden()
    app.press("Space")
    assert (app.canvas.banner.fix_button.isVisible(), app.window.controller.playing) == (True, False)
    app.click(app.canvas.banner.fix_button)
    assert app.document.training.rule == "perceptron"
