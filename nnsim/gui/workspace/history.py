"""Undo and redo, of edits and of training alike, in bounded memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from nnsim.engine.timeline import Timeline
from nnsim.model.document import Document

OLD_TIMELINES = 100_000_000  # bytes of past runs that can still be scrubbed through after an undo
EVERYTHING = 400_000_000
_FEWEST_STEPS = 2  # are kept, however large


@dataclass(frozen=True, eq=False)
class Moment:
    shown: Document  # the present, or a state from its past
    present: Document
    timeline: Timeline

    @staticmethod
    def starting_at(document: Document) -> "Moment":
        return Moment(document, document, Timeline.starting_at(document))

    def without_its_run(self) -> "Moment":
        return Moment.starting_at(self.present)


@dataclass(frozen=True, eq=False)
class Change:
    """One undo step, whatever the edit."""

    text: str
    before: Moment
    after: Moment

    @cached_property
    def own_bytes(self) -> int:
        """That are kept only so that it can be undone."""
        return _bytes_of({self.before.shown, self.before.present}, but={self.after.present})

    @cached_property
    def timeline_bytes(self) -> int:
        old, new = ({each.document for each in moment.timeline.checkpoints} for moment in (self.before, self.after))
        return _bytes_of(old - new, but={self.before.present, self.after.present})


def _bytes_of(documents: Iterable[Document], but: Iterable[Document]) -> int:
    """Documents share the arrays that an edit leaves alone."""
    sizes, shared = ({id(array): array.nbytes for each in some for array in each.arrays} for some in (documents, but))
    return sum(size for array, size in sizes.items() if array not in shared)


class History:
    """Steps that name the same `gesture`, one after another, merge into one."""

    def __init__(self, restore: Callable[[Moment], None]) -> None:
        self._restore = restore
        self.clear()

    def clear(self) -> None:
        self._done: list[Change] = []
        self._undone: list[Change] = []
        self._gesture: object = None

    @property
    def undo_text(self) -> str:
        return self._done[-1].text if self._done else ""

    @property
    def redo_text(self) -> str:
        return self._undone[-1].text if self._undone else ""

    def continues(self, gesture: object) -> bool:
        return gesture is not None and gesture is self._gesture

    def record(self, text: str, before: Moment, after: Moment, gesture: object) -> None:
        if self.continues(gesture):
            self._done[-1] = replace(self._done[-1], after=after)
        else:
            self._done, self._undone, self._gesture = [*self._done, Change(text, before, after)], [], gesture
            self._make_room()

    def undo(self) -> None:
        self._gesture = None
        if self._done:
            self._undone.append(self._done.pop())
            self._restore(self._undone[-1].before)

    def redo(self) -> None:
        self._gesture = None
        if self._undone:
            self._done.append(self._undone.pop())
            self._restore(self._done[-1].after)

    def _make_room(self) -> None:
        """The oldest timelines go first, and only then the oldest steps. The last step keeps its timeline."""
        steps = self._done
        own, timelines = sum(step.own_bytes for step in steps), sum(step.timeline_bytes for step in steps)
        cut = 0
        while cut < len(steps) - 1 and timelines > min(OLD_TIMELINES, EVERYTHING - own):
            timelines -= steps[cut].timeline_bytes
            cut += 1
        for place, step in enumerate(steps[:cut]):
            after = step.after.without_its_run() if place < cut - 1 else step.after
            steps[place] = Change(step.text, step.before.without_its_run(), after)
        while own > EVERYTHING and len(steps) > _FEWEST_STEPS:
            own -= steps.pop(0).own_bytes
