"""The forward pass over sequences, and backpropagation through time.

The rows of every array are the packed steps of a batch. Only the layers that lie in a loop must be worked a step at a
time. Everything else is one product for all the steps, and so is every weight's gradient.
"""

import numpy as np
from numpy.typing import DTypeLike

from nnsim.data.sequences import Packing, SequenceBatch
from nnsim.engine.stages import Activity, Link, Stage
from nnsim.maths import Array
from nnsim.maths.activations import Activation
from nnsim.model.document import Document
from nnsim.model.graph import loops, steady_layers

ByLayer = dict[str, Array]
Rows = Array | slice


class ThroughTime:
    def __init__(self, document: Document, stages: dict[str, Stage]) -> None:
        self._groups = [[stages[layer.id] for layer in group] for group in loops(document)]
        self._steady = steady_layers(document)  # these have a row for each example, not for each step

    def _rows(self, link: Link, stage: Stage, packing: Packing) -> tuple[Rows, Rows]:
        """The rows of its source that a connection reads, and the rows of `stage` that they reach."""
        first, later = slice(len(packing.lengths)), slice(len(packing.lengths), None)
        if link.first_step or stage.id in self._steady:
            return first, first
        reached = later if link.delay else slice(None)
        if link.source.id in self._steady:
            return packing.ranks[reached], reached
        return packing.earlier if link.delay else reached, reached

    def forward(self, batch: SequenceBatch, precision: DTypeLike) -> tuple[ByLayer, ByLayer, ByLayer]:
        """aₜ = b + Σ zₜ W + Σ zₜ₋₁ U and zₜ = h(aₜ), with z₀ = 0. Returns a, z and the convolutions' patches."""
        net_inputs: ByLayer = {}
        outputs: ByLayer = {}
        patches: ByLayer = {}
        for group in self._groups:
            for stage in group:
                if stage.role == "input":
                    outputs[stage.id] = self._given(stage, batch, precision)
                elif stage.window and stage.links:
                    net_inputs[stage.id] = stage.slide(outputs[stage.links[0].source.id], patches)
                else:
                    net_inputs[stage.id] = self._from_outside(stage, group, outputs, batch.packing)
            if _is_loop(group):
                _go_round(group, net_inputs, outputs, batch.packing)
            elif (stage := group[0]).role != "input":
                outputs[stage.id] = stage.activations.map(Activation.__call__, net_inputs[stage.id])
        return net_inputs, outputs, patches

    def _given(self, stage: Stage, batch: SequenceBatch, precision: DTypeLike) -> Array:
        """A layer with a neuron for each word keeps just the number of the one that is on."""
        if stage.id in self._steady:
            return batch.steady[:, stage.columns].astype(precision, copy=False)
        pixels = batch.steady.shape[1]
        is_vocabulary = isinstance(stage.columns, slice) and stage.columns == slice(pixels, pixels + batch.width)
        if batch.values.ndim == 1 and is_vocabulary and not stage.image:
            return batch.values
        return batch.spread(slice(None))[:, stage.columns].astype(precision)

    def _from_outside(self, stage: Stage, group: list[Stage], outputs: ByLayer, packing: Packing) -> Array:
        """The bias, and what arrives from layers that are known at every step already."""
        shape = len(packing.lengths if stage.id in self._steady else packing), len(stage.bias)
        net_input = None
        for link in (link for link in stage.links if link.source not in group):
            read, reached = self._rows(link, stage, packing)
            signals = outputs[link.source.id][read]
            arriving = link.weights[signals] if signals.ndim == 1 else signals.dot(link.weights)
            if net_input is None and arriving.shape == shape:
                net_input = arriving
            else:
                net_input = np.zeros(shape, arriving.dtype) if net_input is None else net_input
                net_input[reached] += arriving
        return np.full(shape, stage.bias) if net_input is None else np.add(net_input, stage.bias, out=net_input)

    def backward(self, activity: Activity, from_loss: Array) -> ByLayer:
        """δₜ = h′(aₜ) (Σ W δₜ + Σ U δₜ₊₁). A weight is shared by the steps, so its gradient is Σₜ z δₜ."""
        assert activity.batch
        packing, scored = activity.batch.packing, activity.batch.scored
        if not isinstance(scored, slice):
            from_loss, at_ends = np.zeros((len(packing), from_loss.shape[1]), from_loss.dtype), from_loss
            from_loss[scored] = at_ends
        errors: ByLayer = {}  # Σ w δ, gathered from the layers after
        deltas: ByLayer = {}
        for group in reversed(self._groups):
            if _is_loop(group):
                deltas |= _go_back_round(group, activity, errors, from_loss, packing)
            elif (stage := group[0]).role != "input":
                deltas[stage.id] = _delta(stage, activity, errors, from_loss, slice(None))
            for stage in (stage for stage in group if stage.role != "input"):
                self._pass_back(stage, group, activity, deltas[stage.id], errors)
        return deltas

    def _pass_back(self, stage: Stage, group: list[Stage], activity: Activity, delta: Array, errors: ByLayer) -> None:
        """Sets the gradients of the weights into `stage`, and hands Σ w δ on to the layers before its group."""
        assert activity.batch
        if stage.window:
            if stage.links and (error := stage.slide_back(activity, delta)) is not None:
                _gather(errors, stage.links[0].source.id, error)
            return
        np.add.reduce(delta, axis=0, out=stage.bias_gradient)
        for link in stage.links:
            read, reached = self._rows(link, stage, activity.batch.packing)
            source = activity.outputs[link.source.id]
            if source.ndim == 1:
                _sum_by_word(source[read], delta[reached], link.gradient)
            else:
                source[read].T.dot(delta[reached], link.gradient)
            if link.source.role != "input" and link.source not in group:
                _gather(errors, link.source.id, _put_back(link.back(delta[reached]), read, source))


def _is_loop(group: list[Stage]) -> bool:
    return any(link.source in group for link in group[0].links)


def _steps(packing: Packing) -> list[tuple[slice, slice | None]]:
    """The rows of each step, and those of the same examples a step before."""
    firsts = packing.firsts.tolist()
    return [
        (slice(firsts[t], firsts[t + 1]), slice(firsts[t - 1], firsts[t - 1] + count) if t else None)
        for t, count in enumerate(packing.counts)
    ]


def _read(link: Link, now: slice, before: slice | None) -> slice | None:
    return before if link.delay else None if link.first_step and before else now


def _go_round(group: list[Stage], net_inputs: ByLayer, outputs: ByLayer, packing: Packing) -> None:
    outputs.update({stage.id: np.empty_like(net_inputs[stage.id]) for stage in group})
    inner = [(stage, [link for link in stage.links if link.source in group]) for stage in group]
    for now, before in _steps(packing):
        for stage, links in inner:
            net_input = net_inputs[stage.id][now]
            for link in links:
                if rows := _read(link, now, before):
                    net_input += outputs[link.source.id][rows].dot(link.weights)
            outputs[stage.id][now] = stage.activations.map(Activation.__call__, net_input)


def _go_back_round(
    group: list[Stage], activity: Activity, errors: ByLayer, from_loss: Array, packing: Packing
) -> ByLayer:
    deltas = {stage.id: np.empty_like(activity.outputs[stage.id]) for stage in group}
    for stage in (stage for stage in group if stage.id not in errors):
        errors[stage.id] = np.zeros_like(deltas[stage.id])
    inner = [(stage, [link for link in stage.links if link.source in group]) for stage in reversed(group)]
    for now, before in reversed(_steps(packing)):
        for stage, links in inner:
            delta = deltas[stage.id][now] = _delta(stage, activity, errors, from_loss, now)
            for link in links:
                if rows := _read(link, now, before):
                    errors[link.source.id][rows] += link.back(delta)
    return deltas


def _delta(stage: Stage, activity: Activity, errors: ByLayer, from_loss: Array, rows: slice) -> Array:
    output = activity.outputs[stage.id][rows]
    if stage.id not in errors:
        return from_loss[rows, stage.columns] if stage.role == "output" else np.zeros_like(output)
    delta = stage.activations.map(
        Activation.backward, errors[stage.id][rows], activity.net_inputs[stage.id][rows], output
    )
    return delta + from_loss[rows, stage.columns] if stage.role == "output" else delta


def _gather(errors: ByLayer, layer: str, error: Array) -> None:
    errors[layer] = errors[layer] + error if layer in errors else error


def _put_back(error: Array, read: Rows, source: Array) -> Array:
    """From the rows that were read to all the source's. A row that was read several times gets the sum."""
    if isinstance(read, slice) and len(error) == len(source):
        return error
    whole = np.zeros_like(source)
    np.add.at(whole, np.arange(len(source))[read], error)
    return whole


def _sum_by_word(words: Array, delta: Array, gradient: Array) -> None:
    """Each word's row of weights gets the δ of the steps at which it was read."""
    met, places = np.unique(words, return_inverse=True)
    gradient.fill(0)
    gradient[met] = (np.arange(len(met))[:, None] == places).astype(delta.dtype).dot(delta)
