"""The formulas: one table each of activations, losses and optimisers."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
# A small network's speed is bound by the number of NumPy calls, and a large one's by the memory that it asks for.
# So the engine lists its calls once, each with the arrays that it reads and writes, and then only makes them.
Calls = list[Callable[[], object]]


def run(calls: Calls) -> None:
    for call in calls:
        call()


def assign(result: Array, function: Callable[..., Array], *arguments: object) -> Callable[[], None]:
    """A call for what has no form that works in place."""

    def call() -> None:
        result[...] = function(*arguments)

    return call


def in_one_line(*arrays: Array) -> tuple[Array, ...]:
    """As vectors if their memory allows it, since NumPy starts on those sooner."""
    alike = all(array.flags.c_contiguous for array in arrays) or all(array.flags.f_contiguous for array in arrays)
    return tuple(array.ravel("K") for array in arrays) if alike else arrays
