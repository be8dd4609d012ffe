"""How a perceptron's run stands: converged, bound to converge, or proved never to."""

import math
from dataclasses import dataclass

import numpy as np

from nnsim.engine.examples import split_rows
from nnsim.engine.learner import NetworkLearner
from nnsim.engine.network import Network
from nnsim.engine.scores import Sliced
from nnsim.engine.separability import Conflict, find_conflict, mistake_bound
from nnsim.engine.timeline import Timeline
from nnsim.engine.trainer import Trainer, updates_per_epoch
from nnsim.maths import Array
from nnsim.model.document import HISTORY_COLUMNS, Document
from nnsim.model.edits.weights import set_values
from nnsim.model.flat import flat_values, unflatten
from nnsim.model.problems import Fix, can_train
from nnsim.rules.perceptron import Perceptron
from nnsim.text import counted, listed, trimmed

_LONGEST_LOOP = 64  # updates looked ahead for the weights to come round again


@dataclass(frozen=True, eq=False)
class Verdict:
    wrong_rows: Array
    message: str = ""
    fix: Fix | None = None
    conflict: Conflict | None = None
    bound: str = ""


def recall_best(document: Document) -> Document:
    if not document.progress.memory.moments:
        return document
    return set_values(document, document.trained, unflatten(document, document.progress.memory.moments[0]))


def judge(document: Document, timeline: Timeline) -> Sliced[Verdict | None]:
    kind = document.training.kind
    if not (issubclass(kind, Perceptron) and can_train(document)):
        return None
    network, train, progress = Network(document), split_rows(document)[0], document.progress
    rule = kind(NetworkLearner(network, train))
    wrong_rows = train.rows[rule.wrong()]
    yield
    # The answer is held back for one pass, so that the class sees the rule try.
    conflict = (yield from find_conflict(document)) if len(wrong_rows) and progress.epoch else None
    if conflict is None:
        last_pass = progress.history[-1:, HISTORY_COLUMNS.index("mistakes")]
        converged = not len(wrong_rows) and last_pass.tolist() == [0]
        message = f"Converged: a whole pass with no mistake, after {counted(progress.all_mistakes, 'mistake')} in all."
        return Verdict(wrong_rows, message if converged else "", bound=(yield from _bound(document, timeline)))
    fewest = rule.count_mistakes(progress.memory.moments[0]) if progress.memory.moments else len(wrong_rows)
    fix = Fix(f"Recall the best weights ({fewest:,} wrong)", recall_best) if fewest < len(wrong_rows) else None
    return Verdict(wrong_rows, _describe(document, conflict) + _loop(document), fix, conflict)


def _bound(document: Document, timeline: Timeline) -> Sliced[str]:
    """The theorem is for one example at a time, from zero weights, undisturbed."""
    from_zero = not any(
        block["start"][mask].any() for block, mask in zip(document.blocks, document.trained, strict=True)
    )
    undisturbed = all(edit.document.progress.next_row is not None for edit in timeline.edits)
    found = (yield from mistake_bound(document)) if from_zero and undisturbed and document.training.batch == 1 else None
    if found is None:
        return ""
    radius, margin = found
    most = math.floor((radius / margin) ** 2 * (1 + 1e-6))
    made = counted(document.progress.all_mistakes, "mistake")
    return f"{made}; at most (R/γ)² = ({trimmed(radius)}/{trimmed(margin)})², or {most:,}"


def _describe(document: Document, conflict: Conflict) -> str:
    several = len(document.neurons("output")) > 1
    unit = f" for {document.neuron(conflict.unit).name}" if several else ""
    if conflict.meeting is None:
        rows = listed([str(document.data.table.row_number(row)) for row in sorted([*conflict.upper, *conflict.lower])])
        return f"With this wiring and these frozen weights, no weights{unit} can suit examples {rows} at once."
    shape = {1: "point", 2: "line"}.get(len(conflict.meeting), "plane")
    where = f" at ({', '.join(trimmed(value, 2) for value in conflict.meeting)})" if len(conflict.meeting) <= 5 else ""
    return f"No {shape} separates these{unit}: the classes' hulls overlap{where}."


def _loop(document: Document) -> str:
    """In a fixed order, weights that return at the same point of a pass will do so for ever."""
    if document.training.shuffle or document.progress.next_row is not None:
        return ""
    trainer, per_epoch = Trainer(document), updates_per_epoch(document)
    for epochs in range(1, 1 + _LONGEST_LOOP // per_epoch):
        trainer.run(per_epoch)
        if np.array_equal(trainer.network.parameters, flat_values(document)):
            return f" The weights repeat every {'epoch' if epochs == 1 else f'{epochs} epochs'}."
    return ""
