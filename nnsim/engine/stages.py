"""Layers and connections as arrays, and the numbers that pass through them."""

from __future__ import annotations

from dataclasses import dataclass, field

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
    weights: Array  # (from, to), or kernels
    gradient: Array
    delay: int
    first_step: bool


@dataclass(eq=False)
class Stage:
    """A layer. Its arrays are views of the network's flat vectors."""

    id: str
    role: Role
    size: int
    spikes: bool
    activations: ActivationRow
    columns: Array | slice  # its neurons' places among the network's inputs or outputs
    bias: Array
    bias_gradient: Array
    window: Window | None
    image: tuple[int, int, int] | None
    links: list[Link] = field(default_factory=list)
    with_bias: tuple[Array, Array] | None = None  # the last link's weights with the biases as a last row; and gradients

    def as_maps(self, values: Array) -> Array:
        """From (pixels, examples) to (maps, height, width, examples)."""
        assert self.image
        return values.reshape(*self.image, -1)

    def slide(self, source: Array, net_input: Array) -> windows.Convolution | windows.Pool:
        """The calls between feature maps and their one source. Both arrays are (pixels, examples)."""
        assert self.window
        (link,) = self.links
        ends = link.source.as_maps(source), self.as_maps(net_input), self.window
        if self.window.pools:
            return windows.Pool(*ends)
        return windows.Convolution(*ends, (link.weights, self.bias), (link.gradient, self.bias_gradient))


@dataclass(frozen=True, eq=False)
class Activity:
    """Every number of one forward pass. All arrays are (examples, neurons).

    For sequences the rows are packed steps instead, and the last two hold only the steps that have targets.
    """

    net_inputs: dict[str, Array]  # a, by layer
    outputs: dict[str, Array]  # z, by layer
    final_net_input: Array  # a of the output neurons, in the order of the targets
    y: Array  # and their z
    batch: SequenceBatch | None = None
