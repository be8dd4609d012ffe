"""The gated recurrent unit, as Cho and others gave it in 2014."""

from nnsim.ops.activate import logistic, tanh
from nnsim.ops.value import Value
from nnsim.parts.part import Part, Wiring


class GRU(Part, frozen=True, tag="gru"):
    """h = u ⊙ h′ + (1 − u) ⊙ n, where ′ marks the step before. Each value is (rows, units)."""

    label = "GRU"
    ports = "reset", "update", "candidate"
    activated = False
    remembers = True

    def compose(self, layer: Wiring) -> Value:
        before = layer.before("h")
        r = logistic(layer.sum("reset") + layer.recurrent("reset", before)).named("r", "reset gate")
        u = logistic(layer.sum("update") + layer.recurrent("update", before)).named("u", "update gate")
        n = tanh(layer.sum("candidate") + layer.recurrent("candidate", r * before)).named("n", "candidate")
        return (u * before + (1 - u) * n).named("h", "state")
