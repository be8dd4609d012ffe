"""The working of a layer whose part names its values. Each has a line both ways, written by its operations."""

from nnsim.explain.numbers import PassNumbers, TraceNumbers
from nnsim.explain.steps import SMALL_LAYER, Step
from nnsim.maths.equations import Equation, Number, equation
from nnsim.model.document import Layer
from nnsim.ops.value import Value


def has_lines(numbers: PassNumbers, layer: Layer) -> bool:
    return bool(numbers.graph.net_inputs[layer.id].name)


def _lines(numbers: PassNumbers, layer: Layer) -> list[Value]:
    return [value for value in numbers.graph.values if value.layer == layer.id and value.name]


def _units(numbers: PassNumbers, layer: Layer, strongest: int) -> list[tuple[int, tuple[int, ...], str]]:
    """Those that are written out, each with the neurons that it stands for and a word on that."""
    if len(layer) <= SMALL_LAYER:
        return [(unit, (key,), "") for unit, key in enumerate(layer.keys)]
    return [(numbers.document.places[strongest][1], tuple(layer.keys), f" All {len(layer):,} units do the same.")]


def forward_steps(numbers: PassNumbers, layer: Layer) -> list[Step]:
    """One value of every unit before the next, since a later one may read them all."""
    row, lines, steps = numbers.graph_row, _lines(numbers, layer), []
    for value in lines:
        for unit, keys, more in _units(numbers, layer, numbers.strongest(layer.keys, numbers.activity.outputs)):
            name, rows = numbers.name(layer.keys[unit]), list[Equation]()
            if value not in numbers.graph.delta_names:  # an activation, whose net input comes first
                net_input = value.source.terms(row, unit)
                rows.append(
                    equation(f"a = {net_input.formula}", net_input.terms, Number(float(row.values(value.source)[unit])))
                )
            own = value.terms(row, unit)
            rows.append(equation(f"{value.name} = {own.formula}", own.terms, value.number(row, unit)))
            sentence = f"The {value.meaning} {value.name} of {name}.{more} A prime, ′, marks the step before."
            steps.append(Step("Forward" if value is lines[-1] else "Gate", sentence, rows, keys))
    return steps


def backward_steps(numbers: TraceNumbers, layer: Layer) -> list[Step]:
    row, steps = numbers.graph_row, []
    for value in reversed(_lines(numbers, layer)):
        at = value if value in numbers.graph.delta_names else value.source
        for unit, keys, more in _units(numbers, layer, numbers.strongest(layer.keys, numbers.deltas)):
            later, name = row.from_readers(at, unit).without_zeros(), numbers.name(layer.keys[unit])
            where = "" if at is value else "the net input of "
            sentence = f"δ{value.name} is the error at {where}the {value.meaning} of {name}.{more}"
            line = equation(f"δ{value.name} = {later.formula}", later.terms, row.delta(at, unit))
            steps.append(Step("Backward", sentence, [line], keys))
    return steps
