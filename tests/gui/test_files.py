import pytest
from builders import values
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

import nnsim

Button = QMessageBox.StandardButton


def answer(button):
    """Presses a button of the next message box, and returns a list that its text lands in."""
    seen = []

    def press():
        box = QApplication.activeModalWidget()
        seen.append(box.text())
        QTest.mouseClick(box.button(button), Qt.MouseButton.LeftButton)

    QTimer.singleShot(0, press)
    return seen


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
    app = launch("circle")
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
    assert ("work.nnsim: line 1" in seen[0], app.document) == (True, before)
