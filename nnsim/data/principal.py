"""The plane along which the data is most spread out."""

from dataclasses import dataclass

import numpy as np

from nnsim.data.table import round_range
from nnsim.maths import Array

_SAMPLE = 5000  # rows


@dataclass(frozen=True, eq=False)
class Principal:
    """The first two principal components of what the network is given."""

    mean: Array
    directions: Array  # (2, inputs)
    shares: Array  # of the variance, along each
    ranges: Array

    def project(self, inputs: Array) -> Array:
        places: Array = (inputs - self.mean) @ self.directions.T
        return places

    def inputs_at(self, places: Array) -> Array:
        inputs: Array = self.mean + places @ self.directions
        return inputs


def principal_plane(train: Array, test: Array) -> Principal:
    """Found from the training rows, or from an even sample of many."""
    train, test = (rows[:: 1 + len(rows) // (_SAMPLE + 1)] for rows in (train, test))
    mean = train.sum(axis=0) / max(len(train), 1)
    centred = np.vstack([train - mean, np.zeros((2, len(mean)))])  # the zeros change nothing, and make sure of two
    _, sizes, directions = np.linalg.svd(centred, full_matrices=False)
    directions = directions[:2] * np.sign(directions[[0, 1], np.abs(directions[:2]).argmax(axis=1)])[:, None]
    places = (np.vstack([train, test]) - mean) @ directions.T
    shares = sizes[:2] ** 2 / max(float((sizes**2).sum()), 1e-300)
    return Principal(mean, directions, shares, np.array([round_range(column) for column in places.T]))
