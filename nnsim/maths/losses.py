"""Losses, each with the output deltas δ = ∂E/∂a that follow from it.

Every function takes the outputs' activation h, then their net inputs a, outputs y and targets t,
all (examples, outputs). It returns one term per output; an example's loss is the sum of its row.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnsim.maths import Array
from nnsim.maths.activations import Activation

PerOutput = Callable[[Activation, Array, Array, Array], Array]


@dataclass(frozen=True)
class Loss:
    label: str
    terms: PerOutput
    delta: PerOutput
    needs_probabilities: bool = False


def is_probability(activation: Activation) -> bool:
    return activation.name == "softmax" or activation.kind.log_odds is not None


def _cross_entropy(h: Activation, a: Array, y: Array, t: Array) -> Array:
    """−t ln y for softmax, else −t ln y − (1 − t) ln(1 − y). From a, since y may round to 0 or 1."""
    if h.kind.log_odds is None:
        below_top = a.max(axis=1, keepdims=True) - a
        terms: Array = t * (below_top + np.log(np.exp(-below_top).sum(axis=1, keepdims=True)))
    else:
        log_odds = h.kind.log_odds * a
        terms = (np.maximum(log_odds, 0) - t * log_odds) + np.log1p(np.exp(-np.abs(log_odds)))
    return terms


def _cross_entropy_delta(h: Activation, a: Array, y: Array, t: Array) -> Array:
    """The activation's slope cancels, and leaves y − t (for softmax, when the targets add up to 1)."""
    k = h.kind.log_odds
    if k is None:
        delta: Array = y * t.sum(axis=1, keepdims=True)
        delta -= t
    else:
        delta = k * (y - t)
    return delta


LOSSES: dict[str, Loss] = {
    "half_squared": Loss(
        "Half squared error, ½Σ(t − y)²",
        lambda h, a, y, t: (y - t) ** 2 / 2,
        lambda h, a, y, t: h.backward(y - t, a, y),
    ),
    "squared": Loss(
        "Squared error, Σ(t − y)²",
        lambda h, a, y, t: (y - t) ** 2,
        lambda h, a, y, t: h.backward(2 * (y - t), a, y),
    ),
    "cross_entropy": Loss(
        "Cross-entropy",
        _cross_entropy,
        _cross_entropy_delta,
        needs_probabilities=True,
    ),
}
