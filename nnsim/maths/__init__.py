"""Arrays, and lists of NumPy calls on them."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A small network's speed is bound by the number of NumPy calls, and a large one's by the memory that it asks for.
# So the engine lists its calls once, each with the arrays that it reads and writes, and then only makes them.
Call = partial[Any]
Calls = list[Call]


class Reused(NamedTuple):
    """In a loop through time, an array with a row for each example, which serves at every step."""

    array: Array


def run(calls: Calls) -> None:
    for call in calls:
        call()


def assign(result: Array, function: Callable[..., Array], *arguments: object) -> Call:
    """A call for what has no form that works in place."""
    return partial(_assign, result, function, *arguments)


def _assign(result: Array, function: Callable[..., Array], *arguments: object) -> None:
    result[...] = function(*arguments)


def product(left: Array, right: Array, result: Array) -> Call:
    """The matrix product, by the method that NumPy starts soonest. It can only write row by row."""
    if result.flags.c_contiguous:
        return partial(np.ndarray.dot, left, right, result)
    return partial(np.ndarray.dot, right.T, left.T, result.T)


def constant(value: float, like: Array, shape: tuple[int, ...] = ()) -> Array:
    """NumPy takes an array faster than a Python number."""
    return _constant(value, like.dtype, shape)


@lru_cache(256)
def _constant(value: float, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Array:
    array = np.full(shape, value, dtype)
    array.flags.writeable = False
    return array


def in_one_line(*arrays: Array) -> tuple[Array, ...]:
    """As vectors if they lie column by column, since NumPy starts on those sooner."""
    if arrays[0].flags.c_contiguous or not all(array.flags.f_contiguous for array in arrays):
        return arrays
    return tuple(array.ravel("K") for array in arrays)
