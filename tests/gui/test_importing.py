import csv
import sys
import threading

import numpy as np
import pytest
from builders import garden, mazur, values
from PySide6.QtWidgets import QApplication
from workbooks import xlsx

import nnsim
from nnsim.gui.importing import importer
from nnsim.gui.importing.models import KIND, USE
from nnsim.gui.importing.predictions_dialog import PredictionsDialog
from nnsim.model.edits.pages import plain


def previewed(app):
    app.wait_until(lambda: app.window.importer.preview and not app.window.importer.preview.job.busy)
    return app.window.importer.preview


def drop(app, path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    app.drop_file(path)


def confirm(app):
    app.click(previewed(app).use)
    app.window.activateWindow()
    app.wait_until(app.window.isActiveWindow)
    app.settle()


@pytest.fixture
def app(launch, tmp_path):
    app = launch("circle")
    drop(app, tmp_path / "garden.csv", garden())
    return app


@pytest.fixture
def trained(app):
    confirm(app)
    app.full_speed()
    app.play_until(lambda: not app.window.controller.playing)
    return app


def test_drop_confirm_play_and_one_undo_brings_the_old_work_back(trained):
    app = trained
    assert app.window.side.score.text() == "20 of 20 test points right"
    assert app.document.neurons("input")[0].name == "height (cm)"
    assert "8 gaps filled; Id and remark left out" in app.window.panel.overview.preparation.text()
    app.press("Ctrl+Z", "Ctrl+Z")
    assert values(app.document) == values(nnsim.load("circle"))


def test_every_choice_in_the_preview_can_be_changed(app):
    preview = previewed(app)
    assert (preview.target.currentText(), preview.uses.model().index(0, 3).data()) == ("species", "row numbers")
    app.choose(preview.target, "price")
    for place, section, choice in ((7, USE, "Ignored"), (4, KIND, "Category")):
        app.click_table(preview.uses, place, section)
        app.pick(preview.menu, choice)
    app.choose(preview.gaps, "Drop their rows")
    app.fill(preview.test_share, "50")
    assert "predict price, a number, with 36 rows to train on and 36 to test" in previewed(app).message.text()
    app.click(preview.keep)
    assert "Your network" in previewed(app).message.text()
    confirm(app)
    assert [len(layer) for layer in app.document.layers] == [2, 5, 3, 1]
    app.click(app.canvas.banner.fix_button)
    assert app.document.names(n.key for n in app.document.neurons("input"))[-2:] == ["pots: 1", "leaves"]
    app.play_until(lambda: app.document.progress.epoch >= 2)
    app.open_tab("fit")
    table = app.document.data.table
    assert app.window.side["fit"].points.getData()[0].tolist() == table.targets[table.test, 0].tolist()


def test_the_header_and_separator_can_be_overruled(app):
    preview = previewed(app)
    app.choose(preview.reading["separator"], "Semicolon")
    assert ("only one column" in previewed(app).message.text(), preview.use.isEnabled()) == (True, False)
    app.choose(preview.reading["separator"], "Comma")
    app.choose(previewed(app).reading["header"], "None")
    assert "81 rows" in previewed(app).heading.text()
    assert "row 1" in preview.message.text()
    app.click(preview.words_are_gaps)
    assert previewed(app).use.isEnabled()


def test_cells_are_pasted_and_a_sheet_is_chosen(launch, tmp_path):
    app = launch("circle")
    QApplication.clipboard().setText("a\tb\tclass\n0\t0\tno\n0\t1\tyes\n1\t0\tyes\n1\t1\tno\n")
    app.press("Ctrl+V")
    confirm(app)
    assert (app.document.data.table.labels().tolist(), app.document.data.table.test.any()) == ([0, 1, 1, 0], False)
    rows = [["x", "y"], [0.5, 1.5], [1.5, 2.5], [2.5, 4.5]]
    drop(app, tmp_path / "book.xlsx", xlsx({"One": rows, "Two": [*rows, [3.5, 9.5]]}))
    app.choose(previewed(app).reading["sheet"], "Two")
    confirm(app)
    assert len(app.document.data.table) == 4


@pytest.mark.parametrize(("content", "words"), [(b"", "empty"), (bytes(range(256)), "neither text")])
def test_a_bad_file_says_why_and_leaves_the_document_alone(launch, tmp_path, content, words):
    app = launch("circle")
    before, name = app.document, "&lt;bad.csv" if sys.platform == "win32" else "<b>bad.csv"  # Windows allows no <
    drop(app, tmp_path / name, content)
    preview = previewed(app)
    assert (preview.message.text().startswith(f"{name}: "), words in preview.message.text()) == (True, True)
    app.click(preview.cancel)
    assert app.document is before


def test_reading_is_in_the_background_and_can_be_cancelled(launch, tmp_path, monkeypatch):
    app, slow_disk = launch("circle"), threading.Event()
    monkeypatch.setattr(importer, "read_content", lambda path: slow_disk.wait(30) and path.read_bytes())
    before = app.document
    drop(app, tmp_path / "garden.csv", garden())
    app.wait_until(lambda: app.window.files.job.busy)
    app.click(app.window.files.job.cancel_button)
    slow_disk.set()
    app.wait_until(lambda: not any(thread.name == "nnsim job" for thread in threading.enumerate()))
    assert (app.window.importer.preview, app.document) == (None, before)


def test_a_cell_of_the_confusion_matrix_lists_its_examples(trained):
    trained.open_tab("confusion")
    view, table = trained.window.side["confusion"], trained.document.data.table
    assert view.matrix.counts.tolist() == [[15, 0], [0, 5]]
    trained.click(view.matrix.cell(1, 1).center(), view.matrix)
    assert [view.model.text(row, 0) for row in range(view.model.rowCount())] == [
        f"test {n + 1}" for n in range(60, 80) if table.test[n]
    ]


def test_a_new_case_is_predicted_in_original_units(trained):
    trained.open_tab("predict")
    form = trained.window.side["predict"]
    trained.fill(form.controls[0], "95")
    trained.choose(form.controls[1], "loam")
    trained.fill(form.controls[4], "115000")
    trained.fill(form.controls[4], "115,000")
    assert form.controls[4].text() == "115000"
    assert form.answer.text().startswith("species: oak")
    trained.click(form.work)
    assert "standardised" in trained.window.panel.working.sentence.text()
    assert ", 0, 1, 0, " in trained.lines[0]


def test_the_table_takes_labels_and_marks_the_row_that_is_then_wrong(trained):
    trained.open_tab("data")
    view = trained.window.side["data"]
    trained.click_table(view.table, 0, 1)
    trained.type("OAK")
    trained.settle()
    assert [view.model.text(0, column) for column in (1, 2, 3)] == ["oak", "fern", "✗"]


def test_the_plane_shows_chosen_columns_or_principal_components(trained):
    panel, data = trained.window.side["plane"], trained.document.data
    trained.choose(panel.axes.menus[1], "soil")
    trained.settle()
    assert panel.plane.points.getData()[0].tolist() == data.table.inputs[:, 0].tolist()
    trained.click(panel.principal)
    trained.settle()
    assert panel.plane.points.getData()[0] == pytest.approx(
        data.principal.project(data.encode(data.table.inputs))[:, 0]
    )
    assert len(panel.plane.boundary.getData()[0]) > 10


def test_predictions_are_exported(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(trained.window.files, "ask_where", lambda *_: tmp_path / "out.csv")
    trained.open_tab("data")
    trained.click(trained.window.side["data"].export_button)
    trained.wait_until(lambda: not trained.window.exporting.busy)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[-1]["predicted"], rows[-1]["soil"] in ("clay", "loam", "sand")) == (80, "oak", True)


def test_saving_after_an_import_does_not_overwrite_the_work_that_was_open(launch, tmp_path, monkeypatch):
    nnsim.save(plain(nnsim.load("penguins")), tmp_path / "old.nnsim")
    app = launch(tmp_path / "old.nnsim")
    drop(app, tmp_path / "garden.csv", garden())
    confirm(app)
    monkeypatch.setattr(app.window.files, "ask_where", lambda *_: tmp_path / "new.nnsim")
    app.press("Ctrl+S")
    assert [nnsim.load(tmp_path / name).title for name in ("old.nnsim", "new.nnsim")] == [
        "Three species of penguin",
        "garden",
    ]


def come_back(app):
    app.window.activateWindow()
    app.wait_until(app.window.isActiveWindow)
    app.settle()


def test_one_click_turns_a_guess_round_and_other_choices_stay(launch, tmp_path):
    app = launch("circle")
    drop(app, tmp_path / "garden.csv", garden().replace("NA", "-999"))
    preview = previewed(app)
    app.choose(preview.target, "price")
    assert previewed(app).table.origin.gaps.sum() == 8
    app.click(preview.overrules["gap:leaves"])
    assert (previewed(app).table.inputs.min(), preview.table.target_names) == (-999, ("price",))


def test_an_unreadable_file_shows_its_lines_and_names_no_flag(launch, tmp_path):
    app = launch("circle")
    drop(app, tmp_path / "odd.csv", 'size,kind\n"1,250",a\n"2,500",b\n"3,100",a\n')
    preview = previewed(app)
    assert preview.unread.isVisible() and '"2,500",b' in preview.unread.toPlainText()
    assert "decimal mark" in preview.message.text() and "--" not in preview.message.text()
    app.choose(preview.reading["decimal"], "Point")
    assert previewed(app).table.inputs[:, 0].tolist() == [1250, 2500, 3100]


@pytest.mark.parametrize("file_at_hand", [True, False])
def test_the_preview_opens_again_to_change_the_test_share(launch, tmp_path, file_at_hand):
    app = launch("circle")
    drop(app, tmp_path / "garden.csv", garden())
    app.click(previewed(app).use)
    app = app if file_at_hand else launch(app.document)
    come_back(app)
    app.press("L")
    before = app.document
    app.window.menus.actions["reopen"].trigger()
    preview = previewed(app)
    preview.activateWindow()
    app.wait_until(preview.isActiveWindow)
    app.fill(preview.test_share, "50%")
    app.click(previewed(app).use)
    table = app.document.data.table
    assert (table.test.sum(), table.origin.gaps.sum(), values(app.document)) == (40, 8, values(before))
    assert (table.input_names, table.targets.tolist()) == (
        before.data.table.input_names,
        before.data.table.targets.tolist(),
    )


def test_a_file_with_no_target_is_offered_for_prediction(trained, tmp_path, monkeypatch):
    before = trained.document
    drop(trained, tmp_path / "new.csv", "\n".join(line.rpartition(",")[0] for line in garden().splitlines()))
    trained.wait_until(lambda: isinstance(trained.window.importer.preview, PredictionsDialog))
    dialog = previewed(trained)
    assert [cells[0] for cells in dialog.model.texts] == ["fern"] * 60 + ["oak"] * 20
    monkeypatch.setattr(trained.window.files, "ask_where", lambda *_: tmp_path / "said.csv")
    trained.click(dialog.save)
    assert (tmp_path / "said.csv").read_text("utf-8-sig").splitlines()[0].endswith("price,predicted,p(fern),p(oak)")
    assert trained.document is before


def test_a_block_of_cells_pastes_into_the_data_table(launch):
    app = launch(mazur())
    app.open_tab("data")
    view = app.window.side["data"]
    for text, column in (("1\t2\t0,5 €\t0\n3\t4\t1\t1\n", 1), ("7\n8\n9", 2), ("1\n2\nthree", 1)):
        QApplication.clipboard().setText(text)
        app.click_table(view.table, 0, column)
        app.press("Ctrl+V")
        app.settle()
    table = app.document.data.table
    assert np.hstack([table.inputs, table.targets]).tolist() == [[1, 7, 0.5, 0], [3, 8, 1, 1], [0, 9, 0, 0]]
    assert ("Line 3" in app.canvas.bubble.text(), app.workspace.undo_text) == (True, "Paste data")


def test_a_larger_test_share_under_trained_weights_starts_them_again(launch, tmp_path):
    app = launch("circle")
    drop(app, tmp_path / "garden.csv", garden())
    app.click(previewed(app).use)
    come_back(app)
    app.press("L")
    app.workspace.show_training(nnsim.train(app.document, epochs=2).document)
    sizes = [len(layer) for layer in app.document.layers]
    app.window.menus.actions["reopen"].trigger()
    preview = previewed(app)
    preview.activateWindow()
    app.wait_until(preview.isActiveWindow)
    app.fill(preview.test_share, "50%")
    assert "from new weights" in previewed(app).message.text()
    app.click(preview.use)
    assert (app.document.data.table.test.sum(), app.document.progress.updates) == (40, 0)
    assert [len(layer) for layer in app.document.layers] == sizes
