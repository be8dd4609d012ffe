"""The working of the loss, and of each δ."""

from nnsim.explain import forward, map_steps
from nnsim.explain.equations import Equation, Number, Terms, equation, fill, folded_sum, largest, product
from nnsim.explain.numbers import TraceNumbers
from nnsim.explain.steps import MOST_ROWS, Step
from nnsim.text import precise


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
    return Step("Loss", sentence, [*rows, _loss(numbers)], tuple(outputs))


def _loss(numbers: TraceNumbers) -> Equation:
    name, losses = numbers.document.training.loss, numbers.trace.losses[numbers.example]
    total = Number(float(losses.sum()))
    if name != "cross_entropy":
        half = name == "half_squared"
        parts = [
            (float(loss), fill("½ × {e}²" if half else "{e}²", e=miss(numbers, key)))
            for key, loss in zip(numbers.outputs, losses, strict=True)
        ]
        return equation(f"E = {'½ ' if half else ''}Σ (t − y)²", folded_sum(parts), total)
    shared, parts = forward.softmax_outputs(numbers), []
    for key, loss in zip(numbers.outputs, losses, strict=True):
        if terms := _log_likelihood(numbers, key, key in shared):
            parts.append((-float(loss), terms))
    symbols = "t ln y" if len(shared) == len(numbers.outputs) else "[t ln y + (1 − t) ln(1 − y)]"
    return equation(f"E = −Σ {symbols}", ["−(", *folded_sum(parts), ")"], total)


def _log_likelihood(numbers: TraceNumbers, key: int, softmax: bool) -> Terms:
    """Terms that a target of 0 or 1 switches off are left out."""
    t, y = numbers.target(key), numbers.output(key)
    templates = ["{t} × ln({y})"] * bool(t.value) + ["(1 − {t}) × ln(1 − {y})"] * (not softmax and t.value != 1)
    return fill(" + ".join(templates), t=t, y=y)


def _scaled_difference(numbers: TraceNumbers, key: int, factor: float) -> tuple[str, Terms]:
    """factor × (y − t), written without a minus in front."""
    order = "({y} − {t})" if factor > 0 else "({t} − {y})"
    times = "" if abs(factor) == 1 else f"{precise(abs(factor))} × "
    symbols = times.replace(" × ", " ") + order.format(y="y", t="t")
    return symbols, fill(times + order, y=numbers.output(key), t=numbers.target(key))


def from_later(numbers: TraceNumbers, key: int) -> Terms:
    """Σ w δ over the neurons that `key` feeds."""
    return folded_sum([product(numbers.weight(wire), numbers.delta(wire[1])) for wire in numbers.wires_out_of(key)])


def delta_equations(numbers: TraceNumbers, key: int) -> list[Equation]:
    """The last gives δ, and those before it what goes into it."""
    left, slope = f"δ({numbers.name(key)})", numbers.slope(key)
    later = fill("{slope} × ({later})", slope=slope, later=from_later(numbers, key))
    if key not in numbers.outputs:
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
    rivals, y, t = forward.softmax_outputs(numbers), numbers.output(key), numbers.target(key)
    times = "" if factor == 1 else "−" if factor == -1 else f"{precise(factor)} × "
    sign = times.replace(" × ", " ")
    if numbers.document.training.loss == "cross_entropy":
        total = Number(sum(numbers.target(each).value for each in rivals))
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


def backward_steps(numbers: TraceNumbers) -> list[Step]:
    """Layers from last to first, but the neurons of each from the top, as a book takes them."""
    layers = list(dict.fromkeys(numbers.document.layer_of(group[0]).id for group in reversed(numbers.groups)))
    meaning = {1.0: "∂E/∂a", -1.0: "−∂E/∂a", -0.5: "−½ ∂E/∂a"}[numbers.notation.delta_scale]
    steps = []
    for group in sorted(numbers.groups, key=lambda group: layers.index(numbers.document.layer_of(group[0]).id)):
        if (layer := numbers.document.layer_of(group[0])).window:
            steps.append(map_steps.backward_step(numbers, layer))
            continue
        key = max(group, key=lambda each: abs(numbers.delta(each).value))
        name = numbers.name(key)
        if len(group) > 1:
            sentence = f"All {len(group):,} neurons of this layer get their δ. Here is {name}, with the largest."
        elif key in numbers.outputs:
            sentence = f"δ = {meaning} says how the loss depends on the net input of {name}."
        else:
            sentence = f"{name} gets its δ from the neurons that it feeds, back along the same wires."
        steps.append(
            Step("Backward", sentence, delta_equations(numbers, key), tuple(group), tuple(numbers.wires_out_of(key)))
        )
    return steps
