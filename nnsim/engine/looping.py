"""Working a loop through time. Its operations list their calls for all steps at once, and here those are cut apart."""

from collections.abc import Iterable
from functools import partial
from itertools import repeat

import numpy as np

from nnsim.maths import Array, Call, Calls
from nnsim.ops.contexts import Arrays
from nnsim.ops.timing import Retime
from nnsim.ops.value import Value

ByStep = Iterable[Call | None]


class Loop:
    def __init__(self, at: Arrays, parameters: Array) -> None:
        assert at.packing
        self._at, self._parameters, self._steps = at, parameters, at.packing.steps
        self._cuts: dict[int, tuple[Array, list[Array]]] = {}

    def forward(self, values: list[Value]) -> Calls:
        at, first, body = self._at, [], list[ByStep]()
        for value in values:
            if isinstance(value, Retime):
                first += value.other_rows(at)
                pairs = zip(self._cut(at[value]), self._read(value, at[value.source]), strict=True)
                body.append([None if read is None else partial(own.__setitem__, ..., read) for own, read in pairs])
            else:
                body += map(self._by_step, value.forward(at))
        return first + [call for step in zip(*body, strict=True) for call in step if call]

    def backward(self, values: list[Value], errors: dict[Value, Array]) -> Calls:
        body = list[ByStep]()
        for value in (value for value in reversed(values) if value in errors):
            if isinstance(value, Retime):
                pairs = zip(self._cut(errors[value]), self._read(value, errors[value.source]), strict=True)
                body.append([None if read is None else partial(np.add, read, own, read) for own, read in pairs])
            else:
                body += map(self._by_step, value.backward(self._at, errors[value]))
        return [call for step in reversed(list(zip(*body, strict=True))) for call in step if call]

    def _read(self, value: Retime, source: Array) -> list[Array | None]:
        rows = (value.rows_in_step(self._at, now, before) for now, before in self._steps)
        return [None if each is None else source[each] for each in rows]

    def _cut(self, array: Array) -> list[Array]:
        if id(array) not in self._cuts:
            self._cuts[id(array)] = array, [array[now] for now, _ in self._steps]
        return self._cuts[id(array)][1]

    def _by_step(self, call: Call) -> ByStep:
        arguments = (self._cut(each) if self._has_steps(each) else repeat(each) for each in call.args)
        return map(partial, repeat(call.func, len(self._steps)), *arguments)

    def _has_steps(self, argument: object) -> bool:
        is_matrix = isinstance(argument, np.ndarray) and argument.ndim == 2 and argument.flags.writeable
        return is_matrix and getattr(argument, "base", None) is not self._parameters
