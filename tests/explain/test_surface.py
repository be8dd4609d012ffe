import numpy as np
import pytest
from builders import keys

import nnsim
from nnsim.engine import trials
from nnsim.engine.scores import finish
from nnsim.explain.surface import error_surface, slope_at


def written_loss(doc, w, v):
    x, t = doc.data.table.inputs[:, 0], doc.data.table.targets[:, 0]
    return np.mean((v * np.tanh(w * x + 0.25) - t) ** 2) / 2


@pytest.fixture
def doc():
    return nnsim.load("gradient-descent")


def axes_of(doc):
    return tuple(keys(doc, "x", "h₁")), tuple(keys(doc, "h₁", "y"))


def test_the_surface_sharpens_and_is_the_written_loss(doc):
    coarse, fine = filter(None, error_surface(doc, axes_of(doc), 4, (5, 9)))
    assert coarse.losses.shape == (5, 5)
    assert fine.losses == pytest.approx(
        np.array([[written_loss(doc, w, v) for w in fine.samples] for v in fine.samples])
    )


def test_the_arrow_is_the_finite_difference_gradient(doc):
    expected = [
        (written_loss(doc, 3 + dw, -2 + dv) - written_loss(doc, 3 - dw, -2 - dv)) / 2e-6 for dw, dv in 1e-6 * np.eye(2)
    ]
    assert finish(slope_at(doc, axes_of(doc))) == pytest.approx(expected)


def test_twenty_starts_find_two_minima_of_different_depth(doc):
    deep, shallow = trials.group_by_loss(finish(trials.run_trials(trials.other_starts(doc))))
    assert (doc.parameter_count, len(deep) + len(shallow)) == (2, 20)
    assert min(len(deep), len(shallow)) >= 4
    assert (deep[0].loss < 0.01, shallow[0].loss > 0.05) == (True, True)
    assert np.abs(finish(slope_at(shallow[0].document, axes_of(doc)))).max() < 1e-3
