"""The things that the palette offers, and the edits that add them."""

from dataclasses import dataclass

from nnsim.data.sets import NamedSet, named_set
from nnsim.maths.windows import Window
from nnsim.model.document import Document, Role
from nnsim.model.edits import cells, data, logic, maps, neurons, placing, weights
from nnsim.model.edits.fitting_network import FOR_PICTURES
from nnsim.model.edits.layout import Point
from nnsim.model.gates import GATES
from nnsim.model.settings import require


@dataclass(frozen=True)
class Part:
    label: str
    key: str
    tip: str
    role: Role | None  # None for a note
    size: int = 1
    model: str | None = None  # of a spiking neuron
    gate: str = ""
    window: Window | None = None  # of feature maps
    picture: bool = False

    @property
    def command(self) -> str:
        return f"Add {self.label if self.model or self.gate else self.label.lower()}"

    def dropped(self, document: Document, point: Point) -> Document:
        assert self.role
        if self.picture:
            return _with_picture(document, point)
        if self.window:
            return maps.add_maps(document, self.window, point)
        if self.model:
            return cells.add_cell(document, self.model, point)
        if self.gate:
            return logic.add_gate(document, self.gate, point)
        if self.size > 1:
            return neurons.add_layer(document, self.role, self.size, point)
        return neurons.add_neuron(document, self.role, point)

    def inserted(self, document: Document, ends: tuple[str, str]) -> Document:
        return (
            maps.insert_maps(document, self.window, ends[0], ends[1:])
            if self.window
            else neurons.insert_layer(document, ends)
        )

    def clicked(self, document: Document, selected: frozenset[int]) -> Document:
        assert self.role
        if self.window:
            return maps.place_maps(document, self.window)
        if self.picture:
            return _with_picture(document, (min((layer.neurons[0].x for layer in document.layers), default=0) - 260, 0))
        if self.model or self.gate:
            return placing.place_alone(document, self.dropped)
        return placing.place_layer(document) if self.size > 1 else placing.place_neuron(document, self.role, selected)


def _with_picture(document: Document, point: Point) -> Document:
    """It takes the shape, grey or colour, of the data's pictures. If the data has none, digits are brought in."""
    if document.data.table.image is None:
        require(isinstance(document.data.source, NamedSet), "An image needs pictures for its data. Choose some first.")
        document = data.choose_data(document, named_set("mnist"))
        if not document.layers:
            document = weights.set_training(document, **FOR_PICTURES)
    assert document.data.table.image
    return maps.set_image_input(document, document.data.table.image, point)


PARTS = (
    Part("Input", "I", "Takes one column of the data.", "input"),
    Part("Neuron", "N", "A hidden neuron. Dropped in a column, it joins that layer.", "hidden"),
    Part("Layer", "L", "A column of neurons. Dropped on wires, it goes into them.", "hidden", neurons.NEW_LAYER_SIZE),
    Part("Output", "O", "A neuron that gives the network's answer.", "output"),
    Part("Image", "", "All the inputs as one picture, grey or colour like the data's.", "input", picture=True),
    Part(
        "Conv",
        "C",
        "Feature maps, each made by sliding a kernel over the layer before.",
        "hidden",
        window=maps.CONVOLUTION,
    ),
    Part("Pool", "", "Shrinks feature maps, by the largest or the mean of each window.", "hidden", window=maps.POOL),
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
