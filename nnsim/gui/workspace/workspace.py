"""The open document with its past, its selection and what is being looked at. Views draw it and send it edits."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QMetaMethod, QObject, Signal

from nnsim.engine.overflow import KEPT, explain_overflow
from nnsim.engine.timeline import Timeline
from nnsim.errors import NnsimError
from nnsim.explain.verdict import Verdict
from nnsim.explain.working import Working
from nnsim.gui.workspace.history import History, Moment
from nnsim.gui.workspace.pointer import Pointer
from nnsim.gui.workspace.queries import Queries
from nnsim.gui.workspace.studies import Study
from nnsim.model.document import Document, Edit
from nnsim.model.edits import neurons
from nnsim.model.edits.homework import require_allowed
from nnsim.model.edits.layout import computes_the_same, has_only_moved, set_view, with_view_of
from nnsim.model.edits.pages import is_same_work
from nnsim.model.problems import Problem, find_problems
from nnsim.model.selection import Selection, page_selection


class Workspace(QObject):
    opened = Signal()  # another document altogether; `edited` follows
    edited = Signal()  # anything may have changed; `changed` follows
    changed = Signal()  # perhaps only the weights and the progress
    computation_changed = Signal()  # the user changed what is computed, so work begun before is void
    interrupted = Signal()  # training must stop, because the user is going to another state
    selection_changed = Signal()
    working_changed = Signal()
    problems_changed = Signal()
    history_changed = Signal()
    view_wanted = Signal(str)  # an upper tab, by its name
    message = Signal(str)  # a few words for the user, such as why an edit was refused

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.history = History(self._restore)
        self._now = self._landed = Moment.starting_at(document)
        self.saved: Document | None = document  # None when no file holds any state of it
        self.selection = page_selection(document)
        self.working: Working | None = None
        self.queries = Queries()
        self.pointer = Pointer(document.data.table, self.queries.focus_survey, partial(self.show_working, None))
        self.queries.answered.connect(self._on_answer)
        self.problems = find_problems(document)
        self._reported: list[Problem] = []
        self.has_own_work = False  # as against stepping, training and the moves of a page, which can be made again
        self.was_tried = False  # whether training was asked for
        self.holds_drags = False
        self.timed: tuple[object, float] = None, math.nan  # a run's progress, and the seconds that it took
        self._held: list[tuple[str, Edit, object]] = []

    @property
    def document(self) -> Document:
        """The one on screen."""
        return self._now.shown

    @property
    def present(self) -> Document:
        """The furthest that training has gone."""
        return self._now.present

    @property
    def timeline(self) -> Timeline:
        return self._now.timeline

    @property
    def moment(self) -> Moment:
        return self._now

    @property
    def verdict(self) -> Verdict | None:
        found = self.queries.findings.get("verdict")
        return found.value if found and found.document.data is self.document.data else None

    @property
    def notices(self) -> list[Problem]:
        """What stops training comes first, then what was reported, how the run stands, and harmless oddities."""
        verdict, diagnosis = self.verdict, self.queries.finding("diagnosis")
        standing = [Problem(verdict.message, fix=verdict.fix, blocks=False)] if verdict and verdict.message else []
        standing += [diagnosis] if diagnosis and self.document.places.keys() >= set(diagnosis.neurons) else []
        problems = [problem for problem in self.problems if self.was_tried or not problem.waits]
        blocking = [problem for problem in problems if problem.blocks]
        return blocking + self._reported + (standing if self.can_train else []) + problems[len(blocking) :]

    @property
    def modified(self) -> bool:
        saved, now = self.saved, self.present
        if saved is None:
            return True
        seen = now.title, now.student, now.pages, set_view(now, unrolled=saved.view.unrolled).view
        return not (is_same_work(saved, now) and seen == (saved.title, saved.student, saved.pages, saved.view))

    @property
    def can_train(self) -> bool:
        return not any(problem.blocks for problem in self.problems)

    @property
    def undo_text(self) -> str:
        return "Train" if self._has_trained else self.history.undo_text

    @property
    def redo_text(self) -> str:
        return "" if self._has_trained else self.history.redo_text

    @property
    def _has_trained(self) -> bool:
        return self.present is not self._landed.present

    def open(self, document: Document) -> None:
        self.interrupted.emit()
        self.history.clear()
        self._now = self._landed = Moment.starting_at(document)
        self.saved, self.has_own_work = document, False
        self._begin()

    def _begin(self) -> None:
        self.selection, self.queries.findings, self.was_tried = Selection(), {}, False
        self.working = None
        self.pointer.clear()
        self.opened.emit()
        self._announce(recomputed=True)
        self.select(page_selection(self.document))

    def detach(self) -> None:
        """Forgets every view, so that new ones can take their place."""
        for sender in (self, self.queries, self.pointer):
            for name, signal in vars(type(sender)).items():
                if isinstance(signal, Signal) and sender.isSignalConnected(
                    QMetaMethod.fromSignal(getattr(sender, name))
                ):
                    getattr(sender, name).disconnect()
        self.queries.forget_views()
        self.queries.answered.connect(self._on_answer)

    def refresh_views(self) -> None:
        self._announce(recomputed=False)
        for signal in (self.selection_changed, self.pointer.probe_changed):
            signal.emit()

    def mark_saved(self, document: Document | None) -> None:
        self.saved = document
        self.changed.emit()

    def apply(self, text: str, edit: Edit, gesture: object = None, *, on_page: bool = True, own: bool = True) -> bool:
        """Edits the document on screen, as the undo step `text`. Says whether anything changed."""
        self.release_drags()
        try:
            document = edit(self.document)
            require_allowed(self.document, document)
        except NnsimError as error:
            self.message.emit(str(error))
            if self.document.student:
                self.edited.emit()  # so that a control which was changed goes back
            return False
        if document is self.document:
            return False
        if on_page and self.document.pages and not document.pages:  # a whole new network, on the same page
            document = replace(
                document,
                title=self.document.title,
                pages=self.document.pages,
                page=self.document.page,
                student=self.document.student,
            )
        if not self.history.continues(gesture):
            self.land_training()
        self.has_own_work |= own and not (
            is_same_work(self.document, document) and _pages_of(self.document) == _pages_of(document)
        )
        only_looks = computes_the_same(self.document, document)
        if only_looks and has_only_moved(self.document, document):
            self.queries.carry_over(self.document, document)
        if only_looks:
            present = document if self.present is self.document else with_view_of(self.present, document)
            self._now = Moment(document, present, self.timeline)
            self.working = self.working and self.working.rewritten(document)
        else:
            self._now = Moment(document, document, self.timeline.edited(document, text))
        self._land(text, gesture)
        self._announce(recomputed=not only_looks)
        return True

    def turn(self, text: str, edit: Edit, *, edits: bool = False) -> bool:
        """Opens a page, whose run begins afresh. Unless it `edits` the lesson, that gives nothing new to save."""
        self.interrupted.emit()
        try:
            document = edit(self.document)
        except NnsimError as error:
            self.message.emit(str(error))
            return False
        self.has_own_work |= edits
        self.saved = self.saved if edits or self.modified else document
        goes_on = self.document is self.present and computes_the_same(self.document, document)
        self._now = Moment(document, document, self.timeline) if goes_on else Moment.starting_at(document)
        self._land(text, None)
        self._begin()
        return True

    def add(self, text: str, edit: Edit) -> None:
        """Applies an edit that adds neurons or notes, and selects them."""
        before = self.document
        if self.apply(text, edit):
            notes = range(len(before.notes), len(self.document.notes))
            self.select(Selection(frozenset(neurons.added(before, self.document)), notes=frozenset(notes)))

    def resize(self, keys: list[int], size: int) -> None:
        """Grows or shrinks a layer. If it was selected, it still is."""
        before, was_selected = self.document, self.selection.neurons == set(keys)
        if self.apply("Resize layer", lambda document: neurons.resize(document, keys, size)) and was_selected:
            self.select(self.selection | Selection(frozenset(neurons.added(before, self.document))))

    def drag(self, text: str, edit: Edit, gesture: object) -> None:
        """One of a stream of edits. While training they wait for the next frame, or each would undo a lease."""
        if self.holds_drags:
            self._held.append((text, edit, gesture))
        else:
            self.apply(text, edit, gesture)

    def release_drags(self) -> None:
        held, self._held = self._held, []
        for text, edit, gesture in held:
            self.apply(text, edit, gesture)

    def show_training(self, document: Document) -> None:
        """Training has gone on from the document on screen. If that was in the past, the future is dropped."""
        timeline = (
            self.timeline if self.document is self.present else self.timeline.until(self.document.progress.updates)
        )
        self._now = Moment(document, document, timeline.trained(document))
        if self._reported:
            self._reported = []
            self.problems_changed.emit()
        self.changed.emit()

    def land_training(self, gesture: object = None) -> None:
        """Makes the training since the last edit an undo step."""
        if self._has_trained:
            self._land("Train", gesture)

    def visit(self, state: Document, working: Working | None, gesture: object = None) -> None:
        """Shows a state of the run. That only looks, unless it is later than the present, which it then becomes."""
        before, updates = self.document, state.progress.updates
        state = with_view_of(state, before)
        # The last step of an update shows its result even if the user then edited it.
        overwritten = working is not None and working.is_last and self.timeline.edit_at(updates) is not None
        if updates > self.present.progress.updates:
            self._now = Moment(state, state, self.timeline.trained(state))
            self._land("Train", gesture)
        else:
            self.land_training()
            at_present = updates == self.present.progress.updates and not overwritten
            self._now = self._landed = replace(self._now, shown=self.present if at_present else state)
        self.working = working
        if self.document is before:
            self.working_changed.emit()
        else:
            self._announce(recomputed=False)

    def show_working(self, working: Working | None) -> None:
        if working is not self.working:
            self.working = working
            self.working_changed.emit()

    def return_to(self, moment: Moment, working: Working | None) -> None:
        """As one more undo step, so that whatever was done since is not lost."""
        self.interrupted.emit()
        if moment is not self._now:
            self.history.record("Go back a move", self._now, moment, None)
            self._restore(moment)
            self.history_changed.emit()
        self.show_working(working)

    def undo(self) -> None:
        self.interrupted.emit()
        self.history.undo()
        self.history_changed.emit()

    def redo(self) -> None:
        self.interrupted.emit()
        self.history.redo()
        self.history_changed.emit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def report_overflow(self, document: Document) -> None:
        """Training stops at once. The cause follows, when the worker has tried the remedies."""
        self.report(Problem(KEPT))
        self.queries.findings.pop("overflow", None)
        self.queries.ask("overflow", Study(explain_overflow, (document,), standalone=True))

    def _on_answer(self, name: str) -> None:
        if name == "overflow":
            self.queries.ask(name, None)
            self.report(self.queries.finding(name))

    def try_training(self) -> None:
        self.was_tried = True
        self.problems_changed.emit()

    def report(self, problem: Problem) -> None:
        """Shows something that the document alone does not tell, until the next edit or training."""
        if problem.blocks:
            self.problems = [problem, *find_problems(self.document)]
        else:
            self._reported = [problem]
        self.problems_changed.emit()

    def _land(self, text: str, gesture: object) -> None:
        before, self._landed = self._landed, self._now
        self.history.record(text, before, self._now, gesture)
        self.history_changed.emit()

    def _restore(self, moment: Moment) -> None:
        if moment is not self._now:
            turned, self._now, self._landed = moment.shown.page != self.document.page, moment, moment
            if turned:
                self._begin()
            else:
                self._announce(recomputed=True)

    def _announce(self, *, recomputed: bool) -> None:
        document = self.document
        before, self.selection = self.selection, self.selection.within(document)
        self.pointer.keep_within(document)
        self.problems = find_problems(document)
        if recomputed:
            self.working, self._reported = None, []
            self.queries.findings.pop("diagnosis", None)
            self.queries.ask("overflow", None)
            self.queries.given_up.clear()
        self.edited.emit()
        if recomputed:
            self.computation_changed.emit()
        if before != self.selection:
            self.selection_changed.emit()
        for signal in (self.problems_changed, self.working_changed, self.changed):
            signal.emit()


def _pages_of(document: Document) -> object:
    return document.title, document.student, document.pages
