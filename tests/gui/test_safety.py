"""The window shows nothing misleading, and drops no work."""

import threading

import pytest
from builders import document, key, layered, layered_keys, mazur, values
from driver import Button, answer
from PySide6.QtGui import QTextLayout

import nnsim
from nnsim.engine.trainer import Trainer
from nnsim.gui.exporting.worksheet import method, table_lines
from nnsim.gui.storage.autosave import abandoned_drafts, own_folder
from nnsim.gui.workspace import history
from nnsim.model.edits import weights


def test_a_second_window_does_not_erase_the_first_ones_save(launch, tmp_path):
    nnsim.save(nnsim.load("circle"), path := tmp_path / "work.nnsim")
    first, second = launch(path), launch(path)
    second.press("L", "Ctrl+S")
    first.window.controller.new_weights()
    seen = answer(Button.Cancel)
    first.window.files.save()
    assert ("another window" in seen[0], values(nnsim.load(path))) == (True, values(second.document))
    answer(Button.Discard)
    first.window.files.save()
    first.settle()
    second.window.files.autosave.timer.timeout.emit()
    assert (values(nnsim.load(path)), second.window.isWindowModified()) == (values(first.document), True)


def test_kept_runs_are_saved_and_undone(launch, tmp_path):
    nnsim.save(nnsim.train("circle", epochs=5).document, path := tmp_path / "work.nnsim")
    app = launch(path)
    app.press("P")
    app.settle()
    assert app.window.isWindowModified()
    app.press("Shift+R", "Ctrl+S", "Ctrl+Z", "Ctrl+Z")
    assert not app.window.comparisons.ghosts
    line = launch(path).window.side["loss"].ghost_lines[0]
    assert line.getData()[1].tolist() == app.document.progress.history[:, 1].tolist()


def test_quitting_during_an_export_asks(launch):
    app, done = launch("circle"), threading.Event()
    app.window.exporting.start("Exporting…", lambda _: done.wait(30), lambda _: None, print)
    seen = answer(Button.Cancel)
    assert (app.window.close(), app.window.exporting.busy, "export" in seen[0]) == (False, True, True)
    done.set()


@pytest.mark.parametrize("lock", ["", "1\nnnsim\nanother-host\n"])
def test_a_draft_is_offered_whatever_its_lock_says(launch, tmp_path, monkeypatch, lock):
    monkeypatch.setenv("NNSIM_FOLDER", str(tmp_path))
    launch("circle")
    (folder := own_folder() / "drafts" / "left").mkdir(parents=True)
    for name, text in (("origin", ""), ("draft.nnsim", '{"nnsim": 1}'), ("lock", lock)):
        (folder / name).write_text(text)
    assert [draft.folder for draft in abandoned_drafts()] == [folder]


def test_undo_gives_up_old_timelines_before_old_edits(launch, monkeypatch):
    monkeypatch.setattr(history, "OLD_TIMELINES", 1_500_000)
    monkeypatch.setattr(history, "EVERYTHING", 4_000_000)
    app = launch(layered([2, 60, 60, 1], batch="all"))
    for _ in range(40):
        trainer = Trainer(app.document)
        for _ in range(8):
            trainer.run(1)
            app.workspace.show_training(trainer.document())
        app.window.controller.new_weights()
    runs = []
    while app.workspace.undo_text:
        app.workspace.undo()
        runs.append(len(app.workspace.timeline.checkpoints))
    each = sum(block.nbytes for block in app.document.blocks)
    assert 40 < len(runs) < 4_000_000 / each
    assert (runs[0], set(runs[6:])) == (9, {1})


def test_a_sampled_curve_is_not_joined_to_the_whole_sets_figure(launch):
    result = nnsim.train(layered([2, 3, 1], data={"name": "circle", "size": 3000}, batch=100), epochs=3)
    loss = launch(result.document).window.side["loss"]
    assert loss.train_line.getData()[1].tolist() == result.document.progress.history[:, 1].tolist()
    assert loss.whole_sets.getData()[1].tolist() == pytest.approx([result.train_loss])
    assert loss.sample_note.isVisible()
    assert not launch("circle").window.side["loss"].sample_note.isVisible()


def test_a_typed_bias_survives_wiring_and_two_outputs_are_numbered(launch):
    app = launch(nnsim.Document())
    app.press("I", "I", "O", "O", "L")
    assert [neuron.name for neuron in app.document.neurons("output")] == ["y₁", "y₂"]
    app.click(app.centre("h₁"))
    app.click_cell(0, 0)
    app.type("0")
    app.press("W")
    biases = app.document.layer_of(key(app.document, "h₁")).bias["value"]
    assert (biases != 0).tolist() == [False, True, True, True]


def test_names_in_arabic_and_hebrew_leave_the_working_in_order(launch):
    keys = layered_keys([1, 1], data={"inputs": [[1]], "targets": [[0]]})
    keys["layers"][0]["names"], keys["layers"][1]["names"] = ["קלט"], ["خرج"]
    app, drawn = launch(document(**keys)), []
    for _ in range(6):
        app.step("Right")
        drawn += [piece.text for piece in app.window.panel.working.equations.pieces]

    def across(text, *marks):
        layout = QTextLayout(text)
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        return [line.cursorToX(text.index(mark))[0] + line.cursorToX(text.index(mark) + 1)[0] for mark in marks]

    for marks in ("ر=1/", "ל→ر"):
        text = next(text for text in drawn if all(mark in text for mark in marks) and ("exp" in text) == ("1" in marks))
        assert across(text, *marks) == sorted(across(text, *marks))


def test_a_worksheet_gives_what_is_frozen_and_what_the_optimiser_remembers(launch):
    assert "Frozen, so they keep their values: b(h₁), b(h₂), b(y₁), b(y₂)." in method(mazur())
    blank = {cells[0]: cells[2] for cells in table_lines(mazur(), answers=False)}
    assert (blank["b(h₁)"], blank["w(x₁ → h₁)"]) == ("0.35", "")
    rolling = nnsim.train(weights.set_training(mazur(), momentum=0.9), updates=1).document
    assert any("w(h₁ → y₁) −0.0410835" in line for line in method(rolling))


def test_changing_documents_while_pointing_and_presenting(launch):
    app = launch("logic-gates")
    app.press("F5")
    app.settle()
    app.hover(app.centre("x₁"))
    app.click(app.centre("x₁"))
    app.window.files.open_lesson("neuron")
    app.window.restyle(presenting=False)
    app.workspace.pointer.point_at(key(app.document, "x₁"))
    app.window.files.new()
    app.settle()
    assert (app.document.layers, app.workspace.pointer.hover) == ((), None)
