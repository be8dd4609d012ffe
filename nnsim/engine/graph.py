"""A document's network as a graph of operations. The planner, the working and the exporters all walk it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from nnsim.model.document import Document
from nnsim.model.graph import layers_in_order, loops, steady_layers
from nnsim.model.layers import Connection, Layer
from nnsim.model.shapes import can_link
from nnsim.ops.activate import Activate, ActivationRow, activate
from nnsim.ops.columns import Columns, Given, Join, OneHot
from nnsim.ops.contexts import Block
from nnsim.ops.distance import Distance
from nnsim.ops.dropout import Drop
from nnsim.ops.timing import Before, EveryStep, FirstStep
from nnsim.ops.value import Copy, Value, total
from nnsim.ops.weigh import Bias, LookUp, Nothing, Weigh
from nnsim.ops.windows import AsPicture


@dataclass(frozen=True)
class Stretch:
    """Operations in order. Those of a loop are worked a step at a time, and any others for all steps at once."""

    values: list[Value]
    loops: bool = False


class Graph:
    """Without `sequences`, an example is one step: a row with a number for every input neuron."""

    def __init__(self, document: Document, *, sequences: bool) -> None:
        self.sequences, self.layers = sequences, document.layer_by_id
        self.window = document.window_of_steps or 1
        self.steady = steady_layers(document) if sequences else set()
        self.net_inputs: dict[str, Value] = {}  # a, by layer
        self.activated: dict[str, Value] = {}  # z
        self.sent: dict[str, Value] = {}  # the same after any dropout, as its wires read it
        self.befores: dict[tuple[str, str], Before] = {}  # by the layer and the name of what each reads
        self.stretches: list[Stretch] = []
        self._placed: dict[Value, None] = {}
        self.given, self.picture = _givens(document, sequences)
        self._place(*filter(None, [self.picture, self.given]))
        into: dict[str, list[tuple[int, Connection]]] = {layer.id: [] for layer in document.layers}
        for number, connection in enumerate(document.connections):
            into[connection.target].append((number, connection))
        blocks = {layer.id: {"bias": number} for number, layer in enumerate(document.layers, len(document.connections))}
        for number, (layer, name) in enumerate(document.extras, len(document.connections) + len(document.layers)):
            blocks[layer.id][name] = number
        for group in loops(document) if sequences else ([layer] for layer in layers_in_order(document)):
            values: list[Value] = []
            for layer in group:
                self._compose(_Wiring(self, layer, into[layer.id], blocks[layer.id]))
                values += self._unplaced(self.sent[layer.id], layer.id)
            self._add_group(values, {layer.id for layer in group})
        self._finish_outputs(document)
        self.values = [value for stretch in self.stretches for value in stretch.values]
        named = {(value.layer, value.name): value for value in self.values}
        for (name, letter), before in self.befores.items():
            source = named[name, letter] if letter else self.sent[name]
            before.inputs = before.inputs or (source,)

    def _compose(self, wiring: "_Wiring") -> None:
        layer = wiring.layer
        if layer.role == "input":
            z = self._input(layer)
            z.keys = tuple(layer.keys)
        else:
            self.net_inputs[layer.id] = layer.part.compose(wiring)
            z = layer.part.finish(self.net_inputs[layer.id])
            if layer.part.activated:
                z = activate(z, ActivationRow([n.activation for n in layer.neurons], layer.size // len(layer)))
            if layer.window:
                z.keys, z.image = (), layer.image
        z.layer, self.activated[layer.id] = layer.id, z
        if layer.dropout:
            z = Drop(_spread(z), layer.dropout, list(self.layers).index(layer.id))
            z.layer = layer.id
        self.sent[layer.id] = z

    def _input(self, layer: Layer) -> Value:
        columns, pixels = [neuron.column for neuron in layer.neurons], self.picture.width if self.picture else 0
        source: Value = self.given
        if self.picture and max(columns) < pixels:
            source = self.picture
        elif self.picture and min(columns) < pixels:
            steps = list(range(pixels, pixels + source.width))
            source = Join([(EveryStep(self.picture), list(range(pixels))), (_spread(source), steps)])
        else:
            columns = [column - pixels for column in columns]
        if columns == list(range(source.width)):
            return source
        return Columns(_spread(source), columns)

    def _unplaced(self, value: Value, layer: str) -> Iterator[Value]:
        """It and all that it needs, each after its inputs."""
        if value not in self._placed:
            self._placed[value], value.layer = None, value.layer or layer
            for each in value.inputs:
                yield from self._unplaced(each, layer)
            yield value

    def _place(self, *values: Value) -> None:
        self.stretches.append(Stretch([each for value in values for each in self._unplaced(value, "")]))

    def _add_group(self, values: list[Value], layers: set[str]) -> None:
        """Only what reads the group's own step before has to loop."""
        looping: dict[Value, None] = {}
        for value in values if self.sequences else ():
            if any(each in looping for each in value.inputs) or (
                not value.inputs and value.layer in layers and isinstance(value, Before)
            ):
                looping[value] = None
        self.stretches.append(Stretch([value for value in values if value not in looping]))
        self.stretches += [Stretch(list(looping), loops=True)] if looping else []

    def _finish_outputs(self, document: Document) -> None:
        """Softmax spans all the outputs that have it, whichever layers they are in."""
        neurons, layers = document.neurons("output"), [layer for layer in document.layers if layer.role == "output"]
        rank = {neuron.key: place for place, neuron in enumerate(neurons)}
        self.columns = {layer.id: [rank[key] for key in layer.keys] for layer in layers}
        self.activations, self.outputs = ActivationRow([neuron.activation for neuron in neurons]), dict(self.sent)
        if len(layers) == 1 and self.columns[layers[0].id] == list(range(len(neurons))):
            self.net_input, self.y = self.net_inputs[layers[0].id], self.sent[layers[0].id]
            return
        self.net_input = Join([(self.net_inputs[name], columns) for name, columns in self.columns.items()])
        self.y = activate(self.net_input, self.activations)
        shares = {name: Columns(self.y, columns) for name, columns in self.columns.items()}
        self.outputs |= shares
        self._place(self.y, *shares.values())

    @cached_property
    def readers(self) -> dict[Value, list[Value]]:
        """Of each value, in the order of the document's connections."""
        found: dict[Value, list[Value]] = {value: [] for value in self.values}
        for value in self.values:
            for each in dict.fromkeys(value.inputs):
                found[each].append(value)

        def place(reader: Value) -> int:
            passed_on = found[reader] if isinstance(reader, Before) else [reader]
            return min((each.blocks[0].number for each in passed_on if each.blocks), default=len(self.values))

        return {value: sorted(readers, key=place) if len(readers) > 1 else readers for value, readers in found.items()}

    @cached_property
    def users(self) -> dict[Block, Value]:
        return {block: value for value in self.values for block in value.blocks}

    @cached_property
    def delta_names(self) -> dict[Value, str]:
        """The values whose errors have lines in the working. A gate's is at its net input, as a neuron's is."""
        named = (value for value in self.values if value.name)
        found = {v.source if isinstance(v, Activate) and not v.source.name else v: f"δ{v.name}" for v in named}
        return dict.fromkeys(self.net_inputs.values(), "δ") | found

    def needed_for(self, *results: Value) -> list[Value]:
        needed, waiting = set[Value](), list(results)
        while waiting:
            needed.add(value := waiting.pop())
            waiting += [each for each in value.inputs if each not in needed]
        return [value for value in self.values if value in needed]


def _givens(document: Document, sequences: bool) -> tuple[Given, Given | None]:
    table = document.data.table
    if sequences and table.sequences:
        picture = Given(len(table.input_names), steady=True) if table.input_names else None
        return Given(len(table.sequences.names), words=table.sequences.vocabulary is not None), picture
    columns = (neuron.column for layer in document.layers if layer.role == "input" for neuron in layer.neurons)
    return Given(1 + max(columns, default=-1)), None


def _spread(value: Value) -> Value:
    return OneHot(value) if value.words else value


class _Wiring:
    """What a part composes its layer from."""

    def __init__(self, graph: Graph, layer: Layer, into: list[tuple[int, Connection]], blocks: dict[str, int]) -> None:
        self._graph, self.layer, self.image, self._into, self._own = graph, layer, layer.image, into, blocks
        self._keys, self._biases = tuple(layer.keys), blocks["bias"]

    def block(self, name: str) -> Block:
        return Block(self._own[name])

    def _block(self, number: int, port: str) -> Block:
        return Block(number, self.layer.part.ports.index(port) if port else None)

    def sum(self, port: str = "", *, biased: bool = True) -> Value:
        wired = [(n, c) for n, c in self._into if not (c.source == c.target and (port or self.layer.part.remembers))]
        bias = self._block(self._biases, port) if biased and (self.layer.bias["present"].any() or not wired) else None
        steady = set() if self.layer.id in self._graph.steady else self._graph.steady
        at_every_step = [c for _, c in wired if not (c.delay or c.first_step or c.source in steady)]
        carrier = at_every_step[-1] if at_every_step else None  # the last, whose weights the biases follow in memory
        parts = []
        for number, connection in wired:
            source = self._delayed(connection.source) if connection.delay else self._graph.sent[connection.source]
            weigh, block = LookUp if source.words else Weigh, self._block(number, port)
            part: Value = weigh(source, self._keys, block, bias if connection is carrier else None)
            if self.layer.part.measures_distance:
                part = Distance(_spread(source), self._keys, block, connection.weights["present"])
            if connection.first_step:
                part = FirstStep(part)
            parts.append(EveryStep(part) if part.steady and steady else part)
        parts += [*self._copies(), *([Bias(self._keys, bias)] if bias and carrier is None else [])]
        return total(parts or [Nothing(self._keys)])

    def own_weights(self, port: str = "") -> Block:
        return self._block(next(number for number, each in self._into if each.source == each.target), port)

    def _copies(self) -> Iterator[Value]:
        graph = self._graph
        for name in self.layer.links:
            if not can_link(graph.layers[name], self.layer):  # it is a problem on the canvas, whose pictures stay live
                continue
            source = _spread(graph.sent[name])
            source = AsPicture(source, self.image) if self.layer.window and self.image and not source.image else source
            copy = Copy(EveryStep(source) if source.steady and self.layer.id not in graph.steady else source)
            copy.keys = () if self.layer.window else self._keys
            yield copy

    def plus_links(self, value: Value) -> Value:
        return total([value, *self._copies()])

    def _delayed(self, layer: str, name: str = "") -> Value:
        graph = self._graph
        if (layer, name) not in graph.befores:
            known = graph.sent.get(layer)
            if known and (known.is_given or known.steady):
                before = Before(EveryStep(known) if known.steady else _spread(known))
            else:  # it may not be composed yet, so the graph joins it up at the end
                before = Before()
                before.keys = tuple(graph.layers[layer].keys)
                before.width = len(before.keys)
            before.layer, graph.befores[layer, name] = layer, before
        return graph.befores[layer, name]

    def before(self, name: str) -> Value:
        return self._delayed(self.layer.id, name)

    def recurrent(self, port: str, state: Value) -> Value:
        return Weigh(state, self._keys, self.own_weights(port))

    def whole_source(self) -> tuple[Value, Block, Block] | None:
        if not self._into:
            return None
        ((number, connection),) = self._into
        source, image = _spread(self._graph.sent[connection.source]), self._graph.layers[connection.source].image
        return AsPicture(source, image) if image and not source.image else source, Block(number), Block(self._biases)
