"""The working of the gradients, and of the update that follows them."""

from collections.abc import Callable

import numpy as np

from nnsim.engine.network import Network, loss_terms
from nnsim.explain import map_steps
from nnsim.explain.numbers import Parameter, TraceNumbers
from nnsim.explain.steps import MOST_ROWS, Phase, Step
from nnsim.maths.equations import (
    MOST_TERMS,
    Aside,
    Equation,
    Number,
    Terms,
    coefficient,
    equation,
    fill,
    folded,
    largest,
)
from nnsim.model.flat import unflatten
from nnsim.model.layers import Layer
from nnsim.ops.distance import Distance
from nnsim.ops.optimisers import OPTIMISERS, Move
from nnsim.ops.weigh import Weigh

_MOST_STEPS = 8  # of a sequence, written out in a sum
_ALL_SHOWN = 10  # a neuron with more parameters shows those with the largest gradients


def _shown(numbers: TraceNumbers, group: list[int]) -> tuple[list[Parameter], bool]:
    """The learned parameters of `group` that get an equation, and whether that is all of them."""
    layer = numbers.document.layer_of(group[0])
    if layer.window or numbers.reads_maps(group[0]):
        scale = numbers.scale_of(group[0])
        learns = scale and layer.extras["scale"]["learned"][scale.index]
        return [*filter(None, [map_steps.steepest_weight(numbers, layer), scale if learns else None])], False
    key = layer.keys[_steepest_neuron(numbers, layer)] if len(group) > 1 else group[0]
    learned = numbers.learned_parameters(key)
    if len(group) == 1 and len(learned) <= _ALL_SHOWN * max(1, len(layer.part.ports)):
        return learned, True
    return [learned[i] for i in largest([numbers.gradient(each).value for each in learned], MOST_ROWS)], False


def _steepest_neuron(numbers: TraceNumbers, layer: Layer) -> int:
    gradients = zip(unflatten(numbers.document, numbers.trace.gradient), numbers.document.connections, strict=False)
    into = (each for each, connection in gradients if connection.target == layer.id)
    return int(np.argmax(sum(np.abs(each).reshape(len(each), len(layer), -1).sum(axis=(0, 2)) for each in into)))


def _shared_gradient(numbers: TraceNumbers, weight: Parameter) -> Equation:
    """Of a weight that acts at many positions of a map, or at many steps of a sequence."""
    deltas, signals = numbers.factors(weight)
    value, row = numbers.graph.users[weight.block], numbers.graph_row
    delta, signal = "δ", "z"
    if isinstance(value, Distance):
        signal = "2 (w − z)"
    elif weight.letter == "p":
        signal = "(1 at that step)"
    elif weight.block.port is not None or numbers.document.layer_of(weight.target).part.norm:
        delta = row.error(value, 0).formula
        signal = (
            "1"
            if weight.source is None
            else value.letter(row)
            if isinstance(value, Weigh)
            else value.source.name or signal
        )
    symbols = f"Σ {delta} {signal}".removesuffix(" 1") if len(deltas) > 1 else f"{delta} × {signal}"
    formula = f"∂E/∂{weight.name} = {symbols}"
    about = (None, weight.target) if weight.address else None

    def term(place: int) -> Terms:
        return [Number(float(deltas[place]), "error", about), " × ", Number(float(signals[place]), "signal")]

    if numbers.notation.delta_scale != 1:
        formula += ", with δ as ∂E/∂a"
    terms = folded(
        deltas * signals, term, _MOST_STEPS if weight.address or weight.block.port is not None else MOST_TERMS
    )
    return equation(formula, terms, numbers.example_gradient(weight))


def _acts_once(numbers: TraceNumbers, parameter: Parameter) -> bool:
    """And straight on its neuron's net input."""
    part = numbers.document.layer_of(parameter.target).part
    is_indirect = parameter.is_weight and (part.norm or part.measures_distance)
    return parameter.address is not None and not (numbers.through_time or is_indirect)


def gradient_equation(numbers: TraceNumbers, parameter: Parameter) -> Equation:
    if not _acts_once(numbers, parameter):
        return _shared_gradient(numbers, parameter)
    source, (before, times) = parameter.source, coefficient(parameter.sign / numbers.notation.delta_scale)
    symbols, terms = f"{before}δ", fill(times + "{delta}", delta=numbers.delta(parameter.target))
    if source is not None:
        symbols, terms = f"{symbols} × {numbers.name(source)}", [*terms, " × ", numbers.output(source)]
    formula = f"∂E/∂{parameter.name} = {symbols}"
    return equation(formula, terms, numbers.example_gradient(parameter))


def _is_combined(numbers: TraceNumbers) -> bool:
    settings = numbers.document.training
    return numbers.batch > 1 or bool(settings.l1 or settings.l2 or numbers.trace.unclipped)


def _combine(numbers: TraceNumbers, parameter: Parameter) -> list[Equation]:
    settings, weight = numbers.document.training, numbers.weight(parameter)
    shares = numbers.example_gradients(parameter)
    terms = folded(shares, lambda example: [Number(float(shares[example]), "error", parameter.address)])
    if (others := numbers.trace.from_others) is not None:
        rest = Number(float(others[numbers.flat_index(parameter)]) * parameter.sign)
        terms += [" + ", rest, Aside(f" [from {numbers.batch - len(shares):,} more]")]
    symbols = "Σ ∂E/∂w" if numbers.batch > 1 else "∂E/∂w"
    if numbers.batch > 1 and settings.reduction == "mean":
        symbols, terms = f"{symbols} / n", ["(", *terms, f") / {numbers.batch}"]
    if settings.l1 and parameter.is_weight:
        symbols += " + λ₁ sgn w"
        terms += fill(" + {l1} × {sign}", l1=Number(settings.l1, "given"), sign=Number(float(np.sign(weight.value))))
    if settings.l2 and parameter.is_weight:
        symbols += " + λ₂ w"
        terms += fill(" + {l2} × {w}", l2=Number(settings.l2, "given"), w=weight)
    if length := numbers.trace.unclipped:
        symbols = f"({symbols}) × limit / ‖g‖"
        terms = ["(", *terms, ") × ", Number(settings.clip or 0, "given"), " / ", Number(length)]
    return [equation(f"g of {parameter.name} = {symbols}", terms, numbers.gradient(parameter))]


def _rate(numbers: TraceNumbers, factor: float = 1.0) -> tuple[str, Terms]:
    """`factor` × η, in terms of the rate that is shown."""
    times = {0.5: "½", 1.0: "", 2.0: "2"}[factor / numbers.notation.rate_scale]
    return times + numbers.notation.rate_symbol, [f"{times} × ", numbers.rate] if times else [numbers.rate]


def _downhill(numbers: TraceNumbers, parameter: Parameter, letter: str) -> tuple[str, Terms]:
    notation, source = numbers.notation, parameter.source
    if notation.delta_scale > 0 or not _acts_once(numbers, parameter) or _is_combined(numbers):
        rate_symbols, rate = _rate(numbers)
        gradient = "g" if _is_combined(numbers) else f"∂E/∂{letter}"
        return f" − {rate_symbols} {gradient}", [" − ", *rate, " × ", numbers.gradient(parameter)]
    # With this sign of δ, books write the update straight from it.
    (rate_symbols, rate), operator = _rate(numbers, -1 / notation.delta_scale), " + " if parameter.sign > 0 else " − "
    symbols, terms = f"{operator}{rate_symbols} δ", [operator, *rate, " × ", numbers.delta(parameter.target)]
    if source is None:
        return symbols, terms
    return f"{symbols} {numbers.name(source)}", [*terms, " × ", numbers.output(source)]


def _update(numbers: TraceNumbers, parameter: Parameter) -> list[Equation]:
    settings, trace, index = numbers.document.training, numbers.trace, numbers.flat_index(parameter)
    optimiser, letter = (
        OPTIMISERS[settings.optimizer],
        "w" if parameter.is_weight else parameter.letter or numbers.notation.offset_symbol,
    )
    before, after = (
        [float(moment[index]) for moment in each.progress.memory.moments] or [0.0] * optimiser.moments
        for each in (trace.before, trace.after)
    )
    values = numbers.weight(parameter), numbers.new_weight(parameter), numbers.gradient(parameter)
    falls, steps = (_rate(numbers), _downhill(numbers, parameter, letter)), trace.before.progress.memory.steps + 1
    return optimiser.written(
        Move(
            parameter.name,
            letter,
            *values,
            *falls,
            before,
            after,
            parameter.sign,
            steps,
            settings.momentum,
            settings.decay,
        )
    )


def descent_steps(numbers: TraceNumbers) -> list[Step]:
    """Every gradient is found before any weight moves."""
    depth = {layer: place for place, layer in enumerate(numbers.deltas)}
    groups = sorted(numbers.groups, key=lambda group: depth[numbers.document.layer_of(group[0]).id])
    shown = [(group, *_shown(numbers, group)) for group in groups]

    def steps(
        phase: Phase, sentence: str, rows: Callable[[TraceNumbers, Parameter], list[Equation]], at_once: int
    ) -> list[Step]:
        found = []
        for group, parameters, complete in shown:
            parameters = parameters if complete else parameters[:at_once]
            owner = numbers.name(group[0]) if len(group) == 1 else "this layer"
            for start in range(0, len(parameters), at_once):
                part = parameters[start : start + at_once]
                words = sentence.format(owner=owner, name=part[0].name)
                if phase == "Gradient" and (positions := numbers.positions(part[0])) > 1:
                    words = f"This weight acts at {positions:,} positions, so its gradient sums over them."
                elif not complete:
                    words += " The batch's largest are shown." if numbers.batch > 1 else " Only the largest are shown."
                equations = [row for each in part for row in rows(numbers, each)]
                addresses = tuple(each.address for each in part if each.address)
                summed = "Σ " if numbers.through_time or numbers.positions(part[0]) > 1 else ""
                rule = f"∂E/∂w = {summed}∂E/∂a · ∂a/∂w" if phase == "Gradient" else ""
                found.append(Step(phase, words, equations, tuple(group), addresses, rule=rule))
        return found

    result = steps(
        "Gradient",
        "All steps share the weights into {owner}, so a gradient sums over them."
        if numbers.passage
        else "Each weight into {owner} gets its gradient from δ and its input.",
        lambda n, a: [gradient_equation(n, a)],
        2 if numbers.passage else MOST_ROWS,
    )
    if _is_combined(numbers):
        what = f"the gradients of all {numbers.batch:,} examples" if numbers.batch > 1 else "gradient and penalty"
        words = f"For {{owner}}, combine {what} into g."
        if numbers.trace.unclipped:
            words = "For {owner}, combine, then clip: the whole gradient is too long."
        result += steps("Combine", words, _combine, 2 if numbers.trace.unclipped else MOST_ROWS)
    optimiser = OPTIMISERS[numbers.document.training.optimizer]
    return result + steps("Update", optimiser.sentence, _update, MOST_ROWS // optimiser.lines)


def done_step(numbers: TraceNumbers) -> Step:
    """The same examples, forwards through the new weights."""
    trace = numbers.trace
    activity, measure = Network(trace.result).forward(trace.inputs), trace.after.training.measured_loss
    before = trace.losses
    if trace.before.trains_otherwise:  # like is compared with like
        before = loss_terms(Network(trace.before).forward(trace.inputs), trace.targets, measure)
    old, new = (
        Number(float(losses.sum()) / len(trace.rows))
        for losses in (before, loss_terms(activity, trace.targets, measure))
    )
    which = "this example" if numbers.batch == 1 else "this batch"
    which = which if numbers.batch == len(trace.rows) else f"the first {len(trace.rows):,} of this batch"
    loss = "E" if numbers.batch == 1 else "mean E"
    change = "fell" if new.value < old.value else "rose" if new.value > old.value else "did not change"
    rows = [equation(f"{loss} before", [], old), equation(f"{loss} after", [], new)]
    for column, key in list(enumerate(numbers.outputs))[: 0 if numbers.passage else MOST_ROWS - 2]:
        value = Number(float(activity.y[numbers.example, column]), "signal", (None, key))
        rows.append(equation(f"{numbers.name(key)} after", [], value))
    how = ", as it is scored," if trace.before.trains_otherwise else ""
    then = " Training now stops early, and goes back." if trace.moved else ""
    return Step(
        "Done", f"Update {trace.after.progress.updates:,} is made. The loss on {which}{how} {change}.{then}", rows
    )
