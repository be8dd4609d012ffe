"""Ready-made logic gates: threshold units whose weights and bias follow their wires."""

from collections.abc import Callable
from dataclasses import dataclass

from nnsim.model.document import Document
from nnsim.model.graph import wire_counts


@dataclass(frozen=True)
class Gate:
    weight: float
    bias: Callable[[int], float]  # for that many inputs of 0 or 1


GATES: dict[str, Gate] = {
    "and": Gate(1, lambda inputs: 0.5 - inputs),
    "or": Gate(1, lambda inputs: -0.5),
    "not": Gate(-1, lambda inputs: 0.5),
    "nand": Gate(-1, lambda inputs: inputs - 0.5),
    "nor": Gate(-1, lambda inputs: 0.5),
}


def _wires_in(document: Document) -> dict[int, int]:
    counts = wire_counts(document)[0]
    return {key: int(counts[layer.id][index]) for key, (layer, index) in document.places.items()}


def tune_gates(before: Document, after: Document) -> Document:
    """Sets the weights and bias of each gate that is new, or has gained or lost a wire."""
    gates = {key: gate for key in after.places if (gate := after.neuron(key).gate)}
    if not gates:
        return after
    old, new = _wires_in(before), _wires_in(after)
    blocks = [block.copy() for block in after.blocks]
    for key, name in gates.items():
        if old.get(key) == new[key] and before.neuron(key).gate == name:
            continue
        layer, index = after.places[key]
        bias = blocks[after.bias_block(layer)]
        bias["value"][index] = bias["start"][index] = GATES[name].bias(new[key] or 2)
        for connection, block in zip(after.connections, blocks, strict=False):
            if connection.target == layer.id and connection.plain:
                block["value"][:, index] = block["start"][:, index] = (
                    GATES[name].weight * block["present"][:, index] + 0.0
                )
    return after.with_blocks(blocks)
