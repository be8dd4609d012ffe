"""A file's text: JSON with a row of numbers on each line, and large arrays as Base64."""

import base64
import json
from collections.abc import Iterator
from typing import Any

from nnsim.data.importing.options import Progress

_LINE = 100  # shorter things stay on one line
_ARRAY = "\0" * _LINE  # stands for one. JSON has no such character of its own.
_PIECE = 3 * 2**18  # bytes. While one is encoded no other thread runs, the window's among them.


class JsonText:
    def __init__(self, content: Any) -> None:
        self._arrays: list[memoryview] = []
        self._between = (self._format(content) + "\n").encode("utf-8", "backslashreplace").split(_ARRAY.encode())

    def __len__(self) -> int:
        return sum(map(len, self._between)) + sum(4 * -(-len(array) // 3) for array in self._arrays)

    def pieces(self, progress: Progress) -> Iterator[bytes]:
        done, whole = 0, sum(map(len, self._arrays))
        for text, array in zip(self._between, [*self._arrays, memoryview(b"")], strict=True):
            yield text
            for start in range(0, len(array), _PIECE):
                progress((done + start) / whole)
                yield base64.b64encode(array[start : start + _PIECE])
            done += len(array)

    def _format(self, value: Any, indent: str = "") -> str:
        if isinstance(value, memoryview):
            self._arrays.append(value)
            return f'"{_ARRAY}"'
        nested = isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], list | dict))
        if not (nested and value):
            return json.dumps(value, ensure_ascii=False, allow_nan=False)
        inner = indent + "  "
        if isinstance(value, dict):
            parts = [
                f"{json.dumps(key, ensure_ascii=False)}: {self._format(item, inner)}" for key, item in value.items()
            ]
        else:
            parts = [self._format(item, inner) for item in value]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        if sum(len(part) + 2 for part in parts) <= _LINE:
            return opening + ", ".join(parts) + closing
        return f"{opening}\n{inner}" + f",\n{inner}".join(parts) + f"\n{indent}{closing}"
