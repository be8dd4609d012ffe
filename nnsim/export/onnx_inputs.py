"""From the data's own units to what the input neurons get, as ONNX nodes."""

import math
from collections.abc import Callable

import numpy as np

from nnsim.data.table import Table
from nnsim.export.exportable import fills_gaps
from nnsim.model.document import Document
from nnsim.ops.onnx_graph import OnnxGraph

_FEATURES: dict[str, Callable[[OnnxGraph, str], str]] = {
    "x1^2": lambda graph, x: graph.add("Mul", *[graph.columns(x, [0])] * 2),
    "x2^2": lambda graph, x: graph.add("Mul", *[graph.columns(x, [1])] * 2),
    "x1*x2": lambda graph, x: graph.add("Mul", graph.columns(x, [0]), graph.columns(x, [1])),
    "sin(x1)": lambda graph, x: graph.add("Sin", graph.columns(x, [0])),
    "sin(x2)": lambda graph, x: graph.add("Sin", graph.columns(x, [1])),
}


def refused(graph: OnnxGraph, table: Table, given: str) -> str:
    """(rows, 1): true where nnsim would refuse a row, for an unknown category or a gap that nothing fills."""
    gaps = graph.add("IsNaN", given)
    bad = graph.add("IsInf", given) if fills_gaps(table) else graph.add("Or", gaps, graph.add("IsInf", given))
    if table.categories:
        last = graph.constant([len(labels) - 1 for labels in table.categories], np.float32)
        place = graph.add("Min", graph.add("Max", graph.add("Round", given), graph.constant(0, np.float32)), last)
        known = graph.add("Or", graph.add("Equal", place, given), gaps)
        is_category = graph.constant([bool(labels) for labels in table.categories], bool)
        bad = graph.add("Or", bad, graph.add("And", is_category, graph.add("Not", known)))
    worst = graph.add("ReduceMax", graph.cast(bad, "float32"), axes=[1])
    return graph.add("Greater", worst, graph.constant(0, np.float32))


def encoded(graph: OnnxGraph, document: Document, given: str) -> str:
    """As `Data.encode`, for float32 rows, with their gaps filled."""
    table = document.data.table
    if table.in_bytes:
        return graph.cast(graph.add("Div", given, graph.constant(255, np.float32)))
    jumps = any(neuron.activation.kind.threshold for layer in document.layers for neuron in layer.neurons)
    x = raw = (
        _as_typed(graph, given) if graph.precision == "float64" and (jumps or table.scaling) else graph.cast(given)
    )
    if table.origin:
        x = raw = graph.add("Where", graph.add("IsNaN", given), graph.constant(table.origin.fills), raw)
    if table.scaling:
        x = graph.arithmetic("Div", graph.arithmetic("Sub", x, table.scaling.centre), table.scaling.spread)
    if table.categories:
        x = _one_hot(graph, table, raw, x)
    return graph.side_by_side([x, *(_FEATURES[name](graph, x) for name in document.data.features)])


def encoded_steps(graph: OnnxGraph, table: Table, given: str) -> str:
    """As `batch_of`, for (examples, steps, inputs)."""
    sequences, scaling = table.sequences, table.target_scaling
    if not (sequences and sequences.kind == "series" and scaling):
        return graph.cast(given)
    x = graph.cast(given)
    if sequences.by_changes:
        later, earlier, first = (
            graph.add("Slice", x, *(graph.constant([each], np.int64) for each in (start, stop, 1)))
            for start, stop in ((1, 2**62), (0, -1), (0, 1))
        )
        usual = graph.arithmetic("Add", graph.arithmetic("Mul", first, 0), scaling.centre)
        x = graph.add("Concat", usual, graph.add("Sub", later, earlier), axis=1)
    return graph.arithmetic("Div", graph.arithmetic("Sub", x, scaling.centre), scaling.spread)


def _as_typed(graph: OnnxGraph, given: str) -> str:
    """The short decimal that each float32 stands for, if there is one.

    In 32 bits 0.1 is out in its 9th decimal, which is enough to tip a threshold, and scaling magnifies the error.
    """
    x = typed = graph.cast(given)
    log10 = graph.add("Div", graph.add("Log", graph.add("Abs", given)), graph.constant(math.log(10), np.float32))
    exponent = graph.cast(graph.add("Floor", log10))
    for digits in (7, 6):
        scale = graph.add("Pow", graph.constant(10), graph.add("Sub", graph.constant(digits - 1), exponent))
        short = graph.add("Div", graph.add("Round", graph.add("Mul", x, scale)), scale)
        typed = graph.add("Where", graph.add("Equal", graph.cast(short, "float32"), given), short, typed)
    return typed


def _one_hot(graph: OnnxGraph, table: Table, raw: str, scaled: str) -> str:
    parts = []
    for column, labels in enumerate(table.categories):
        if not labels:
            parts.append(graph.columns(scaled, [column]))
            continue
        code = graph.cast(graph.columns(raw, [column]), "float32")
        parts.append(graph.cast(graph.add("Equal", code, graph.constant(np.arange(len(labels)), np.float32))))
    return graph.side_by_side(parts)
