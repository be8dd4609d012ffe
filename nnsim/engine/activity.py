"""The numbers that pass through a network."""

from dataclasses import dataclass

from nnsim.data.sequences import SequenceBatch
from nnsim.engine.graph import Graph
from nnsim.maths import Array
from nnsim.ops.value import Value

Inputs = Array | SequenceBatch


@dataclass(frozen=True, eq=False)
class Activity:
    """Every number of one forward pass. All arrays are (examples, neurons).

    For sequences the rows are packed steps instead, and the outputs' two hold only the steps that have targets.
    """

    net_inputs: dict[str, Array]  # a, by layer
    outputs: dict[str, Array]  # z, by layer
    final_net_input: Array  # a of the output neurons, in the order of the targets
    y: Array  # and their z
    graph: Graph
    values: dict[Value, Array]  # of every operation
    batch: SequenceBatch | None = None
    steps: Array | None = None  # if the first four are cut down to one sequence, where its steps are in `values`
