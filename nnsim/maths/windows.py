"""Convolution and pooling, each with its derivative right under it.

Arrays are (maps, height, width, examples). With the examples last, every copy moves long runs of memory.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import as_strided

from nnsim.maths import Array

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


def patches(source: Array, window: Window) -> Array:
    """(output rows, size × maps × size, output columns × examples): every patch, as a column of its row's matrix.

    Only the width is copied out. Rows of patches overlap in memory, which saves a factor of `size`.
    """
    if edge := window.padding:
        source = np.pad(source, ((0, 0), (edge, edge), (edge, edge), (0, 0)))
    maps, height, width, examples = source.shape
    rows, columns = (window.places(side - 2 * edge) for side in (height, width))
    unfolded = np.empty((height, maps, window.size, columns, examples), source.dtype)
    for column in range(window.size):
        unfolded[:, :, column] = source[:, :, window.offsets(column, columns)].swapaxes(0, 1)
    shape = rows, window.size * maps * window.size, columns * examples
    steps = window.stride * unfolded.strides[0], columns * examples * source.itemsize, source.itemsize
    return as_strided(unfolded, shape, steps, writeable=False)


def _as_matrix(kernels: Array) -> Array:
    """From (from map, to map, row, column) to (to map, row × from map × column), to match `patches`."""
    return kernels.transpose(1, 2, 0, 3).reshape(kernels.shape[1], -1)


def _by_row(maps: Array) -> Array:
    return maps.reshape(*maps.shape[:2], -1).swapaxes(0, 1)


def convolve(all_patches: Array, kernels: Array, examples: int) -> Array:
    """a[j, r, c] = Σᵢ Σᵤ Σᵥ w[i, j, u, v] · z[i, r·stride + u, c·stride + v]. The kernel is not flipped."""
    result = np.empty((kernels.shape[1], len(all_patches), all_patches.shape[2] // examples, examples), kernels.dtype)
    np.matmul(_as_matrix(kernels), all_patches, out=_by_row(result))
    return result


def kernel_gradient(all_patches: Array, delta: Array, size: int) -> Array:
    """A weight is shared by every position, so its gradient is δ·z summed over them all."""
    total = np.matmul(all_patches, _by_row(delta).swapaxes(1, 2)).sum(axis=0)
    gradient: Array = total.reshape(size, -1, size, len(delta)).transpose(1, 3, 0, 2)
    return gradient


def convolve_back(delta: Array, kernels: Array, window: Window, shape: tuple[int, int, int]) -> Array:
    """∂E/∂z of the source: each pixel gathers w·δ from every window that it fell in."""
    maps, height, width = shape
    _, rows, columns, examples = delta.shape
    edge, size = window.padding, window.size
    by_patch = np.matmul(_as_matrix(kernels).T, _by_row(delta)).reshape(rows, size, maps, size, columns, examples)
    unfolded = np.zeros((height + 2 * edge, maps, size, columns, examples), delta.dtype)
    for row in range(size):
        unfolded[window.offsets(row, rows)] += by_patch[:, row]
    error = np.zeros((maps, height + 2 * edge, width + 2 * edge, examples), delta.dtype)
    for column in range(size):
        error[:, :, window.offsets(column, columns)] += unfolded[:, :, column].swapaxes(0, 1)
    return error[:, edge : edge + height, edge : edge + width]


def _cells(maps: Array, window: Window) -> list[Array]:
    """For each cell of the window, the pixels that it meets. Rows and columns left over are not used."""
    rows, columns = (window.places(side) for side in maps.shape[1:3])
    return [
        maps[:, window.offsets(u, rows), window.offsets(v, columns)] for u, v in np.ndindex(window.size, window.size)
    ]


def pool(source: Array, window: Window) -> Array:
    """The mean, or the largest, of each window."""
    first, *others = _cells(source, window)
    result, combine = first.copy(), np.maximum if window.kind == "max_pool" else np.add
    for cell in others:
        combine(result, cell, out=result)
    return result if window.kind == "max_pool" else result / window.size**2


def pool_back(delta: Array, source: Array, pooled: Array, window: Window) -> Array:
    """A mean shares δ out equally. A maximum hands it all to the first pixel that reached it."""
    error, unclaimed = np.zeros_like(source), np.ones(delta.shape, bool)
    share = delta / window.size**2
    for cell, values in zip(_cells(error, window), _cells(source, window), strict=True):
        if window.kind == "max_pool":
            wins = unclaimed & (values == pooled)
            share, unclaimed = delta * wins, unclaimed & ~wins
        cell[...] = share
    return error
