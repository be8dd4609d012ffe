"""A draft of the unsaved work, kept up to date in case nnsim stops without being closed.

Each window has a folder of its own, and holds a lock there. So a folder whose lock can be taken was left by a crash.
"""

import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from nnsim.data.importing.options import Progress
from nnsim.errors import NnsimError
from nnsim.gui.widgets.job import Run
from nnsim.gui.workspace.reporting import report
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.file.replacing import replace_file
from nnsim.model.file.writing import write_file

SOON = 2.0  # seconds after a change
_REST = 30  # times as long as the last draft took to write


def own_folder() -> Path:
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(os.environ.get("NNSIM_FOLDER") or usual)


@dataclass(frozen=True)
class Draft:
    folder: Path

    @property
    def file(self) -> Path:
        return self.folder / "draft.nnsim"

    @property
    def origin_file(self) -> Path:
        """It holds the path that the work was last saved to, or nothing."""
        return self.folder / "origin"

    def lock(self) -> QLockFile | None:
        """None if a running window has it."""
        lock = QLockFile(str(self.folder / "lock"))
        lock.setStaleLockTime(0)  # however old, it holds while its process lives
        # One that is empty, or has another host's name, can be removed only if no process has it open.
        return lock if lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0)) else None

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def abandoned_drafts() -> list[Draft]:
    """The newest first. Folders that were left with no work in them are cleared away."""
    found = {}
    for draft in (Draft(origin.parent) for origin in own_folder().glob("drafts/*/origin")):
        if lock := draft.lock():
            lock.unlock()  # first, since Windows removes no open file
            try:
                found[draft] = draft.file.stat().st_mtime
            except FileNotFoundError:
                draft.remove()
    return sorted(found, key=found.__getitem__, reverse=True)


class Autosave(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self.origin = workspace, ""
        self._draft = Draft(own_folder() / "drafts" / secrets.token_hex(8))
        self._lock: QLockFile | None = None
        self._run: Run | None = None
        self._written: Document | None = None  # what the draft holds; a blank one if that is not known
        self._rests_until = 0.0
        self._has_failed = False
        self.timer = QTimer(self, interval=round(1000 * SOON))
        self.timer.timeout.connect(self._keep_up)

    def start(self) -> None:
        self.timer.start()

    def stop(self) -> None:
        """The work has been saved or given up."""
        self.timer.stop()
        if self._lock:
            self._lock.unlock()
        self._draft.remove()

    def take_over(self, draft: Draft) -> None:
        """The open work came from that draft, which is now this window's to keep."""
        with suppress(OSError):  # it then stays where it is, to be offered again
            self._make_folder()
            shutil.copyfile(draft.origin_file, self._draft.origin_file)  # a draft is found by it
            draft.file.replace(self._draft.file)
            self._written = Document()
            draft.remove()

    def _make_folder(self) -> None:
        self._draft.folder.mkdir(0o700, parents=True, exist_ok=True)
        self._lock = self._lock or self._draft.lock()

    def _keep_up(self) -> None:
        if self._run and self._run.thread.is_alive():
            return
        if run := self._run:
            self._run = None
            self._on_end(run.error)
        if not self._workspace.modified:
            if self._written:
                with suppress(PermissionError):  # another program holds it: the next round tries again
                    self._draft.file.unlink(missing_ok=True)
                    self._written = None
        elif self._workspace.present is not self._written and perf_counter() > self._rests_until:
            self._written = self._workspace.present
            self._run = Run(partial(self._write, self._written, self.origin))

    def _write(self, document: Document, origin: str, progress: Progress) -> None:
        started = perf_counter()
        try:
            self._make_folder()
        except OSError as error:
            raise NnsimError(f"{self._draft.folder}: {error.strerror}.") from None
        replace_file(self._draft.origin_file, origin.encode("utf-8", "surrogateescape"))
        write_file(document, self._draft.file)
        self._rests_until = perf_counter() + _REST * (perf_counter() - started)

    def _on_end(self, error: Exception | None) -> None:
        if error:
            self._written, self._rests_until = Document(), perf_counter() + _REST * SOON
        if error and not isinstance(error, NnsimError):
            report(error)
        elif error and not self._has_failed:
            self._workspace.message.emit(f"No draft can be kept, so save your work yourself. {error}")
        self._has_failed = error is not None
