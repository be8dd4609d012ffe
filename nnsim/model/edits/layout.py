"""Where things stand on the canvas. None of it changes what the network computes."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from operator import attrgetter
from typing import Any

import msgspec

from nnsim import limits
from nnsim.model import graph
from nnsim.model.blocks import folded_blocks
from nnsim.model.document import Document
from nnsim.model.layers import Connection, Layer, Neuron
from nnsim.model.settings import Note

Point = tuple[float, float]

RADIUS = 27.0
COLUMN_GAP = 220.0
NARROW_GAP = 160.0  # between the many layers of a convolutional network
SAME_COLUMN = 36.0  # neurons nearer than this, sideways, stand in one column
LARGEST_COLUMN = 24  # a larger layer is drawn as one strip, and its neurons share a position
STRIP_HEIGHT = 420.0


_LOOKS = "student", "title", "notes", "runs", "view", "pages", "page"
_CONTENTS = "layers", "connections", "neurons", "weights", "bias", "extras", "lifted_from"
_FACTS = {
    kind: [each.name for each in fields(kind) if each.name not in (*_LOOKS, *_CONTENTS)]
    for kind in (Document, Layer, Connection)
}
_NEURON_FACTS = attrgetter(*(each.name for each in fields(Neuron) if each.name not in ("name", "x", "y")))


def is_strip(layer: Layer) -> bool:
    return len(layer) > LARGEST_COLUMN or layer.window is not None or layer.words


def strip_height(document: Document) -> float:
    """Loops need the room above."""
    return STRIP_HEIGHT * (0.55 if document.has_sequences else 1)


def pitch(count: int) -> float:
    """The distance between neighbours in a column of `count`."""
    return 0.0 if count > LARGEST_COLUMN else 78.0 if count <= 6 else 61.0


def column(count: int, centre: Point) -> list[Point]:
    return [(centre[0], centre[1] + (row - (count - 1) / 2) * pitch(count)) for row in range(count)]


def centre_of(document: Document, keys: Sequence[int]) -> Point:
    neurons = [document.neuron(key) for key in keys]
    return sum(n.x for n in neurons) / len(neurons), sum(n.y for n in neurons) / len(neurons)


def _on_canvas(coordinate: float) -> float:
    return round(max(-limits.COORDINATE, min(limits.COORDINATE, float(coordinate))), 1)


def move(document: Document, neurons: Mapping[int, Point], notes: Mapping[int, Point] | None = None) -> Document:
    document = document.with_neurons(
        neurons, lambda n: replace(n, x=_on_canvas(neurons[n.key][0]), y=_on_canvas(neurons[n.key][1]))
    )
    for index, (x, y) in (notes or {}).items():
        document = put_note(document, index, Note(document.notes[index].text, _on_canvas(x), _on_canvas(y)))
    return document


def stack(document: Document, keys: Sequence[int], centre: Point) -> Document:
    points = [centre] * len(keys) if is_strip(document.layer_of(keys[0])) else column(len(keys), centre)
    return move(document, dict(zip(keys, points, strict=True)))


def tidy(document: Document) -> Document:
    """Columns from left to right in the order that the signal flows, with the outputs last."""
    depth, blocks = graph.depths(document), folded_blocks(document)
    inner = {layer.id: block.result for block in blocks for layer in block[:-1]}
    for layer in (layer for layer in document.layers if layer.words and layer.role == "input"):  # beside what they feed
        nearest = min((depth[c.target] for c in document.connections_out_of(layer)), default=1)
        depth[layer.id] = max(0, nearest - 1)
    last = 1 + max((depth[layer.id] for layer in document.layers if layer.role != "output"), default=0)
    columns: dict[int, list[Layer]] = {}
    feeders = {connection.source for connection in document.connections if not connection.delay}
    for layer in (layer for layer in document.layers if layer.id not in inner):
        final = layer.role == "output" and layer.id not in feeders
        columns.setdefault(max(depth[layer.id], last) if final else depth[layer.id], []).append(layer)
    heights = {index: _heights(document, layers) for index, layers in columns.items()}
    tallest = max((sum(parts) for parts in heights.values()), default=0)
    # A tall network is shrunk to fit the window, so its columns can stand further apart.
    gap = max(NARROW_GAP if document.has_maps else COLUMN_GAP, 1.7 * tallest / max(len(columns) - 1, 2))
    positions: dict[int, Point] = {}
    looped, extra = {c.target for c in document.connections if c.delay and document.has_maps}, 0.0
    for place, index in enumerate(sorted(columns)):
        extra += 90 * any(layer.id in looped for layer in columns[index])
        top = -sum(heights[index]) / 2
        for layer, height in zip(columns[index], heights[index], strict=True):
            centre = place * gap + extra, top + height / 2
            points = [centre] * len(layer) if is_strip(layer) else column(len(layer), centre)
            positions.update(zip(layer.keys, points, strict=True))
            top += height
    document = move(document, positions)
    for name, result in inner.items():
        document = stack(document, document.layer_by_id[name].keys, centre_of(document, result.keys))
    return document


def _heights(document: Document, layers: list[Layer]) -> list[float]:
    return [strip_height(document) + 140 if is_strip(layer) else len(layer) * pitch(len(layer)) for layer in layers]


def put_note(document: Document, index: int, note: Note) -> Document:
    """Replaces note `index`, or adds one if that is the number of notes. An empty note is removed."""
    kept = [note] if note.text.strip() else []
    notes = (*document.notes[:index], *kept, *document.notes[index + 1 :])
    return document if notes == document.notes else replace(document, notes=notes)


def set_view(document: Document, **settings: object) -> Document:
    view = msgspec.structs.replace(document.view, **settings)
    return document if view == document.view else replace(document, view=view)


def keep_step_size(document: Document) -> Document:
    """Left to its default, it would change by itself with the number of rows."""
    return set_view(document, step_by=document.view.step_by or document.step_by)


def computes_the_same(one: Document, other: Document) -> bool:
    """Whether the two differ only in how they look. A field counts unless it is listed as a look."""

    def facts(document: Document) -> list[object]:
        layers = [(_facts(layer), list(map(_NEURON_FACTS, layer.neurons))) for layer in document.layers]
        return [_facts(document), list(map(id, document.blocks)), list(map(_facts, document.connections)), layers]

    return facts(one) == facts(other)


def has_only_moved(one: Document, other: Document) -> bool:
    """Of two that compute the same: whether only positions and notes differ."""

    def rest(document: Document) -> list[object]:
        return [document.names(list(document.places)), *(getattr(document, name) for name in _LOOKS if name != "notes")]

    return rest(one) == rest(other)


def _facts(thing: Document | Layer | Connection) -> list[object]:
    return [getattr(thing, name) for name in _FACTS[type(thing)]]


def with_view_of(document: Document, model: Document) -> Document:
    """`document` with the title, notes, runs, view, pages and positions of `model`, and for the same data its names."""

    def dress(neuron: Neuron) -> Neuron:
        twin = model.neuron(neuron.key)
        return replace(
            neuron, x=twin.x, y=twin.y, name=twin.name if model.data.source is document.data.source else neuron.name
        )

    if document.places.keys() == model.places.keys():
        document = document.with_neurons(document.places, dress)
    view = model.view
    if max(view.axes) >= max(2, len(document.data.table.input_names)):
        view = msgspec.structs.replace(view, axes=document.view.axes)
    looks: dict[str, Any] = {name: getattr(model, name) for name in _LOOKS} | {"view": view}
    return (
        document
        if all(getattr(document, name) == value for name, value in looks.items())
        else replace(document, **looks)
    )
