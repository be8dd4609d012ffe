"""The forward pass over sequences, and backpropagation through time.

The rows of every array are the packed steps of a batch. Only the layers that lie in a loop must be worked a step at a
time. Everything else is one product for all the steps, and so is every weight's gradient.
"""

import numpy as np

from nnsim.data.sequences import SequenceBatch
from nnsim.engine.stages import Activity, Link, Stage
from nnsim.engine.wiring import Wiring
from nnsim.maths import Array, run, windows
from nnsim.maths.losses import Loss
from nnsim.model.document import Document
from nnsim.model.graph import loops, steady_layers

Rows = Array | slice


class Schedule:
    """The order in which a network's layers are worked."""

    def __init__(self, document: Document, wiring: Wiring) -> None:
        self.wiring = wiring
        self.groups = [[wiring.by_id[layer.id] for layer in group] for group in loops(document)]
        self.steady = steady_layers(document)  # these have a row for each example, not for each step


class SequencePass:
    """aₜ = b + Σ zₜ W + Σ zₜ₋₁ U and zₜ = h(aₜ), with z₀ = 0."""

    def __init__(self, schedule: Schedule, batch: SequenceBatch) -> None:
        self._schedule, self._batch, self._packing = schedule, batch, batch.packing
        self.examples, self._precision = len(batch), schedule.wiring.parameters.dtype
        self._net_inputs: dict[str, Array] = {}
        self._outputs: dict[str, Array] = {}
        self._slides: dict[str, windows.Convolution | windows.Pool] = {}
        self._errors: dict[str, Array] = {}  # Σ w δ, gathered from the layers after. Each is turned into δ in place.
        self.deltas: dict[str, Array] = {}
        with np.errstate(over="ignore"):
            for group in schedule.groups:
                self._work(group)
            self.activity = self._gather_outputs()

    def _work(self, group: list[Stage]) -> None:
        if (first := group[0]).role == "input":
            self._outputs[first.id] = self._given(first)
            return
        for stage in group:
            net_input = self._net_inputs[stage.id] = (
                self._slide(stage) if stage.window else self._from_outside(stage, group)
            )
            self._outputs[stage.id] = net_input if stage.activations.is_linear else np.empty_like(net_input)
        if _is_loop(group):
            self._go_round(group)
        else:
            first.activations.apply(self._net_inputs[first.id], self._outputs[first.id])

    def _given(self, stage: Stage) -> Array:
        """A layer with a neuron for each word keeps just the number of the one that is on."""
        batch, pixels = self._batch, self._batch.steady.shape[1]
        if stage.id in self._schedule.steady:
            return batch.steady[:, stage.columns].astype(self._precision, copy=False)
        is_vocabulary = isinstance(stage.columns, slice) and stage.columns == slice(pixels, pixels + batch.width)
        if batch.values.ndim == 1 and is_vocabulary and not stage.image:
            return batch.values
        return batch.spread(slice(None))[:, stage.columns].astype(self._precision)

    def _row_count(self, stage: Stage) -> int:
        return self.examples if stage.id in self._schedule.steady else len(self._packing)

    def _slide(self, stage: Stage) -> Array:
        net_input = np.zeros((stage.size, self._row_count(stage)), self._precision)
        for link in stage.links:
            self._slides[stage.id] = stage.slide(np.ascontiguousarray(self._outputs[link.source.id].T), net_input)
            run(self._slides[stage.id].forward)
        return net_input.T

    def _rows(self, link: Link, stage: Stage) -> tuple[Rows, Rows]:
        """The rows of its source that a connection reads, and the rows of `stage` that they reach."""
        if link.first_step or stage.id in self._schedule.steady:
            return slice(self.examples), slice(self.examples)
        reached = slice(self.examples, None) if link.delay else slice(None)
        if link.source.id in self._schedule.steady:
            return self._packing.ranks[reached], reached
        return self._packing.earlier if link.delay else reached, reached

    def _from_outside(self, stage: Stage, group: list[Stage]) -> Array:
        """The bias, and what arrives from layers that are known at every step already."""
        shape, net_input = (self._row_count(stage), stage.size), None
        for link in (link for link in stage.links if link.source not in group):
            read, reached = self._rows(link, stage)
            signals = self._outputs[link.source.id][read]
            arriving = link.weights.take(signals, axis=0) if signals.ndim == 1 else signals.dot(link.weights)
            if net_input is None and arriving.shape == shape:
                net_input = arriving
            else:
                net_input = np.zeros(shape, self._precision) if net_input is None else net_input
                net_input[reached] += arriving
        return np.full(shape, stage.bias) if net_input is None else np.add(net_input, stage.bias, out=net_input)

    def _go_round(self, group: list[Stage]) -> None:
        outputs = self._outputs
        inner = [(stage, self._net_inputs[stage.id], outputs[stage.id], _within(stage, group)) for stage in group]
        for now, before in self._packing.steps:
            for stage, net_inputs, own, links in inner:
                net_input = net_inputs[now]
                for link in links:
                    if rows := _read(link, now, before):
                        net_input += outputs[link.source.id][rows].dot(link.weights)
                stage.activations.apply(net_input, own[now])

    def _gather_outputs(self) -> Activity:
        wiring, scored = self._schedule.wiring, self._batch.scored
        if only := wiring.only_output:
            net_input, y = self._net_inputs[only.id], self._outputs[only.id]
        else:
            net_input, y = np.empty((2, len(self._packing), wiring.output_count), self._precision)
            wiring.share_outputs(Activity(self._net_inputs, self._outputs, net_input, y))
        return Activity(self._net_inputs, self._outputs, net_input[scored], y[scored], self._batch)

    def backward(self, targets: Array, loss: Loss) -> None:
        """δₜ = h′(aₜ) (Σ W δₜ + Σ U δₜ₊₁). A weight is shared by the steps, so its gradient is Σₜ z δₜ."""
        from_loss = np.empty_like(self.activity.y)
        run(self._schedule.wiring.output_deltas(loss, self.activity, targets, from_loss))
        if not isinstance(scored := self._batch.scored, slice):
            from_loss, at_ends = np.zeros((len(self._packing), from_loss.shape[1]), self._precision), from_loss
            from_loss[scored] = at_ends
        for group in (group for group in reversed(self._schedule.groups) if group[0].role != "input"):
            if _is_loop(group):
                self._go_back_round(group, from_loss)
            else:
                self._find_delta(group[0], from_loss)
            for stage in group:
                self._pass_back(stage, group)

    def _find_delta(self, stage: Stage, from_loss: Array) -> None:
        if (delta := self._errors.get(stage.id)) is None:
            delta = from_loss[:, stage.columns] if stage.role == "output" else np.zeros_like(self._outputs[stage.id])
        else:
            run(stage.activations.back_calls(delta, self._net_inputs[stage.id], self._outputs[stage.id]))
            if stage.role == "output":
                delta += from_loss[:, stage.columns]
        self.deltas[stage.id] = delta

    def _go_back_round(self, group: list[Stage], from_loss: Array) -> None:
        deltas, inner = self.deltas, []
        for stage in reversed(group):
            output = self._outputs[stage.id]
            deltas[stage.id] = self._errors[stage.id] if stage.id in self._errors else np.zeros_like(output)
            slopes = np.ones_like(output)  # of every step at once
            run(stage.activations.back_calls(slopes, self._net_inputs[stage.id], output))
            inner.append(
                (stage, slopes, [(link, np.ascontiguousarray(link.weights.T)) for link in _within(stage, group)])
            )
        for now, before in reversed(self._packing.steps):
            for stage, slopes, links in inner:
                delta = deltas[stage.id][now]
                delta *= slopes[now]
                if stage.role == "output":
                    delta += from_loss[now, stage.columns]
                for link, weights_back in links:
                    if rows := _read(link, now, before):
                        error = deltas[link.source.id][rows]
                        error += delta.dot(weights_back)

    def _pass_back(self, stage: Stage, group: list[Stage]) -> None:
        """Sets the gradients of the weights into `stage`, and hands Σ w δ on to the layers before its group."""
        delta = self.deltas[stage.id]
        if not stage.window:
            np.ones(len(delta), self._precision).dot(delta, stage.bias_gradient)
        for link in stage.links:
            (read, reached), source = self._rows(link, stage), self._outputs[link.source.id]
            goes_on = link.source.role != "input" and link.source not in group
            if stage.window:
                error = np.empty(source.shape[::-1], self._precision)
                run(
                    self._slides[stage.id].backward(
                        stage.as_maps(np.ascontiguousarray(delta.T)), link.source.as_maps(error) if goes_on else None
                    )
                )
                error = error.T
            elif source.ndim == 1:
                _sum_by_word(source[read], delta[reached], link.gradient)
            else:
                source[read].T.dot(delta[reached], link.gradient)
            if goes_on:
                if not stage.window:  # feature maps get it in their own order in memory
                    back = (
                        link.weights.dot(delta[reached].T).T
                        if link.source.window
                        else delta[reached].dot(link.weights.T)
                    )
                    error = _put_back(back, read, source)
                if (total := self._errors.setdefault(link.source.id, error)) is not error:
                    total += error


def _within(stage: Stage, group: list[Stage]) -> list[Link]:
    return [link for link in stage.links if link.source in group]


def _is_loop(group: list[Stage]) -> bool:
    return bool(_within(group[0], group))


def _read(link: Link, now: slice, before: slice | None) -> slice | None:
    return before if link.delay else None if link.first_step and before else now


def _put_back(error: Array, read: Rows, source: Array) -> Array:
    """From the rows that were read to all the source's. A row that was read several times gets the sum."""
    if isinstance(read, slice) and len(error) == len(source):
        return error
    whole = np.zeros_like(source)
    np.add.at(whole, np.arange(len(source))[read], error)
    return whole


def _sum_by_word(words: Array, delta: Array, gradient: Array) -> None:
    """Each word's row of weights gets the δ of the steps at which it was read."""
    width = gradient.shape[1]
    gradient.fill(0)
    np.add.at(gradient.reshape(-1), (words[:, None] * np.intp(width) + np.arange(width)).ravel(), delta.ravel())
