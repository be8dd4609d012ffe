"""Values as Python source. Users' text reaches a script only through here, and so only through `repr`."""

import base64
import textwrap
from collections.abc import Iterable
from pprint import pformat

import numpy as np

from nnsim.maths import Array

_WIDTH = 110
_MOST_PLAIN = 200  # numbers in one array

UNPACK = '''def unpack(shape, dtype, text):
    """Large arrays are kept as their little-endian bytes, in base64."""
    return torch.frombuffer(bytearray(base64.b64decode(text)), dtype=dtype).reshape(shape)'''


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for part in lines for line in part.split("\n")]


def block(head: str, *body: str) -> str:
    return "\n".join([head, *indented(body)])


def literal(value: object) -> str:
    if len(text := repr(value)) <= _WIDTH - 30:
        return text
    text = pformat(value, width=_WIDTH, compact=True, sort_dicts=False)
    if not isinstance(value, list):
        return text
    return block("[", *(line[1:] for line in text[:-1].split("\n"))) + "\n]"


def array_literal(values: Array) -> str:
    if values.size <= _MOST_PLAIN:
        return literal(values.tolist())
    with np.errstate(all="ignore"):
        dtype = next(np.dtype(each) for each in ("u1", "<f4", "<f8") if np.array_equal(values.astype(each), values))
    text = base64.b64encode(values.astype(dtype).tobytes()).decode()
    lines = (text[start : start + _WIDTH] for start in range(0, len(text), _WIDTH))
    return "\n".join([f'unpack({list(values.shape)}, torch.{dtype.name}, """', *lines, '""")'])


def arrays_literal(arrays: dict[str, Array]) -> str:
    return block("{", *(f"{name!r}: {array_literal(values)}," for name, values in arrays.items())) + "\n}"


def docstring(summary: str, *details: str) -> str:
    """Only for nnsim's own words."""
    if not details:
        return f'"""{summary}"""'
    return "\n".join([f'"""{summary}', "", *textwrap.wrap(" ".join(details), _WIDTH), '"""'])
