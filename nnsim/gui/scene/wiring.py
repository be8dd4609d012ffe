"""Which connections are drawn wire by wire, and which as pictures. The camera has no part in it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from nnsim.maths import Array
from nnsim.model.blocks import folded_blocks
from nnsim.model.document import Document
from nnsim.model.layers import Connection, Wire

_MOST_IN_CONNECTION, _MOST_IN_ALL = 256, 600  # wires. Beyond these, connections are pictures.
_ALWAYS_LINES = 8  # wires, which take less room and time than a picture would
_MOST_GROUPS = 50


@dataclass(frozen=True, eq=False)
class Wires:
    """Those of one connection or, where connections are very many, of them all."""

    places: dict[tuple[str, str], tuple[Array, ...]]  # each connection's rows and columns, by its ends
    keys: list[Wire]
    delayed: bool

    def field(self, document: Document, name: str) -> Array:
        """Of their weights, in a document that is wired the same."""
        return _field(self, document, name)

    @cached_property
    def ends(self) -> list[tuple[str, str]]:
        """For each wire."""
        return [ends for ends, (rows, _) in self.places.items() for _ in range(len(rows))]


@lru_cache(maxsize=2)  # where that is slow, there is one group, and painting asks for two fields
def _field(wires: Wires, document: Document, name: str) -> Array:
    connections = document.connection_by_ends
    return np.concatenate([connections[ends].weights[name][where] for ends, where in wires.places.items()])


@lru_cache(maxsize=1)  # a document is placed several times while it is fitted, and at every pan
def wiring_of(document: Document) -> tuple[list[Wires], list[Connection]]:
    block_of = {layer.id: number for number, block in enumerate(folded_blocks(document)) for layer in block}
    outside = (c for c in document.connections if block_of.get(c.source, -1) != block_of.get(c.target, -2))
    lines, pictures, drawn = list[Connection](), list[Connection](), 0
    for count, connection in sorted(((int(np.count_nonzero(c.wired)), c) for c in outside), key=lambda pair: pair[0]):
        drawn += count
        is_many = count > _MOST_IN_CONNECTION or (drawn > _MOST_IN_ALL and count > _ALWAYS_LINES)
        source, target = document.ends(connection)
        if connection.delay:
            is_picture = not target.model or is_many
        else:
            is_picture = is_many or not connection.plain or source.words or target.words or bool(target.part.ports)
        (pictures if is_picture else lines).append(connection)
    groups = [[each] for each in lines]
    if len(groups) > _MOST_GROUPS:
        groups = [[each for each in lines if each.delay == delay] for delay in {each.delay for each in lines}]
    return [_wires(document, group) for group in groups], pictures


def _wires(document: Document, connections: list[Connection]) -> Wires:
    places, keys = {}, []
    for connection in connections:
        source, target = document.ends(connection)
        rows, columns = places[source.id, target.id] = connection.wired.nonzero()
        pairs = zip(rows.tolist(), columns.tolist(), strict=True)
        keys += [(source.neurons[row].key, target.neurons[column].key) for row, column in pairs]
    return Wires(places, keys, bool(connections[0].delay))
