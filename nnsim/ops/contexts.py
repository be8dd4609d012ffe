"""What an operation is handed by each of those who walk the graph."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from numpy.random import RandomState

from nnsim.data.sequences import Packing
from nnsim.maths import Array, Calls
from nnsim.maths.equations import Addends

if TYPE_CHECKING:
    from nnsim.ops.value import Value


EVERY_PORT = -1


class Block(NamedTuple):
    """Some weights or biases: one of the document's blocks, or one port's share of it."""

    number: int
    port: int | None = None

    def of(self, blocks: list[Array]) -> Array:
        return blocks[self.number] if self.port in (None, EVERY_PORT) else blocks[self.number][..., self.port]


@dataclass
class Update:
    """What only a pass that trains has."""

    seed: int
    number: int = 0  # how many came before it
    part: int = 0  # tells the slices of a large batch apart
    afterwards: Calls = field(default_factory=list)  # made once the weights have moved
    _random: RandomState = field(default_factory=RandomState)

    def random(self, stream: int) -> RandomState:
        """It depends on nothing else, so that stepping, replay and resuming agree."""
        self._random.seed([self.seed, *divmod(self.number, 2**32), 2 + stream, self.part])
        return self._random


class Arrays(Protocol):
    """The planner's. A value's array is (rows, width), with a row for each example or for each packed step.

    In a loop through time, the planner cuts every writable matrix that a call is given, but the parameters, into steps.
    """

    examples: int
    packing: Packing | None
    previous: Mapping[Value, Array] | None  # the values one step before the first, if it goes on from another pass
    state: dict[Value, Any]  # whatever an operation keeps beside its result
    update: Update | None  # unless the pass only scores or predicts

    def __getitem__(self, value: Value) -> Array: ...

    def parameter(self, block: Block) -> Array: ...

    def gradient(self, block: Block) -> Array: ...

    def with_bias(self, source: Value, weights: Block, bias: Block) -> tuple[Array, Array, Array] | None:
        """If memory allows it: `source` with a column of 1s, the weights with the biases under them, and gradients."""

    def spare(self, like: Value) -> Array: ...

    def share(self, value: Value) -> Array:
        """An array to work out a share of that value's error in, before it is sent."""

    def slopes(self, value: Value, calls: Callable[[Array, Array], Calls], times: Array | None = None) -> Array:
        """An array that those calls fill from the value, for all its rows at once, before any error comes back."""

    def is_read_once(self, value: Value) -> bool: ...

    @property
    def window(self) -> int:
        """The most steps that are seen together."""

    def send(self, value: Value, error: Array, *, lent: bool = False) -> Calls:
        """Adds to ∂E/∂value. The array may be written over from then on, unless it is only `lent`."""


class Row(Protocol):
    """The working's: the numbers of one example at one step. Errors come in the reader's notation."""

    @property
    def time(self) -> int: ...

    @property
    def steps(self) -> int: ...

    def at(self, time: int) -> Row:
        """After the last step, all is 0."""

    @property
    def window(self) -> range:
        """The steps that are seen together with this one."""

    def values(self, value: Value) -> Array: ...

    def in_window(self, value: Value) -> tuple[Array, Array]:
        """Its values and its errors, with a row for each of those steps."""

    def errors(self, value: Value) -> Array: ...

    def in_batch(self, value: Value) -> tuple[Array, Array] | None:
        """Its values and its errors for every example, if the pass trains."""

    def records(self, block: Block) -> Array: ...

    def terms(self, value: Value, unit: int) -> Addends:
        """Its number if it has a name, and otherwise its operation's terms."""

    def error(self, value: Value, unit: int) -> Addends:
        """Its δ if that has a name, and otherwise what its readers send back."""


class Script(Protocol):
    """The PyTorch exporter's."""

    sequences: bool

    def __getitem__(self, value: Value) -> str:
        """A variable or an expression."""

    def records(self, block: Block) -> Array: ...

    def member(self, value: Value, source: str, parameters: Mapping[str, Array], role: str = "") -> str:
        """Adds it to the module, with records by the ends of their names. Gives the way to refer to it."""
