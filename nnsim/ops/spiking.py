"""Spiking neurons: how a cell's voltage v moves in one step of time, given the current injected into it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from nnsim.maths import Array, Calls, assign
from nnsim.ops.contexts import Arrays
from nnsim.ops.value import Value

STEP = 0.25  # ms
PEAK = 30.0  # mV, at which an Izhikevich neuron has fired
_FURTHEST = 1e4  # keeps absurd settings finite

Settings = Mapping[str, Array]  # one number for each cell
Advanced = tuple[Array, Array, Array]  # v, u, and how far into the step each fired, in ms, or NaN


def _leaky(v: Array, u: Array, current: Array, cell: Settings) -> Advanced:
    """τ dv/dt = I − v, solved exactly. At the threshold v is reset, and the rest of the step goes on from there."""
    tau, threshold = cell["tau"], cell["threshold"]
    later = current + (v - current) * np.exp(-STEP / tau)
    fires = (v >= threshold) | (later > threshold)
    if not fires.any():
        return later, u, np.full(len(v), np.nan)
    with np.errstate(all="ignore"):
        when = np.where(v >= threshold, 0, tau * np.log((current - v) / (current - threshold)))
        after_reset = current + (cell["reset"] - current) * np.exp((when - STEP) / tau)
    return np.where(fires, after_reset, later), u, np.where(fires, when, np.nan)


def _izhikevich(v: Array, u: Array, current: Array, cell: Settings) -> Advanced:
    """v′ = 0.04v² + 5v + 140 − u + I and u′ = a(bv − u), by Euler's method: v first, then u from the new v."""
    v = np.clip(v + STEP * (0.04 * v * v + 5 * v + 140 - u + current), -_FURTHEST, _FURTHEST)
    u = u + STEP * cell["a"] * (cell["b"] * v - u)
    fires = v > PEAK
    return np.where(fires, cell["c"], v), u + fires * cell["d"], np.where(fires, STEP, np.nan)


@dataclass(frozen=True)
class CellModel:
    label: str
    advance: Callable[[Array, Array, Array, Settings], Advanced]
    start: Callable[[Settings], tuple[Array, Array]]  # v and u at time 0
    top: Callable[[Settings], Array]  # where a spike is drawn to
    settings: Mapping[str, str]  # those that it uses, with their symbols
    voltages: tuple[float, float]  # what plots show
    current: float  # one that makes it fire steadily
    weight: float  # a new wire's: the jump in v that a spike brings


MODELS: dict[str, CellModel] = {
    "lif": CellModel(
        "Leaky integrate-and-fire",
        _leaky,
        lambda cell: (cell["reset"], 0 * cell["reset"]),
        lambda cell: cell["threshold"] + 0.6 * (cell["threshold"] - cell["reset"]),
        {"tau": "τ (ms)", "threshold": "Threshold", "reset": "Reset"},
        (-0.4, 1.4),
        1.0,
        0.5,
    ),
    "izhikevich": CellModel(
        "Izhikevich",
        _izhikevich,
        lambda cell: (0 * cell["b"] - 63, -63 * cell["b"]),
        lambda cell: 0 * cell["b"] + PEAK,
        {"a": "a", "b": "b", "c": "c", "d": "d"},
        (-90, 40),
        14.0,
        20.0,
    ),
}

# a, b, c and d, from Izhikevich's "Simple model of spiking neurons" (2003).
CELL_TYPES: dict[str, tuple[float, float, float, float]] = {
    "Regular spiking": (0.02, 0.2, -65, 8),
    "Intrinsically bursting": (0.02, 0.2, -55, 4),
    "Chattering": (0.02, 0.2, -50, 2),
    "Fast spiking": (0.1, 0.2, -65, 2),
    "Low-threshold spiking": (0.02, 0.25, -65, 2),
    "Thalamo-cortical": (0.02, 0.25, -65, 0.05),
    "Resonator": (0.1, 0.26, -65, 2),
}


class Fire(Value):
    """1 where a cell spikes in this step. The cells' state outlasts a pass, so whoever holds it hands in a function."""

    def forward(self, at: Arrays) -> Calls:
        return [assign(at[self], at.state.get(self, np.zeros_like), at[self.source])]
