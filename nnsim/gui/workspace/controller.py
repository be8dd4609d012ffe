"""Play and pause: the frame timer that shows the worker's snapshots and grants its leases."""

import math
from time import perf_counter

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from nnsim import limits
from nnsim.engine.simulation import STEPS_PER_MS
from nnsim.engine.trainer import updates_per_epoch, updates_until
from nnsim.gui.workspace.reporting import report, reporting
from nnsim.gui.workspace.stepper import Stepper
from nnsim.gui.workspace.worker import Lease, Snapshot, Worker
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.edits import weights
from nnsim.model.problems import NOT_TRAINED, Problem
from nnsim.model.settings import StepSize

FRAME = 1 / 30
PICTURES_FRAME = 1 / 27  # at full speed, a network of pictures, which is slow to paint, gets fewer
SHORTEST_LEASE = 0.008
HANDOVER = 0.0015  # the worker stops this long before the next frame, to have its snapshot ready
SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, math.inf)  # steps a second
USUAL_SPEEDS: dict[StepSize, float] = {"calculation": 1, "example": 2, "update": 2, "epoch": 20}
FASTEST_ANIMATED = 10  # above this nobody can read the working, and the steps are whole updates
RUN_SECONDS = 4
FAIR_TRIAL = 3  # epochs that Play gives a perceptron which is proved unable to converge


class Controller(QObject):
    state_changed = Signal()
    blocked = Signal()  # Play was pressed on a network that cannot train
    message = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = Worker()
        self.stepper = Stepper(workspace)
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._frame)
        self.playing = False
        self.ending = ""  # why training last stopped by itself
        self._step_size = workspace.document.step_by
        self.speed = USUAL_SPEEDS[self._step_size]
        self._owed = 0.0  # steps or updates that the speed allows and that are not yet made
        self._goal: tuple[int, float] | None = None  # the update at which a run ends, and its updates a second
        self._warned = False  # that the data is not separable
        self._last_frame = perf_counter()
        self._stopped = self._studies_now = False
        workspace.edited.connect(self._on_edit)
        workspace.computation_changed.connect(self._on_diversion)
        workspace.queries.requested.connect(self._wake)
        workspace.interrupted.connect(self.pause)
        self.stepper.moved.connect(self._on_step)
        self.stepper.blocked.connect(self.blocked)
        self.blocked.connect(workspace.try_training)
        self.stepper.message.connect(self.message)
        self._wake()

    @property
    def idle(self) -> bool:
        return not self._timer.isActive() and self.stepper.idle

    @property
    def animates(self) -> bool:
        return self._step_size != "epoch" and self.speed <= FASTEST_ANIMATED

    @property
    def speed_unit(self) -> str:
        if self._workspace.document.spiking:
            return "ms"
        unit = "epoch" if self._step_size == "epoch" else "step" if self.animates else "update"
        return unit if self.speed == 1 else f"{unit}s"

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self._workspace.can_train:
            self.stepper.cancel()
            self._workspace.try_training()
            self._owed = 1.0
            self._set_state(playing=True)
        else:
            self.blocked.emit()

    def run_for(self, updates: int) -> None:
        """Plays just that many, in a few seconds if it can."""
        self.pause()
        self.toggle()
        if self.playing:
            self._goal = self._workspace.document.progress.updates + updates, updates / RUN_SECONDS

    def hurry(self) -> bool:
        """Takes such a run to its end at full speed. Says whether there was one."""
        self._goal = self._goal and (self._goal[0], limits.COUNT)
        return self._goal is not None

    def pause(self, ending: str = "") -> None:
        self._goal = None
        self._workspace.release_drags()
        self._set_state(playing=False, ending=ending)
        self._workspace.land_training()

    def step(self) -> None:
        self.pause()
        self.stepper.forward()

    def step_back(self) -> None:
        self.pause()
        self.stepper.back()

    def next_mistake(self) -> None:
        if not self.refuses_training():
            self.pause()
            self.stepper.next_mistake()

    def refuses_training(self) -> bool:
        if self._workspace.document.spiking:
            self.message.emit(NOT_TRAINED)
        return self._workspace.document.spiking

    def set_speed(self, speed: float) -> None:
        self.speed, self._owed = speed, 0.0
        self.state_changed.emit()

    def replay(self) -> None:
        self.stepper.close_working()
        self._workspace.apply("Replay from the start", weights.replay, own=False)

    def new_weights(self) -> None:
        if self.refuses_training():
            return
        seed = (self._workspace.document.training.seed + 1) % (limits.SEED + 1)
        self._workspace.apply("New random weights", lambda document: weights.reseed(document, seed), own=False)

    def shut_down(self) -> None:
        self._stopped = True
        self._timer.stop()
        self.stepper.cancel()
        self._worker.stop()

    def _set_state(self, *, playing: bool, ending: str = "") -> None:
        self.playing = self._workspace.holds_drags = playing
        self.ending = ending
        self.state_changed.emit()
        self._wake()

    def _on_edit(self) -> None:
        if (size := self._workspace.document.step_by) != self._step_size:
            self._step_size = size
            self.set_speed(USUAL_SPEEDS[size])
        self._wake()

    def _on_diversion(self) -> None:
        self.ending, self._warned = "", False

    def _wake(self) -> None:
        if not self._timer.isActive() and not self._stopped:
            self._last_frame = perf_counter()
            self._timer.start(0)

    def _frame(self) -> None:
        started, workspace = perf_counter(), self._workspace
        snapshot = self._worker.collect()
        if self._worker.busy and started < self._last_frame + 3 * FRAME:
            self._timer.start(1)
            return
        elapsed, self._last_frame = started - self._last_frame, started
        updates = 0
        with reporting():
            if snapshot:
                self._show(snapshot)
        with reporting():
            workspace.release_drags()
            updates = self._advance(elapsed) if self.playing and workspace.can_train else 0
            self._paint()
        stale = workspace.queries.stale(workspace.document)
        if (snapshot and snapshot.error) or not (self.playing or self._worker.busy or stale):
            self._timer.stop()
            return
        painted, hurries = perf_counter(), updates and math.isinf(self.speed)
        frame = PICTURES_FRAME if hurries and workspace.document.picture else FRAME
        next_frame = max(started + frame, painted + SHORTEST_LEASE + HANDOVER)
        if not self._worker.busy:
            deadline, studies = next_frame - HANDOVER, workspace.queries.wanted()
            self._studies_now = not (hurries and self._studies_now)  # at full speed, plots get every other frame
            self._worker.grant(
                Lease(workspace.document, workspace.timeline, updates, deadline, studies, stale, self._studies_now)
            )
        self._timer.start(max(0, round(1000 * (next_frame - perf_counter()))))

    def _paint(self) -> None:
        """Paints now, so that the window and the worker do not fight for the interpreter."""
        for _ in range(2):  # a plot's scene asks for its repaint through a queued call
            QCoreApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)

    def _advance(self, elapsed: float) -> int:
        """Takes a step, if one is due. Or, when the steps are not shown, says how many updates are due."""
        if self._goal:
            self.stepper.close_working()
            self._owed += self._goal[1] * elapsed
            return min(self._goal[0] - self._workspace.document.progress.updates, int(self._owed))
        if self.animates:
            self._owed += self.speed * elapsed
            if self._owed >= 1 and self.stepper.idle:
                self._owed %= 1
                self.stepper.forward()
            return 0
        self.stepper.close_working()
        document = self._workspace.document
        to_end = limits.COUNT if document.spiking else updates_until(document, _next_limit(document))
        if math.isinf(self.speed):
            return to_end
        per_step = STEPS_PER_MS if document.spiking else updates_per_epoch(document)
        rate = self.speed * (per_step if self._step_size == "epoch" else 1)
        self._owed = min(self._owed + rate * elapsed, 1 + rate * 3 * FRAME)
        return min(to_end, int(self._owed))

    def _on_step(self) -> None:
        working = self._workspace.working
        if self.playing and not self._workspace.can_train:
            self.pause()
        elif self.playing and working and working.trace and working.is_last:
            self._stop_if_ended(working.trace.before, working.trace.after, working.trace.ending)

    def _show(self, snapshot: Snapshot) -> None:
        workspace, before, after = self._workspace, snapshot.lease.document, snapshot.document
        if snapshot.error:
            self.pause()
            workspace.report(Problem("An error inside nnsim stops this network from training.", blocks=False))
            raise snapshot.error
        # A snapshot of anything but what is on screen was overtaken by an edit or a pause.
        overtaken = before is not workspace.document or (after is not before and not self.playing)
        if after is not before and not overtaken:
            self._owed = max(0.0, self._owed - (after.progress.updates - before.progress.updates))
            workspace.show_training(after)
            workspace.timed = after.progress, snapshot.seconds
        for name, finding in snapshot.findings.items():
            if isinstance(finding, Exception):
                workspace.queries.given_up.add(name)
                report(finding)
            elif finding.study.standalone or not overtaken:
                workspace.queries.show_finding(name, finding)
        if overtaken:
            return
        if self.playing:
            self._stop_if_ended(before, after, snapshot.ending)
        if snapshot.ending == "diverged":
            workspace.report_overflow(after)

    def _stop_if_ended(self, before: Document, after: Document, ending: str | None) -> None:
        verdict = self._workspace.verdict
        hopeless = verdict is not None and verdict.conflict is not None
        if ending:
            self.pause(ending)
            if ending == "stopped_early" and (best := after.progress.best):
                self.message.emit(
                    f"The validation loss has not been lower since epoch {best.epoch:,}, so those weights are back."
                )
        elif hopeless and after.progress.epoch >= FAIR_TRIAL and not self._warned:
            self._warned = True
            self.pause("not_separable")
        elif self._goal:
            if after.progress.updates >= self._goal[0]:
                self.pause()
        elif after.progress.epoch >= _next_limit(before):
            self.pause("not_separable" if hopeless else "limit")
            self.message.emit(f"Stopped at the limit, {after.progress.epoch:,} epochs. Press Play to go on.")


def _next_limit(document: Document) -> int:
    """Play stops at the document's limit. Pressed again, it goes as far again."""
    limit = document.training.epochs
    return (document.progress.epoch // limit + 1) * limit
