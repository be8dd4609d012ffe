"""A network as the source of an `nn.Module`. Its identifiers are made here, and never from users' names."""

from collections import Counter

import numpy as np

from nnsim.export.exportable import output_layers
from nnsim.export.python_text import block, columns_of, docstring
from nnsim.export.torch_activations import activated
from nnsim.maths import Array
from nnsim.model.document import Connection, Document, Layer
from nnsim.model.graph import layers_in_order, steady_layers

_LONGEST_SUM = 90  # characters on one line


class ModuleSource:
    def __init__(self, document: Document) -> None:
        self._document, self._layers = document, layers_in_order(document)
        self._names = _variable_names(self._layers)
        # Where an example is a single step, delayed wires carry nothing.
        self._connections = [c for c in document.connections if document.unfolds or not c.delay]
        self._members: list[str] = []
        self.weights: dict[str, Array] = {}  # by their names in the module, and in PyTorch's shapes
        self.masks: dict[str, Array] = {}  # of those that do not wholly learn
        statements = {layer.id: self._statements(layer) for layer in self._layers}
        forward = self._through_time(statements) if document.unfolds else self._single_step(statements)
        self.network = block(
            "class Network(nn.Module):", block("def __init__(self):", "super().__init__()", *self._members), "", forward
        )
        self.activate = block(
            "def activate(a):",
            docstring("The outputs y, from their net inputs a."),
            f"return {activated(document.neurons('output'), 'a')}",
        )

    def _single_step(self, statements: dict[str, list[str]]) -> str:
        return block(
            "def forward(self, x):",
            docstring("The outputs' net inputs a, with a row for each example."),
            *(line for lines in statements.values() for line in lines),
            f"return {self._final_net_input()}",
        )

    def _through_time(self, statements: dict[str, list[str]]) -> str:
        steady, has_picture = steady_layers(self._document), bool(self._document.data.table.image)
        delayed = {self._names[c.source]: self._document.ends(c)[0].size for c in self._connections if c.delay}
        return block(
            f"def forward(self, {'picture, ' * has_picture}steps):",
            docstring("The outputs' net inputs a, with a row for each step of one sequence."),
            *(line for name, lines in statements.items() if name in steady for line in lines),
            *(f"{name}_before = steps.new_zeros(1, {size})" for name, size in delayed.items()),
            "results = []",
            block(
                "for time, x in enumerate(steps.split(1)):"
                if any(c.first_step for c in self._connections)
                else "for x in steps.split(1):",
                *["x = torch.cat([picture, x], dim=1)"] * has_picture,
                *(line for name, lines in statements.items() if name not in steady for line in lines),
                f"results.append({self._final_net_input()})",
                *(f"{name}_before = {name}" for name in delayed),
            ),
            "return torch.cat(results)",
        )

    def _final_net_input(self) -> str:
        layers, order = output_layers(self._document)
        names = ", ".join(f"a_{self._names[layer.id]}" for layer in layers)
        return columns_of(names if len(layers) == 1 else f"torch.cat([{names}], dim=1)", order, len(order))

    def _statements(self, layer: Layer) -> list[str]:
        name = self._names[layer.id]
        if layer.role == "input":
            value = self._given(layer)
            return [] if value == name else [f"{name} = {value}"]
        into = [c for c in self._connections if c.target == layer.id]
        a = self._slide(into[0]) if layer.window else self._weighted_sum(layer, into)
        if layer.role == "hidden" and len(into) < 2:
            return [f"{name} = {activated(layer.neurons, a)}"]
        feeds = layer.role == "hidden" or any(c.source == layer.id for c in self._connections)
        return [f"a_{name} = {a}", *[f"{name} = {activated(layer.neurons, f'a_{name}')}"] * feeds]

    def _given(self, layer: Layer) -> str:
        data, columns = self._document.data, [neuron.column for neuron in layer.neurons]
        if self._document.unfolds and layer.id in steady_layers(self._document):
            return columns_of("picture", columns, len(data.table.input_names))
        return columns_of("x", columns, len(data.input_names))

    def _slide(self, connection: Connection) -> str:
        source, layer = self._document.ends(connection)
        name, maps, window = self._names[layer.id], self._names[source.id], layer.window
        assert window and source.image
        if window.pools:
            module = f"nn.{'MaxPool2d' if window.kind == 'max_pool' else 'AvgPool2d'}({window.size})"
        else:
            options = f", stride={window.stride}" * (window.stride != 1)
            options += f", padding={window.padding}" * (window.padding != 0)
            module = f"nn.Conv2d({source.image[0]}, {len(layer)}, kernel_size={window.size}{options})"
            self._keep(f"{name}.weight", connection.weights.swapaxes(0, 1), layer)
            self._keep(f"{name}.bias", layer.bias, layer)
        self._members.append(f"self.{name} = {module}")
        return f"self.{name}({maps if source.window else f'{maps}.reshape{(-1, *source.image)}'})"

    def _weighted_sum(self, layer: Layer, into: list[Connection]) -> str:
        name, terms = self._names[layer.id], []
        has_bias = bool(layer.bias["value"].any() or layer.bias["start"].any() or layer.bias["learned"].any())
        carrier = next((c for c in into if not c.first_step), None)  # the bias acts at every step
        for connection in into:
            source = self._document.layer_by_id[connection.source]
            member = name if len(into) == 1 else f"{self._names[source.id]}_to_{name}"
            biased = has_bias and connection is carrier
            self._members.append(
                f"self.{member} = nn.Linear({source.size}, {len(layer)}{', bias=False' * (not biased)})"
            )
            self._keep(f"{member}.weight", connection.weights.T, layer)
            if biased:
                self._keep(f"{member}.bias", layer.bias, layer)
            signal = self._names[source.id] + "_before" * connection.delay + ".flatten(1)" * bool(source.window)
            gate = "(time == 0) * " * (connection.first_step and self._document.unfolds)
            terms.append(f"{gate}self.{member}({signal})")
        if carrier is None:
            self._members.append(f"self.{name}_bias = nn.Parameter(torch.zeros({len(layer)}))")
            self._keep(f"{name}_bias", layer.bias, layer)
            terms.append(f"self.{name}_bias.expand(len(x), -1)")
        if len(total := " + ".join(terms)) <= _LONGEST_SUM:
            return total
        return block("(", "\n+ ".join(terms)) + "\n)"

    def _keep(self, name: str, records: Array, owner: Layer) -> None:
        self.weights[name] = records["value"]
        learned = records["learned"] & (self._document.training.by_gradient or owner.role == "output")
        if not learned.all():
            self.masks[name] = learned.astype(int) if learned.any() else np.array(0)


def _variable_names(layers: list[Layer]) -> dict[str, str]:
    kinds = {layer.id: _kind(layer) for layer in layers}
    totals, seen, names = Counter(kinds.values()), Counter[str](), {}
    for layer_id, kind in kinds.items():
        seen[kind] += 1
        names[layer_id] = kind if totals[kind] == 1 else f"{kind}{seen[kind]}"
    return names


def _kind(layer: Layer) -> str:
    if layer.window:
        return "pool" if layer.pools else "conv"
    return "x" if layer.role == "input" else layer.role
