"""The working of layers that feature maps take part in. Each steps as a whole, with one pixel or weight written out."""

import numpy as np

from nnsim.explain.equations import Equation, Kind, Number, Terms, equation, fill, folded, folded_sum, joined
from nnsim.explain.maps import MapWorking, maps_of
from nnsim.explain.numbers import Parameter, PassNumbers, TraceNumbers
from nnsim.explain.steps import Step
from nnsim.maths import Array
from nnsim.maths.activations import in_symbols
from nnsim.model.document import Layer
from nnsim.model.flat import unflatten


def _products(weights: Array, signals: Array, kind: Kind = "signal") -> Terms:
    w, z = weights.ravel().astype(float), signals.ravel().astype(float)
    return folded(w * z, lambda n: [Number(float(w[n]), "weight"), " × ", Number(float(z[n]), kind)])


def _largest_pixel(layer: Layer, maps: Array) -> tuple[int, int, int, str]:
    """The key of its map, its row and column, and its name."""
    index, row, column = map(int, np.unravel_index(np.abs(maps).argmax(), maps.shape))
    return layer.keys[index], row, column, f"{layer.neurons[index].name[:14]}[{row + 1}, {column + 1}]"


def _through(numbers: PassNumbers, key: int, template: str, a: float, z: float) -> Terms:
    return fill(
        template, a=Number(a), z=Number(z, "signal"), β=Number(numbers.document.neuron(key).activation.beta, "given")
    )


def net_input_from_maps(numbers: PassNumbers, key: int, left: str) -> Equation:
    """Of an ordinary neuron that reads every pixel of some maps."""
    document, (layer, index) = numbers.document, numbers.document.places[key]
    into = document.connections_into(layer)
    weights = np.concatenate([connection.weights["value"][:, index] for connection in into])
    signals = np.concatenate([numbers.arriving(connection) for connection in into])
    terms = [*_products(weights, signals), " + ", Number(float(layer.bias["value"][index]), "weight")]
    return equation(f"{left} = Σ w z + b", terms, numbers.net_input(key))


def forward_step(numbers: PassNumbers, layer: Layer) -> Step:
    assert layer.window
    key, row, column, name = _largest_pixel(layer, maps_of(layer, numbers.activity.outputs, numbers.row))
    working = MapWorking(numbers.document, numbers.activity, key, numbers.row)
    kind = numbers.document.neuron(key).activation.kind
    patch, a, z = working.patch(row, column), float(working.net_input[row, column]), float(working.output[row, column])
    cells = [Number(value, "signal", bare=layer.window.kind == "max_pool") for value in patch.ravel().tolist()]
    if working.kernels is not None:
        formula, terms = "Σ w z + b", [*_products(working.kernels, patch), " + ", Number(working.bias, "weight")]
        sentence = f"Each kernel slides over the maps before. Here is the most active pixel, {name}."
    elif layer.window.kind == "max_pool":
        top = sorted(cells, key=lambda cell: -cell.value)[:6] if len(cells) > 6 else cells
        formula, terms = "max z", ["max(", *joined(([cell] for cell in top), ", "), ")"] if len(cells) > 1 else [*cells]
        sentence = f"Each window keeps its largest value. Here is the most active pixel, {name}."
    else:
        formula, terms = "Σ z / n", ["(", *folded_sum([(cell.value, [cell]) for cell in cells]), f") / {len(cells)}"]
        sentence = f"Each window is averaged. Here is the most active pixel, {name}."
    rows = [equation(f"a = {formula}", terms, Number(a))]
    if kind.formula != "{a}":
        rows.append(
            equation(f"{name} = {in_symbols(kind.formula)}", _through(numbers, key, kind.formula, a, z), Number(z))
        )
    return Step("Forward", sentence, rows, tuple(layer.keys), pixel=(key, row, column))


def _readers(numbers: TraceNumbers, layer: Layer, index: int, row: int, column: int) -> tuple[Array, Array]:
    """The weights from one pixel to everything that reads it, and the δ of each of those."""
    document, weights, deltas = numbers.document, [np.zeros(0)], [np.zeros(0)]
    assert layer.image
    for connection in document.connections_out_of(layer):
        target, values = document.layer_by_id[connection.target], connection.weights["value"]
        if (window := target.window) is None:
            weights.append(values[np.ravel_multi_index((index, row, column), layer.image)])
            deltas.append(numbers.returning(connection) / numbers.notation.delta_scale)
            continue
        after = maps_of(target, numbers.deltas, numbers.row)
        for u, v in np.ndindex(window.size, window.size):
            (r, off_row), (c, off_column) = (divmod(at + window.padding, window.stride) for at in (row - u, column - v))
            if off_row or off_column or not (0 <= r < after.shape[1] and 0 <= c < after.shape[2]):
                continue
            share = 1 / window.size**2
            if window.kind == "max_pool":
                patch = MapWorking(document, numbers.activity, target.keys[index], numbers.row).patch(r, c)
                share = float(patch.argmax() == u * window.size + v)
            weights.append(np.array([share]) if window.pools else values[index, :, u, v])
            deltas.append(after[[index], r, c] if window.pools else after[:, r, c])
    return np.concatenate(weights), np.concatenate(deltas) * numbers.notation.delta_scale


def backward_step(numbers: TraceNumbers, layer: Layer) -> Step:
    deltas = maps_of(layer, numbers.deltas, numbers.row) * numbers.notation.delta_scale
    key, row, column, name = _largest_pixel(layer, deltas)
    working = MapWorking(numbers.document, numbers.activity, key, numbers.row)
    activation = numbers.document.neuron(key).activation
    a, z = working.net_input[row, column], working.output[row, column]
    slope = Number(float(activation.slope(np.array(a), np.array(z))))
    later = _products(*_readers(numbers, layer, working.index, row, column), "error")
    formula = activation.kind.slope_formula
    rows = [
        equation(f"h′(a) = {in_symbols(formula)}", _through(numbers, key, formula, float(a), float(z)), slope),
        equation(
            "δ = h′(a) Σ w δ",
            fill("{slope} × ({later})", slope=slope, later=later),
            Number(float(deltas[working.index, row, column])),
        ),
    ]
    sentence = f"Each pixel gets its δ from all that read it. Here is the largest, at {name}."
    return Step("Backward", sentence, rows, tuple(layer.keys), pixel=(key, row, column))


def steepest_weight(numbers: TraceNumbers, layer: Layer) -> Parameter | None:
    """Of the learned weights from maps or a picture into `layer`, the one with the largest gradient."""
    document = numbers.document
    gradients = unflatten(document, numbers.trace.gradient)
    for block, connection in enumerate(document.connections):
        if connection.target != layer.id or connection.plain or not connection.weights["learned"].any():
            continue
        place = int(np.where(connection.weights["learned"], np.abs(gradients[block]), -1).argmax())
        source = document.layer_by_id[connection.source]
        first, index, *cell = map(int, np.unravel_index(place, connection.weights.shape))
        assert source.image
        where = source.keys[0], layer.keys[index], block, place
        units = np.arange(source.size).reshape(source.image)
        if layer.window is None or layer.image is None:
            name = f"w(pixel {first + 1} → {numbers.name(layer.keys[index])})"
            return Parameter(name, *where, np.array([first]), np.array([index]))
        window, (_, rows, columns) = layer.window, layer.image
        read = np.pad(units[first], window.padding, constant_values=-1)[
            window.offsets(cell[0], rows), window.offsets(cell[1], columns)
        ].ravel()
        written = index * rows * columns + np.arange(rows * columns)
        name = f"w[{cell[0] + 1}, {cell[1] + 1}] of {numbers.name(layer.keys[index])}"
        return Parameter(name, *where, read[read >= 0], written[read >= 0])
    return None
