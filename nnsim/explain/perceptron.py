"""The working of the perceptron rules: sum, fire, compare, update."""

from dataclasses import replace

from nnsim.explain import forward
from nnsim.explain.numbers import TraceNumbers
from nnsim.explain.steps import MOST_ROWS, Phase, Step
from nnsim.maths.equations import (
    MOST_TERMS,
    Address,
    Aside,
    Equation,
    Number,
    Terms,
    equation,
    joined,
    largest,
    vector,
)
from nnsim.rules.perceptron import Perceptron

_FEW_UNITS = 3  # more step as a whole
_MOST_MISTAKES = 3  # written out in a batch's sum


def perceptron_steps(numbers: TraceNumbers) -> list[Step]:
    outputs = set(numbers.outputs)
    steps = forward.forward_steps(numbers, [group for group in numbers.groups if group[0] not in outputs])
    units = [key for group in numbers.groups for key in group if key in outputs]
    for group in [units] if len(units) > _FEW_UNITS else [[key] for key in units]:
        steps += _unit_steps(numbers, group)
    return steps


def _unit_steps(numbers: TraceNumbers, group: list[int]) -> list[Step]:
    """Each step keeps the equations of those before it in view."""
    key = max(group, key=lambda each: (abs(numbers.delta(each).value), numbers.target(each).value))
    name, a = numbers.name(key), numbers.net_input(key).value
    unit = f"Unit {name}" if len(numbers.outputs) > 1 else "The unit"
    adds = f"{unit} weighs its inputs and adds them up."
    if len(group) > 1:
        adds = f"Each of the {len(group)} units weighs its inputs and adds them up. Here is {name}."
    side = "above 0" if a > 0 else "below 0" if a < 0 else "exactly 0"
    fires = "fires" if numbers.output(key).value > 0 else "stays silent"
    everything = tuple(numbers.parameters_of(key))
    output = forward.output(numbers, key)
    stages: list[tuple[Phase, str, list[Equation], tuple[Address, ...]]] = [
        ("Sum", adds, [forward.net_input(numbers, key, "a", "w·x")], everything),
        (
            "Fire",
            f"The net input is {side}, so {unit[0].lower()}{unit[1:]} {fires}.",
            [replace(output, formula="y" + output.formula[len(name) :])],
            (),
        ),
        ("Compare", *_compare(numbers, key), ()),
        (
            "Update",
            _update_sentence(numbers, key),
            _update(numbers, key),
            tuple(filter(numbers.is_learned, everything)),
        ),
    ]
    steps, rows = [], list[Equation]()
    for phase, sentence, new, parameters in stages:
        rows = [*rows, *new][-MOST_ROWS:]
        steps.append(Step(phase, sentence, rows, tuple(group), parameters, len(rows) - len(new)))
    return steps


def _compare(numbers: TraceNumbers, key: int) -> tuple[str, list[Equation]]:
    rule = numbers.document.training.kind
    assert issubclass(rule, Perceptron)
    sentence, error = rule.written_error(
        numbers.net_input(key), numbers.output(key), numbers.target(key), numbers.delta(key)
    )
    return sentence, [error]


def _update_sentence(numbers: TraceNumbers, key: int) -> str:
    if numbers.batch > 1:
        count = len(numbers.trace.rows)
        wrong = sum(bool(numbers.delta(key, example).value) for example in range(count))
        seen = f"first {count:,}" if count < numbers.batch else f"{count:,}"
        return f"{wrong:,} of the batch's {seen} examples are wrong. Their corrections are added up."
    example = f"Example {numbers.document.data.table.row_number(numbers.trace.rows[0])}"
    error = numbers.delta(key).value
    if not error:
        unit = f" for {numbers.name(key)}" if len(numbers.outputs) > 1 else ""
        return f"{example} is right{unit}, so the weights stay as they are."
    whose = f" of {numbers.name(key)}" if len(numbers.outputs) > 1 else ""
    return f"{example} is misclassified, so the weights{whose} move {'towards' if error > 0 else 'away from'} it."


def _update(numbers: TraceNumbers, key: int) -> list[Equation]:
    wires = [wire for wire in numbers.wires_into(key) if numbers.is_learned(wire)]
    sizes = [(numbers.gradient(wire) if numbers.batch > 1 else numbers.output(wire[0])).value for wire in wires]
    shown = [wires[index] for index in largest(sizes, MOST_TERMS)]
    rate, rows = numbers.notation.rate_symbol, []
    error: Terms = [numbers.delta(key)]
    pull: Terms = [*error, " × ", *vector([numbers.output(source) for source, _ in shown])]
    symbols = "e x", "e"
    if numbers.batch > 1:
        pull, symbols = vector([numbers.gradient(wire) for wire in shown]), ("Σ e x", "Σ e")
        error = [Number(numbers.gradient((None, key)).value * numbers.notation.sign_of((None, key)), "error")]
        rows += [equation("Σ e x", _batch_sum(numbers, key, shown), pull)] if shown else []
    if shown:
        note: Terms = [Aside(f" [{len(shown)} of {len(wires):,}]")] if len(shown) < len(wires) else []
        terms = [*vector([numbers.weight(wire) for wire in shown]), " + ", numbers.rate, " × ", *pull, *note]
        new = [numbers.new_weight(wire) for wire in shown]
        rows.append(equation(f"w ← w + {rate} {symbols[0]}", terms, vector(new) if len(new) > 1 else new[0]))
    if numbers.is_learned(bias := (None, key)):
        letter, operator = ("θ", " − ") if numbers.notation.uses_threshold else ("b", " + ")
        terms = [numbers.weight(bias), operator, numbers.rate, " × ", *error]
        rows.append(equation(f"{letter} ← {letter}{operator}{rate} {symbols[1]}", terms, numbers.new_weight(bias)))
    return rows


def _batch_sum(numbers: TraceNumbers, key: int, wires: list[tuple[int, int]]) -> Terms:
    wrong = [each for each in range(len(numbers.trace.rows)) if numbers.delta(key, each).value] or [numbers.example]
    written, folded = (wrong, []) if len(wrong) <= _MOST_MISTAKES else (wrong[:2], wrong[2:])
    parts: list[Terms] = [
        [numbers.delta(key, each), " × ", *vector([numbers.output(source, each) for source, _ in wires])]
        for each in written
    ]
    if folded:
        rest = [
            sum(numbers.delta(key, each).value * numbers.output(source, each).value for each in folded)
            for source, _ in wires
        ]
        parts.append([*vector([Number(value) for value in rest]), Aside(f" [{len(folded):,} more]")])
    if (others := numbers.trace.from_others) is not None:
        later = [Number(float(others[numbers.flat_index(numbers.parameter(wire))])) for wire in wires]
        parts.append([*vector(later), Aside(" [the rest of the batch]")])
    return joined(parts, " + ")
