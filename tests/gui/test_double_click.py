"""Started by a double-click, the program has no console, and on macOS no arguments."""

import os
import subprocess
import sys
from pathlib import Path

import nnsim

PROGRAM = """
import sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent
from driver import Button, answer
from nnsim.cli import main
from nnsim.gui.app import start
from nnsim.gui.storage.files import Files

def report(files):
    start.settle(files._window)
    start.start_qt().sendEvent(start.start_qt(), QFileOpenEvent("good.nnsim"))
    start.settle(files._window)
    with open("said", "w", encoding="utf-8") as said:
        print(*seen, files.path.name, file=said)
    files._window.close()

QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, ".")
sys.stdout = sys.stderr = sys.__stderr__ = None
start.start_qt()
Files.offer_draft, seen = report, answer(Button.Ok)
main(["newer.nnsim"])
"""


def test_a_refused_file_is_explained_in_the_window_and_the_system_can_send_another(tmp_path):
    (tmp_path / "newer.nnsim").write_text('{"nnsim": 999}')
    nnsim.save(nnsim.load("xor"), tmp_path / "good.nnsim")
    settings = {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=os.environ | settings, timeout=100, check=True)
    assert (tmp_path / "said").read_text("utf-8").endswith("needs a newer nnsim. good.nnsim\n")


def test_the_menus_are_in_our_font(launch):
    bar = launch("circle").window.menuBar()
    assert {each.font().family() for each in (bar, bar.actions()[0].menu())} == {"Inter"}
