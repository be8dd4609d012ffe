"""Running spiking neurons in time."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import RandomState

from nnsim.engine.network import Network
from nnsim.engine.planner import Plan
from nnsim.engine.scores import Sliced
from nnsim.engine.trace import Ending
from nnsim.maths import Array, run
from nnsim.model.cells import Cell, Clock
from nnsim.model.document import Document
from nnsim.ops.spiking import STEP

STEPS_PER_MS = round(1 / STEP)
REMEMBERED_MS = 200
TRACED_CELLS = 6
_MOST_SPIKES = 4000
_NOISE_BLOCK = 100  # ms of noise drawn at once
_RATE_MS = 1000


def _settings(cells: Sequence[Cell]) -> dict[str, Array]:
    return {name: np.array([getattr(cell, name) for cell in cells]) for name in Cell.__struct_fields__}


def _only_cells(document: Document) -> Document:
    """Whatever else is on the canvas is not run, and need not be able to."""
    layers = tuple(layer for layer in document.layers if layer.model)
    connections = tuple(c for c in document.connections if document.layer_by_id[c.target].model)
    return replace(document, layers=layers, connections=connections)


class Simulation:
    """Like a `Trainer`, it carries a document on. Here an update is one step of time, and nothing is learned."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._keys = [key for key in document.places if document.neuron(key).cell]
        cells = [cell for key in self._keys if (cell := document.neuron(key).cell)]
        self._all = _settings(cells)
        self._pulsed = self._all["injection"] == "pulsed"
        self._noise = self._all["noise"] * (self._all["injection"] == "noisy")
        self._state, self._tops = np.zeros((3, len(cells))), np.zeros(len(cells))
        self._layers = {}
        for layer in (layer for layer in document.layers if layer.model):
            first = self._keys.index(layer.keys[0])
            where = slice(first, first + len(layer))
            model, settings = cells[first].kind, _settings(cells[where])
            self._layers[layer.id] = where, model, settings
            self._state[:2, where], self._tops[where] = model.start(settings), model.top(settings)
        clock = document.progress.clock
        for column, key in enumerate(clock.keys):
            if key in document.places and document.neuron(key).cell:
                self._state[:, self._keys.index(key)] = clock.state[:, column]
        same_traces = list(clock.keys[:TRACED_CELLS]) == self._keys[:TRACED_CELLS] and len(clock.voltages)
        self._voltages = [clock.voltages] if same_traces else []
        self._spikes = [clock.spikes]
        self.updates, self._steps = document.progress.updates, clock.steps
        self._fired_before = np.zeros((1, len(cells)), document.training.precision)
        network = Network(_only_cells(document))
        spikes = network.row_graph.sent
        previous = {spikes[name]: self._fired_before[:, where] for name, (where, _, _) in self._layers.items()}
        self._step = Plan(
            network, 1, previous, {spikes[name]: partial(self._fire, name) for name in self._layers}
        ).forward
        self._current, self._when = np.zeros(len(cells)), np.zeros(len(cells))
        self._drawn: tuple[int, Array] = -1, np.zeros(0)

    def document(self) -> Document:
        if self.updates != self._document.progress.updates:
            self._voltages = [np.vstack(self._voltages)[-REMEMBERED_MS * STEPS_PER_MS :].astype(np.float32)]
            spikes = np.vstack(self._spikes)[-_MOST_SPIKES:]
            self._spikes = [spikes[spikes[:, 0] > self._steps * STEP - REMEMBERED_MS]]
            clock = Clock(self._steps, tuple(self._keys), self._state.copy(), self._voltages[0], self._spikes[0])
            self._document = replace(
                self._document, progress=replace(self._document.progress, updates=self.updates, clock=clock)
            )
        return self._document

    def run(self, updates: int, deadline: float = math.inf) -> Ending | None:
        for _ in range(updates):
            self._current = self._injected()
            self._fired_before[:] = self._state[2]
            run(self._step)
            fired = self._state[2] > 0
            self._voltages.append(np.where(fired, self._tops, self._state[0])[:TRACED_CELLS])
            if fired.any():
                self._spikes.append(np.column_stack([self._steps * STEP + self._when, self._keys])[fired])
            self._steps += 1
            self.updates += 1
            if time.perf_counter() >= deadline:
                break
        return None

    def _fire(self, layer: str, arriving: Array) -> Array:
        """Each arriving spike moves v by its wire's weight, and then time passes."""
        where, model, settings = self._layers[layer]
        v, u, _ = self._state[:, where]
        v, u, self._when[where] = model.advance(v + arriving[0], u, self._current[where], settings)
        self._state[:, where] = v, u, self._when[where] >= 0
        return self._state[2:, where]

    def _injected(self) -> Array:
        cells, elapsed = self._all, self._steps * STEP - self._all["start"]
        current: Array = cells["current"] * (~self._pulsed | (elapsed % cells["period"] < cells["width"]))
        if self._noise.any():
            block, row = divmod(self._steps // STEPS_PER_MS, _NOISE_BLOCK)
            if block != self._drawn[0]:  # it depends only on the seed and the time
                random = RandomState([self._document.training.seed, *divmod(block, 2**32)])
                self._drawn = block, random.standard_normal((_NOISE_BLOCK, len(current)))
            current = current + self._noise * self._drawn[1][row]
        return np.where(elapsed >= 0, current, 0.0)


def firing_rates(cell: Cell) -> Sliced[tuple[Array, Array]]:
    """Steady currents, and the spikes a second that each settles to, from the gaps in the run's second half."""
    currents = np.linspace(0, 3 * (1.25 * max(cell.threshold, 0.1) if cell.model == "lif" else cell.kind.current), 91)
    settings = _settings([cell] * len(currents))
    v, u = cell.kind.start(settings)
    first, last, count = np.full(len(v), np.nan), np.full(len(v), np.nan), np.zeros(len(v))
    for step in range(_RATE_MS * STEPS_PER_MS):
        v, u, when = cell.kind.advance(v, u, currents, settings)
        if step * STEP >= _RATE_MS / 2:
            moment = step * STEP + when
            first, last, count = np.fmin(first, moment), np.fmax(last, moment), count + (when >= 0)
        if step % 200 == 0:
            yield
    return currents, np.divide(1000 * (count - 1), last - first, out=np.zeros(len(v)), where=count > 1)
