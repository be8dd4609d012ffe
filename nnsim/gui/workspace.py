"""The open document, with its undo stack, selection and hover. Views draw it and send it edits."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from nnsim.engine.survey import Survey
from nnsim.errors import NnsimError
from nnsim.model.document import Document, Edit
from nnsim.model.edits import neurons
from nnsim.model.problems import Problem, find_problems
from nnsim.model.selection import Selection


class Change(QUndoCommand):
    """One undo step, whatever the edit. Steps of the same `gesture` merge."""

    def __init__(self, workspace: "Workspace", text: str, before: Document, gesture: object) -> None:
        super().__init__(text)
        self._workspace = workspace
        self.gesture, self.before, self.after = gesture, before, workspace.document

    def undo(self) -> None:
        self._workspace.restore(self.before)

    def redo(self) -> None:
        self._workspace.restore(self.after)


class Workspace(QObject):
    opened = Signal()  # another document altogether; `edited` follows
    edited = Signal()  # anything may have changed; `changed` follows
    changed = Signal()  # perhaps only the weights and the progress
    surveyed = Signal()
    selection_changed = Signal()
    hover_changed = Signal()
    problems_changed = Signal()
    interrupted = Signal()  # training must stop, because the user went to another state
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.undo_stack = QUndoStack(self)
        self.document = self._landed = self._saved = document
        self.selection = Selection()
        self.hover: int | None = None
        self.survey: Survey | None = None
        self.problems = find_problems(document)
        self.holds_drags = False
        self._held: list[tuple[str, Edit, object]] = []
        self._last_change: Change | None = None

    @property
    def modified(self) -> bool:
        return self.document is not self._saved

    @property
    def can_train(self) -> bool:
        return not any(problem.blocks for problem in self.problems)

    @property
    def undo_text(self) -> str:
        return "Train" if self.document is not self._landed else self.undo_stack.undoText()

    @property
    def redo_text(self) -> str:
        return "" if self.document is not self._landed else self.undo_stack.redoText()

    def open(self, document: Document) -> None:
        self.interrupted.emit()
        self._last_change = self.survey = self.hover = None
        self.undo_stack.clear()
        self.document = self._landed = self._saved = document
        self.selection = Selection()
        self.opened.emit()
        self._announce_edit()

    def mark_saved(self, document: Document) -> None:
        self._saved = document
        self.changed.emit()

    def apply(self, text: str, edit: Edit, gesture: object = None) -> bool:
        """Edits the document on screen, as the undo step `text`. Says whether anything changed."""
        self.release_drags()
        try:
            document = edit(self.document)
        except NnsimError as error:
            self.refused.emit(str(error))
            return False
        if document is self.document:
            return False
        if not self._continues(gesture):
            self.land_training()
        self.document = document
        self._land(text, gesture)
        self._announce_edit()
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
        self.document = document
        self.changed.emit()

    def land_training(self, gesture: object = None) -> None:
        """Makes the training since the last edit an undo step."""
        if self.document is not self._landed:
            self._land("Train", gesture)

    def undo(self) -> None:
        self.interrupted.emit()
        self._last_change = None
        self.undo_stack.undo()

    def redo(self) -> None:
        self.interrupted.emit()
        self._last_change = None
        self.undo_stack.redo()

    def restore(self, document: Document) -> None:
        self._landed = document
        if document is not self.document:
            self.document = document
            self._announce_edit()

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def point_at(self, key: int | None) -> None:
        if key != self.hover:
            self.hover = key
            self.hover_changed.emit()

    def show_survey(self, survey: Survey) -> None:
        self.survey = survey
        self.surveyed.emit()

    def report(self, problem: Problem) -> None:
        """Shows something that went wrong in training, until the next edit."""
        self.problems = [problem, *find_problems(self.document)]
        self.problems_changed.emit()

    def _continues(self, gesture: object) -> bool:
        return gesture is not None and self._last_change is not None and self._last_change.gesture is gesture

    def _land(self, text: str, gesture: object) -> None:
        if self._last_change and self._continues(gesture):
            self._last_change.after = self._landed = self.document
        else:
            self._last_change = Change(self, text, self._landed, gesture)
            self.undo_stack.push(self._last_change)

    def _announce_edit(self) -> None:
        before, self.selection = self.selection, self.selection.within(self.document)
        if self.hover not in self.document.places:
            self.hover = None
        self.problems = find_problems(self.document)
        self.edited.emit()
        if before != self.selection:
            self.selection_changed.emit()
        self.problems_changed.emit()
        self.changed.emit()
