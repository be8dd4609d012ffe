"""Nothing is lost: the process is killed, or errors are planted in it."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from builders import values
from driver import Button, answer
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.engine.trainer import Trainer
from nnsim.gui.app.error_reporter import ErrorReporter
from nnsim.gui.canvas.canvas import Canvas
from nnsim.gui.storage import autosave
from nnsim.gui.storage.autosave import abandoned_drafts
from nnsim.gui.workspace import studies


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("NNSIM_FOLDER", str(tmp_path / "data"))


@pytest.fixture
def doomed(tmp_path):
    started = []

    def start(name, doing):
        nnsim.save(nnsim.load("circle"), tmp_path / name)
        command = [sys.executable, Path(__file__).with_name("doomed.py"), tmp_path / name, doing]
        settings = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
        settings["PYTHONPATH"] = os.pathsep.join(sys.path)
        started.append(subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, stderr=subprocess.STDOUT))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def kill(process):
    process.kill()
    assert process.wait() in ((1, 9) if sys.platform == "win32" else (-9,))


def offer(app, button):
    seen = answer(button)
    app.window.menus.actions["recover"].trigger()
    app.settle()
    return seen[0]


@pytest.mark.parametrize("doing", ["editing", "training", "saving"])
def test_work_comes_back_after_a_kill(launch, doomed, tmp_path, doing):
    process, original = doomed("work.nnsim", doing), nnsim.load("circle")
    assert process.stdout.readline().strip() == (b"" if doing == "saving" else b"ready")
    kill(process)
    assert values(nnsim.load(tmp_path / "work.nnsim")) == values(original)
    app = launch("spirals")
    assert "work.nnsim" in offer(app, Button.Cancel)
    assert "work.nnsim" in offer(app, Button.Open)
    assert len(app.document.layers) == len(original.layers) + 1
    assert (app.document.progress.updates > 0) == (doing == "training")
    assert (app.window.isWindowModified(), app.window.files.path, abandoned_drafts()) == (True, None, [])
    assert len(list(tmp_path.glob("data/**/draft.nnsim"))) == 1  # in case of another crash


def test_two_windows_keep_their_drafts_apart(launch, doomed):
    app, first, second = launch("spirals"), doomed("first.nnsim", "editing"), doomed("second.nnsim", "training")
    assert first.stdout.readline().strip() == second.stdout.readline().strip() == b"ready"
    assert "no unsaved work" in offer(app, Button.Ok)
    kill(first)
    assert "first.nnsim" in offer(app, Button.Cancel)
    assert len(abandoned_drafts()) == 1
    kill(second)
    dropped, kept = offer(app, Button.Discard), offer(app, Button.Open)
    assert "1 earlier draft" in dropped
    assert ("second.nnsim" in dropped) == ("first.nnsim" in kept) == (app.document.progress.updates == 0)
    assert abandoned_drafts() == []


def test_a_recovered_draft_that_cannot_be_moved_is_still_on_offer(launch, doomed):
    process = doomed("work.nnsim", "editing")
    assert process.stdout.readline().strip() == b"ready"
    kill(process)
    app = launch("spirals")
    app.window.files.autosave._draft.file.mkdir(parents=True)
    assert "work.nnsim" in offer(app, Button.Open)
    assert len(abandoned_drafts()) == 1
    assert "work.nnsim" in offer(app, Button.Cancel)


def test_closing_waits_for_no_thread_and_leaves_no_draft(doomed, tmp_path):
    process = doomed("work.nnsim", "closing")
    assert (process.wait(60), b"Traceback" in process.stdout.read()) == (0, False)
    assert not list(tmp_path.glob("data/**/drafts/*"))


def test_a_draft_goes_when_the_work_is_saved_or_undone_and_a_failure_is_told(launch, tmp_path, monkeypatch):
    monkeypatch.setattr(autosave, "SOON", 0.02)
    monkeypatch.setattr(autosave, "_REST", 0)
    (blocker := tmp_path / "data").touch()
    app = launch("circle")
    app.window.files.autosave.start()
    app.press("L")
    app.wait_until(lambda: "No draft can be kept" in app.canvas.bubble.text())
    blocker.unlink()
    app.wait_until(lambda: list(tmp_path.glob("data/**/draft.nnsim")))
    app.press("Ctrl+Z")
    app.wait_until(lambda: not list(tmp_path.glob("data/**/draft.nnsim")))


def fail(*arguments, **keywords):
    raise ZeroDivisionError("planted")


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize(
    ("owner", "name", "trains_on"), [(Trainer, "run", False), (studies, "survey", True), (Canvas, "scene", True)]
)
def test_an_error_pauses_is_told_once_and_keeps_the_work(launch, monkeypatch, caplog, owner, name, trains_on):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)  # to be put back afterwards
    app = launch("circle")
    mishaps = ErrorReporter(app.window, app.window.workspace.interrupted.emit)
    app.press("L", "Space")
    app.wait_until(lambda: app.document.progress.updates)
    monkeypatch.setattr(owner, name, fail)
    app.wait_until(lambda: mishaps.dialog)
    app.settle()
    work, dialog = app.document, mishaps.dialog
    assert (app.window.controller.playing, len(work.layers), app.window.isWindowModified()) == (False, 5, True)
    app.click(dialog.copy_button)
    assert "ZeroDivisionError: planted" in QApplication.clipboard().text()
    app.click(dialog.close_button)
    app.window.controller.toggle()
    app.wait_until(
        lambda: app.document.progress.updates > work.progress.updates + 99 or not app.window.controller.playing
    )
    assert (app.window.controller.playing, mishaps.dialog, dialog.isVisible()) == (trains_on, dialog, False)
    assert caplog.text.count("ZeroDivisionError: planted") == 1
    monkeypatch.undo()
