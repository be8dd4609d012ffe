"""The plain neuron."""

from nnsim.ops.value import Value
from nnsim.parts.part import Part, Wiring


class Neurons(Part, frozen=True, tag="neurons"):
    """a = Σ w z + b, and then z = h(a)."""

    label = "Neurons"

    def compose(self, layer: Wiring) -> Value:
        return layer.sum()


class Words(Neurons, frozen=True, tag="words"):
    """An input or an output for each word of a vocabulary."""

    label = "Words"
