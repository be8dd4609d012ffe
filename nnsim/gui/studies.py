"""Work that views ask of the worker, to be redone whenever the document changes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nnsim.engine.scores import Sliced
from nnsim.engine.survey import Survey, survey
from nnsim.engine.timeline import Timeline
from nnsim.model.document import Document


@dataclass(frozen=True)
class Study:
    function: Callable[..., Sliced[Any]]  # takes the document, its timeline, then the arguments
    arguments: tuple[object, ...] = ()


@dataclass(frozen=True)
class Finding:
    document: Document
    study: Study
    value: Any


def survey_study(document: Document, timeline: Timeline, focus: int | None) -> Sliced[Survey]:
    return survey(document, focus)
