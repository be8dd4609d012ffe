"""One column's cells of text."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.dtypes import StringDType

from nnsim.maths import Array

_AT_ONCE = 4000


class Cells:
    """Joined into long strings, which take half the memory of an array. They come out without surrounding spaces."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self._blocks, self._ends = list[str](), [0]
        for start in range(0, len(texts), _AT_ONCE):
            self.extend(texts[start : start + _AT_ONCE])

    def extend(self, texts: Sequence[str]) -> None:
        block = "\0".join(texts)
        if block.count("\0") >= len(texts):
            block = "\0".join(text.replace("\0", "") for text in texts)
        self._blocks.append(block)
        self._ends.append(len(self) + len(texts))

    def remove_last(self) -> None:
        texts = _split(self._blocks.pop())[:-1]
        self._ends.pop()
        if texts:
            self.extend(texts)

    def __len__(self) -> int:
        return self._ends[-1]

    def __getitem__(self, row: int) -> str:
        block = bisect_right(self._ends, row := row % len(self)) - 1
        return self._blocks[block].split("\0")[row - self._ends[block]].strip()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(_split, self._blocks))

    def holding(self, *marks: str) -> Iterator[str]:
        """Those that have any of these in them."""
        blocks = (block for block in self._blocks if any(mark in block for mark in marks))
        return (cell for block in blocks for cell in _split(block) if any(mark in cell for mark in marks))

    def array(self) -> Array:
        return np.array(list(self), StringDType())


def _split(block: str) -> list[str]:
    return list(map(str.strip, block.split("\0")))
