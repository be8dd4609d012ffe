"""When a value acts: a step later, at the first step only, or at every step."""

from dataclasses import replace
from functools import partial

import numpy as np

from nnsim.maths import Array, Calls
from nnsim.maths.equations import Addends
from nnsim.ops.contexts import Arrays, Row, Script
from nnsim.ops.onnx_graph import OnnxGraph
from nnsim.ops.value import Value

Rows = Array | slice


class Retime(Value):
    """Some of its rows are rows of its source. Going back, each row's error returns to where it was read."""

    only_moves = True

    def __init__(self, *source: Value) -> None:
        super().__init__(*source)
        self.steady = False

    def rows(self, at: Arrays) -> tuple[Rows, slice]:
        """Which are read, and which they reach."""
        raise NotImplementedError

    def rows_in_step(self, at: Arrays, now: slice, before: slice | None) -> slice | None:
        """In a loop, those that one step reads."""
        raise NotImplementedError

    def other_rows(self, at: Arrays) -> Calls:
        """Fills those that nothing reaches."""
        return []

    def forward(self, at: Arrays) -> Calls:
        (read, reached), source = self.rows(at), at[self.source]
        if reached.stop == 0:
            return self.other_rows(at)
        own = at[self][reached]
        copy = (
            partial(np.copyto, own, source[read])
            if isinstance(read, slice)
            else partial(source.take, read, 0, own, "clip")
        )
        return [*self.other_rows(at), copy]

    def backward(self, at: Arrays, error: Array) -> Calls:
        (read, reached), share = self.rows(at), at.spare(self.source)
        if reached.stop == 0:
            return []
        put = partial(np.copyto, share[read]) if isinstance(read, slice) else partial(np.add.at, share, read)
        return [partial(share.fill, 0), partial(put, error[reached]), *at.send(self.source, share)]


class Before(Retime):
    """x′: x one step earlier, and 0 before the first step."""

    def rows(self, at: Arrays) -> tuple[Rows, slice]:
        return (at.packing.earlier, slice(len(at.packing.lengths), None)) if at.packing else (slice(0), slice(0))

    def rows_in_step(self, at: Arrays, now: slice, before: slice | None) -> slice | None:
        return before

    def other_rows(self, at: Arrays) -> Calls:
        first = at[self][: len(at.packing.lengths)] if at.packing else at[self]
        return [partial(np.copyto, first, at.previous[self.source]) if at.previous else partial(first.fill, 0)]

    def terms(self, row: Row, unit: int) -> Addends:
        return Addends.number(f"{self.source.name or 'z'}′", self.number(row, unit))

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        later = row.at(row.time + 1).error(self, unit)
        return replace(later, symbols=(f"({later.formula})ₜ₊₁",))

    def torch(self, script: Script) -> str:
        return f"{script[self.source]}_before" if script.sequences else f"x.new_zeros(len(x), {self.width})"

    def onnx(self, graph: OnnxGraph) -> str:
        return graph.carried(np.zeros(self.width), lambda: graph[self.source])


class FirstStep(Retime):
    """x at a sequence's first step, and 0 from then on."""

    def rows(self, at: Arrays) -> tuple[Rows, slice]:
        first = slice(0 if at.previous else len(at.packing.lengths) if at.packing else None)
        return first, first

    def rows_in_step(self, at: Arrays, now: slice, before: slice | None) -> slice | None:
        return None if before or at.previous else now

    def other_rows(self, at: Arrays) -> Calls:
        return [partial(at[self].fill, 0)]

    def terms(self, row: Row, unit: int) -> Addends:
        return Addends() if row.time else row.terms(self.source, unit)

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        return Addends() if row.time else row.error(self, unit)

    def torch(self, script: Script) -> str:
        return f"(time == 0) * {script[self.source]}" if script.sequences else script[self.source]

    def onnx(self, graph: OnnxGraph) -> str:
        return graph.add(
            "Mul", graph.carried(np.ones(1), lambda: graph.for_each_example(np.zeros(1))), graph[self.source]
        )


class EveryStep(Retime):
    """The same x at every step, such as what a picture brings."""

    def rows(self, at: Arrays) -> tuple[Rows, slice]:
        assert at.packing
        return at.packing.ranks, slice(None)

    def terms(self, row: Row, unit: int) -> Addends:
        return row.terms(self.source, unit)

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        return Addends.together(row.at(time).error(self, unit) for time in range(row.steps))

    def torch(self, script: Script) -> str:
        return script[self.source]

    def onnx(self, graph: OnnxGraph) -> str:
        return graph[self.source]
