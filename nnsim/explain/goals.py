"""Whether an exercise is solved."""

from dataclasses import dataclass

import numpy as np

from nnsim.engine.scores import Score
from nnsim.model.document import Document
from nnsim.model.edits.homework import is_same_task
from nnsim.model.edits.pages import start_of
from nnsim.text import counted, percent, precise


@dataclass(frozen=True)
class Condition:
    text: str
    met: bool


def conditions(document: Document, train: Score, test: Score, validation: Score) -> list[Condition]:
    """Of the open page's goal, for these scores of the document."""
    goal = document.pages[document.page].goal
    if goal is None:
        return []
    score, which = {
        "training": (train, "training " * bool(test.examples)),
        "validation": (validation, "validation "),
        "test": (test, "test "),
    }[goal.on]
    found, hidden = [], len(document.neurons("hidden"))
    if goal.accuracy is not None:
        wanted = "all" if goal.accuracy == 1 else percent(goal.accuracy)
        found.append(
            Condition(f"{wanted} {which}examples right".replace("% ", "% of "), (score.accuracy or 0) >= goal.accuracy)
        )
    if goal.loss is not None:
        same_measure = document.training.loss == start_of(document.pages, document.page).training.loss
        low = score.finite_loss is not None and score.finite_loss <= goal.loss
        found.append(Condition(f"{which}loss at most {precise(goal.loss)}", low and same_measure))
    if goal.hidden is not None:
        limit = f"at most {counted(goal.hidden, 'hidden neuron')}" if goal.hidden else "no hidden neuron"
        found.append(Condition(limit, hidden <= goal.hidden))
    if goal.epochs is not None:
        begun = document.progress.epoch + (document.progress.offset > 0)
        untrained = not document.progress.updates
        found.append(
            Condition(f"within {counted(goal.epochs, 'epoch')}", begun <= goal.epochs)
            if goal.epochs
            else Condition("by hand", untrained)
        )
    if goal.after:
        found.append(Condition(f"after {counted(goal.after, 'epoch')}", document.progress.epoch >= goal.after))
    own = start_of(document.pages, document.page).data
    same_judges = goal.on == "test" or np.array_equal(document.data.table.training, own.table.training)
    same_inputs = not document.student or document.data.features == own.features
    if not (is_same_task(document.data, own) and same_judges and same_inputs):
        found.append(Condition("on this page's own data", False))
    return found
