import pytest
from builders import key, layered, wires
from PySide6.QtWidgets import QApplication


@pytest.fixture
def app(launch):
    app = launch(layered([2, 2, 1]))
    app.click(app.centre("h₁"))
    return app


def bias(app, name):
    return app.document.parameter(None, key(app.document, name))


def test_weights_are_typed_with_tab_between_and_every_view_follows(app):
    before = app.window.side["loss"].train_value.text()
    app.click_cell(0, 0)
    app.type("1/3", then="Tab")
    app.type("-0,5", then="Tab")
    app.type("4e1")
    app.settle()
    assert (bias(app, "h₁")["value"], wires(app.document)["x₁", "h₁"], wires(app.document)["x₂", "h₁"]) == (
        1 / 3,
        -0.5,
        40,
    )
    assert app.window.side["loss"].train_value.text() != before
    assert QApplication.focusWidget() is app.canvas


def test_looking_at_a_weight_does_not_round_it_and_nonsense_is_refused(app):
    before = app.document
    app.click_cell(0, 1)
    app.press("Tab")
    app.type("two")
    assert app.document is before
    assert "not a number" in app.canvas.bubble.text()


def test_activation_and_its_settings(app):
    inspector = app.window.panel.inspector
    app.choose(inspector.activation, "Swish")
    app.fill(inspector.beta, "2")
    activation = app.document.neuron(key(app.document, "h₁")).activation
    assert (activation.name, activation.beta) == ("swish", 2)
    app.choose(inspector.activation, "step")
    app.press("Space")
    assert "no slope" in app.canvas.banner.message.text()
    app.choose(inspector.activation, "softmax")
    assert ("only output" in app.canvas.bubble.text(), inspector.activation.currentText()) == (True, "step")


def test_zero_randomise_and_freeze(app):
    inspector, other = app.window.panel.inspector, wires(app.document)["x₁", "h₂"]
    app.click_cell(0, 1, on_lock=True)
    frozen = wires(app.document)["x₁", "h₁"]
    app.click(inspector.zero)
    assert [wires(app.document)[source, "h₁"] for source in ("x₁", "x₂")] == [frozen, 0]
    app.click(inspector.randomise)
    assert wires(app.document)["x₂", "h₁"] != 0
    assert wires(app.document)["x₁", "h₂"] == other
    app.click(inspector.freeze)
    assert (app.document.parameter_count, inspector.freeze.text()) == (6, "Unfreeze")


def test_a_layer_is_resized_by_typing(app):
    app.click(app.card("h₁").caption_rect.center())
    app.fill(app.window.panel.inspector.size_field, "30")
    assert len(app.selected) == len(app.document.layer_by_id["h1"]) == 30


def test_scaling_is_shown(launch):
    app = launch("penguins")
    app.click(app.centre("body mass (g)"))
    table = app.document.data.table
    assert (
        f"− {table.inputs[~table.test, 3].mean():.6g}) / {table.inputs[~table.test, 3].std():.6g}"
        in app.window.panel.inspector.about.text()
    )
