"""The palette, the finder, the pop-ups and the plots keep out of each other's way."""

from itertools import combinations

import numpy as np
import pytest
from builders import key, layered
from driver import at
from legibility import words_in
from PySide6.QtCore import QLineF, QPoint, QRect
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.gui.scene.hits import hit_at
from nnsim.model.edits import wires
from nnsim.model.edits.layout import set_view
from nnsim.model.edits.weights import set_parameters
from nnsim.text import readable


def on_screen(widget):
    return QRect(widget.mapToGlobal(QPoint()), widget.size())


def test_the_palette_leads_with_what_suits_the_document(launch):
    def shown(app):
        return [
            item.text()
            for item in sorted(app.window.parts.items.values(), key=lambda item: item.y())
            if item.isVisible()
        ]

    app = launch("circle")
    assert shown(app) == ["Input", "Neuron", "Layer", "Output", "Note"]
    assert not any(heading.isVisible() for heading in app.window.parts.headings.values())
    app.click(app.window.parts.more)
    app.click(app.window.parts.headings["Logic"])
    assert "NAND" in shown(app)
    assert shown(launch("convolution"))[:3] == ["Image", "Conv", "Pool"]


@pytest.mark.parametrize(
    ("typed", "holds"),
    [
        ("add lay", lambda app: len(app.document.layers) == 5),
        ("PENGUIN", lambda app: app.document.title == "Three species of penguin"),
        ("confusion", lambda app: app.window.side.upper.current == "confusion"),
        ("new random", lambda app: app.document.training.seed == nnsim.load("circle").training.seed + 1),
    ],
)
def test_typing_finds_a_part_a_lesson_a_view_or_a_command(launch, typed, holds):
    app = launch("circle")
    app.press("/")
    app.type(typed)
    assert holds(app) and QApplication.activePopupWidget() is None


@pytest.mark.parametrize(("size", "text_size"), [((1280, 720), 1.0), ((1000, 640), 1.0), ((1280, 720), 1.3)])
def test_pop_ups_stay_within_the_window(launch, size, text_size):
    app = launch("circle")
    app.window.restyle(text_size=text_size)
    app.window.resize(*size)
    app.settle()
    for name in ("gallery", "data", "settings", "find"):
        app.window.menus.actions[name].trigger()
        popup = QApplication.activePopupWidget()
        assert on_screen(app.window).contains(on_screen(popup)), name
        if name == "settings" and (size[0], text_size) == (1280, 1.0):
            assert not on_screen(popup).intersects(on_screen(app.window.side.widget))
        popup.close()


def test_settings_that_do_not_apply_are_not_shown(launch):
    def shown(lesson):
        transport = launch(lesson).window.transport
        transport.open_settings()
        names = {name for name, field in transport.more_settings.fields.items() if field.isVisible()}
        transport.more_settings.close()
        return names

    assert shown("perceptron") == {"batch", "seed", "epochs"}
    assert {"shift", "l2"} <= shown("convolution") and "shift" not in shown("circle")


@pytest.mark.parametrize("lesson", ["circle", "perceptron", "spirals"])
def test_selecting_a_neuron_moves_nothing(launch, lesson):
    app = launch(lesson)
    before = app.centre("y")
    app.click(before)
    app.settle()
    assert (app.selected, app.centre("y")) == ({"y"}, before)


def test_a_wire_that_skips_a_layer_curves_round_its_neurons_and_can_be_clicked(launch):
    doc = layered([1, 1, 1])
    wire = doc.neurons("input")[0].key, key(doc, "y")
    shapes = launch(wires.connect(doc, [wire[0]], [wire[1]])).canvas.shapes
    (bundle,) = (each for each in shapes.bundles if wire in each.wires)
    passed = shapes.centre(doc.neurons("hidden")[0].key)
    assert min(QLineF(bundle.point_at(0, share), passed).length() for share in np.linspace(0, 1, 50)) > shapes.radius
    assert hit_at(shapes, bundle.point_at(0, 0.3)).wire == wire


def test_numbers_on_all_wires_never_collide(launch):
    words = words_in(launch(set_view(layered([2, 6, 6, 1]), wire_numbers=True)).canvas)
    assert len(words) > 25 and not any(one.ink.intersects(other.ink) for one, other in combinations(words, 2))


def test_typed_rows_in_a_new_document_get_a_textbooks_settings(launch):
    app = launch(nnsim.Document())
    app.choose_data("typed")
    settings = app.document.training
    assert (settings.optimizer, settings.loss, settings.batch, settings.shuffle) == ("sgd", "half_squared", 1, False)


def test_the_gallery_lists_the_teachers_own_lessons(launch, tmp_path):
    nnsim.save(nnsim.load("xor"), path := tmp_path / "week 3.nnsim")
    app = launch("circle")
    app.window.files.open(path)
    app.settle()
    app.window.files.new()
    app.press("G")
    app.click(app.window.lessons.gallery.cards[str(path)])
    app.settle()
    assert app.window.files.path == path


def test_a_curve_is_named_read_under_the_pointer_and_put_on_a_log_axis(launch):
    app = launch(nnsim.train("circle", epochs=20).document)
    loss, history = app.window.side["loss"], app.document.progress.history
    assert {"train", "test"} <= {each.text for each in words_in(loss.plot)}
    expected = f"at 10\ntrain {history[10, 1]:.4f}\ntest {history[10, 2]:.4f}"
    app.hover(at(loss.plot, 10.2, 0.3), loss.plot.viewport())
    assert (loss.plot.reading.text(), loss.plot.reading.isVisible()) == (expected, True)
    app.click(loss.log)
    app.settle()
    assert loss.train_line.getData()[1][10] == pytest.approx(np.log10(history[10, 1]))
    app.hover(at(loss.plot, 10.1, -0.5), loss.plot.viewport())
    assert loss.plot.reading.text() == expected


@pytest.mark.parametrize(
    ("value", "text"), [(3.2e-5, "3.2×10⁻⁵"), (-9.96e-12, "−1.0×10⁻¹¹"), (0.0, "0.000"), (0.0256, "0.026")]
)
def test_small_losses_keep_their_digits(value, text):
    assert readable(value) == text


def test_the_error_surface_has_equal_scales(launch):
    across, up = launch("gradient-descent").window.side["weights"].plot.box.viewPixelSize()
    assert across == pytest.approx(up, rel=0.01)


def test_every_group_of_parts_fits_beside_a_lesson(launch):
    app = launch("lenet5")
    app.click(app.window.parts.more)
    for heading in app.window.parts.headings.values():
        app.click(heading)
        assert app.window.parts.minimumSizeHint().height() <= app.window.parts.height()
    assert app.window.height() == 720


def test_a_page_says_when_its_numbers_are_no_longer_those_on_screen(launch):
    app = launch("backpropagation")
    app.press("Right", "Left")
    assert app.window.page.reset.text() == "Reset page"
    app.workspace.apply("Type", lambda doc: set_parameters(doc, {(0, 2): 0.7}))
    assert app.window.page.reset.text() == "Changed · Reset page"
