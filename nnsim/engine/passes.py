"""The forward pass and backpropagation for a batch of rows, as lists of NumPy calls on arrays that are made once.

Here an array is (neurons, examples). Under each layer's outputs lies a row of 1s, which the biases multiply.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import accumulate

import numpy as np

from nnsim.engine.stages import Activity, Link, Stage
from nnsim.engine.wiring import Wiring
from nnsim.maths import Array, Calls, assign, in_one_line, run, windows
from nnsim.maths.activations import SLOPE_CALLS
from nnsim.maths.losses import Loss

Fire = Callable[[str, Array], Array]  # from a layer and what arrives at it, to its spikes


class Pass:
    """One step of time for that many examples. Fill `inputs` and `targets`, then run `forward` and `backward`.

    Delayed wires read `previous`, the outputs of the step before, and carry nothing if there was none.
    A spiking layer has a state in place of an activation, and `fire` carries it on.
    """

    def __init__(
        self, wiring: Wiring, examples: int, previous: Mapping[str, Array] | None = None, fire: Fire | None = None
    ) -> None:
        self._wiring, self.examples, self._previous = wiring, examples, previous or {}
        self._given = np.ones((examples, wiring.input_count + 1), wiring.parameters.dtype)
        self.inputs, self.targets = self._given[:, :-1], self._array(wiring.output_count).T
        self._net_inputs: dict[str, Array] = {}
        self._with_ones: dict[str, Array] = {}
        self._alike = {name: self._end_to_end(stages) for name, stages in wiring.alike.items()}
        self._slides: dict[str, windows.Convolution | windows.Pool] = {}
        self.deltas: dict[str, Array] = {}  # δ = ∂E/∂a by layer, as (examples, neurons)
        self.forward: Calls = []
        for stage in wiring.stages:
            self.forward += self._take_inputs(stage) if stage.role == "input" else self._work(stage, fire)
        self.activity = self._gather_outputs()

    def _array(self, neurons: int) -> Array:
        return np.empty((neurons, self.examples), self._given.dtype)

    def _end_to_end(self, stages: list[Stage]) -> Array:
        """One array for those layers' outputs, so that their slopes are all found at once."""
        outputs = np.ones((sum(stage.size + 1 for stage in stages), self.examples), self._given.dtype)
        self._with_ones |= _by_layer(outputs, stages)
        return outputs

    def _output(self, stage: Stage) -> Array:
        if stage.id not in self._with_ones:
            self._with_ones[stage.id] = self._array(stage.size + 1)
            self._with_ones[stage.id][-1] = 1
        return self._with_ones[stage.id][:-1]

    def _take_inputs(self, stage: Stage) -> Calls:
        if isinstance(stage.columns, slice) and stage.size == self._wiring.input_count and not self._wiring.has_maps:
            self._with_ones[stage.id] = self._given.T
            return []
        return [assign(self._output(stage), self._given.T.__getitem__, stage.columns)]

    def _acting(self, stage: Stage) -> list[tuple[Link, Array]]:
        """The links that carry something in this step, with what they carry."""
        return [
            (link, self._previous[link.source.id].T if link.delay else self._output(link.source))
            for link in stage.links
            if (link.source.id in self._previous if link.delay else not (link.first_step and self._previous))
        ]

    def _folded(self, stage: Stage) -> Link | None:
        """The link whose product takes in the biases."""
        last = stage.links[-1] if stage.with_bias else None
        return last if last and not (last.delay or (last.first_step and self._previous)) else None

    def _work(self, stage: Stage, fire: Fire | None) -> Calls:
        """a = b + Σ Wᵀz over the layers that feed it, and z = h(a)."""
        output, folded = self._output(stage), self._folded(stage)
        net_input = self._net_inputs[stage.id] = (
            output if stage.activations.is_linear and not stage.spikes else self._array(stage.size)
        )
        calls: Calls
        if stage.window and stage.links:
            self._slides[stage.id] = stage.slide(self._output(stage.links[0].source), net_input)
            calls = [*self._slides[stage.id].forward]
        else:
            if folded and stage.with_bias:
                calls = [partial(stage.with_bias[0].T.dot, self._with_ones[folded.source.id], net_input)]
            else:
                calls = [partial(np.copyto, net_input, stage.bias[:, None])]
            for link, signals in self._acting(stage):
                calls += [] if link is folded else self._add_product(net_input, link.weights.T, signals)
        if stage.spikes and fire:
            return [*calls, assign(output.T, fire, stage.id, net_input.T)]
        return calls + stage.activations.calls(net_input.T, output.T)

    def _add_product(self, total: Array, left: Array, right: Array) -> Calls:
        product = np.empty_like(total)
        return [partial(left.dot, right, product), partial(np.add, total, product, total)]

    def _gather_outputs(self) -> Activity:
        wiring = self._wiring
        net_inputs = {name: values.T for name, values in self._net_inputs.items()}
        outputs = {name: values[:-1].T for name, values in self._with_ones.items()}
        if only := wiring.only_output:
            return Activity(net_inputs, outputs, net_inputs[only.id], outputs[only.id])
        activity = Activity(net_inputs, outputs, self._array(wiring.output_count).T, self._array(wiring.output_count).T)
        self.forward.append(partial(Wiring.share_outputs, wiring, activity))
        return activity

    def backward(self, loss: Loss) -> Calls:
        """Calls that fill the network's gradient with ∂E/∂w, summed over the examples.

        At an output, δ comes from the loss. Inside, δⱼ = h′(aⱼ) Σₗ wⱼₗ δₗ. Then ∂E/∂wᵢⱼ = zᵢ δⱼ.
        """
        wiring, from_loss = self._wiring, self._array(self._wiring.output_count)
        calls = wiring.output_deltas(loss, self.activity, self.targets, from_loss.T)
        slopes: dict[str, Array] = {}
        for name, outputs in self._alike.items():
            together = np.empty_like(outputs)
            calls += SLOPE_CALLS[name](outputs.ravel(), together.ravel())
            slopes |= _by_layer(together, wiring.alike[name])
        errors: dict[str, Array] = {}  # Σₗ wⱼₗ δₗ, gathered from the layers after. Each is turned into δ in place.
        for stage in (stage for stage in reversed(wiring.stages) if stage.role != "input"):
            delta = errors.get(stage.id)
            if delta is None and stage is wiring.only_output:
                delta = from_loss
            elif delta is None and stage.role == "output":
                delta = self._array(stage.size)
                calls.append(assign(delta, from_loss.__getitem__, stage.columns))
            elif delta is None:  # it feeds nothing
                delta = np.zeros_like(self._output(stage))
            elif stage.id in slopes:
                calls.append(partial(np.multiply, *in_one_line(delta, slopes[stage.id][:-1], delta)))
            else:
                calls += stage.activations.back_calls(delta.T, self._net_inputs[stage.id].T, self._output(stage).T)
                if stage.role == "output":
                    share = self._array(stage.size)
                    calls += [assign(share, from_loss.__getitem__, stage.columns), partial(np.add, delta, share, delta)]
            self.deltas[stage.id] = delta.T
            calls += self._pass_back(stage, delta, errors)
        return calls

    def _pass_back(self, stage: Stage, delta: Array, errors: dict[str, Array]) -> Calls:
        calls = [] if stage.window else self.correlation(stage, delta)
        for link in (link for link in stage.links if not link.delay):
            error = None if link.source.role == "input" else self._array(link.source.size)
            if stage.window:
                calls += self._slides[stage.id].backward(
                    stage.as_maps(delta), None if error is None else link.source.as_maps(error)
                )
            elif error is not None:
                calls.append(partial(link.weights.dot, delta, error))
            if error is not None and (total := errors.setdefault(link.source.id, error)) is not error:
                calls.append(partial(np.add, total, error, total))
        return calls

    def correlation(self, stage: Stage, delta: Array) -> Calls:
        """Calls that set each weight's gradient to zᵢ δⱼ, summed over the examples."""
        calls: Calls = [partial(np.add.reduce, delta, 1, None, stage.bias_gradient)]
        if (folded := self._folded(stage)) and stage.with_bias:
            calls = [partial(self._with_ones[folded.source.id].dot, delta.T, stage.with_bias[1])]
        calls += [partial(link.gradient.fill, 0) for link in stage.links if link.delay]  # they have carried nothing
        return calls + [
            partial(signals.dot, delta.T, link.gradient) for link, signals in self._acting(stage) if link is not folded
        ]

    def of(self, inputs: Array) -> Activity:
        """It holds good until this pass is used again."""
        self.inputs[...] = inputs[:, : self.inputs.shape[1]]
        with np.errstate(over="ignore"):  # a logistic's exponential may be infinite, which gives the right 0
            run(self.forward)
        return self.activity


def _by_layer(rows: Array, stages: list[Stage]) -> dict[str, Array]:
    ends = accumulate(stage.size + 1 for stage in stages)
    return {stage.id: rows[end - stage.size - 1 : end] for stage, end in zip(stages, ends, strict=True)}
