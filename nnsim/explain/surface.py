"""The training loss over two of a network's weights, with the others held where they are."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from nnsim.engine.network import Network
from nnsim.engine.scores import Scorer, Sliced, finish, slice_size, slices
from nnsim.maths import Array
from nnsim.maths.equations import Address
from nnsim.model.document import Document
from nnsim.model.flat import flat_index, flat_values

_POINTS_PER_SLICE = 40


@dataclass(frozen=True, eq=False)
class Surface:
    samples: Array  # along each axis
    losses: Array  # (up, across)


def error_surface(
    document: Document, axes: tuple[Address, Address], reach: float, sizes: tuple[int, ...]
) -> Generator[Surface | None, None, Surface]:
    """From −reach to reach, on ever finer grids, each of which it yields."""
    network, scorer = Network(document), Scorer(document)
    places = [flat_index(document, address) for address in axes]
    small = len(list(slices(_POINTS_PER_SLICE * len(scorer.train), network))) == 1
    for size in sizes:
        surface = Surface(np.linspace(-reach, reach, size), np.zeros((size, size)))
        for count, (row, column) in enumerate(np.ndindex(size, size)):
            network.parameters[places] = surface.samples[[column, row]]
            scoring = scorer.score(network, scorer.train)
            surface.losses[row, column] = (finish(scoring) if small else (yield from scoring)).loss
            if count % _POINTS_PER_SLICE == 0:
                yield None
        yield surface
    return surface


def held_still(document: Document, axes: tuple[Address, Address]) -> object:
    """Everything that the surface depends on. While this is equal, it need not be computed again."""
    others = np.delete(flat_values(document), [flat_index(document, address) for address in axes])
    neurons = [(n.key, n.activation, n.column) for layer in document.layers for n in layer.neurons]
    return axes, document.data, document.training.loss, neurons, list(document.connection_by_ends), others.tobytes()


def slope_at(document: Document, axes: tuple[Address, ...]) -> Sliced[Array]:
    """The gradient of the mean training loss along `axes`."""
    network, train = Network(document), Scorer(document).train
    places, total = [flat_index(document, address) for address in axes], np.zeros(len(axes))
    for inputs, targets in map(train.take, train.slices(slice_size(network))):
        network.backward(inputs, targets, document.training.measured_loss)
        total += network.gradient[places]
        yield
    return total / len(train)
