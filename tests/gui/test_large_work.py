"""Large documents do no more work than they must, and lose nothing by it."""

import threading
from itertools import pairwise

import numpy as np
import pytest
from builders import document, layered, values
from driver import Button, answer
from PySide6.QtCore import QPointF

import nnsim
from nnsim.gui.scene.hits import hit_at
from nnsim.gui.storage import files
from nnsim.gui.workspace import studies
from nnsim.model.edits import layout


def test_a_drag_scores_nothing_again(launch, monkeypatch):
    app, surveyed, survey = launch("circle"), [], studies.survey
    monkeypatch.setattr(studies, "survey", lambda *arguments: surveyed.append(arguments) or survey(*arguments))
    app.workspace.apply("Move", lambda doc: layout.move(doc, {0: (5, 5)}))
    app.settle()
    assert (app.workspace.undo_text, surveyed) == ("Move", [])
    app.window.controller.new_weights()
    app.settle()
    assert surveyed


def test_many_lone_neurons_keep_their_own_wires(launch):
    columns = [["x"], *([f"n{across}{down}" for down in range(5)] for across in range(4)), ["y"]]
    layers = [{"id": name, "shape": [1]} for column in columns for name in column]
    layers[0]["role"], layers[-1]["role"] = "input", "output"
    wired = [{"from": one, "to": other} for ones, others in pairwise(columns) for one in ones for other in others]
    app = launch(document(layers=layers, connections=wired, data={"name": "sine"}))
    (bundle,) = (shapes := app.canvas.shapes).bundles
    assert bundle.group.field(app.document, "value").tolist() == [
        app.document.parameter(*w)["value"] for w in bundle.wires
    ]
    for (source, target), line in zip(bundle.wires, bundle.lines, strict=True):
        assert (line.p1().y(), line.p2().y()) == pytest.approx((shapes.centre(source).y(), shapes.centre(target).y()))
    assert (len(bundle.wires), hit_at(shapes, QPointF(bundle.lines[0].center())).wire) == (85, bundle.wires[0])


def test_a_long_sequence_is_worked_whole_and_written_at_its_ends(launch):
    steps = np.random.default_rng(0).normal(size=(1, 500, 1)).tolist()
    layers = [
        {"id": "x", "shape": [1], "role": "input"},
        {"id": "h", "shape": [1]},
        {"id": "y", "shape": [1], "role": "output"},
    ]
    wired = [{"from": "x", "to": "h"}, {"from": "h", "to": "h", "delay": 1}, {"from": "h", "to": "y"}]
    data = {"sequences": steps, "targets": [[1]]}
    app = launch(start := document(layers=layers, connections=wired, data=data, view={"step_by": "calculation"}))
    app.press("Right")
    app.settle()
    working = app.workspace.working
    assert "first and last 30" in working.step.sentence
    assert {step.time for step in working.steps} == {None, *range(30), *range(470, 500)}
    assert values(working.trace.after) == values(nnsim.train(start, updates=1).document)


def test_the_window_goes_on_while_it_saves_and_closing_waits(launch, tmp_path, monkeypatch):
    nnsim.save(layered([2, 120, 120, 1]), path := tmp_path / "work.nnsim")
    app, disk, write = launch(path), threading.Event(), files.write_file
    monkeypatch.setattr(files, "write_file", lambda *arguments: disk.wait(30) and write(*arguments))
    app.press("Shift+R", "Ctrl+S")
    saved = app.document
    app.press("Shift+R")
    assert (app.window.files.saving.isVisible(), app.document is saved) == (True, False)
    threading.Timer(0.05, disk.set).start()
    seen = answer(Button.Cancel)
    assert (app.window.close(), "Save the changes" in seen[0]) == (False, True)
    assert values(nnsim.load(path)) == values(saved)


def test_a_table_with_too_many_columns_is_refused_at_once():
    with pytest.raises(nnsim.NnsimError, match="200,000"):
        nnsim.trace(layered([2, 450, 450, 1]))
