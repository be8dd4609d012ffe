"""Activation functions z = h(a), each with its derivative h′(a) right under it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Literal

import numpy as np

from nnsim.maths import Array, Calls, assign, in_one_line, run

LEAK = 0.01
AtZero = Literal["fires", "silent"]


@dataclass(frozen=True)
class Activation:
    """One neuron's activation: a name in `ACTIVATIONS`, and its settings."""

    name: str = "linear"
    beta: float = 1.0
    at_zero: AtZero = "fires"

    @property
    def kind(self) -> ActivationKind:
        return ACTIVATIONS[self.name]

    def __call__(self, net_input: Array) -> Array:
        return self.kind.function(net_input, self)

    def slope(self, net_input: Array, output: Array) -> Array:
        return self.kind.slope(net_input, output, self)

    def backward(self, error: Array, net_input: Array, output: Array) -> Array:
        """δ = ∂E/∂a from `error` = ∂E/∂z. All are (examples, neurons)."""
        if self.name == "linear":
            return error
        if self.name == "softmax":
            # Each output depends on every net input: δⱼ = zⱼ (∂E/∂zⱼ − Σₖ zₖ ∂E/∂zₖ).
            error = error - (error * output).sum(axis=1, keepdims=True)
            delta: Array = error * output
        else:
            delta = error * self.slope(net_input, output)
        return delta


@dataclass(frozen=True)
class ActivationKind:
    label: str
    formula: str  # as written, with {a}, {z} and {β} to fill in
    slope_formula: str
    function: Callable[[Array, Activation], Array]  # z from a
    slope: Callable[[Array, Array, Activation], Array]  # h′ from a and z
    levels: tuple[float, float] | None = None  # the lowest and highest output, if it is bounded
    threshold: bool = False  # it jumps from one level to the other, so it has no useful slope
    rectifier: bool = False  # it passes about half of its inputs, so it needs larger first weights
    log_odds: float | None = None  # k, if z = logistic(k·a) and so can be read as a probability


def in_symbols(formula: str, z: str = "z") -> str:
    return formula.replace(" × ", " ").format(a="a", z=z, β="β")


def logistic(a: Array) -> Array:
    """1 / (1 + e⁻ᵃ). The floor keeps the exponential finite."""
    z: Array = 1 / (1 + np.exp(-np.maximum(a, -700 if a.itemsize == 8 else -87)))
    return z


def softmax(a: Array) -> Array:
    """eᵃ / Σ eᵃ along each row. Taking off the largest changes nothing, and avoids overflow."""
    shares: Array = a - a.max(axis=-1, keepdims=True)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def as_on_paper(net_input: Array) -> Array:
    """0.3 − 0.1 − 0.2 is not 0 in floats, so thresholds look at 9 decimals."""
    return np.round(net_input, 9)


def _fires(a: Array, h: Activation) -> Array:
    return as_on_paper(a) >= 0 if h.at_zero == "fires" else as_on_paper(a) > 0


ACTIVATIONS: dict[str, ActivationKind] = {
    "linear": ActivationKind(
        "linear",
        "{a}",
        "1",
        lambda a, h: a,
        lambda a, z, h: np.ones_like(a),
    ),
    "step": ActivationKind(
        "step",
        "step({a})",
        "0",
        lambda a, h: _fires(a, h).astype(a.dtype),
        lambda a, z, h: np.zeros_like(a),
        levels=(0, 1),
        threshold=True,
    ),
    "sign": ActivationKind(
        "sign",
        "sign({a})",
        "0",
        lambda a, h: 2 * _fires(a, h).astype(a.dtype) - 1,
        lambda a, z, h: np.zeros_like(a),
        levels=(-1, 1),
        threshold=True,
    ),
    "logistic": ActivationKind(
        "logistic",
        "1 / (1 + exp(−{a}))",
        "{z} × (1 − {z})",
        lambda a, h: logistic(a),
        lambda a, z, h: z * (1 - z),
        levels=(0, 1),
        log_odds=1,
    ),
    "tanh": ActivationKind(
        "tanh",
        "tanh({a})",
        "1 − {z}²",
        lambda a, h: np.tanh(a),
        lambda a, z, h: 1 - z * z,
        levels=(-1, 1),
    ),
    "unit_tanh": ActivationKind(
        "unit tanh",
        "(1 + tanh({a})) / 2",
        "2 × {z} × (1 − {z})",
        lambda a, h: (1 + np.tanh(a)) / 2,
        lambda a, z, h: 2 * z * (1 - z),
        levels=(0, 1),
        log_odds=2,
    ),
    "relu": ActivationKind(
        "ReLU",
        "max(0, {a})",
        "1 if {a} > 0 else 0",
        lambda a, h: np.maximum(a, 0),
        lambda a, z, h: np.greater(a, 0).astype(a.dtype),
        rectifier=True,
    ),
    "leaky_relu": ActivationKind(
        "leaky ReLU",
        "max(0.01 × {a}, {a})",
        "1 if {a} > 0 else 0.01",
        lambda a, h: np.maximum(a, LEAK * a),
        lambda a, z, h: np.where(a > 0, 1.0, LEAK).astype(a.dtype),
        rectifier=True,
    ),
    "swish": ActivationKind(
        "Swish",
        "{a} / (1 + exp(−{β} × {a}))",
        "{β} × {z} + (1 − {β} × {z}) / (1 + exp(−{β} × {a}))",
        lambda a, h: a * logistic(h.beta * a),
        lambda a, z, h: h.beta * z + logistic(h.beta * a) * (1 - h.beta * z),
        rectifier=True,
    ),
    "softmax": ActivationKind(
        "softmax",
        "exp({a}) / Σ exp({a})",
        "{z} × (1 − {z})",
        lambda a, h: softmax(a),
        lambda a, z, h: z * (1 - z),  # against its own net input, the others held
        levels=(0, 1),
    ),
}


def _constant(value: float, like: Array) -> Array:
    """NumPy takes an array faster than a Python number."""
    return np.array(value, like.dtype)


def _logistic_calls(a: Array, z: Array) -> Calls:
    one, (a, z) = _constant(1, z), in_one_line(a, z)
    return [partial(np.negative, a, z), partial(np.exp, z, z), partial(np.add, z, one, z), partial(np.reciprocal, z, z)]


def _tanh_calls(a: Array, z: Array) -> Calls:
    """For many numbers in 64 bits, 2 / (1 + e⁻²ᵃ) − 1 is the same to 15 decimals, and twice as fast."""
    one, (a, z) = _constant(1, z), in_one_line(a, z)
    if z.size < 1000 or z.itemsize < 8:
        return [partial(np.tanh, a, z)]
    return [
        partial(np.multiply, a, _constant(-2, z), z),
        partial(np.exp, z, z),
        partial(np.add, z, one, z),
        partial(np.divide, _constant(2, z), z, z),
        partial(np.subtract, z, one, z),
    ]


def _softmax_calls(a: Array, z: Array) -> Calls:
    each, ones = np.empty((len(z), 1), z.dtype), np.ones((z.shape[1], 1), z.dtype)
    return [
        partial(np.maximum.reduce, a, 1, None, each, True),
        partial(np.subtract, a, each, z),
        partial(np.exp, z, z),
        partial(z.dot, ones, each),
        partial(np.reciprocal, each, each),
        partial(np.multiply, z, each, z),
    ]


def _logistic_slopes(z: Array, slopes: Array) -> Calls:
    return [partial(np.subtract, _constant(1, z), z, slopes), partial(np.multiply, z, slopes, slopes)]


def _tanh_slopes(z: Array, slopes: Array) -> Calls:
    return [partial(np.square, z, slopes), partial(np.subtract, _constant(1, z), slopes, slopes)]


def _relu_back(error: Array, z: Array) -> Calls:
    is_on = np.empty_like(z, bool)
    return [partial(np.greater, z, _constant(0, z), is_on), partial(np.multiply, error, is_on, error)]


# The commonest of the formulas above, in a form that asks for no memory: z from a, and h′ from z.
_IN_PLACE: dict[str, Callable[[Array, Array], Calls]] = {
    "tanh": _tanh_calls,
    "relu": lambda a, z: [partial(a.clip, _constant(0, z), _constant(np.inf, z), z)],
    "logistic": _logistic_calls,
    "softmax": _softmax_calls,
}
SLOPE_CALLS: dict[str, Callable[[Array, Array], Calls]] = {"tanh": _tanh_slopes, "logistic": _logistic_slopes}


class ActivationRow:
    """The activations of a row of neurons, each applied once to all the columns that share it."""

    def __init__(self, activations: Sequence[Activation], pixels: int = 1) -> None:
        """A feature map counts as one neuron, with that many `pixels`."""
        columns: dict[Activation, list[int]] = {}
        for activation, alike in groupby(enumerate(activations), key=lambda pair: pair[1]):
            shared = Activation("softmax") if activation.name == "softmax" else activation
            columns.setdefault(shared, []).extend(column for column, _ in alike)
        self._groups = [
            (activation, (pixels * np.array(where)[:, None] + np.arange(pixels)).ravel())
            for activation, where in columns.items()
        ]
        self.name = self._groups[0][0].name if len(self._groups) == 1 else ""  # if they all have the same
        self.is_linear = self.name == "linear"

    def calls(self, net_input: Array, output: Array) -> Calls:
        """That set z = h(a). Both are (examples, neurons), and a linear layer's may be one array."""
        if output is net_input or (self.is_linear and np.may_share_memory(net_input, output)):
            return []
        if self.name in _IN_PLACE:
            return _IN_PLACE[self.name](net_input, output)
        return [assign(output, self.map, Activation.__call__, net_input)]

    def apply(self, net_input: Array, output: Array) -> None:
        """Those calls, made at once."""
        if self.name == "tanh":
            np.tanh(net_input, output)
        else:
            run(self.calls(net_input, output))

    def back_calls(self, error: Array, net_input: Array, output: Array) -> Calls:
        """That turn ∂E/∂z into δ = ∂E/∂a, in place."""
        if self.is_linear:
            return []
        if self.name == "relu":
            return _relu_back(error, output)
        if self.name in SLOPE_CALLS:
            error, output = in_one_line(error, output)
            slopes = np.empty_like(output)
            return [*SLOPE_CALLS[self.name](output, slopes), partial(np.multiply, error, slopes, error)]
        return [assign(error, self.map, Activation.backward, error, net_input, output)]

    def map(self, function: Callable[..., Array], *arrays: Array) -> Array:
        """`function(activation, *columns)` for each group, put back in the neurons' order."""
        if len(self._groups) == 1:
            return function(self._groups[0][0], *arrays)
        result = np.empty_like(arrays[0])
        for activation, where in self._groups:
            result[:, where] = function(activation, *(array[:, where] for array in arrays))
        return result
