"""The working of a rule that needs no targets, from the formula that it declares."""

import numpy as np

from nnsim.explain import forward
from nnsim.explain.numbers import Parameter, TraceNumbers
from nnsim.explain.steps import MOST_ROWS, Step
from nnsim.maths import Array
from nnsim.maths.equations import Aside, Equation, Number, Terms, equation, fill, folded, largest
from nnsim.rules.local import LocalRule


def local_steps(numbers: TraceNumbers) -> list[Step]:
    rule, steps = numbers.document.training.kind, forward.forward_steps(numbers, numbers.groups)
    assert issubclass(rule, LocalRule)
    for group in (group for group in numbers.groups if group[0] in numbers.columns):
        key = numbers.strongest(group, numbers.activity.outputs)
        learned = numbers.learned_parameters(key)
        shown = [learned[place] for place in largest([numbers.gradient(each).value for each in learned], 2 * MOST_ROWS)]
        sentence = f"The weights of {numbers.name(key)} move by {rule.title}."
        if numbers.batch > 1:
            sentence += f" All {numbers.batch:,} examples' changes come from the old weights."
        at_once = MOST_ROWS // 2
        for part in (shown[start : start + at_once] for start in range(0, len(shown), at_once)):
            rows = [row for each in part for row in _update(numbers, each, rule)]
            steps.append(
                Step("Update", sentence, rows, tuple(group), tuple(each.address for each in part if each.address))
            )
    return steps


def _seen(numbers: TraceNumbers, parameter: Parameter) -> tuple[Array, Array, float]:
    """x and y for each example, and w."""

    def outputs(key: int) -> Array:
        layer, index = numbers.document.places[key]
        return numbers.activity.outputs[layer.id][:, index].astype(float)

    y = outputs(parameter.target)
    x = np.ones_like(y) if parameter.source is None else outputs(parameter.source)
    return x, y, numbers.weight(parameter).value * parameter.sign


def _update(numbers: TraceNumbers, parameter: Parameter, rule: type[LocalRule]) -> list[Equation]:
    settings, rate, operator = (
        numbers.document.training,
        numbers.notation.rate_symbol,
        "+" if parameter.sign > 0 else "−",
    )
    symbols = rule.change.replace(" × ", " ").format(x="x", y="y", w="w")
    change = Number(numbers.gradient(parameter).value * parameter.sign, "error", parameter.address)
    x, y, w = _seen(numbers, parameter)

    def written(example: int) -> Terms:
        given, put_out = Number(float(x[example]), "signal"), numbers.output(parameter.target, example)
        return fill(rule.change, x=given, y=put_out, w=Number(w, "weight", parameter.address))

    terms = folded(rule.changes(x, y, w), written)
    if (others := numbers.trace.from_others) is not None:
        terms += [" + ", Number(float(others[numbers.flat_index(parameter)])), Aside(" [the rest of the batch]")]
    if numbers.batch > 1:
        symbols = f"Σ {symbols}"
    if numbers.batch > 1 and settings.reduction == "mean":
        symbols, terms = f"{symbols} / n", ["(", *terms, f") / {numbers.batch}"]
    moved: Terms = [numbers.weight(parameter), f" {operator} ", numbers.rate, " × ", change]
    letter = "w" if parameter.source is not None else numbers.notation.offset_symbol
    return [
        equation(f"Δ = {symbols}", terms, change),
        equation(f"{parameter.name} ← {letter} {operator} {rate} Δ", moved, numbers.new_weight(parameter)),
    ]
