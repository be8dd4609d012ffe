"""Checks that name the place in the file where they fail."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from nnsim.errors import NnsimError, require
from nnsim.maths import Array
from nnsim.text import counted


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except NnsimError as error:
        raise type(error)(f"{place}: {error}") from None


def one_each(given: object, count: int, key: str) -> list[Any]:
    """A list of `count`, from one that is that long or from a single value."""
    if not isinstance(given, list):
        return [given] * count
    require(len(given) == count, f"“{key}” lists {len(given):,}, but should list {count:,}.")
    return given


def matrix(rows: Sequence[Sequence[float | None]], shape: tuple[int, int], key: str) -> Array:
    """An array of this shape, with NaN for null."""
    require(len(rows) == shape[0], f"“{key}” has {counted(len(rows), 'row')}, but should have {shape[0]:,}.")
    for number, row in enumerate(rows, start=1):
        if len(row) != shape[1]:
            found = counted(len(row), "number")
            raise NnsimError(f"Row {number} of “{key}” has {found}, but should have {shape[1]:,}.")
    return np.array(rows, float).reshape(shape)
