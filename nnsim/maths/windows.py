"""Convolution and pooling, each with its derivative right under it.

Arrays are (maps, height, width, examples). With the examples last, every copy moves long runs of memory.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import as_strided

from nnsim.maths import Array, Calls

WindowKind = Literal["convolution", "average_pool", "max_pool"]


@dataclass(frozen=True)
class Window:
    """The square of the layer before that one pixel of a map looks at."""

    kind: WindowKind
    size: int
    stride: int = 1  # a pool's is its size
    padding: int = 0

    @property
    def pools(self) -> bool:
        return self.kind != "convolution"

    def places(self, side: int) -> int:
        """How many times it fits along a side. Less than 1 if it does not."""
        return (side + 2 * self.padding - self.size) // self.stride + 1

    def offsets(self, offset: int, places: int) -> slice:
        """The rows, or columns, that one row or column of the window meets as it slides."""
        return slice(offset, offset + self.stride * (places - 1) + 1, self.stride)


class Convolution:
    """a[j, r, c] = bⱼ + Σᵢ Σᵤ Σᵥ w[i, j, u, v] · z[i, r·stride + u, c·stride + v]. The kernel is not flipped.

    Each row of the result is one product of the kernels with that row's patches. Only the width is copied out to make
    them: the patches of neighbouring rows overlap in memory, which saves a factor of the kernel's size.
    """

    def __init__(
        self,
        source: Array,
        net_input: Array,
        window: Window,
        parameters: tuple[Array, Array],
        gradients: tuple[Array, Array],
    ) -> None:
        self._window, self._gradients, (kernels, bias), size = window, gradients, parameters, window.size
        maps, rows, columns, examples = len(source), *net_input.shape[1:]
        self.forward: Calls = []
        if window.padding:
            padded, inside = self._with_edge(source)
            self.forward.append(partial(np.copyto, inside, source))
            source = padded
        self._unfolded = np.empty((source.shape[1], maps, size, columns, examples), source.dtype)
        for column in range(size):
            self.forward.append(
                partial(
                    np.copyto,
                    self._unfolded[:, :, column],
                    source[:, :, window.offsets(column, columns)].swapaxes(0, 1),
                )
            )
        steps = window.stride * self._unfolded.strides[0], columns * examples * source.itemsize, source.itemsize
        self._patches = as_strided(
            self._unfolded, (rows, size * maps * size, columns * examples), steps, writeable=False
        )
        self._matrix = np.empty((len(net_input), size * maps * size), source.dtype)  # (to map, row × from map × column)
        by_map = net_input.reshape(len(net_input), -1)
        self.forward += [
            partial(np.copyto, self._matrix.reshape(-1, size, maps, size), kernels.transpose(1, 2, 0, 3)),
            partial(np.matmul, self._matrix, self._patches, _by_row(net_input)),
            partial(np.add, by_map, bias[:, None], by_map),
        ]

    def _with_edge(self, maps: Array) -> tuple[Array, Array]:
        """Zeros with the padding around, and the part of them that stands for `maps`."""
        edge, (count, height, width, examples) = self._window.padding, maps.shape
        padded = np.zeros((count, height + 2 * edge, width + 2 * edge, examples), maps.dtype)
        return padded, padded[:, edge : edge + height, edge : edge + width]

    def backward(self, delta: Array, error: Array | None) -> Calls:
        """A weight is shared by every position, so its gradient is δ·z summed over them all."""
        (kernels, bias), size, by_map = self._gradients, self._window.size, delta.reshape(len(delta), -1)
        by_row, total = (
            np.empty((delta.shape[1], *self._matrix.T.shape), delta.dtype),
            np.empty(self._matrix.T.shape, delta.dtype),
        )
        return [
            partial(by_map.dot, np.ones(by_map.shape[1], delta.dtype), bias),
            partial(np.matmul, self._patches, _by_row(delta).swapaxes(1, 2), by_row),
            partial(np.add.reduce, by_row, 0, None, total),
            partial(np.copyto, kernels, total.reshape(size, -1, size, len(delta)).transpose(1, 3, 0, 2)),
            *([] if error is None else self._to_source(delta, error)),
        ]

    def _to_source(self, delta: Array, error: Array) -> Calls:
        """∂E/∂z of the source: each pixel gathers w·δ from every window that it fell in."""
        window, unfolded, (_, rows, columns, _) = self._window, np.empty_like(self._unfolded), delta.shape
        one_row = np.empty(self._patches.shape[1:], delta.dtype)
        calls: Calls = [partial(unfolded.fill, 0)]
        for row in range(rows):
            reached = unfolded[row * window.stride :][: window.size].reshape(one_row.shape)
            calls += [
                partial(np.matmul, self._matrix.T, _by_row(delta)[row], one_row),
                partial(np.add, reached, one_row, reached),
            ]
        padded, inside = self._with_edge(error) if window.padding else (error, error)
        calls.append(partial(padded.fill, 0))
        for column in range(window.size):
            reached = padded[:, :, window.offsets(column, columns)]
            calls.append(partial(np.add, reached, unfolded[:, :, column].swapaxes(0, 1), reached))
        return calls + [partial(np.copyto, error, inside)] * bool(window.padding)


def _by_row(maps: Array) -> Array:
    return maps.reshape(*maps.shape[:2], -1).swapaxes(0, 1)


class Pool:
    """The mean, or the largest, of each window. Rows and columns left over are not used."""

    def __init__(self, source: Array, pooled: Array, window: Window) -> None:
        self._source, self._pooled, self._window, size = source, pooled, window, window.size
        maps, rows, columns, examples = pooled.shape
        self._share = np.array(1 / size**2, pooled.dtype)
        # Down each window first, and then across, which is fewer and longer runs of memory than cell by cell.
        self._strips = strips = np.empty((maps, rows, source.shape[2], examples), source.dtype)
        combine = np.maximum if window.kind == "max_pool" else np.add
        self.forward: Calls = []
        for result, parts in (
            (strips, [source[:, window.offsets(row, rows)] for row in range(size)]),
            (pooled, [strips[:, :, window.offsets(column, columns)] for column in range(size)]),
        ):
            self.forward.append(
                partial(combine, *parts[:2], out=result) if size > 1 else partial(np.copyto, result, parts[0])
            )
            self.forward += [partial(combine, result, part, out=result) for part in parts[2:]]
        if window.kind == "average_pool":
            self.forward.append(partial(np.multiply, pooled, self._share, pooled))

    def backward(self, delta: Array, error: Array | None) -> Calls:
        if error is None:
            return []
        window, (_, rows, columns, _) = self._window, delta.shape
        calls: Calls = (
            [partial(error.fill, 0)] if error.shape[1:3] != (rows * window.size, columns * window.size) else []
        )
        if window.kind == "max_pool":
            return calls + self._to_largest(delta, error)
        strips = np.zeros_like(self._strips)  # a mean shares δ out equally
        calls += [
            partial(np.multiply, delta, self._share, strips[:, :, window.offsets(column, columns)])
            for column in range(window.size)
        ]
        return calls + [partial(np.copyto, error[:, window.offsets(row, rows)], strips) for row in range(window.size)]

    def _to_largest(self, delta: Array, error: Array) -> Calls:
        """A maximum hands all of δ to the first pixel that reached it."""
        window, (_, rows, columns, _) = self._window, delta.shape
        left, wins = np.empty_like(delta), np.empty(delta.shape, bool)
        calls: Calls = [partial(np.copyto, left, delta)]
        for row, column in np.ndindex(window.size, window.size):
            cell = slice(None), window.offsets(row, rows), window.offsets(column, columns)
            calls += [
                partial(np.equal, self._source[cell], self._pooled, wins),
                partial(np.multiply, left, wins, error[cell]),
                partial(np.subtract, left, error[cell], left),
            ]
        return calls
