"""Going forwards and back through a run, by calculation, example, update or epoch."""

from collections import deque
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

from nnsim.engine.scores import Sliced
from nnsim.engine.simulation import STEPS_PER_MS
from nnsim.engine.trace import Trace
from nnsim.engine.trainer import updates_per_epoch
from nnsim.explain.working import Working
from nnsim.gui.widgets.job import Run
from nnsim.gui.workspace.marks import followed_marks
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.edits.layout import computes_the_same
from nnsim.model.problems import find_problems
from nnsim.model.selection import Selection

T = TypeVar("T")
_SLICE = 0.02
_STEPPING = object()  # steps in a row make one undo step


class Stepper(QObject):
    """Each move is a generator run in slices, so a long replay never freezes the window, and no press is lost."""

    blocked = Signal()  # the network cannot train
    message = Signal(str)
    moved = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._moves: deque[Sliced[None]] = deque()
        self._example = 0  # which of a batch is followed
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._work)
        workspace.computation_changed.connect(self.cancel)

    @property
    def idle(self) -> bool:
        return not self._moves

    def cancel(self) -> None:
        self._moves.clear()

    def forward(self) -> None:
        self._queue(self._forward())

    def back(self) -> None:
        self._queue(self._back())

    def next_mistake(self) -> None:
        self._queue(self._next_mistake())

    def train_to(self, updates: int) -> None:
        self._queue(self._train_to(updates))

    def scrub(self, updates: int) -> None:
        self.cancel()
        self._queue(self._arrive(updates))

    def go_to_row(self, update: int, row: int) -> None:
        """To where the row with that number was presented, in that update."""

        def place(working: Working, trace: Trace) -> Working:
            rows = [trace.before.data.table.row_number(each) for each in trace.rows]
            self._example = rows.index(row) if row in rows else 0  # a table may be clicked before it has caught up
            return working.rewritten(self._workspace.document, self._example).at(-1)

        self.cancel()
        self._queue(self._open(update - 1, place))

    def go_to_step(self, index: int) -> None:
        if working := self._workspace.working:
            self._show(working.at(index))

    def go_on_to(self, index: int) -> None:
        """That step of the update in hand, or else of the next."""

        def place(working: Working, trace: Trace | None = None) -> Working:
            working = working.at(max(-len(working.steps), min(index, len(working.steps) - 1)))
            return working.asking_next() if self._workspace.document.view.predict_first else working

        working = self._workspace.working
        if working and working.trace and not working.is_last:
            self._show(place(working))
        else:
            self._queue(self._open(self._workspace.document.progress.updates, place))

    def follow_example(self, example: int) -> None:
        if working := self._workspace.working:
            self._example = example
            self._show(working.rewritten(self._workspace.document, example))

    def follow_typed_input(self) -> None:
        if marks := followed_marks(self._workspace):
            self._workspace.interrupted.emit()
            self._show(Working.of_pass(marks.numbers))

    def close_working(self) -> None:
        """If the user had edited the weights that the working ends on, the edit is back in force."""
        workspace = self._workspace
        edit = workspace.timeline.edit_at(workspace.document.progress.updates)
        if workspace.working or (edit and not computes_the_same(edit.document, workspace.document)):
            workspace.visit(edit.document if edit else workspace.document, None)

    def _queue(self, move: Sliced[None]) -> None:
        self._moves.append(move)
        if len(self._moves) == 1:
            self._work()

    def _work(self) -> None:
        deadline = perf_counter() + _SLICE
        self._timer.start()  # so that the moves after one that fails are still made
        while self._moves and perf_counter() < deadline:
            move = self._moves.popleft()  # so that one which fails is gone
            if next(move, "finished") is None:
                self._moves.appendleft(move)
            else:
                self.moved.emit()
        if not self._moves:
            self._timer.stop()

    def _show(self, working: Working) -> None:
        workspace = self._workspace
        workspace.select(Selection())
        if working.trace is None:
            workspace.show_working(working)
        else:
            workspace.pointer.stop_following()
            workspace.visit(working.trace.after if working.is_last else working.trace.before, working, _STEPPING)

    def _forward(self) -> Sliced[None]:
        workspace = self._workspace
        working, size, progress = workspace.working, workspace.document.step_by, workspace.document.progress
        if working and working.asked is not None:
            workspace.show_working(working.asking_next())
        elif working and working.trace is None:
            workspace.show_working(None if working.is_last else self._next_step(working))
        elif workspace.document.spiking:
            yield from self._train_to(progress.updates + STEPS_PER_MS - progress.clock.steps % STEPS_PER_MS)
        elif size == "epoch":
            yield from self._train_to(workspace.timeline.start_of(progress.epoch + 1))
        elif working is None or working.is_last:
            yield from self._open(progress.updates, self._first_stop)
        elif size == "calculation":
            self._show(self._next_step(working))
        else:
            self._show(self._stop_at(working, working.numbers.example + 1) if size == "example" else working.at(-1))

    def _next_step(self, working: Working) -> Working:
        working = working.at(working.index + 1)
        return working.asking_next() if self._workspace.document.view.predict_first else working

    def _first_stop(self, working: Working, trace: Trace) -> Working:
        size = self._workspace.document.step_by
        return working if size == "calculation" else self._stop_at(working, 0) if size == "example" else working.at(-1)

    def _stop_at(self, working: Working, example: int) -> Working:
        """By example, each stops where it meets its target, except the batch's last, which goes on to the update."""
        assert working.trace
        last = len(working.trace.rows) - 1
        working = working.rewritten(self._workspace.document, min(example, last))
        return working.at(-1) if example >= last else working.at_verdict()

    def _back(self) -> Sliced[None]:
        workspace = self._workspace
        working, size, progress = workspace.working, workspace.document.step_by, workspace.document.progress
        if working and working.index and (size == "calculation" or working.trace is None):
            self._show(working.at(working.index - 1))
        elif working and working.trace is None:
            workspace.show_working(None)
        elif workspace.document.spiking:
            yield from self._arrive(progress.updates - (progress.clock.steps % STEPS_PER_MS or STEPS_PER_MS))
        elif size == "epoch":
            yield from self._arrive(workspace.timeline.start_of(progress.epoch - (not progress.offset)))
        elif working and working.trace and size == "example" and working.numbers.example:
            self._show(self._stop_at(working, working.numbers.example - 1))
        elif working and working.trace:
            yield from self._arrive(working.trace.before.progress.updates)
        elif size != "calculation":
            yield from self._arrive(progress.updates - 1)
        elif progress.updates > workspace.timeline.first:
            yield from self._open(progress.updates - 1, lambda working, trace: working.at(-1))

    def _arrive(self, updates: int) -> Sliced[None]:
        """Shows the weights after that many updates and, where it fits, the last step that led to them."""
        workspace, timeline = self._workspace, self._workspace.timeline
        updates = max(timeline.first, min(updates, timeline.last))
        if workspace.document.step_by == "epoch" or updates == timeline.first or timeline.edit_at(updates):
            workspace.visit((yield from timeline.document_at(updates)), None)
        else:
            by_example = workspace.document.step_by == "example"
            yield from self._open(
                updates - 1, lambda w, trace: self._stop_at(w, len(trace.rows)) if by_example else w.at(-1)
            )

    def _train_to(self, updates: int) -> Sliced[None]:
        workspace = self._workspace
        if updates > workspace.timeline.last and any(problem.blocks for problem in find_problems(workspace.present)):
            workspace.visit(workspace.present, None)
            self.blocked.emit()
            return
        state = yield from workspace.timeline.document_at(updates)
        workspace.visit(state, None, _STEPPING)
        if state.progress.updates < updates:
            workspace.report_overflow(state)

    def _open(self, updates: int, place: Callable[[Working, Trace], Working]) -> Sliced[None]:
        """Works the update that follows that many, and shows the step that `place` picks."""
        traces = self._workspace.timeline.traces(updates)
        while (trace := (yield from self._compute(partial(next, traces, False)))) is None:
            yield
        if isinstance(trace, Trace):
            yield from self._show_trace(trace, place)
        else:
            self.blocked.emit()

    def _compute(self, work: Callable[[], T]) -> Sliced[T]:
        """For a large document, on a thread, since one update cannot be cut into slices."""
        document = self._workspace.document
        sequences = document.data.table.sequences
        longest = int(sequences.lengths.max(initial=0)) if sequences else 0
        if document.present_count < 200_000 and len(document.connections) < 200 and longest < 1000:
            return work()
        run = Run(lambda _: work())
        while run.thread.is_alive():
            run.thread.join(_SLICE)
            yield
        if run.error:
            raise run.error
        return cast(T, run.result)

    def _show_trace(self, trace: Trace, place: Callable[[Working, Trace], Working]) -> Sliced[None]:
        workspace = self._workspace
        if trace.ending == "diverged":
            workspace.visit(trace.before, None, _STEPPING)
            workspace.report_overflow(trace.before)
        else:
            example = min(self._example, len(trace.rows) - 1)
            working = yield from self._compute(partial(Working.of_update, trace, workspace.document, example))
            self._show(place(working, trace))

    def _next_mistake(self) -> Sliced[None]:
        workspace = self._workspace
        document, working = workspace.document, workspace.working
        if not self._may_train():
            return
        if not document.training.kind.needs_targets:
            self.message.emit("This rule has no targets, so no example counts as a mistake.")
            return
        if document.data.table.task == "values" and not document.training.kind.counts_mistakes:
            self.message.emit("This data has numbers to fit, not classes, so no example counts as a mistake.")
            return
        start = document.progress.updates
        if working and working.trace and not working.is_last and working.index >= working.at_verdict().index:
            start += 1  # this update's verdict has been seen
        give_up = start + 2 * updates_per_epoch(document)  # by then every example has been tried
        for trace in workspace.timeline.traces(start):
            if trace and trace.wrong.any():
                self._example = int(trace.wrong.argmax())
                yield from self._show_trace(
                    trace, lambda w, _: w.at_verdict() if document.step_by == "calculation" else w.at(-1)
                )
                return
            if trace and (trace.ending or trace.after.progress.updates >= give_up):
                yield from self._show_trace(trace, lambda found, _: found.at(-1))
                self.message.emit("No mistake was found in a whole pass.")
                return
            yield

    def _may_train(self) -> bool:
        if not self._workspace.can_train:
            self.blocked.emit()
        return self._workspace.can_train
