"""The things that the palette offers."""

from dataclasses import dataclass

from nnsim.model.document import Role
from nnsim.model.edits.neurons import NEW_LAYER_SIZE


@dataclass(frozen=True)
class Part:
    label: str
    key: str
    tip: str
    role: Role | None  # None for a note
    size: int = 1


PARTS = (
    Part("Input", "I", "Takes one column of the data.", "input"),
    Part("Neuron", "N", "A hidden neuron. Dropped in a column, it joins that layer.", "hidden"),
    Part("Layer", "L", "A column of neurons. Dropped on wires, it goes into them.", "hidden", NEW_LAYER_SIZE),
    Part("Output", "O", "A neuron that gives the network's answer.", "output"),
    Part("Note", "T", "Some words on the canvas.", None),
)
