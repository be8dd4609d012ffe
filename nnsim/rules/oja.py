"""Oja's rule."""

from functools import partial

from nnsim.maths import Array, Calls
from nnsim.rules.local import LocalRule
from nnsim.rules.rule import Batch


class Oja(LocalRule):
    """Δw = η y (x − y w): Hebb's x y, less a decay that holds the weights to a length of 1."""

    label, title = "Oja's rule", "Oja's rule"
    change = "{y} × ({x} − {y} × {w})"
    torch_changes = (
        "(y * a).sum().backward()  # a weight's slope in a is its input, so this gives x * y",
        "for name, parameter in model.named_parameters():",
        "    if parameter.grad is not None:",
        "        parameter.grad -= (y**2).sum(dim=0)[tensor(FEEDS[name]).long()] * parameter.data",
    )

    @staticmethod
    def changes(x: Array, y: Array, w: float) -> Array:
        changes: Array = y * (x - y * w)
        return changes

    def calls(self, batch: Batch) -> Calls:
        return [
            partial(batch.output_error.__setitem__, ..., batch.y),
            *batch.correlate(),
            partial(self._decay, batch.y),
        ]

    def _decay(self, y: Array) -> None:
        self.learner.gradient -= (y * y).sum(axis=0)[self.learner.feeds] * self.learner.parameters
