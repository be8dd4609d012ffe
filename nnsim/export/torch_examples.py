"""A document's examples, as constants of a PyTorch script."""

import numpy as np

from nnsim.data.table import Table
from nnsim.export.python_text import array_literal, literal

_MOST_NUMBERS = 20_000


def one_example(table: Table) -> str:
    """Something for `predict` to be shown on."""
    if table.sequences and not table.image:
        return f"EXAMPLE = {literal(_steps(table, 0))}"
    return f"EXAMPLE = {array_literal(table.inputs[0] if len(table) else np.zeros(len(table.input_names)))}"


def training_examples(table: Table) -> list[str]:
    """Nothing, if there are none or too many."""
    rows, sequences = np.flatnonzero(~table.test).tolist(), table.sequences
    steps = int(sequences.lengths[rows].sum()) if sequences else 0
    numbers = len(rows) * table.inputs.shape[1] + (steps * sequences.values.shape[1] if sequences else 0)
    numbers += table.targets.shape[1] * (steps if sequences and sequences.every_step else len(rows))
    if not 0 < numbers <= _MOST_NUMBERS:
        return []
    targets = table.targets[:, 0].astype(int) if table.classes else table.targets
    if sequences is None:
        return [f"INPUTS = {array_literal(table.inputs[rows])}", f"TARGETS = {array_literal(targets[rows])}"]
    inputs = [[table.inputs[row].tolist(), _steps(table, row)] if table.image else _steps(table, row) for row in rows]
    wanted = [targets[sequences.span(row) if sequences.every_step else row].tolist() for row in rows]
    return [f"INPUTS = {literal(inputs)}", f"TARGETS = {literal(wanted)}"]


def _steps(table: Table, row: int) -> list[object]:
    sequences = table.sequences
    assert sequences
    values = sequences.values[sequences.span(row)]
    if sequences.vocabulary:
        return [sequences.vocabulary.words[number] for number in values[:, 0]]
    return list((values[:, 0] if values.shape[1] == 1 else values).tolist())
