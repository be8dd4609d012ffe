"""What the data gives, and taking and joining columns."""

from functools import partial

import numpy as np

from nnsim.maths import Array, Calls, assign
from nnsim.maths.equations import Addends
from nnsim.ops.contexts import Arrays, Row, Script
from nnsim.ops.onnx_graph import OnnxGraph
from nnsim.ops.value import Value


class Given(Value):
    """The data's rows or steps, or the pictures that stay through its sequences. Whoever walks the graph fills it."""

    only_moves = True

    def __init__(self, width: int, *, steady: bool = False, words: bool = False) -> None:
        super().__init__()
        self.width, self.steady, self.words = width, steady, words

    def forward(self, at: Arrays) -> Calls:
        return []

    def torch(self, script: Script) -> str:
        return "picture" if self.steady else "x"


class OneHot(Value):
    """A word's number, spread into a 1 among 0s."""

    only_moves = True

    def forward(self, at: Arrays) -> Calls:
        return [assign(at[self], np.equal, at[self.source][:, None], np.arange(self.width))]

    def torch(self, script: Script) -> str:
        return script[self.source]  # a script's words come spread

    def onnx(self, graph: OnnxGraph) -> str:
        column = graph.add("Unsqueeze", graph[self.source], graph.constant([1], np.int64))
        return graph.cast(graph.add("Equal", column, graph.constant(np.arange(self.width), np.int64)))


class Columns(Value):
    """Some of its source's. No error comes back to it: it reads the data, or outputs that are only looked at."""

    only_moves = True

    def __init__(self, source: Value, columns: list[int]) -> None:
        super().__init__(source)
        self.width, self.image, self.columns = len(columns), None, columns

    def forward(self, at: Arrays) -> Calls:
        return [assign(at[self].T, at[self.source].T.__getitem__, _as_slice(self.columns))]

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        return Addends()

    def torch(self, script: Script) -> str:
        return columns_of(script[self.source], self.columns, self.source.width)

    def onnx(self, graph: OnnxGraph) -> str:
        return graph.columns(graph[self.source], self.columns, self.source.width)


class Join(Value):
    """Its inputs side by side, each in the columns that are given for it."""

    only_moves = True

    def __init__(self, parts: list[tuple[Value, list[int]]]) -> None:
        super().__init__(*(value for value, _ in parts))
        self._columns = [columns for _, columns in parts]
        self._order: list[int] = np.argsort([column for columns in self._columns for column in columns]).tolist()
        self.width, self.keys, self.image = len(self._order), (), None

    def forward(self, at: Arrays) -> Calls:
        parts = zip(self.inputs, self._columns, strict=True)
        return [partial(at[self].T.__setitem__, _as_slice(columns), at[each].T) for each, columns in parts]

    def backward(self, at: Arrays, error: Array) -> Calls:
        calls: Calls = []
        for each, columns in zip(self.inputs, self._columns, strict=True):
            share = at.spare(each)
            calls += [assign(share.T, error.T.__getitem__, _as_slice(columns)), *at.send(each, share)]
        return calls

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        return Addends()  # the loss has its own working

    def torch(self, script: Script) -> str:
        names = ", ".join(script[each] for each in self.inputs)
        return columns_of(f"torch.cat([{names}], dim=1)" if len(self.inputs) > 1 else names, self._order, self.width)

    def onnx(self, graph: OnnxGraph) -> str:
        return graph.columns(graph.side_by_side([graph[each] for each in self.inputs]), self._order, self.width)


def _as_slice(columns: list[int]) -> Array | slice:
    """A slice where one will do, since it indexes without copying."""
    run = range(columns[0], columns[0] + len(columns))
    return slice(run.start, run.stop) if columns == list(run) else np.array(columns)


def columns_of(tensor: str, columns: list[int], width: int) -> str:
    """As PyTorch source."""
    if columns == list(range(width)):
        return tensor
    if columns == list(range(columns[0], columns[-1] + 1)):
        return f"{tensor}[:, {columns[0]}:{columns[-1] + 1}]"
    return f"{tensor}[:, {columns}]"
