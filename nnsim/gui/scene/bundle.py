"""Wires on the screen. A wire is straight unless it has to curve round a neuron."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainterPath

from nnsim.gui.scene.wiring import Wires
from nnsim.maths import Array
from nnsim.model.layers import Wire

_ALONG = np.linspace(0.14, 0.86, 19)  # where a label may stand
_PIECES = np.linspace(0, 1, 13)  # of a curve, for measuring
_BOWS = np.array([way * size for size in np.arange(1, 9, 0.5) for way in (1, -1)])  # in radii, the gentlest first
_CLEARANCE = 1.45  # radii
_MOST_PAIRS, _MOST_BOWED = 4000, 24  # of a wire and a neuron; of wires. More than that are a blur either way.


def _along(points: Array, bows: Array, shares: Array) -> Array:
    """(wires, shares, 2). A bow is how far a wire's middle lies to the side of its straight line."""
    start, span = points[:, None, :2], points[:, None, 2:] - points[:, None, :2]
    aside = span[..., ::-1] * (-1, 1) / np.maximum(np.hypot(span[..., :1], span[..., 1:]), 1e-9)
    places: Array = start + shares[:, None] * span + (4 * bows[:, None] * shares * (1 - shares))[..., None] * aside
    return places


def _distances(points: Array, corners: Array) -> Array:
    """From each point to each line through (lines, corners, 2), as (points, lines)."""
    start, span = corners[:, :-1], np.diff(corners, axis=1)
    (x, y), across, down = (points[:, n, None, None] - start[..., n] for n in (0, 1)), span[..., 0], span[..., 1]
    along = np.clip((x * across + y * down) / np.maximum(across**2 + down**2, 1e-9), 0, 1)
    distances: Array = np.sqrt(((x - along * across) ** 2 + (y - along * down) ** 2).min(axis=2))
    return distances


def bows_around(points: Array, neurons: Array, radius: float) -> Array:
    """For each wire, the gentlest bow that clears all those neurons, or 0 if it needs none or none will do."""
    across = points[:, ::2]
    between = neurons[(neurons[:, 0] > across.min(initial=np.inf)) & (neurons[:, 0] < across.max(initial=-np.inf))]
    if not 0 < len(points) * len(between) <= _MOST_PAIRS:
        return np.zeros(len(points))
    in_radii = (np.round((each.reshape(-1, 2) - points[0, :2]) / radius, 2) + 0.0 for each in (points, between))
    return radius * _bows(*(each.tobytes() for each in in_radii))


@lru_cache(maxsize=200)  # measured in radii, they are the same through any camera
def _bows(wires: bytes, neurons: bytes) -> Array:
    points, between = np.frombuffer(wires).reshape(-1, 4), np.frombuffer(neurons).reshape(-1, 2)
    bows, distances = np.zeros(len(points)), _distances(between, points.reshape(-1, 2, 2))
    blocked = np.flatnonzero(distances.min(axis=0) < 1.15)
    for wire in blocked if len(blocked) <= _MOST_BOWED else ():
        curves = _along(points[[wire] * len(_BOWS)], _BOWS, _PIECES)
        near = between[distances[:, wire] < _BOWS.max() + _CLEARANCE]
        clear = _distances(near, curves).min(axis=0) >= _CLEARANCE
        bows[wire] = _BOWS[clear.argmax()] if clear.any() else 0
    return bows


@dataclass(frozen=True, eq=False)
class Bundle:
    group: Wires
    points: Array  # (wires, 4): x and y of each start, then of each end
    bows: Array

    @property
    def wires(self) -> list[Wire]:
        return self.group.keys

    @cached_property
    def lines(self) -> list[QLineF]:
        """From end to end."""
        return [QLineF(*points) for points in self.points.tolist()]

    @cached_property
    def curves(self) -> dict[int, QPainterPath]:
        """Of the wires that are not straight."""
        paths = {}
        for index in np.flatnonzero(self.bows).tolist():
            line = self.lines[index]
            paths[index] = QPainterPath(line.p1())
            paths[index].quadTo(self.point_at(index, 0.5) * 2 - line.center(), line.p2())
        return paths

    def point_at(self, index: int, share: float) -> QPointF:
        return QPointF(*_along(self.points[[index]], self.bows[[index]], np.array([share]))[0, 0])

    @cached_property
    def corners(self) -> Array:
        """(wires, corners, 2): each as a line of straight pieces."""
        return _along(self.points, self.bows, _PIECES if self.bows.any() else _PIECES[[0, -1]])

    def distances(self, points: Array) -> Array:
        """(points, wires)."""
        return _distances(points, self.corners)

    @cached_property
    def _label_points(self) -> dict[int, list[QPointF]]:
        return {}

    def label_points(self, index: int) -> list[QPointF]:
        """Places on a wire for its label, best first: clear of other wires, so that it is plain whose it is."""
        if index not in self._label_points:
            points = _along(self.points[[index]], self.bows[[index]], _ALONG)[0]
            clearance = np.delete(self.distances(points), index, axis=1).min(axis=1, initial=22)
            best = np.argsort(6 * np.abs(_ALONG - 0.5) - clearance, kind="stable")
            self._label_points[index] = [QPointF(x, y) for x, y in points[best].tolist()]
        return self._label_points[index]
