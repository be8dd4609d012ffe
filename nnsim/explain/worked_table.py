"""The worked table: a row for each example presented."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product, repeat
from typing import TextIO

import numpy as np

from nnsim.data.passage import row_text
from nnsim.engine.scores import Sliced
from nnsim.engine.timeline import Timeline
from nnsim.engine.trace import Trace
from nnsim.explain.notation import Notation
from nnsim.maths import Array
from nnsim.maths.equations import Address
from nnsim.model.document import Document
from nnsim.model.flat import flat_values, listed_order
from nnsim.model.graph import layers_in_order, steady_layers
from nnsim.model.layers import Layer
from nnsim.ops.activations import as_on_paper
from nnsim.text import subscript

Cell = str | int | float
_NUMBER = re.compile(r"[-+]?[\d.,]*([eE][-+]?\d+)?%?")  # a class may be called -1
COUNTERS = ("update", "epoch", "example")


def has_addresses(layer: Layer) -> bool:
    """Whether each of its parameters is one neuron's bias, or one wire's weight."""
    return not (layer.role == "input" or layer.window or layer.part.ports)


def addresses(document: Document) -> Iterator[Address | None]:
    """What stands at each place of `document.blocks`: a weight, a bias, or nothing."""
    for connection in document.connections:
        source, target = document.ends(connection)
        if not connection.plain or target.part.ports:
            yield from repeat(None, connection.weights.size)
            continue
        pairs = zip(product(source.keys, target.keys), connection.wired.flat, strict=True)
        yield from (pair if wired else None for pair, wired in pairs)
    for layer in document.layers:
        named = has_addresses(layer)
        yield from ((None, key) if named else None for key in layer.keys * (len(layer.part.ports) or 1))
    yield from repeat(None, sum(layer.extras[name].size for layer, name in document.extras))


class WorkedTable:
    """A row's weights are those in force after it. Groups of columns wider than `widest` are left out.

    A sequence's row has the numbers of its last step, and the loss of all its steps.
    """

    def __init__(self, document: Document, widest: int | None = None) -> None:
        self._notation, self._rule = Notation(document), document.training.kind
        self._widest = widest or np.inf
        inputs, outputs = [] if document.has_sequences else document.neurons("input"), document.neurons("output")
        self._inputs = [(layer.id, index) for layer, index in (document.places[n.key] for n in inputs)]
        self._layers = [
            layer
            for layer in layers_in_order(document)
            if layer.role != "input" and not layer.window and self._fits(len(layer))
        ]
        self._lone = len(outputs) == 1 and not document.neurons("hidden")
        self._outputs_fit = self._fits(len(outputs)) and self._rule.needs_targets
        places = list(addresses(document)) if self._fits(document.present_count) else []
        self._kept = listed_order(document)[[index for index, address in enumerate(places) if address]]
        self._signs = np.array([self._notation.sign_of(address) for address in places if address])

        def of(symbol: str, name: str) -> str:
            return letter(symbol) if self._lone else f"{letter(symbol)}({name})"

        letter, in_book = self._notation.letter, self._notation.in_book
        worked = [in_book(neuron.name) for layer in self._layers for neuron in layer.neurons]
        answers = [in_book(neuron.name) for neuron in outputs] if self._outputs_fit else []
        self.header = [
            *COUNTERS,
            *["sequence"] * document.has_sequences,
            *(in_book(neuron.name) for neuron in inputs if self._fits(len(inputs))),
            *(of("t", name) for name in answers),
            *(
                title
                for layer in self._layers
                for name in map(in_book, document.names(layer.keys))
                for title in ((of("a", name), name) if layer.part.activated else (name,))
            ),
            *(
                f"{of('t', name)} − {letter('y') if self._lone else name}"
                if self._rule.backpropagates
                else of("e", name)
                for name in answers
            ),
            *([letter("E"), *(of("δ", name) for name in worked)] if self._rule.backpropagates else []),
            *(self._weight_name(document, address) for address in places if address),
        ]
        self.first_weight = len(self.header) - len(self._kept)

    def _fits(self, columns: int) -> bool:
        return columns <= self._widest

    def _weight_name(self, document: Document, address: Address) -> str:
        source, target = address
        if source is None:
            return self._notation.offset_symbol + (
                "" if self._lone else f"({self._notation.in_book(document.neuron(target).name)})"
            )
        if self._lone:
            return "w" + subscript(document.neuron(source).column + 1)
        return f"w({' → '.join(map(self._notation.in_book, document.names([source, target])))})"

    def rows(self, trace: Trace) -> Iterator[list[Cell]]:
        table, texts = trace.before.data.table, trace.activity.batch is not None
        trace = _at_last_steps(trace) if texts else trace
        activity, count = trace.activity, len(trace.rows)
        columns: list[Array] = []
        if self._fits(len(self._inputs)):
            columns += [activity.outputs[layer][:, index] for layer, index in self._inputs]
        columns += [trace.targets] if self._outputs_fit else []
        for layer in self._layers:
            net_input = activity.net_inputs[layer.id]
            net_input = np.where(
                [n.activation.kind.threshold for n in layer.neurons], as_on_paper(net_input), net_input
            )
            both = [net_input, activity.outputs[layer.id]] if layer.part.activated else [activity.outputs[layer.id]]
            columns.append(np.stack(both, axis=2).reshape(count, -1))
        if self._outputs_fit:
            columns.append(self._errors(trace))
        if self._rule.backpropagates:
            columns.append(trace.losses.sum(axis=1))
            columns += [trace.deltas[layer.id] * self._notation.delta_scale for layer in self._layers]
        old, new = (self._weights(each) for each in (trace.before, trace.result))
        numbers = np.column_stack([np.zeros((count, 0)), *columns]) + 0.0
        counters = trace.after.progress.updates, trace.before.progress.epoch + 1
        for place, (row, values) in enumerate(zip(trace.rows.tolist(), numbers, strict=True), start=trace.first + 1):
            given: list[Cell] = [table.row_number(row), *([row_text(table, row)] if texts else [])]
            yield [*counters, *given, *values.tolist(), *(new if place == trace.batch else old)]

    def _weights(self, document: Document) -> list[float]:
        return list((flat_values(document)[self._kept] * self._signs + 0.0).tolist()) if len(self._kept) else []

    def _errors(self, trace: Trace) -> Array:
        if self._rule.backpropagates:
            misses: Array = trace.targets - trace.activity.y
            return misses
        places = (trace.before.places[neuron.key] for neuron in trace.before.neurons("output"))
        return np.column_stack([trace.deltas[layer.id][:, index] for layer, index in places])


def _at_last_steps(trace: Trace) -> Trace:
    activity, batch, steady = trace.activity, trace.activity.batch, steady_layers(trace.before)
    assert batch
    packing = batch.packing
    ends = packing.last if batch.every_step else slice(None)
    net_inputs, outputs, deltas = (
        {name: values[packing.rank if name in steady else packing.last] for name, values in by_layer.items()}
        for by_layer in (activity.net_inputs, activity.outputs, trace.deltas)
    )
    last = replace(
        activity,
        net_inputs=net_inputs,
        outputs=outputs,
        final_net_input=activity.final_net_input[ends],
        y=activity.y[ends],
    )
    losses = batch.by_example(trace.losses.sum(axis=1))[:, None]
    return replace(trace, activity=last, targets=trace.targets[ends], losses=losses, deltas=deltas)


def write_table(rows: Iterable[Iterable[Cell]], stream: TextIO, delimiter: str = ",") -> None:
    csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(map(_for_spreadsheet, row) for row in rows)


def csv_file(rows: Iterable[Iterable[Cell]]) -> bytes:
    text = io.StringIO()
    write_table(rows, text)
    return text.getvalue().encode("utf-8-sig", "replace")  # the mark tells Excel that it is UTF-8


def _for_spreadsheet(cell: Cell) -> str:
    """A name that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell) else cell
    return f"{cell:.14g}"


@dataclass(frozen=True)
class Review:
    """A stretch of the run, replayed."""

    header: list[str] = field(default_factory=list)
    rows: list[list[Cell]] = field(default_factory=list)
    states: list[Document] = field(default_factory=list)  # after each update


def review(document: Document, timeline: Timeline, most_rows: int, widest: int | None) -> Sliced[Review]:
    """The updates around `document`'s, in about `most_rows` rows, as far as they share its wiring."""
    now, timeline = document.progress.updates, timeline.trained(document)
    table = WorkedTable(document, widest)
    span = max(1, most_rows // document.training.batch_size(len(document.data.table)))
    end = min(timeline.last, max(now + span // 4, timeline.first + span))
    result = Review(table.header)
    if end > timeline.first:
        for trace in timeline.traces(max(timeline.first, end - span)):
            if trace and _same_columns(trace.before, document):
                result.rows.extend(deque(table.rows(trace), most_rows))
                result.states.append(trace.after)
            if trace and trace.after.progress.updates >= end:
                break
            yield
    return result


def _same_columns(one: Document, other: Document) -> bool:
    def outline(document: Document) -> object:
        wiring = [(c.source, c.target, c.wired.tobytes()) for c in document.connections]
        layers = [(each.id, each.role, each.window, each.image) for each in document.layers]
        neurons = [[(neuron.key, neuron.column) for neuron in each.neurons] for each in document.layers]
        return document.training.kind.plots, document.has_sequences, layers, neurons, wiring

    return outline(one) == outline(other)
