"""Layers and connections as arrays, and the numbers that pass through them."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from nnsim.data.sequences import SequenceBatch
from nnsim.maths import Array, windows
from nnsim.maths.activations import ActivationRow
from nnsim.maths.windows import Window
from nnsim.model.document import Role

Inputs = Array | SequenceBatch


@dataclass(eq=False)
class Link:
    """A connection. Its arrays are views of the network's flat vectors; a missing wire is a weight of 0."""

    source: Stage
    weights: Array  # (from, to)
    gradient: Array
    delay: int
    first_step: bool

    def back(self, delta: Array) -> Array:
        """Σₗ wⱼₗ δₗ for each neuron j of the source. Feature maps get it in their own order in memory."""
        error: Array = self.weights.dot(delta.T).T if self.source.window else delta.dot(self.weights.T)
        return error


@dataclass(eq=False)
class Stage:
    """A layer. Its arrays are views of the network's flat vectors."""

    id: str
    role: Role
    spikes: bool
    activations: ActivationRow
    columns: Array | slice  # its neurons' places among the network's inputs or outputs
    bias: Array
    bias_gradient: Array
    window: Window | None
    image: tuple[int, int, int] | None
    links: list[Link] = field(default_factory=list)

    def as_maps(self, values: Array) -> Array:
        """From (examples, pixels) to (maps, height, width, examples). It copies only what is not laid out so yet."""
        assert self.image
        return np.ascontiguousarray(values.T).reshape(*self.image, len(values))

    def slide(self, source: Array, patches: dict[str, Array]) -> Array:
        """The net input of feature maps, from their one source's outputs. A convolution's patches are kept."""
        assert self.window
        (link,) = self.links
        if self.window.pools:
            return _as_rows(windows.pool(link.source.as_maps(source), self.window))
        patches[self.id] = windows.patches(link.source.as_maps(source), self.window)
        net_input = windows.convolve(patches[self.id], link.weights, len(source))
        net_input += self.bias[:, None, None, None]
        return _as_rows(net_input)

    def slide_back(self, activity: Activity, delta: Array) -> Array | None:
        """Sets the gradients of kernels and biases, and returns ∂E/∂z of the source, unless that is the picture."""
        assert self.window
        (link,), maps = self.links, self.as_maps(delta)
        if not self.window.pools:
            self.bias_gradient[:] = maps.reshape(len(maps), -1).sum(axis=1)
            link.gradient[...] = windows.kernel_gradient(activity.patches[self.id], maps, self.window.size)
        if link.source.role == "input" or link.source.image is None:
            return None
        if self.window.pools:
            source, pooled = (
                link.source.as_maps(activity.outputs[link.source.id]),
                self.as_maps(activity.net_inputs[self.id]),
            )
            return _as_rows(windows.pool_back(maps, source, pooled, self.window))
        return _as_rows(windows.convolve_back(maps, link.weights, self.window, link.source.image))

    def correlate(self, activity: Activity, delta: Array) -> None:
        """Sets each weight's gradient to zᵢ δⱼ, summed over the examples. A bias is a weight on a constant 1."""
        np.add.reduce(delta, axis=0, out=self.bias_gradient)
        for link in self.links:
            if link.delay:  # in a single step it has carried nothing
                continue
            activity.outputs[link.source.id].T.dot(delta.astype(link.gradient.dtype, copy=False), link.gradient)


@dataclass(frozen=True, eq=False)
class Activity:
    """Every number of one forward pass. All arrays are (examples, neurons).

    For sequences the rows are packed steps instead, and the last two hold only the steps that have targets.
    """

    net_inputs: dict[str, Array]  # a, by layer
    outputs: dict[str, Array]  # z, by layer
    final_net_input: Array  # a of the output neurons, in the order of the targets
    y: Array  # and their z
    patches: dict[str, Array] = field(default_factory=dict)  # what each convolution read
    batch: SequenceBatch | None = None

    @property
    def examples(self) -> int:
        return len(self.y if self.batch is None else self.batch)


def _as_rows(maps: Array) -> Array:
    return maps.reshape(-1, maps.shape[-1]).T
