"""The things that the palette offers, and the edits that add them."""

from dataclasses import dataclass

from nnsim.data.sets import NamedSet, named_set
from nnsim.errors import require
from nnsim.model.document import Document, Role
from nnsim.model.edits import cells, data, logic, maps, neurons, placing, sequences, weights
from nnsim.model.edits.fitting_network import FOR_PICTURES
from nnsim.model.edits.layout import Point
from nnsim.model.gates import GATES
from nnsim.ops.windows import Window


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
    words: bool = False
    loops: bool = False

    @property
    def command(self) -> str:
        return f"Add {self.label if self.model or self.gate else self.label.lower()}{' layer' * self.loops}"

    def dropped(self, document: Document, point: Point) -> Document:
        assert self.role
        if self.picture:
            return _with_picture(document, point)
        if self.words:
            return _with_words(document, point)
        if self.loops:
            return sequences.with_loop(
                document, neurons.add_layer(document, self.role, sequences.state_size(document), point)
            )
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
        if self.loops:
            return sequences.with_loop(document, neurons.insert_layer(document, ends, sequences.state_size(document)))
        return (
            maps.insert_maps(document, self.window, ends[0], ends[1:])
            if self.window
            else neurons.insert_layer(document, ends)
        )

    def clicked(self, document: Document, selected: frozenset[int]) -> Document:
        assert self.role
        if self.window:
            return maps.place_maps(document, self.window)
        if self.picture or self.words:
            left = min((layer.neurons[0].x for layer in document.layers), default=0)
            return self.dropped(document, (left - (380 if self.words else 260), 0))
        if self.loops:
            return sequences.with_loop(document, placing.place_layer(document, sequences.state_size(document)))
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


def _with_words(document: Document, point: Point) -> Document:
    """The data's vocabulary and its embedding. If the data has no words, reviews are brought in."""
    given = document.data.table.sequences
    if given is None or given.vocabulary is None:
        require(
            isinstance(document.data.source, NamedSet),
            "Words need a text or sentences for their data. Choose some first.",
        )
        document = weights.set_training(data.choose_data(document, named_set("reviews")), **sequences.FOR_SEQUENCES)
    result = sequences.set_word_input(document, point)
    require(result is not document, "The network has its words already.")
    return sequences.add_embedding(result)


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
    Part("Words", "", "An input for each word of the data's vocabulary, and their embedding.", "input", words=True),
    Part(
        "Recurrent",
        "",
        "A layer that also reads its own outputs of the step before.",
        "hidden",
        neurons.NEW_LAYER_SIZE,
        loops=True,
    ),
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
