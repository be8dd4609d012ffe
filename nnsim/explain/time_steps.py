"""The working of a sequence: forwards through time, its loss, and backwards again."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from nnsim.explain import backward, forward
from nnsim.explain.numbers import PassNumbers, TraceNumbers
from nnsim.explain.steps import MOST_ROWS, Step
from nnsim.maths.equations import Number, equation, folded, largest, vector
from nnsim.model.graph import loops
from nnsim.text import counted, subscript

_AT_EACH_END = 30  # steps of a long sequence that are written out


def _times(numbers: PassNumbers) -> list[int]:
    assert numbers.passage
    length = len(numbers.passage)
    return sorted({*range(min(length, _AT_EACH_END)), *range(max(0, length - _AT_EACH_END), length)})


def _groups(numbers: PassNumbers) -> tuple[list[list[int]], list[list[int]]]:
    """What is worked once, for the picture, and what is worked at each step."""
    steady = [group for group in numbers.groups if numbers.document.layer_of(group[0]).id in numbers.steady]
    return steady, [group for group in numbers.groups if group not in steady]


def _stages(numbers: PassNumbers, groups: list[list[int]]) -> list[list[list[int]]]:
    """Each is worked for every step before the next is for any. With attention, that goes layer by layer."""
    if not numbers.document.spans_steps:
        return [groups]
    stages = (
        [group for group in groups if numbers.document.layer_of(group[0]) in loop] for loop in loops(numbers.document)
    )
    return [stage for stage in stages if stage]


def _needed(numbers: PassNumbers, groups: list[list[int]]) -> list[list[int]]:
    """In training, an output that has no target at this step, and feeds nothing, is passed over."""
    if not isinstance(numbers, TraceNumbers) or numbers.row >= numbers.first_scored:
        return groups
    feeding = {connection.source for connection in numbers.document.connections}
    feeding.update(name for layer in numbers.document.layers for name in layer.links)
    return [group for group in groups if numbers.document.layer_of(group[0]).id in feeding]


def _timed(steps: list[Step], numbers: PassNumbers) -> list[Step]:
    assert numbers.passage
    where = f"Step {numbers.row + 1}, “{numbers.passage.labels[numbers.row][:14]}”"
    return [replace(step, sentence=f"{where}: {step.sentence}", time=numbers.row) for step in steps]


def _pick(numbers: PassNumbers) -> Step:
    assert numbers.passage
    length = counted(len(numbers.passage), "step")
    sentence = f"Follow these {length} through the network. Nothing is learned."
    if isinstance(numbers, TraceNumbers):
        batch = f", one of a batch of {numbers.batch:,}" if numbers.batch > 1 else ""
        number = numbers.document.data.table.row_number(numbers.trace.rows[numbers.example])
        sentence = f"Present example {number}{batch}. It has {length}."
    if len(numbers.passage) > 2 * _AT_EACH_END:
        sentence += f" All are worked, and the first and last {_AT_EACH_END} are written out."
    sequences = numbers.document.data.table.sequences
    rows = []
    for time, label in enumerate(numbers.passage.labels[:MOST_ROWS]):
        if sequences and sequences.vocabulary:
            number = int(numbers.passage.values[time, 0])
            shown = [f"1 at “{sequences.names[number]}”, and 0 at the other {len(sequences.names) - 1:,}"]
            rows.append(equation(f"x at step {time + 1}, “{label[:14]}”", [], [*shown]))
        else:
            rows.append(
                equation(f"x at step {time + 1}", [], vector([numbers.at(time).output(k) for k in numbers.inputs]))
            )
    return Step("Pick", sentence, rows, tuple(numbers.inputs))


def forwards(numbers: PassNumbers) -> list[Step]:
    assert numbers.passage
    steady, changing = _groups(numbers)
    steps = [_pick(numbers), *forward.forward_steps(numbers.at(0), steady)]
    for stage in _stages(numbers, changing):
        for now in map(numbers.at, _times(numbers)):
            steps += _timed(forward.forward_steps(now, _needed(now, stage)), now)
    return _in_order_of_need(steps)


def _in_order_of_need(steps: list[Step], *, backwards: bool = False) -> list[Step]:
    """In a layer of attention, every step has its query, key and value before any looks at the others."""
    runs = groupby(steps, lambda step: step.attention)
    return [step for name, run in runs for step in (sorted(run, key=_looks, reverse=backwards) if name else run)]


def _looks(step: Step) -> bool:
    return step.value == "z"


def loss_step(numbers: TraceNumbers) -> Step:
    assert numbers.passage
    if numbers.first_scored == len(numbers.passage) - 1:
        step = backward.loss_step(numbers)
        return replace(step, sentence=f"The last step has the target. {step.sentence}", time=numbers.row)
    losses = numbers.losses.sum(axis=1, dtype=float)
    rows = [backward.loss_equation(numbers.at(t), f"E{subscript(t + 1)}") for t in largest(losses, MOST_ROWS - 1)]
    total = equation(
        "E = Σ Eₜ", folded(losses, lambda t: [Number(float(losses[t]))], 10), Number(float(np.sum(losses)))
    )
    return Step("Loss", "Every step has a target, and the example's loss is the sum over its steps.", [*rows, total])


def backwards(numbers: TraceNumbers) -> list[Step]:
    assert numbers.passage
    (steady, changing), steps = _groups(numbers), []
    for stage in reversed(_stages(numbers, changing)):
        for now in map(numbers.at, reversed(_times(numbers))):
            steps += _timed(backward.backward_steps(now, _needed(now, stage)), now)
    steps = _in_order_of_need(steps, backwards=True)
    return steps + [replace(step, time=0) for step in backward.backward_steps(numbers.at(0), steady)]
