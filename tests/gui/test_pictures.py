"""Building, opening up and playing with convolutional networks in the window."""

from itertools import pairwise

import numpy as np
import pytest
from driver import at
from PIL import Image
from PySide6.QtCore import QPointF

import nnsim
from nnsim.parts.maps import FeatureMaps

_TURN = np.linspace(0, 2 * np.pi, 17)
DIGITS = {
    "0": [np.column_stack([0.5 + 0.32 * np.sin(_TURN), 0.5 - 0.5 * np.cos(_TURN)]).tolist()],
    "1": [[(0.55, 0), (0.45, 1)]],
    "2": [[(0.15, 0.25), (0.3, 0.03), (0.6, 0), (0.78, 0.2), (0.7, 0.45), (0.12, 1), (0.9, 0.97)]],
    "3": [[(0.2, 0.05), (0.6, 0), (0.75, 0.22), (0.4, 0.47), (0.75, 0.6), (0.78, 0.85), (0.5, 1), (0.15, 0.92)]],
    "4": [[(0.25, 0), (0.12, 0.58), (0.88, 0.55)], [(0.72, 0), (0.68, 1)]],
    "7": [[(0.12, 0.03), (0.85, 0), (0.4, 1)]],
}


def shapes_of(doc):
    return {layer.image for layer in doc.layers if layer.image}


def click_picture(app, gallery, index):
    app.click(gallery.visualRect(gallery.pictures.index(index)).center(), gallery.viewport())
    return gallery.pictures.rows[index]


def test_a_network_is_built_by_dragging_and_learns(launch):
    app = launch(nnsim.load("perceptron"))
    app.press("Ctrl+N")
    for part, x in (("Image", 130), ("Conv", 310), ("Pool", 460)):
        app.drop(part, (x, 235))
    for pair in (lambda: app.canvas.shapes.cards[:2], lambda: app.canvas.shapes.cards[1:]):
        source, target = pair()
        app.hover(source.rect.center())
        app.drag(source.buttons()["wire"], target.rect.center())
    assert shapes_of(app.document) == {(1, 32, 32), (6, 30, 30), (6, 15, 15)}
    app.click(app.canvas.shapes.map_box(app.canvas.shapes.cards[1].keys[0]).center())
    inspector = app.window.panel.inspector
    app.fill(inspector.boxes[FeatureMaps].fields["stride"], "2")
    app.fill(inspector.boxes[FeatureMaps].fields["padding"], "1")
    assert shapes_of(app.document) == {(1, 32, 32), (6, 16, 16), (6, 8, 8)}
    assert inspector.about.text() == f"60 parameters in the layer; full wiring needs {1025 * 6 * 16 * 16:,}"
    app.click(app.canvas.banner.fix_button)
    app.play_until(lambda: app.document.progress.epoch >= 2)
    assert nnsim.train(app.document, updates=0).test_accuracy > 0.8


def test_the_tiles_show_the_pixel_under_the_pointer_and_a_kernel_can_be_typed(launch, tmp_path):
    app = launch(nnsim.load("convolution"))
    pixels = np.random.default_rng(0).integers(0, 256, (32, 32), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "own.png")
    app.drop_file(tmp_path / "own.png")
    map_box = app.canvas.shapes.map_box(app.document.layer_by_id["c"].keys[0])
    app.click(map_box.center())
    box = app.window.panel.inspector.boxes[FeatureMaps]
    app.choose(box.kernel, "Sharpen")
    app.click(box.tiles.tile(1, 0, 2, 3).center(), box.tiles)
    app.type("0.5")
    app.hover(map_box.topLeft() + QPointF(7.5, 20.5) * map_box.width() / 30)
    (patch, kernel, products), lines = box.tiles.content()
    expected = pixels[20:23, 7:10] / 255
    assert patch == ("Patch for [21, 8]", pytest.approx(expected))
    assert kernel[1].tolist() == [[0, -1, 0.5], [-1, 5, -1], [0, -1, 0]]
    assert products[1] == pytest.approx(expected * kernel[1])
    assert lines[-1] == ("= a", pytest.approx((expected * kernel[1]).sum()))
    app.hover(QPointF(5, 5))
    app.wait_until(lambda: app.window.map_focus.pixel[1:] > (20, 7))


@pytest.mark.parametrize(("size", "left", "top"), [(0.9, 0.05, 0.05), (0.25, 0.4, 0.4), (0.4, 0.57, 0.03)])
def test_digits_are_read_large_small_and_off_centre(launch, size, left, top):
    app = launch(nnsim.load("lenet5"))
    view = app.window.side["draw"]
    side = min(view.pad.width(), view.pad.height())
    corner = QPointF(view.pad.rect().center()) + QPointF(left - 0.5, top - 0.5) * side
    for name, strokes in DIGITS.items():
        for stroke in strokes:
            for start, end in pairwise(stroke):
                app.drag(*(corner + QPointF(*point) * size * side for point in (start, end)), view.pad)
        app.wait_until(view.reading.text)
        app.settle()
        assert view.reading.text() == f"It reads {name}"
        assert view.bars.names[view.bars.outputs.argmax()] == name
        app.click(view.clear)


def test_mistakes_patches_and_neighbours_are_those_of_the_network(launch):
    app = launch(doc := nnsim.load("lenet5"))
    side, table = app.window.side, doc.data.table
    app.open_tab("confusion")
    mistakes = side["confusion"].matrix.counts * (1 - np.eye(10))
    assert len(side["confusion"].gallery.pictures.rows) == mistakes.sum() > 0
    actual, predicted = np.unravel_index(mistakes.argmax(), mistakes.shape)
    app.click(side["confusion"].matrix.cell(actual, predicted).center(), side["confusion"].matrix)
    row = click_picture(app, side["confusion"].gallery, 0)
    assert np.array_equal(app.workspace.pointer.typed_input, table.inputs[row])
    assert (table.labels()[row], np.argmax(nnsim.predict(doc, table.inputs[row]).outputs)) == (actual, predicted)

    app.open_tab("patches")
    assert side["patches"].sheet.patches.shape[::4] == (6, 5)
    app.choose(side["patches"].layer, "2: conv 5×5")
    app.settle()
    assert side["patches"].sheet.patches.shape[::4] == (16, 14)

    app.open_tab("alike")
    shown = side["alike"].shown
    app.click(
        at(side["alike"].plot, *np.median(shown.places[table.labels()[shown.rows] == 1], axis=0)),
        side["alike"].plot.viewport(),
    )
    app.settle()
    assert set(table.labels()[side["alike"].nearest.pictures.rows]) == {1}


def test_the_stepper_goes_through_lenet5_to_the_update_that_training_makes(launch):
    app = launch(doc := nnsim.load("lenet5"))
    app.choose(app.window.transport.step_by, "Calculation")
    app.canvas.setFocus()
    sentences = []
    while app.document.progress.updates == doc.progress.updates:
        app.step("Right")
        sentences.append(app.workspace.working.step.sentence)
    assert sum("position" in sentence for sentence in sentences) >= 2
    expected = nnsim.train(doc, updates=1).document
    assert all(
        np.array_equal(a["value"], b["value"]) for a, b in zip(app.document.blocks, expected.blocks, strict=True)
    )


def test_a_dropped_folder_gets_a_network_that_learns_it(launch, tmp_path):
    random = np.random.default_rng(0)
    for name, colour in (("red", (200, 30, 30)), ("blue", (30, 30, 200))):
        (tmp_path / name).mkdir()
        for number in range(20):
            pixels = (colour + random.integers(-30, 30, (40, 50, 3))).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / name / f"{number}.png")
    app = launch(nnsim.load("xor"))
    app.drop_file(tmp_path)
    app.wait_until(lambda: (preview := app.window.importer.preview) and preview.use.isEnabled())
    classes = app.window.importer.preview.classes
    assert [classes.item(row).text() for row in range(classes.count())] == ["blue: 20", "red: 20"]
    app.click(app.window.importer.preview.use)
    app.window.activateWindow()
    app.wait_until(app.window.isActiveWindow)
    app.full_speed()
    app.canvas.setFocus()
    app.play_until(lambda: app.document.progress.epoch >= 20)
    assert nnsim.train(app.document, updates=0).test_accuracy == 1
