"""A document's own table as cells again, so that it can be prepared another way without its file."""

from dataclasses import replace

import numpy as np
from numpy.dtypes import StringDType

from nnsim.data.importing.cells import Cells
from nnsim.data.importing.declared import Declared
from nnsim.data.importing.grid import Grid
from nnsim.data.importing.options import Options
from nnsim.data.preparation import input_text
from nnsim.data.table import Table
from nnsim.maths import Array


def grid_of(table: Table) -> Grid:
    """Of rows, sentences or a series. Gaps are gaps again, but columns that were left out are gone."""
    sequences, names = table.sequences, [*table.input_names, *table.target_names]
    columns = [_input_cells(table, place) for place in range(len(table.input_names))]
    columns += [np.array(table.classes)[table.labels()]] if table.classes else list(table.targets.T)
    if sequences and sequences.kind == "series":
        names, columns = list(sequences.names), list(sequences.values.T)
    elif sequences:
        names, columns = ["sentence", *names], [np.array(sequences.texts, StringDType()), *columns]
    coded = {place for place, labels in enumerate(table.categories) if labels} | (
        {len(names) - 1} if table.classes else set()
    )
    targets = tuple(range(len(names) - len(table.target_names), len(names)))
    declared, rows = Declared(targets, frozenset(coded), all_used=True), np.arange(len(columns[0])) + 1
    if table.origin and table.origin.by_date and table.test.any():
        declared = replace(declared, test=table.test)
    return Grid(
        names,
        [Cells(each.astype(StringDType()).tolist()) for each in columns],
        rows,
        Options(decimal="point"),
        [],
        [],
        declared,
    )


def _input_cells(table: Table, place: int) -> Array:
    values = table.inputs[:, place]
    if input_text(table, place, 0) is not None:
        distinct, which = np.unique(values, return_inverse=True)
        values = np.array([input_text(table, place, value) for value in distinct.tolist()])[which]
    return np.where(table.origin.gaps[:, place], "", values.astype(StringDType())) if table.origin else values
