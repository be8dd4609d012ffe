"""A document's network: its outputs for any inputs, and its gradient."""

from collections.abc import Mapping
from weakref import proxy

from nnsim.data.sequences import SequenceBatch
from nnsim.engine.passes import Pass
from nnsim.engine.stages import Activity, Inputs
from nnsim.engine.through_time import Schedule, SequencePass
from nnsim.engine.wiring import Wiring
from nnsim.maths import Array, run
from nnsim.maths.losses import Loss
from nnsim.model.document import Document


class Network(Wiring):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._weakly: Network = proxy(self)  # for what it keeps, so that its memory is freed the moment it is dropped
        self.schedule = Schedule(document, self._weakly) if document.data.table.sequences else None
        self.neuron_count = sum(layer.size // (3 if layer.window else 1) for layer in document.layers)
        self._scratch: dict[int, Pass] = {}

    def forward(self, inputs: Inputs, previous: Mapping[str, Array] | None = None) -> Activity:
        """All the steps of some sequences. Or one step for some rows, after the outputs `previous`."""
        if isinstance(inputs, SequenceBatch):
            return self.sequence_pass(inputs).activity
        return Pass(self, len(inputs), previous).of(inputs)

    def glance(self, inputs: Inputs) -> Activity:
        """Like `forward`, but quicker, since the next glance may write over it."""
        if isinstance(inputs, SequenceBatch):
            return self.forward(inputs)
        if len(inputs) not in self._scratch:
            self._scratch[len(inputs)] = Pass(self._weakly, len(inputs))
        return self._scratch[len(inputs)].of(inputs)

    def sequence_pass(self, batch: SequenceBatch) -> SequencePass:
        assert self.schedule
        return SequencePass(self.schedule, batch)

    def backward(self, inputs: Inputs, targets: Array, loss: Loss) -> Pass | SequencePass:
        """Fills `gradient` with ∂E/∂w, summed over the examples."""
        if isinstance(inputs, SequenceBatch):
            steps = self.sequence_pass(inputs)
            steps.backward(targets, loss)
            return steps
        rows = Pass(self, len(inputs))
        rows.of(inputs)
        rows.targets[...] = targets
        run(rows.backward(loss))
        return rows

    def loss_terms(self, activity: Activity, targets: Array, loss: Loss) -> Array:
        """(examples, outputs). An example's loss is the sum of its row."""
        return self.final_activations.map(loss.terms, activity.final_net_input, activity.y, targets)
