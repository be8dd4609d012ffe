"""Working a loop through time. Its operations list their calls for all steps at once, and here those are cut apart."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeGuard

import numpy as np

from nnsim.maths import Array, Call, Calls, Reused
from nnsim.ops.contexts import Arrays
from nnsim.ops.timing import Before, Retime
from nnsim.ops.value import Value

Line = tuple[Callable[..., Any], list[list[Any]]]  # a function, and each of its arguments at every step


def _forwards(body: list[Line]) -> None:
    """Zipped, the lines take turns, with no Python between their calls."""
    deque(zip(*[map(function, *arguments) for function, arguments in body], strict=True), 0)


def _backwards(body: list[Line]) -> None:
    deque(zip(*[map(function, *map(reversed, arguments)) for function, arguments in body], strict=True), 0)


class Loop:
    def __init__(self, at: Arrays, parameters: Array) -> None:
        assert at.packing
        self._at, self._parameters, self._packing = at, parameters, at.packing
        self._cuts: dict[tuple[int, bool], tuple[Array, list[Array]]] = {}

    def forward(self, values: list[Value]) -> Calls:
        at, first, body, last = self._at, [], list[Line](), []
        for value in values:
            if not isinstance(value, Retime):
                body += map(self._by_step, value.forward(at))
                continue
            first += value.other_rows(at)
            own, read = self._paired(value, at[value], at[value.source])
            if isinstance(value, Before):  # its readers look straight at the step before, and it is filled afterwards
                self._cuts[id(at[value]), False] = at[value], [self._cut(at[value])[0], *read[1:]]
                last += value.forward(at)
            else:
                body.append((np.copyto, [own, read]))
        return [*first, partial(_forwards, body), *last]

    def backward(self, values: list[Value], errors: dict[Value, Array]) -> Calls:
        body = list[Line]()
        for value in (value for value in reversed(values) if value in errors):
            if isinstance(value, Retime):
                own, read = self._paired(value, errors[value], errors[value.source])
                body.append((np.add, [read, own, read]))
            else:
                body += map(self._by_step, value.backward(self._at, errors[value]))
        return [partial(_backwards, body)]

    def _paired(self, value: Retime, own: Array, source: Array) -> tuple[list[Array], list[Array]]:
        """At each step, its rows and those that it reads. Where it reads none, both are empty."""
        cuts, nothing = self._cut(own), own[:0]
        if isinstance(value, Before) and self._packing.is_even:
            return [nothing, *cuts[1:]], [nothing, *self._cut(source)[:-1]]
        rows = [value.rows_in_step(self._at, now, before) for now, before in self._packing.steps]
        reached = [nothing if each is None else cut for each, cut in zip(rows, cuts, strict=True)]
        return reached, [nothing if each is None else source[each] for each in rows]

    def _cut(self, array: Array, *, flat: bool = False) -> list[Array]:
        if (id(array), flat) not in self._cuts:
            if flat:
                cuts = [cut.reshape(-1) for cut in self._cut(array)]
            elif self._packing.is_even:
                cuts = list(array.reshape(len(self._packing.counts), -1, *array.shape[1:]))
            else:
                cuts = [array[now] for now, _ in self._packing.steps]
            self._cuts[id(array), flat] = array, cuts
        return self._cuts[id(array), flat][1]

    def _by_step(self, call: Call) -> Line:
        flat = isinstance(call.func, np.ufunc) and self._is_quicker_flat(call.args)
        return call.func, [self._at_each_step(each, flat) for each in call.args]

    def _is_quicker_flat(self, arguments: tuple[Any, ...]) -> bool:
        """One gate's columns of a wide array are evenly spaced, and NumPy starts on them sooner as a vector."""
        arrays = [each for each in arguments if getattr(each, "ndim", 0)]
        return any(not each.flags.forc for each in arrays) and all(
            self._has_steps(each) and each.strides[0] == each.strides[1] * arrays[0].shape[1] for each in arrays
        )

    def _at_each_step(self, argument: object, flat: bool) -> list[Any]:
        counts = self._packing.counts
        if isinstance(argument, Reused):
            cuts = {count: argument.array[:count] for count in set(counts)}
            return list(map(cuts.__getitem__, counts))
        return self._cut(argument, flat=flat) if self._has_steps(argument) else [argument] * len(counts)

    def _has_steps(self, argument: object) -> TypeGuard[Array]:
        is_matrix = isinstance(argument, np.ndarray) and argument.ndim >= 2 and argument.flags.writeable
        return is_matrix and getattr(argument, "base", None) is not self._parameters
