"""One neuron on sliders, with its working point moving along its activation's curve."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea

from nnsim.engine.survey import follow
from nnsim.explain.notation import Notation
from nnsim.explain.numbers import PassNumbers
from nnsim.gui.look import theme
from nnsim.gui.views.suits import has_neurons_on_plane
from nnsim.gui.widgets.basic import Line, boxed, column
from nnsim.gui.widgets.live_view import LiveView
from nnsim.gui.widgets.plot import Plot
from nnsim.gui.widgets.slider import Slider
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.maths.equations import Address
from nnsim.model.document import Document
from nnsim.model.edits.weights import set_parameters
from nnsim.ops.activations import logistic
from nnsim.text import round_up, subscript, trimmed

_MOST_WIRES = 16
_REACH = 5.0


class NeuronView(LiveView):
    @staticmethod
    def title_for(document: Document) -> str | None:
        return "Neuron" if has_neurons_on_plane(document) else None

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._addresses: list[Address] = []
        self.reading = Line(bold=True)
        self.plot = Plot("The neuron's activation")
        self.curve = self.plot.add_line(theme.pen(theme.INK, 2.2))
        self.guides = self.plot.add_line(theme.pen(theme.FAINT, 1, dashed=True))
        self.tangent = self.plot.add_line(theme.pen(theme.ACCENT, 1.8))
        self.point = self.plot.add_points(size=13, brush=pg.mkBrush(theme.ACCENT), pen=theme.outline(theme.PAPER, 2))
        self.inputs: list[Slider] = []
        self.weights: list[Slider] = []
        self.bias = Slider("b", -_REACH, _REACH, partial(self._set_weight, -1))
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._grid.addWidget(self.bias, 0, 1)
        self._note = Line("", theme.SMALL, theme.MUTED)
        sliders = QScrollArea(widgetResizable=True)
        sliders.setFrameShape(QScrollArea.Shape.NoFrame)
        sliders.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        sliders.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        sliders.setWidget(boxed(column(self._grid, None)))
        layout = column(self.reading, self.plot, sliders, self._note, spacing=3, margins=(0, 4, 0, 0))
        layout.setStretch(1, 11 if theme.look.presenting else 5)
        layout.setStretch(2, 3)
        self.setLayout(layout)
        self._note.setVisible(not theme.look.presenting)
        self.follow(workspace.changed, workspace.selection_changed, workspace.pointer.probe_changed)

    def _example(self) -> Array:
        typed, table = self._workspace.pointer.typed_input, self._workspace.document.data.table
        return (table.inputs[0] if len(table) else table.typical_input) if typed is None else typed

    def _set_input(self, place: int, value: float, gesture: object) -> None:
        source, point = self._addresses[place][0], self._example().copy()
        assert source is not None
        document = self._workspace.document
        point[document.data.input_behind(document.neuron(source).column)] = value
        self._workspace.pointer.follow_typed(point)

    def _set_weight(self, place: int, value: float, gesture: object) -> None:
        address = self._addresses[place]
        value *= Notation(self._workspace.document).sign_of(address)
        self._workspace.drag("Slide weight", partial(set_parameters, values={address: value + 0.0}), gesture)

    def draw(self) -> None:
        document = self._workspace.document
        computing = [*document.neurons("output"), *document.neurons("hidden")]
        if not computing or document.spiking:
            return
        neuron = next((each for each in computing if each.key in self._workspace.selection.neurons), computing[0])
        numbers = PassNumbers(document, follow(document, self._example()))
        self._show_sliders(numbers, neuron.key)
        a, z, slope = (each(neuron.key).value for each in (numbers.net_input, numbers.output, numbers.slope))
        decimals = min(document.view.decimals, 4)
        notation = numbers.notation
        values = zip(
            (notation.letter("a"), notation.in_book(numbers.name(neuron.key)), "slope"), (a, z, slope), strict=True
        )
        self.reading.setText("     ".join(f"{name} = {trimmed(value, decimals)}" for name, value in values))
        self._note.setText(
            "The inputs are standardised before they are weighed."
            if document.data.table.scaling
            else "Select another neuron to see it here." * (len(computing) > 1)
        )
        if not np.isfinite([a, z, slope]).all():
            return
        reach = round_up(max(_REACH, 1.1 * abs(a)))
        x = np.linspace(0 if neuron.activation.name == "radial" else -reach, reach, 401)  # no distance is negative
        if neuron.activation.name == "softmax":  # with its rivals held, it is a logistic moved sideways
            y = logistic(x - a + np.log(np.clip(z, 1e-300, 1)) - np.log(np.clip(1 - z, 1e-300, 1)))
        else:
            y = neuron.activation(x)
        low, high = min(float(y.min()), 0), max(float(y.max()), 1)
        low, high = low - 0.12 * (high - low), high + 0.12 * (high - low)
        self.plot.show_ranges((-reach, reach), (low, high))
        self.curve.setData(x, y)
        self.guides.setData([a, a, -reach], [low, z, z])
        along = np.array([-0.3, 0.3]) * reach
        self.tangent.setData(a + along, z + slope * along)
        self.point.setData([a], [z])

    def _show_sliders(self, numbers: PassNumbers, key: int) -> None:
        document, wires = numbers.document, numbers.wires_into(key)[:_MOST_WIRES]
        table, self._addresses = document.data.table, [*wires, (None, key)]
        for place in range(len(self.weights), len(wires)):
            self.inputs.append(Slider("", -1, 1, partial(self._set_input, place)))
            self.weights.append(Slider(f"w{subscript(place + 1)}", -_REACH, _REACH, partial(self._set_weight, place)))
            self._grid.addWidget(self.inputs[-1], place + 1, 0)
            self._grid.addWidget(self.weights[-1], place + 1, 1)
        for place, (signal, weight) in enumerate(zip(self.inputs, self.weights, strict=True)):
            signal.setVisible(place < len(wires))
            weight.setVisible(place < len(wires))
            if place < len(wires):
                source = document.neuron(wires[place][0])
                # What comes from other neurons, or from a feature, follows from the inputs and cannot be set.
                behind = (
                    document.data.input_behind(source.column) if document.layer_of(source.key).role == "input" else None
                )
                signal.setEnabled(behind is not None and not table.labels_of(behind))
                if behind is not None and signal.isEnabled():
                    signal.set_up(numbers.notation.in_book(source.name)[:8], *table.plot_ranges[behind])
                    signal.show_value(float(self._example()[behind]))
                else:
                    signal.set_up(
                        numbers.notation.in_book(source.name)[:8], *source.activation.kind.levels or (-_REACH, _REACH)
                    )
                    signal.show_value(float(np.nan_to_num(numbers.output(source.key).value)))
                weight.show_value(numbers.weight(wires[place]).value)
        self.bias.name.setText(numbers.notation.offset_symbol)
        self.bias.show_value(numbers.weight((None, key)).value)
