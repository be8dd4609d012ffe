import os
import sys
from contextlib import contextmanager

import pytest
from builders import values
from driver import Button, answer

import nnsim


@pytest.fixture
def path(tmp_path):
    nnsim.save(nnsim.load("circle"), tmp_path / "work.nnsim")
    return tmp_path / "work.nnsim"


@pytest.mark.parametrize(
    ("button", "kept", "saved"), [(Button.Cancel, 1, 0), (Button.Discard, 0, 0), (Button.Save, 0, 1)]
)
def test_unsaved_work_is_asked_about(launch, path, button, kept, saved):
    app = launch(path)
    app.press("Shift+R")
    changed = values(app.document)
    assert app.window.isWindowModified()
    seen = answer(button)
    app.press("Ctrl+N")
    assert "A first network" in seen[0]
    assert (values(app.document) == changed, values(nnsim.load(path)) == changed) == (kept, saved)


def test_closing_can_be_cancelled_while_training(launch):
    app = launch(nnsim.load("circle"))
    app.press("Space")
    app.wait_until(lambda: app.document.progress.updates)
    answer(Button.Cancel)
    assert not app.window.close()
    assert app.window.isVisible()


def test_saving_takes_in_a_number_still_being_typed_and_lists_the_file(launch, path):
    app = launch(path)
    field = app.window.transport.learning_rate
    app.click(field)
    app.wait_until(field.hasSelectedText)
    app.type("0.7", then="Ctrl+S")
    assert nnsim.load(path).training.learning_rate == 0.7
    assert (app.window.isWindowModified(), app.window.files.recent()) == (False, [path])
    assert "nnsim" in app.window.windowTitle()


def test_a_bad_file_leaves_the_open_work_alone(launch, path):
    app = launch("spirals")
    before = app.document
    path.write_text("{")
    seen = answer(Button.Ok)
    app.window.files.open(path)
    app.settle()
    assert ("work.nnsim: line 1" in seen[0], app.document) == (True, before)


@contextmanager
def full_disk(path):
    resource = pytest.importorskip("resource")
    most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, most[1]))
    yield "too large"
    resource.setrlimit(resource.RLIMIT_FSIZE, most)


@contextmanager
def read_only_folder(path):
    user = os.geteuid()
    path.parent.chmod(0o555)
    os.seteuid(user or 65534)  # nothing is read-only to root
    yield "Permission denied"
    os.seteuid(user)
    path.parent.chmod(0o755)


@pytest.mark.skipif(sys.platform == "win32", reason="it limits a file's size, and changes user")
@pytest.mark.parametrize("obstacle", [full_disk, read_only_folder])
def test_a_save_that_fails_leaves_the_old_file_whole_and_the_work_open(launch, path, obstacle):
    app, before = launch(path), path.read_bytes()
    app.press("Shift+R")
    work, seen = app.document, answer(Button.Ok)
    with obstacle(path) as cause:
        app.press("Ctrl+S")
    assert all(words in seen[0] for words in ("work.nnsim: Cannot save it", cause, "still open"))
    assert (path.read_bytes(), app.document, app.window.isWindowModified()) == (before, work, True)
    assert not list(path.parent.glob(".*"))


def test_the_layout_is_remembered(launch):
    app = launch("circle")
    app.window.resize(1100, 660)
    app.settle()
    handle = app.window.body.handle(1)
    app.drag((0, 100), (-40, 100), handle)
    app.press("Ctrl+D")
    app.settle()
    width = app.window.side.widget.width()
    assert width > 450
    assert app.window.close()
    again = launch("spirals")
    again.window.restore_layout()
    again.wait_until(lambda: again.window.size().toTuple() == (1100, 660))
    assert again.window.side.widget.width() == width


def test_saving_an_earlier_state_leaves_the_later_training_unsaved(launch, path):
    app = launch(path)
    app.step("Right", "Right", "Left", "Ctrl+S")
    assert (nnsim.load(path).progress.epoch, app.window.isWindowModified()) == (1, True)
    assert "later training is not in the file" in app.canvas.bubble.text()
