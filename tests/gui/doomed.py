"""The real program, for tests that kill it: it opens a file, does something, and says when its draft has caught up."""

import os
import sys
import time
from pathlib import Path

from driver import Button, answer
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import nnsim
from nnsim.gui.app import start
from nnsim.gui.app.window import Window
from nnsim.gui.storage import autosave
from nnsim.gui.storage.files import Files
from nnsim.model.file.reading import read_file

path, doing = sys.argv[1:]
autosave.SOON = 0.1
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(Path(path).parent))


def press(keys):
    for key in keys:
        QTest.keyClick(QApplication.focusWidget() or window.canvas, key)


def wait_until(condition):
    while not condition():
        QTest.qWait(20)


def draft_has(condition):
    file = window.files.autosave._draft.file
    return lambda: file.exists() and condition(read_file(file))


def act(files):
    global window
    (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, Window))
    window.activateWindow()
    wait_until(window.isActiveWindow)
    press("l")
    if doing in ("training", "closing"):
        press(" ")
    wait_until(draft_has(lambda draft: draft.progress.updates or doing not in ("training", "closing")))
    if doing == "saving":
        os.fsync = lambda _: os.kill(os.getpid(), 9)
        files.save()
        files.saving.wait()
    elif doing == "closing":
        window.exporting.start("Exporting…", lambda _: time.sleep(600), print, print)
        files.job.start("Opening…", lambda _: time.sleep(600), print, print)
        Path(path).unlink()
        window.controller.pause()
        files.save()
        window.controller.toggle()
        answer(Button.Discard)  # of the export
        QTimer.singleShot(300, lambda: answer(Button.Discard))  # of any training that went on during that question
        window.close()
    else:
        print("ready", flush=True)


Files.offer_draft = lambda files, **_: QTimer.singleShot(0, lambda: act(files))
start.run(path, nnsim.load(path))
