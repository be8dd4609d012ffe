"""The working of the loss, and of each δ."""

import numpy as np

from nnsim.explain import forward, map_steps
from nnsim.explain.equations import Equation, Number, Terms, coefficient, equation, fill, folded, folded_sum, largest
from nnsim.explain.numbers import TraceNumbers
from nnsim.explain.steps import MOST_ROWS, Step


def miss(numbers: TraceNumbers, key: int) -> Number:
    return Number(numbers.target(key).value - numbers.output(key).value, "error", (None, key))


def loss_step(numbers: TraceNumbers) -> Step:
    outputs = numbers.outputs
    shown = [outputs[index] for index in largest([miss(numbers, key).value for key in outputs], MOST_ROWS - 1)]
    rows = [
        equation(f"t − y at {numbers.name(key)}", [numbers.target(key), " − ", numbers.output(key)], miss(numbers, key))
        for key in shown
    ]
    sentence = "Compare the outputs with their targets. The loss E says how wrong they are."
    if len(outputs) == 1:
        sentence = "Compare the output with its target. The loss E says how wrong it is."
    return Step("Loss", sentence, [*rows, loss_equation(numbers)], tuple(outputs))


def loss_equation(numbers: TraceNumbers, left: str = "E") -> Equation:
    name, losses, keys = numbers.document.training.loss, numbers.losses[numbers.row].astype(float), numbers.outputs
    total = Number(float(losses.sum()))
    if name != "cross_entropy":
        half = name == "half_squared"
        terms = folded(losses, lambda index: fill("½ × {e}²" if half else "{e}²", e=miss(numbers, keys[index])))
        return equation(f"{left} = {'½ ' if half else ''}Σ (t − y)²", terms, total)
    shared = np.isin(keys, numbers.softmax_outputs)
    counted = np.flatnonzero(~shared | (numbers.targets[numbers.row] != 0))
    terms = folded(-losses[counted], lambda n: _log_likelihood(numbers, keys[counted[n]], bool(shared[counted[n]])))
    symbols = "t ln y" if shared.all() else "[t ln y + (1 − t) ln(1 − y)]"
    return equation(f"{left} = −Σ {symbols}", ["−(", *terms, ")"], total)


def _log_likelihood(numbers: TraceNumbers, key: int, softmax: bool) -> Terms:
    """Terms that a target of 0 or 1 switches off are left out."""
    t, y = numbers.target(key), numbers.output(key)
    templates = ["{t} × ln({y})"] * bool(t.value) + ["(1 − {t}) × ln(1 − {y})"] * (not softmax and t.value != 1)
    return fill(" + ".join(templates), t=t, y=y)


def _scaled_difference(numbers: TraceNumbers, key: int, factor: float) -> tuple[str, Terms]:
    """factor × (y − t), written without a minus in front."""
    order = "({y} − {t})" if factor > 0 else "({t} − {y})"
    before, times = coefficient(abs(factor))
    symbols = before + order.format(y="y", t="t")
    return symbols, fill(times + order, y=numbers.output(key), t=numbers.target(key))


def delta_equations(numbers: TraceNumbers, key: int) -> list[Equation]:
    """The last gives δ, and those before it what goes into it."""
    left, slope = f"δ({numbers.name(key)})", numbers.slope(key)
    later = fill("{slope} × ({later})", slope=slope, later=numbers.weighted_sum(key, backwards=True))
    if not numbers.has_target(key):
        return [forward.slope(numbers, key), equation(f"{left} = h′(a) Σ w δ", later, numbers.delta(key))]
    activation, loss = numbers.document.neuron(key).activation, numbers.document.training.loss
    factor = numbers.notation.delta_scale * (2 if loss == "squared" else 1)
    feeds_others = bool(numbers.wires_out_of(key))
    if activation.name == "softmax":
        return _softmax_delta(numbers, key, left, factor)
    symbols, terms = _scaled_difference(
        numbers, key, factor * (activation.kind.log_odds or 1) if loss == "cross_entropy" else factor
    )
    if loss != "cross_entropy":
        symbols, terms = f"{symbols} h′(a)", [*terms, " × ", slope]
    if feeds_others:
        symbols, terms = f"{symbols} + h′(a) Σ w δ", [*terms, " + ", *later]
    rows = [forward.slope(numbers, key)] if feeds_others or loss != "cross_entropy" else []
    return [*rows, equation(f"{left} = {symbols}", terms, numbers.delta(key))]


def _softmax_delta(numbers: TraceNumbers, key: int, left: str, factor: float) -> list[Equation]:
    rivals, y, t = numbers.softmax_outputs, numbers.output(key), numbers.target(key)
    sign, times = coefficient(factor)
    if numbers.document.training.loss == "cross_entropy":
        total = Number(float(numbers.targets[numbers.row, [numbers.columns[each] for each in rivals]].sum()))
        symbols, terms = _scaled_difference(numbers, key, factor)
        if abs(total.value - 1) > 1e-12:
            symbols, terms = f"{sign}(y Σt − t)", fill(times + "({y} × {total} − {t})", y=y, total=total, t=t)
        return [equation(f"{left} = {symbols}", terms, numbers.delta(key))]
    parts = [
        (
            -numbers.output(each).value * miss(numbers, each).value,
            fill("{y} × ({y} − {t})", y=numbers.output(each), t=numbers.target(each)),
        )
        for each in rivals
    ]
    mean = Number(sum(value for value, _ in parts))
    terms = fill(times + "{y} × ({y} − {t} − {mean})", y=y, t=t, mean=mean)
    return [
        equation("M = Σ y (y − t)", folded_sum(parts), mean),
        equation(f"{left} = {sign}y (y − t − M)", terms, numbers.delta(key)),
    ]


def backward_steps(numbers: TraceNumbers, groups: list[list[int]]) -> list[Step]:
    """Layers from last to first, but the neurons of each from the top, as a book takes them."""
    layers = list(dict.fromkeys(numbers.document.layer_of(group[0]).id for group in reversed(groups)))
    meaning = {1.0: "∂E/∂a", -1.0: "−∂E/∂a", -0.5: "−½ ∂E/∂a"}[numbers.notation.delta_scale]
    steps = []
    for group in sorted(groups, key=lambda group: layers.index(numbers.document.layer_of(group[0]).id)):
        if (layer := numbers.document.layer_of(group[0])).window:
            steps.append(map_steps.backward_step(numbers, layer))
            continue
        key = numbers.strongest(group, numbers.deltas)
        name = numbers.name(key)
        if len(group) > 1:
            sentence = f"All {len(group):,} neurons of this layer get their δ. Here is {name}, with the largest."
        elif numbers.has_target(key):
            sentence = f"δ = {meaning} says how the loss depends on the net input of {name}."
        else:
            sentence = f"{name} gets its δ from the neurons that it feeds, back along the same wires."
        steps.append(
            Step("Backward", sentence, delta_equations(numbers, key), tuple(group), tuple(numbers.wires_out_of(key)))
        )
    return steps
