"""Undo and redo, of edits and of training alike."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from nnsim.engine.timeline import Timeline
from nnsim.model.document import Document


@dataclass(frozen=True, eq=False)
class Moment:
    shown: Document  # the present, or a state from its past
    present: Document
    timeline: Timeline

    @staticmethod
    def starting_at(document: Document) -> "Moment":
        return Moment(document, document, Timeline.starting_at(document))


class Change(QUndoCommand):
    """One undo step, whatever the edit."""

    def __init__(self, restore: Callable[[Moment], None], text: str, before: Moment, after: Moment) -> None:
        super().__init__(text)
        self._restore, self.before, self.after = restore, before, after

    def undo(self) -> None:
        self._restore(self.before)

    def redo(self) -> None:
        self._restore(self.after)


class History(QUndoStack):
    """Steps that name the same `gesture`, one after another, merge into one."""

    def __init__(self, parent: QObject, restore: Callable[[Moment], None]) -> None:
        super().__init__(parent)
        self._restore = restore
        self._open: tuple[object, Change] | None = None

    def continues(self, gesture: object) -> bool:
        return gesture is not None and self._open is not None and self._open[0] is gesture

    def record(self, text: str, before: Moment, after: Moment, gesture: object) -> None:
        if self._open and self.continues(gesture):
            self._open[1].after = after
        else:
            self._open = gesture, Change(self._restore, text, before, after)
            self.push(self._open[1])

    def close_gesture(self) -> None:
        self._open = None
