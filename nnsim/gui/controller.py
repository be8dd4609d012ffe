"""Play, pause and step: the frame timer that shows the worker's snapshots and grants its leases."""

import math
from time import perf_counter

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from nnsim import limits
from nnsim.engine.overflow import explain_overflow
from nnsim.engine.trainer import updates_per_epoch, updates_until
from nnsim.gui.worker import Lease, Snapshot, Worker
from nnsim.gui.workspace import Workspace
from nnsim.model.edits import weights
from nnsim.model.problems import Problem

FRAME = 1 / 30
SHORTEST_LEASE = 0.008
HANDOVER = 0.002  # the worker stops this long before the next frame, to have its snapshot ready
SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, math.inf)  # epochs a second
USUAL_SPEED = 20
_STEPPING = object()  # presses of Step in a row make one undo step


class Controller(QObject):
    state_changed = Signal()
    blocked = Signal()  # Play or Step was pressed on a network that cannot train
    frame_shown = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = Worker()
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._frame)
        self.playing = False
        self.speed: float = USUAL_SPEED
        self.ending = ""  # why training last stopped by itself
        self._step_to: int | None = None  # the epoch that Step is heading for
        self._owed = 0.0  # updates that the speed allows and that are not yet made
        self._last_frame = perf_counter()
        self._stopped = False
        workspace.edited.connect(self._on_edit)
        workspace.hover_changed.connect(self._wake)
        workspace.interrupted.connect(self.pause)
        self._wake()

    @property
    def idle(self) -> bool:
        return not self._timer.isActive()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self._may_train():
            self._owed = 1.0
            self._set_state(playing=True)

    def pause(self) -> None:
        self._workspace.release_drags()
        self._workspace.land_training(_STEPPING if self._step_to is not None else None)
        self._set_state(playing=False)

    def step(self) -> None:
        if self.playing:
            self.pause()
        if self._may_train():
            self._set_state(playing=False, step_to=(self._step_to or self._workspace.document.progress.epoch) + 1)

    def set_speed(self, speed: float) -> None:
        self.speed, self._owed = speed, 0.0
        self.state_changed.emit()

    def replay(self) -> None:
        self._step_to = None
        self._workspace.apply("Replay from the start", weights.replay)

    def new_weights(self) -> None:
        self._step_to = None
        seed = (self._workspace.document.training.seed + 1) % (limits.SEED + 1)
        self._workspace.apply("New random weights", lambda document: weights.reseed(document, seed))

    def shut_down(self) -> None:
        self._stopped = True
        self._timer.stop()
        self._worker.stop()

    def _may_train(self) -> bool:
        if not self._workspace.can_train:
            self.blocked.emit()
        return self._workspace.can_train

    def _set_state(self, *, playing: bool, step_to: int | None = None) -> None:
        self.playing = self._workspace.holds_drags = playing
        self._step_to, self.ending = step_to, ""
        self.state_changed.emit()
        self._wake()

    def _on_edit(self) -> None:
        self.ending, self._step_to = "", None
        self._wake()

    def _wake(self) -> None:
        if self.idle and not self._stopped:
            self._last_frame = perf_counter()
            self._timer.start(0)

    def _frame(self) -> None:
        started = perf_counter()
        snapshot = self._worker.collect()
        if self._worker.busy and started < self._last_frame + 3 * FRAME:
            self._timer.start(1)
            return
        elapsed, self._last_frame = started - self._last_frame, started
        if snapshot:
            self._show(snapshot)
        self._workspace.release_drags()
        self._paint()
        if snapshot and snapshot.error:
            self._timer.stop()
            return
        updates = self._updates_wanted(elapsed)
        if not (self.playing or updates or self._worker.busy or self._survey_is_stale()):
            self._timer.stop()
            return
        next_frame = max(started + FRAME, perf_counter() + SHORTEST_LEASE + HANDOVER)
        if not self._worker.busy:
            workspace = self._workspace
            self._worker.grant(Lease(workspace.document, updates, next_frame - HANDOVER, workspace.hover))
        self._timer.start(max(0, round(1000 * (next_frame - perf_counter()))))

    def _paint(self) -> None:
        """Paints now, so that the window and the worker do not fight for the interpreter."""
        for _ in range(2):  # a plot's scene asks for its repaint through a queued call
            QCoreApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
        self.frame_shown.emit()

    def _survey_is_stale(self) -> bool:
        workspace, survey = self._workspace, self._workspace.survey
        return survey is None or survey.document is not workspace.document or survey.focus != workspace.hover

    def _last_epoch(self, epoch: int) -> int:
        """Play stops at the document's limit. Pressed again, it goes as far again."""
        limit = self._workspace.document.training.epochs
        return self._step_to or (epoch // limit + 1) * limit

    def _updates_wanted(self, elapsed: float) -> int:
        document = self._workspace.document
        if not self._workspace.can_train or not (self.playing or self._step_to):
            return 0
        to_end = updates_until(document, self._last_epoch(document.progress.epoch))
        if not self.playing or math.isinf(self.speed):
            return to_end
        rate = self.speed * updates_per_epoch(document)
        self._owed = min(self._owed + rate * elapsed, 1 + rate * 3 * FRAME)
        return min(to_end, int(self._owed))

    def _show(self, snapshot: Snapshot) -> None:
        workspace, before = self._workspace, snapshot.lease.document
        if snapshot.error:
            self.pause()
            workspace.report(Problem(f"nnsim could not compute this: {snapshot.error!r}", blocks=False))
            return
        # A snapshot of anything but what is on screen was overtaken by an edit or a pause.
        wanted = before is workspace.document and (self.playing or self._step_to or snapshot.document is before)
        if not wanted:
            return
        after = snapshot.document
        if after is not before:
            self._owed = max(0.0, self._owed - (after.progress.updates - before.progress.updates))
            workspace.show_training(after)
        if snapshot.survey:
            workspace.show_survey(snapshot.survey)
        at_limit = after.progress.epoch >= self._last_epoch(before.progress.epoch)
        if snapshot.ending or at_limit:
            ending = snapshot.ending or ("limit" if self.playing else "")
            self.pause()
            self.ending = ending
            self.state_changed.emit()
        if snapshot.ending == "diverged":
            workspace.report(explain_overflow(after))
