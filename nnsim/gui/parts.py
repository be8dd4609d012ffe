"""The things that the palette offers, and the edits that add them."""

from dataclasses import dataclass

from nnsim.model.document import Document, Role
from nnsim.model.edits import cells, logic, neurons, placing
from nnsim.model.edits.layout import Point
from nnsim.model.gates import GATES


@dataclass(frozen=True)
class Part:
    label: str
    key: str
    tip: str
    role: Role | None  # None for a note
    size: int = 1
    model: str | None = None  # of a spiking neuron
    gate: str = ""

    @property
    def command(self) -> str:
        return f"Add {self.label if self.model or self.gate else self.label.lower()}"

    def dropped(self, document: Document, point: Point) -> Document:
        assert self.role
        if self.model:
            return cells.add_cell(document, self.model, point)
        if self.gate:
            return logic.add_gate(document, self.gate, point)
        if self.size > 1:
            return neurons.add_layer(document, self.role, self.size, point)
        return neurons.add_neuron(document, self.role, point)

    def clicked(self, document: Document, selected: frozenset[int]) -> Document:
        assert self.role
        if self.model or self.gate:
            return placing.place_alone(document, self.dropped)
        return placing.place_layer(document) if self.size > 1 else placing.place_neuron(document, self.role, selected)


PARTS = (
    Part("Input", "I", "Takes one column of the data.", "input"),
    Part("Neuron", "N", "A hidden neuron. Dropped in a column, it joins that layer.", "hidden"),
    Part("Layer", "L", "A column of neurons. Dropped on wires, it goes into them.", "hidden", neurons.NEW_LAYER_SIZE),
    Part("Output", "O", "A neuron that gives the network's answer.", "output"),
    Part("Note", "T", "Some words on the canvas.", None),
    Part("LIF", "", "A leaky integrate-and-fire neuron. It spikes, and runs in time.", "hidden", model="lif"),
    Part("Izhikevich", "", "A spiking neuron that can burst, chatter or adapt.", "hidden", model="izhikevich"),
    *(
        Part(
            name.upper(),
            "",
            "A ready-made gate: its weights follow its wires. Dropped on a neuron, it replaces it.",
            "hidden",
            gate=name,
        )
        for name in GATES
    ),
)
