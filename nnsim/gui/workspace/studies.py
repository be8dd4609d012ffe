"""Work that views ask of the worker, to be redone whenever the document changes."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

from nnsim.engine.scores import Sliced
from nnsim.engine.survey import Survey, survey
from nnsim.engine.timeline import Timeline
from nnsim.model.document import Document


@dataclass(frozen=True)
class Study:
    """`function` takes the document, its timeline, then the arguments. Whatever it yields but None is shown early."""

    function: Callable[..., Generator[Any, None, Any]]
    arguments: tuple[object, ...] = ()
    standalone: bool = False  # it takes only its arguments, and so outlasts changes to the document

    def work(self, document: Document, timeline: Timeline) -> Generator[Any, None, Any]:
        subject = () if self.standalone else (document, timeline)
        return (yield from self.function(*subject, *self.arguments))


@dataclass(frozen=True)
class Finding:
    document: Document
    study: Study
    value: Any
    complete: bool = True


def survey_study(document: Document, timeline: Timeline, focus: int | None) -> Sliced[Survey]:
    return survey(document, focus)
