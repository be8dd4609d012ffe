"""A document's data as the arrays that its network takes, and the rule for when an answer is right."""

from dataclasses import dataclass

import numpy as np

from nnsim.engine.network import Activity
from nnsim.maths import Array
from nnsim.model.document import Document


@dataclass(frozen=True, eq=False)
class Examples:
    inputs: Array  # (examples, input neurons)
    targets: Array  # (examples, output neurons)
    rows: Array  # where each stands in the data's table

    def __len__(self) -> int:
        return len(self.rows)


class Answers:
    """How the output neurons spell the data's targets."""

    def __init__(self, document: Document) -> None:
        self._table = table = document.data.table
        kinds = [neuron.activation.kind for neuron in document.neurons("output")]
        lowest = np.array([(kind.levels or (-np.inf,))[0] for kind in kinds])
        self._by_level = not document.training.by_gradient and all(kind.threshold for kind in kinds)
        self.classifies = table.task != "values" or self._by_level
        # Named classes, and a perceptron's targets, take the output's own levels. Others are used as given.
        own_levels = table.classes or self._by_level
        self._no = np.where(lowest == -1, -1.0, 0.0) if own_levels else np.maximum(lowest, table.low_target)
        self.halfway = (self._no + 1) / 2
        # Threshold units each say yes or no. Others compete, and the largest wins.
        self.compete = table.task == "classes" and len(kinds) > 1 and not any(k.threshold for k in kinds)

    def targets(self) -> Array:
        table = self._table
        if table.target_scaling:
            scaled: Array = (table.targets - table.target_scaling.centre) / table.target_scaling.spread
            return scaled
        if not table.classes:
            return np.where(table.targets > 0, 1.0, self._no) if self._by_level else table.targets
        meanings = [1] if len(self._no) == 1 else np.arange(len(self._no))
        return np.where(table.labels()[:, None] == meanings, 1.0, self._no)

    def labels(self, activity: Activity) -> Array:
        """The class that each example's outputs stand for. Among threshold units the largest net input wins."""
        y = activity.y
        scores = y if self.compete else activity.final_net_input
        labels: Array = scores.argmax(axis=1) if y.shape[1] > 1 else (y[:, 0] >= self.halfway[0]).astype(int)
        return labels

    def right(self, y: Array, targets: Array) -> Array:
        if self.compete:
            right: Array = y.argmax(axis=1) == targets.argmax(axis=1)
        else:
            right = ((y >= self.halfway) == (targets > 0)).all(axis=1)
        return right


def split_examples(document: Document) -> tuple[Examples, Examples]:
    """The training examples and the test examples."""
    targets = Answers(document).targets()
    train, test = (Examples(inputs, targets[rows], rows) for rows, inputs in document.data.split)
    return train, test
