"""Large arrays as Base64, which is smaller and much quicker than lists of numbers."""

import base64
import binascii
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from nnsim.errors import NnsimError, require
from nnsim.maths import Array
from nnsim.model.file.checks import matrix
from nnsim.model.file.schema import Packed, PackedType, Rows

_LARGEST_LISTED = 10_000
_TYPES: dict[PackedType, str] = {"uint8": "u1", "int8": "<i1", "int16": "<i2", "float32": "<f4", "float64": "<f8"}


def pack(values: Array) -> Rows | Packed:
    """In the smallest type that loses nothing. Its bytes are left for `JsonText` to turn into Base64."""
    if values.size <= _LARGEST_LISTED:
        rows: Rows = values.tolist()
        return rows
    with np.errstate(all="ignore"):
        parts = values.flat[:_LARGEST_LISTED], values  # the first tells quickly of most types that they will not do
        name = next(
            n for n, code in _TYPES.items() if all(np.array_equal(p.astype(code, copy=False), p) for p in parts)
        )
    return Packed(list(values.shape), name, cast(str, np.ascontiguousarray(values, _TYPES[name]).data.cast("B")))


def unpack(packed: Packed, key: str) -> Array:
    try:
        values = np.frombuffer(base64.b64decode(packed.base64, validate=True), _TYPES[packed.type]).reshape(
            packed.shape
        )
    except (binascii.Error, ValueError):
        raise NnsimError(f"“{key}” is damaged: its Base64 does not make the shape that it states.") from None
    require(np.isfinite(values).all(), f"“{key}” holds a number that is not finite.")
    return values


def array_of(given: Sequence[Any] | Packed, shape: tuple[int, ...], key: str) -> Array:
    """An array of this shape from either form, with NaN for null."""
    wanted = f"“{key}” should have the shape {' × '.join(map(str, shape))}."
    if isinstance(given, Packed):
        require(tuple(given.shape) == shape, wanted)
        return unpack(given, key).astype(float)
    try:
        values = matrix(given, (shape[0], shape[1]), key) if len(shape) == 2 else np.array(given, float)
    except NnsimError:
        raise
    except ValueError:
        raise NnsimError(wanted) from None
    require(values.shape == shape, wanted)
    return values


def read_rows(given: Rows | Packed | str | None, key: str, usual_width: int, count: int | None = None) -> Array:
    assert not isinstance(given, str)
    if isinstance(given, Packed):
        require(len(given.shape) == 2, f"“{key}” should have rows and columns.")
        require(count in (None, given.shape[0]), f"“{key}” has {given.shape[0]:,} rows, but should have {count}.")
        return unpack(given, key)
    rows = given or []
    return matrix(rows, (len(rows) if count is None else count, len(rows[0]) if rows else usual_width), key)
