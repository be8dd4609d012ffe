"""The likely reason why training overflowed."""

import numpy as np

from nnsim.engine.examples import Examples, split_examples
from nnsim.model.document import Document
from nnsim.model.edits import weights
from nnsim.model.problems import Fix, Problem
from nnsim.text import precise, significant, trimmed

_LARGE = 100.0
_KEPT = "The numbers overflowed, and the last finite weights were kept."


def explain_overflow(document: Document) -> Problem:
    settings = document.training
    if document.recurrent and document.unfolds and not settings.clip:
        clip = Fix("Back to the start, with clipping", lambda d: weights.replay(weights.set_training(d, clip=1.0)))
        return Problem(f"{_KEPT} The gradient probably exploded on its way back through time.", fix=clip)
    train, _ = split_examples(document)
    cause = f"The learning rate, {precise(settings.learning_rate)}, is probably too high"
    largest = max(np.abs(train.inputs).max(), np.abs(train.targets).max()) if isinstance(train, Examples) else 0
    if largest > _LARGE:
        cause += f" for data with values as large as {trimmed(largest)}"
    elif settings.optimizer == "sgd" and settings.momentum:
        cause += f" for a momentum of {precise(settings.momentum)}"
    elif settings.reduction == "sum" and settings.batch_size(len(train)) > 1:
        cause += f" for a loss summed over {settings.batch_size(len(train)):,} examples"
    return Problem(f"{_KEPT} {cause}.", fix=gentler_start(document))


def gentler_start(document: Document) -> Fix:
    """Weights that a wild rate has thrown about are no place to go on from."""
    lower = min(0.1, significant(document.training.learning_rate / 10, 12))
    return Fix(
        f"Back to the start, at {precise(lower)}",
        lambda d: weights.replay(weights.set_training(d, learning_rate=lower)),
    )
