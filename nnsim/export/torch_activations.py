"""Activations as PyTorch source."""

from collections.abc import Sequence

from nnsim.export.exportable import activation_groups
from nnsim.maths.activations import LEAK, Activation
from nnsim.model.document import Neuron

_CALLS = {
    "linear": "{a}",
    "step": "step({a}{at_zero})",
    "sign": "2 * step({a}{at_zero}) - 1",
    "logistic": "torch.sigmoid({a})",
    "tanh": "torch.tanh({a})",
    "unit_tanh": "(1 + torch.tanh({a})) / 2",
    "relu": "torch.relu({a})",
    "leaky_relu": f"F.leaky_relu({{a}}, {LEAK})",
    "swish": "swish({a}, beta={beta})",
    "softmax": "torch.softmax({a}, dim=1)",
}

_HELPERS = {
    "step": '''def step(a, fires_at_zero=True):
    """0 or 1. Rounding makes 0.3 - 0.1 - 0.2 count as 0, as it does on paper."""
    a = a.round(decimals=9)
    return (a >= 0 if fires_at_zero else a > 0).double()''',
    "swish": """def swish(a, beta):
    return a * torch.sigmoid(beta * a)""",
    "mixed": '''def mixed(a, *groups):
    """Gives each group of neurons its own activation."""
    z = torch.zeros_like(a)
    for neurons, activation in groups:
        z[:, neurons] = activation(a[:, neurons])
    return z''',
}


def _call(activation: Activation, a: str) -> str:
    at_zero = "" if activation.at_zero == "fires" else ", fires_at_zero=False"
    return _CALLS[activation.name].format(a=a, at_zero=at_zero, beta=float(activation.beta))


def activated(neurons: Sequence[Neuron], a: str) -> str:
    groups = activation_groups(neurons)
    if len(groups) == 1:
        return _call(next(iter(groups)), a)
    rows = (f"    ({places}, lambda a: {_call(activation, 'a')})," for activation, places in groups.items())
    return "\n".join(["mixed(", f"    {a},", *rows, ")"])


def helpers_for(code: str) -> list[str]:
    return [source for name, source in _HELPERS.items() if f"{name}(" in code]
