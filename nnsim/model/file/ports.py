"""Weights and biases that a file gives as an object, with an entry for each port."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from nnsim.errors import NnsimError, require, require_known
from nnsim.maths import Array
from nnsim.model.file.checks import at
from nnsim.parts.part import Part
from nnsim.text import listed


def read_by_port(given: object, form: Any, part: Part, key: str, read: Callable[[Any], Array | list[Any]]) -> Array:
    """`read` takes what has that `form`. One value, in place of an object, serves every port."""
    if not part.ports:
        return np.asarray(read(_converted(given, form, key)))
    require(not isinstance(given, list) or "bias" in key, f"“{key}” is an object, with {listed(list(part.ports))}.")
    by_port, found = given if isinstance(given, dict) else dict.fromkeys(part.ports, given), []
    with at(f"“{key}”"):
        for port in by_port:
            require_known(port, part.ports, "port")
    for port in part.ports:
        require(port in by_port, f"“{key}” has no “{port}”.")
        with at(f"port “{port}”"):
            found.append(read(_converted(by_port[port], form, key)))
    return np.stack(found, axis=-1)


def _converted(given: object, form: Any, key: str) -> Any:
    try:
        return msgspec.convert(given, form)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise NnsimError(f"“{key}”: {error}") from None


def write_by_port(records: Array, part: Part, write: Callable[[Array], Any]) -> Any:
    return {port: write(records[..., n]) for n, port in enumerate(part.ports)} if part.ports else write(records)
