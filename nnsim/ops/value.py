"""A value is the result of one operation on others. Values add and multiply, number by number."""

from collections.abc import Iterable
from functools import partial, reduce
from typing import ClassVar, Self

import numpy as np

from nnsim.maths import Array, Calls, constant, in_one_line
from nnsim.maths.equations import Addends, Equation, Number
from nnsim.ops.contexts import Arrays, Block, Row, Script
from nnsim.ops.onnx_graph import OnnxGraph
from nnsim.text import MINUS


class Value:
    """Unless its operation says otherwise, it has the shape of its first input."""

    only_moves: ClassVar[bool] = False  # it copies its inputs' numbers about
    overwrites_error: ClassVar[bool] = False
    spans_steps: ClassVar[bool] = False  # it needs the whole of a sequence at once
    blocks: tuple[Block, ...] = ()  # its weights and biases
    name = ""  # its letter in the working, if it has a line there
    meaning = ""
    layer = ""
    words = False  # it holds the number of a word, in place of a 1 among 0s

    def __init__(self, *inputs: "Value") -> None:
        self.inputs = inputs
        self.width: int = inputs[0].width if inputs else 0
        self.keys: tuple[int, ...] = inputs[0].keys if inputs else ()  # its numbers' neurons, unless they are pixels
        self.image: tuple[int, int, int] | None = inputs[0].image if inputs else None  # of feature maps
        self.steady: bool = bool(inputs) and inputs[0].steady  # it has one row for all of a sequence's steps

    @property
    def source(self) -> "Value":
        return self.inputs[0]

    @property
    def is_given(self) -> bool:
        """Whether it comes straight from the data, so that nothing needs its error."""
        return self.only_moves and all(each.is_given for each in self.inputs)

    def named(self, name: str, meaning: str) -> Self:
        self.name, self.meaning = name, meaning
        return self

    def number(self, row: Row, unit: int) -> Number:
        return Number(float(row.values(self)[unit]), "signal", (None, self.keys[unit]) if self.keys else None)

    def __add__(self, other: "Value") -> "Value":
        return Add(self, other)

    def __mul__(self, other: "Value") -> "Value":
        return Multiply(self, other)

    def __rsub__(self, number: float) -> "Value":
        return TakeFrom(number, self)

    def forward(self, at: Arrays) -> Calls:
        raise NotImplementedError

    def backward(self, at: Arrays, error: Array) -> Calls:
        """Sends its inputs their shares of `error`, which is ∂E/∂self."""
        raise NotImplementedError

    def receive(self, at: Arrays, error: Array, factor: Array) -> Calls:
        """Takes `error` times `factor` as a share of its own error."""
        share = at.share(self)
        return [partial(np.multiply, factor, error, share), *at.send(self, share)]

    def gradients(self, at: Arrays, error: Array) -> Calls:
        """Sets the gradients of its `blocks`, summed over the rows."""
        return []

    def places(self, index: tuple[int, ...]) -> tuple[Array, Array]:
        """Wherever that one of its weights acts: which number of its source it reads, and which of its own it feeds."""
        raise NotImplementedError

    def slope_in(self, signals: Array, weight: float) -> Array:
        """∂a/∂w, where that weight reads those signals."""
        return signals

    def terms(self, row: Row, unit: int) -> Addends:
        """The working of one of its numbers."""
        raise NotImplementedError

    def terms_back(self, row: Row, source: "Value", unit: int) -> Addends:
        """The working of what it sends back to one number of an input."""
        raise NotImplementedError

    def groundwork(self, row: Row, unit: int) -> list[Equation]:
        """Equations for any numbers that `terms` uses and that no value holds."""
        return []

    def groundwork_back(self, row: Row, source: "Value", unit: int) -> list[Equation]:
        return []

    def torch(self, script: Script) -> str:
        raise NotImplementedError

    def onnx(self, graph: OnnxGraph) -> str:
        raise NotImplementedError


class Copy(Value):
    """Another layer's outputs, unweighted and one to one: a residual link."""

    only_moves = True

    def forward(self, at: Arrays) -> Calls:
        return [partial(np.copyto, at[self], at[self.source])]

    def backward(self, at: Arrays, error: Array) -> Calls:
        return at.send(self.source, error, lent=True)

    def terms(self, row: Row, unit: int) -> Addends:
        return Addends.number("z(link)", self.source.number(row, unit))

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        return Addends.number("δ(link)", Number(float(row.errors(self)[unit]), "error"))

    def torch(self, script: Script) -> str:
        return script[self.source]

    def onnx(self, graph: OnnxGraph) -> str:
        return graph[self.source]


class Add(Value):
    """x + y + …"""

    def forward(self, at: Arrays) -> Calls:
        total, (first, *others) = at[self], [at[each] for each in self.inputs]
        return [partial(np.add, total if place else first, other, total) for place, other in enumerate(others)]

    def backward(self, at: Arrays, error: Array) -> Calls:
        return [call for each in self.inputs for call in at.send(each, error, lent=True)]

    def terms(self, row: Row, unit: int) -> Addends:
        return Addends.together(row.terms(each, unit) for each in self.inputs)

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        return Addends.together(row.error(self, unit) for each in self.inputs if each is source)

    def torch(self, script: Script) -> str:
        return " + ".join(script[each] for each in self.inputs)

    def onnx(self, graph: OnnxGraph) -> str:
        return reduce(partial(graph.add, "Add"), (graph[each] for each in self.inputs))


class Multiply(Value):
    """x ⊙ y. Each factor's error is the other factor times the product's."""

    def forward(self, at: Arrays) -> Calls:
        return [partial(np.multiply, *in_one_line(*(at[each] for each in (*self.inputs, self))))]

    def backward(self, at: Arrays, error: Array) -> Calls:
        left, right = self.inputs
        return [*left.receive(at, error, at[right]), *right.receive(at, error, at[left])]

    def terms(self, row: Row, unit: int) -> Addends:
        return row.terms(self.inputs[0], unit).times(row.terms(self.inputs[1], unit))

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        others = (other for factor, other in (self.inputs, self.inputs[::-1]) if factor is source)
        return Addends.together(row.terms(other, unit).times(row.error(self, unit)) for other in others)

    def torch(self, script: Script) -> str:
        return " * ".join(_as_factor(script, each) for each in self.inputs)

    def onnx(self, graph: OnnxGraph) -> str:
        return graph.add("Mul", *(graph[each] for each in self.inputs))


class TakeFrom(Value):
    """k − x, for a number k."""

    def __init__(self, whole: float, source: Value) -> None:
        super().__init__(source)
        self._whole = whole

    def forward(self, at: Arrays) -> Calls:
        return [partial(np.subtract, constant(self._whole, at[self]), at[self.source], at[self])]

    def backward(self, at: Arrays, error: Array) -> Calls:
        share = at.spare(self.source)
        return [partial(np.negative, error, share), *at.send(self.source, share)]

    def terms(self, row: Row, unit: int) -> Addends:
        formula, terms = row.terms(self.source, unit).as_factor()
        value = float(row.values(self)[unit])
        return Addends.one(f"({self._whole:g} − {formula})", value, [f"({self._whole:g} − ", *terms, ")"])

    def terms_back(self, row: Row, source: Value, unit: int) -> Addends:
        error = row.error(self, unit)
        return Addends.one(MINUS + error.as_factor()[0], -error.total, [f"({MINUS}1) × ", *error.as_factor()[1]])

    def torch(self, script: Script) -> str:
        return f"({self._whole:g} - {_as_factor(script, self.source)})"

    def onnx(self, graph: OnnxGraph) -> str:
        return graph.add("Sub", graph.constant(self._whole), graph[self.source])


def total(values: Iterable[Value]) -> Value:
    first, *others = values
    return Add(first, *others) if others else first


def _as_factor(script: Script, value: Value) -> str:
    return f"({script[value]})" if " + " in script[value] else script[value]
