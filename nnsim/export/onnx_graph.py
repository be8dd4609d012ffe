"""An ONNX graph under construction, as plain records, so that only writing it needs the `onnx` package."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nnsim.maths import Array

_TENSOR_TYPES = {"float32": 1, "float64": 11}  # ONNX's numbers for them


@dataclass(frozen=True)
class Node:
    operator: str
    inputs: tuple[str, ...]
    output: str
    attributes: dict[str, Any]


@dataclass
class Graph:
    """Each method returns the name of the tensor that it adds."""

    precision: str
    nodes: list[Node] = field(default_factory=list)
    constants: dict[str, Array] = field(default_factory=dict)

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(Node(operator, inputs, f"{operator.lower()}_{len(self.nodes)}", attributes))
        return self.nodes[-1].output

    def constant(self, values: ArrayLike, dtype: DTypeLike | None = None) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants[name] = np.array(values, dtype or self.precision)
        return name

    def arithmetic(self, operator: str, tensor: str, values: ArrayLike) -> str:
        return self.add(operator, tensor, self.constant(values))

    def cast(self, tensor: str, precision: str | None = None) -> str:
        return self.add("Cast", tensor, to=_TENSOR_TYPES[precision or self.precision])

    def columns(self, tensor: str, which: list[int], width: int | None = None) -> str:
        """Given the tensor's `width`, taking all its columns in order adds nothing."""
        if width is not None and which == list(range(width)):
            return tensor
        return self.add("Gather", tensor, self.constant(which, np.int64), axis=1)

    def side_by_side(self, tensors: list[str]) -> str:
        return tensors[0] if len(tensors) == 1 else self.add("Concat", *tensors, axis=1)
