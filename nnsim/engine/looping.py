"""Working a loop through time. Its operations list their calls for all steps at once, and here those are cut apart."""

from collections.abc import Iterable
from functools import partial
from itertools import repeat
from typing import Any, TypeGuard

import numpy as np

from nnsim.maths import Array, Call, Calls, Reused
from nnsim.ops.contexts import Arrays
from nnsim.ops.timing import Before, Retime
from nnsim.ops.value import Value

ByStep = Iterable[Call | None]


class Loop:
    def __init__(self, at: Arrays, parameters: Array) -> None:
        assert at.packing
        self._at, self._parameters, self._steps = at, parameters, at.packing.steps
        self._counts = at.packing.counts
        self._cuts: dict[tuple[int, bool], tuple[Array, list[Array]]] = {}

    def forward(self, values: list[Value]) -> Calls:
        at, first, body, last = self._at, [], list[ByStep](), []
        for value in values:
            if isinstance(value, Retime):
                first += value.other_rows(at)
                pairs = zip(self._cut(at[value]), self._read(value, at[value.source]), strict=True)
                if isinstance(
                    value, Before
                ):  # its readers look straight at the step before, and it is filled afterwards
                    self._cuts[id(at[value]), False] = at[value], [own if read is None else read for own, read in pairs]
                    last += value.forward(at)
                else:
                    body.append([None if read is None else partial(own.__setitem__, ..., read) for own, read in pairs])
            else:
                body += map(self._by_step, value.forward(at))
        return first + [call for step in zip(*body, strict=True) for call in step if call] + last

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

    def _cut(self, array: Array, *, flat: bool = False) -> list[Array]:
        if (id(array), flat) not in self._cuts:
            cuts = [cut.reshape(-1) for cut in self._cut(array)] if flat else [array[now] for now, _ in self._steps]
            self._cuts[id(array), flat] = array, cuts
        return self._cuts[id(array), flat][1]

    def _by_step(self, call: Call) -> ByStep:
        flat = isinstance(call.func, np.ufunc) and self._is_quicker_flat(call.args)
        return map(
            partial, repeat(call.func, len(self._steps)), *[self._at_each_step(each, flat) for each in call.args]
        )

    def _is_quicker_flat(self, arguments: tuple[Any, ...]) -> bool:
        """One gate's columns of a wide array are evenly spaced, and NumPy starts on them sooner as a vector."""
        arrays = [each for each in arguments if getattr(each, "ndim", 0)]
        return any(not each.flags.forc for each in arrays) and all(
            self._has_steps(each) and each.strides[0] == each.strides[1] * arrays[0].shape[1] for each in arrays
        )

    def _at_each_step(self, argument: object, flat: bool) -> Iterable[object]:
        if isinstance(argument, Reused):
            cuts = {count: argument.array[:count] for count in set(self._counts)}
            return map(cuts.__getitem__, self._counts)
        return self._cut(argument, flat=flat) if self._has_steps(argument) else repeat(argument)

    def _has_steps(self, argument: object) -> TypeGuard[Array]:
        is_matrix = isinstance(argument, np.ndarray) and argument.ndim >= 2 and argument.flags.writeable
        return is_matrix and getattr(argument, "base", None) is not self._parameters
