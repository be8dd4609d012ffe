"""Questions about what leads to what."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

import numpy as np

from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.model.layers import Connection, Layer


class Link:
    """A residual link, in the likeness of a connection."""

    delay, first_step = 0, False

    def __init__(self, source: Layer, target: Layer) -> None:
        self.source, self.target, self._shape = source.id, target.id, (len(source), len(target))

    @property
    def wired(self) -> Array:
        return np.eye(*self._shape, dtype=bool)


def _paths(document: Document) -> list[Connection | Link]:
    return [*document.connections, *(Link(document.layer_by_id[name], n) for n in document.layers for name in n.links)]


def _undelayed(document: Document) -> list[Connection | Link]:
    """Only these make one neuron wait for another within a step of time."""
    return [connection for connection in _paths(document) if not connection.delay]


def layers_in_order(document: Document) -> list[Layer]:
    """Each layer comes after all that feed it."""
    sources: dict[str, list[str]] = {layer.id: [] for layer in document.layers}
    for connection in _undelayed(document):
        sources[connection.target].append(connection.source)
    try:
        return [document.layer_by_id[name] for name in TopologicalSorter(sources).static_order()]
    except CycleError as error:
        raise NnsimError(f"The connections form a loop, with no “delay” in it: {' → '.join(error.args[1])}.") from None


def loops(document: Document) -> list[list[Layer]]:
    """The layers in groups, each after all that feed it. Those of a group feed one another, through delayed wires."""
    ordered = layers_in_order(document)
    places = {layer.id: place for place, layer in enumerate(ordered)}
    feeds = np.eye(len(ordered), dtype=bool)
    for connection in _paths(document):
        feeds[places[connection.source], places[connection.target]] = True
    for middle in range(len(ordered)):
        feeds |= feeds[:, [middle]] & feeds[middle]
    groups = dict.fromkeys(tuple(np.flatnonzero(row)) for row in (feeds & feeds.T)[np.argsort(feeds.sum(axis=0))])
    return [[ordered[place] for place in group] for group in groups]


def steady_layers(document: Document) -> set[str]:
    """Those that are the same at every step of a sequence, because only its picture feeds them."""
    pixels, steady = len(document.data.table.input_names), set[str]()
    paths = _paths(document)
    for layer in layers_in_order(document):
        into = [path for path in paths if path.target == layer.id]
        if layer.role == "input":
            is_steady = all(neuron.column < pixels for neuron in layer.neurons)
        else:
            is_steady = bool(into) and all(c.source in steady and not (c.delay or c.first_step) for c in into)
        steady |= {layer.id} if is_steady and layer.role != "output" and not layer.part.window_of_steps else set()
    return steady


def depths(document: Document) -> dict[str, int]:
    """The longest chain of connections that leads to each layer."""
    depth: dict[str, int] = {}
    for layer in layers_in_order(document):
        before = [depth[c.source] for c in _undelayed(document) if c.target == layer.id]
        depth[layer.id] = 1 + max(before, default=-1 if layer.role == "input" else 0)
    return depth


def reached(document: Document, keys: Iterable[int], *, backwards: bool = False, in_time: bool = False) -> set[int]:
    """`keys` and every neuron that they feed, however indirectly. Or, backwards, that feeds them."""
    start = set(keys)
    found = {layer.id: np.array([key in start for key in layer.keys]) for layer in document.layers}
    whole = {name for name, neurons in found.items() if neurons.all()}
    rank = {layer.id: index for index, layer in enumerate(layers_in_order(document))}
    paths = sorted(
        _paths(document) if in_time else _undelayed(document), key=lambda c: rank[c.source], reverse=backwards
    )
    grew = True
    while grew:  # once, unless delayed wires lead back
        grew = False
        for path in paths:
            near, far = (path.target, path.source) if backwards else (path.source, path.target)
            if far not in whole:
                fed = (path.wired.T if backwards else path.wired)[found[near]].any(axis=0)
                grew |= in_time and bool((fed & ~found[far]).any())
                found[far] |= fed
                whole.update([far] * bool(found[far].all()))
    return {key for key, (layer, index) in document.places.items() if found[layer.id][index]}


def linked_layers(document: Document, ids: Iterable[str], *, backwards: bool = False) -> set[str]:
    """Like `reached`, for whole layers: one wire is enough to link two."""
    found = set(ids)
    pairs = [(c.target, c.source) if backwards else (c.source, c.target) for c in _undelayed(document)]
    while more := {far for near, far in pairs if near in found} - found:
        found |= more
    return found


def wire_counts(document: Document, *, within_layers: bool = True) -> tuple[dict[str, Array], dict[str, Array]]:
    """For each layer, how many wires go into each neuron, and how many come out. Between layers, links count too."""
    wires_in = {layer.id: np.zeros(len(layer), int) for layer in document.layers}
    wires_out = {layer.id: np.zeros(len(layer), int) for layer in document.layers}
    for connection in document.connections if within_layers else (c for c in _paths(document) if c.source != c.target):
        wires_in[connection.target] += connection.wired.sum(axis=0)
        wires_out[connection.source] += connection.wired.sum(axis=1)
    return wires_in, wires_out


def neighbours(document: Document, keys: Iterable[int], *, backwards: bool = False, share: float = 0) -> list[int]:
    """The neurons that more than that share of `keys` have a wire to. Or, backwards, a wire from."""
    chosen = set(keys)
    found: set[int] = set()
    for connection in document.connections:
        near, far = document.ends(connection)[:: -1 if backwards else 1]
        if chosen.isdisjoint(near.keys):
            continue
        wired = connection.wired.T if backwards else connection.wired
        wires = wired[[key in chosen for key in near.keys]].sum(axis=0)
        found.update(np.array(far.keys)[wires > share * len(chosen)].tolist())
    return [key for key in document.places if key in found]


def usual_neighbours(document: Document, layer: Layer, *, backwards: bool = False) -> list[int]:
    """What a new neuron of `layer` is wired to: what most of the others are, or failing that, any."""
    most = neighbours(document, layer.keys, backwards=backwards, share=0.5)
    return most or neighbours(document, layer.keys, backwards=backwards)
