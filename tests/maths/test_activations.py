import math

import numpy as np
import pytest

from nnsim.ops.activations import ACTIVATIONS, Activation

DEFINITIONS = {
    "linear": lambda a: a,
    "step": lambda a: float(a >= 0),
    "sign": lambda a: 1 if a >= 0 else -1,
    "logistic": lambda a: 1 / (1 + math.exp(-a)),
    "tanh": math.tanh,
    "unit_tanh": lambda a: 1 / (1 + math.exp(-2 * a)),
    "relu": lambda a: max(a, 0),
    "leaky_relu": lambda a: a if a > 0 else 0.01 * a,
    "swish": lambda a: a / (1 + math.exp(-a)),
    "softmax": lambda a: math.exp(a) / sum(map(math.exp, (-2, 0, 0.7))),
}


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_matches_its_definition_and_survives_huge_inputs(name):
    assert Activation(name)(np.array([[-2, 0, 0.7]]))[0] == pytest.approx([DEFINITIONS[name](a) for a in (-2, 0, 0.7)])
    assert np.isfinite(Activation(name)(np.array([[-1e5, 1e5]]))).all()


def test_zero_on_paper_is_zero():
    a = np.array([0.3 - 0.1 - 0.2, 0.1 + 0.2 - 0.3])
    assert Activation("step")(a).tolist() == [1, 1]
    assert Activation("sign", at_zero="silent")(a).tolist() == [-1, -1]


def test_the_slope_of_swish_has_its_known_bounds():
    a, swish = np.linspace(-10, 10, 20001), Activation("swish")
    slope = swish.slope(a, swish(a))
    assert (slope.min(), slope.max()) == pytest.approx((-0.0998, 1.0998), abs=1e-4)
