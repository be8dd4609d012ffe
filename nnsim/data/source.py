"""A document's data: where its rows come from, and the features made from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnsim.data.principal import Principal, principal_plane
from nnsim.data.sets import NamedSet
from nnsim.data.table import Table, plain_table
from nnsim.maths import Array


@dataclass(frozen=True)
class Feature:
    """An extra input, computed from the first inputs after any scaling."""

    label: str  # {0} and {1} stand for the names of the first two inputs
    inputs_needed: int
    compute: Callable[[Array], Array]

    def name(self, table: Table) -> str:
        return self.label.format(*(f"({name})" if " " in name else name for name in table.input_names[:2]))


FEATURES: dict[str, Feature] = {
    "x1^2": Feature("{0}²", 1, lambda x: x[:, 0] ** 2),
    "x2^2": Feature("{1}²", 2, lambda x: x[:, 1] ** 2),
    "x1*x2": Feature("{0}{1}", 2, lambda x: x[:, 0] * x[:, 1]),
    "sin(x1)": Feature("sin {0}", 1, lambda x: np.sin(x[:, 0])),
    "sin(x2)": Feature("sin {1}", 2, lambda x: np.sin(x[:, 1])),
}


def features_for(table: Table) -> list[str]:
    inputs = 0 if table.image or table.categories or table.sequences else len(table.input_names)
    return [name for name, feature in FEATURES.items() if feature.inputs_needed <= inputs]


def blank_table(inputs: int = 2) -> Table:
    return plain_table(np.zeros((0, inputs)), np.zeros((0, 1)), ("0", "1"))


def one_row(inputs: int, outputs: int) -> Table:
    """A start for typing examples."""
    return plain_table(np.zeros((1, max(inputs, 1))), np.zeros((1, max(outputs, 1))))


@dataclass(frozen=True, eq=False)
class Data:
    source: NamedSet | Table
    features: tuple[str, ...] = ()

    @cached_property
    def table(self) -> Table:
        return self.source if isinstance(self.source, Table) else self.source.table()

    @property
    def label(self) -> str:
        if isinstance(self.source, NamedSet):
            return self.source.kind.label
        return self.source.origin.name if self.source.origin else self.source.label or "Own data"

    @cached_property
    def input_names(self) -> tuple[str, ...]:
        """One for each input neuron that the data needs."""
        table, names = self.table, self.table.input_names
        plain = (
            names[column] if code is None else f"{names[column]}: {table.categories[column][code]}"
            for column, code in table.sources
        )
        stepwise = table.sequences.names if table.sequences else ()
        return (*plain, *stepwise, *(FEATURES[name].name(self.table) for name in self.features))

    def encode(self, inputs: Array) -> Array:
        """What the input neurons get, for rows in the original units."""
        scaled = self.table.encoded(inputs)
        if not self.features:
            return scaled
        return np.column_stack([scaled, *(FEATURES[name].compute(scaled) for name in self.features)])

    def input_behind(self, column: int) -> int | None:
        """The table's input that an input neuron's column comes from, unless it is a feature or lacks data."""
        return self.table.sources[column][0] if column < len(self.table.sources) else None

    @cached_property
    def split(self) -> list[tuple[Array, Array]]:
        """The training rows, then the test rows: their places in the table, and their encoded inputs."""
        parts = np.flatnonzero(~self.table.test), np.flatnonzero(self.table.test)
        return [(rows, self.encode(self.table.inputs[rows])) for rows in parts]

    @cached_property
    def principal(self) -> Principal:
        return principal_plane(self.split[0][1], self.split[1][1])
