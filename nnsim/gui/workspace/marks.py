"""The numbers written on the network while one example is followed through it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

import numpy as np

from nnsim.data.passage import Passage, caption_start, opening_passage
from nnsim.engine.network import Network
from nnsim.engine.reading import captioned, one_example, read
from nnsim.engine.survey import follow, has_plane
from nnsim.explain.maps import maps_of
from nnsim.explain.numbers import PassNumbers, TraceNumbers
from nnsim.explain.working import Working
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.maths.equations import Address, Number
from nnsim.model.document import Document
from nnsim.model.edits.data import inputs_fit, outputs_fit
from nnsim.model.edits.layout import LARGEST_COLUMN, is_strip, with_view_of
from nnsim.model.layers import Wire
from nnsim.model.shapes import misfits

_MOST_DECIMALS = 4  # that fit on a neuron
_MOST_LABELS = 10


@dataclass(frozen=True)
class Spotlight:
    """What stands out while the rest fades."""

    neurons: frozenset[int] = frozenset()
    wires: frozenset[Wire] = frozenset()
    connections: frozenset[tuple[str, str]] = frozenset()
    ringed: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Marks:
    numbers: PassNumbers
    summed: set[int] | None = None  # whose net input is known so far; None for everyone
    fired: set[int] | None = None  # and whose output is
    tags: dict[int, str] = field(default_factory=dict)  # under neurons: a δ or a bias
    wires: dict[Wire, str] = field(default_factory=dict)
    moved: dict[Wire, float] = field(default_factory=dict)  # new weights that the steps have reached
    targets: dict[int, str] = field(default_factory=dict)
    spotlight: Spotlight | None = None
    deltas: dict[str, Array] = field(default_factory=dict)  # feature maps of δ, shown in place of the outputs
    whole: frozenset[int] = frozenset()  # whose dropout is still to come

    def output(self, key: int) -> Number:
        return self.numbers.activated(key) if key in self.whole else self.numbers.output(key)

    def text(self, number: Number) -> str:
        return short(number, self.numbers)


def short(number: Number, numbers: PassNumbers) -> str:
    return Number(number.value, bare=True).text(min(numbers.document.view.decimals, _MOST_DECIMALS))


def followed_input(workspace: Workspace) -> Array | None:
    """With no plane to show, some example is always followed: by default the last test one."""
    document, table = workspace.document, workspace.document.data.table
    point = (
        workspace.pointer.typed_input if workspace.pointer.pointed_input is None else workspace.pointer.pointed_input
    )
    if table.sequences and not table.image:  # a row that was typed for other data is no sequence
        return None
    if point is None and table.sequences:
        props = document.data.props
        return props.picture(props.opening) if props else table.inputs[0]
    if point is None and not has_plane(document) and len(table):
        point = table.inputs[np.flatnonzero(table.test)[-1] if table.test.any() else 0]
    return point


def marks_for(workspace: Workspace) -> Marks | None:
    """The pointer on the plane comes first, then the working, then a typed input."""
    if workspace.document.spiking or misfits(workspace.document):
        return None
    if workspace.working and workspace.pointer.pointed_input is None:
        return _of_working(workspace.working)
    return followed_marks(workspace)


def followed_marks(workspace: Workspace) -> Marks | None:
    document, point = workspace.document, followed_input(workspace)
    if document.has_sequences and not inputs_fit(document):
        return None
    if document.has_sequences and point is None:
        return _of_passage(
            document, workspace.pointer.passage or opening_passage(document.data.table, document.view.sentence)
        )
    return None if point is None else _of_input(document, point.astype(float).tobytes())


@lru_cache(maxsize=1)
def _of_passage(document: Document, passage: Passage) -> Marks:
    return Marks(PassNumbers(document, read(document, passage), passage=passage))


@lru_cache(maxsize=1)  # several views ask in each frame
def _of_input(document: Document, point: bytes) -> Marks:
    values = np.frombuffer(point)
    if document.has_sequences:
        said = captioned(document, values) if outputs_fit(document) else caption_start(document.data.table, values)
        return _of_passage(document, said)
    return Marks(PassNumbers(document, follow(document, values)))


@lru_cache(maxsize=1)
def _of_working(working: Working) -> Marks:
    numbers, step = working.numbers.at(working.step.time), working.step
    if isinstance(numbers, TraceNumbers) and step.phase == "Done":  # the wires have their new weights by now
        after = with_view_of(numbers.trace.after, numbers.document)
        activity = Network(after).forward(numbers.trace.alone(numbers.example)[0])
        again = PassNumbers(after, one_example(after, activity, 0) if numbers.passage else activity, 0, numbers.passage)
        done = Marks(again, targets=_targets(numbers))
        computing = [
            key for layer in after.layers if layer.role != "input" and layer.part.activated for key in layer.keys
        ]
        biases = tuple((None, key) for key in computing if len(computing) <= _MOST_LABELS and not after.has_maps)
        _label(done, biases, lambda address: short(again.weight(address), again))
        return done
    wires = frozenset((source, target) for source, target in step.parameters if source is not None)
    large = len(step.neurons) > 1 and step.phase in ("Forward", "Sum", "Gradient", "Combine", "Update")
    layers = {numbers.document.layer_of(key).id for key in step.neurons}
    connections = frozenset(
        ends
        for ends in numbers.document.connection_by_ends
        if ends[1] in layers
        and step.phase != "Backward"
        and ((large and step.parameters) or numbers.reads_maps(step.neurons[0]))
    )
    ends = frozenset(key for wire in wires for key in wire)
    to_come = takewhile(lambda later: later.phase in ("Sum", "Forward"), working.steps[working.index + 1 :])
    marks = Marks(
        numbers,
        working.reached("Sum", "Forward"),
        working.reached("Pick", "Forward", "Fire"),
        spotlight=Spotlight(ends.union(step.neurons), wires, connections, frozenset(step.neurons))
        if step.neurons
        else None,
        whole=frozenset(key for later in to_come if later.drops for key in later.neurons),
    )
    if step.phase in ("Sum", "Forward"):
        _label(marks, step.parameters, lambda address: short(numbers.weight(address), numbers))
    if isinstance(numbers, TraceNumbers):
        _mark_learning(marks, working, numbers)
    return marks


def _targets(numbers: TraceNumbers) -> dict[int, str]:
    named = numbers.outputs[:LARGEST_COLUMN]
    return {key: short(numbers.target(key), numbers) for key in named if numbers.has_target(key)}


def _mark_learning(marks: Marks, working: Working, numbers: TraceNumbers) -> None:
    step = working.step
    marks.targets.update(_targets(numbers))
    if step.phase in ("Backward", "Gradient"):
        reached = working.reached("Backward")
        of_maps = {layer for layer in map(numbers.document.layer_of, reached) if layer.window}
        marks.deltas.update(
            {layer.id: maps_of(layer, numbers.deltas, numbers.row) * numbers.notation.delta_scale for layer in of_maps}
        )
        marks.tags.update(
            {
                key: f"{numbers.notation.letter('δ')} {marks.text(numbers.delta(key))}"
                for key in reached
                if not is_strip(numbers.document.layer_of(key))
            }
        )
    if step.phase == "Backward":
        _label(marks, step.parameters, lambda address: marks.text(numbers.weight(address)))
    elif working.asked is not None:
        pass  # the other labels are results
    elif step.phase in ("Gradient", "Combine"):
        gradient = numbers.example_gradient if step.phase == "Gradient" else numbers.gradient
        wires = tuple(address for address in step.parameters if address[0] is not None)
        _label(marks, wires, lambda address: f"∂ {marks.text(gradient(address))}")
    elif step.phase == "Update":
        _label(
            marks,
            step.parameters,
            lambda each: f"{marks.text(numbers.weight(each))} → {marks.text(numbers.new_weight(each))}",
        )
    for earlier in working.steps[: working.index]:
        for source, target in earlier.parameters if earlier.phase == "Update" else ():
            if source is not None:
                marks.moved[source, target] = numbers.new_weight((source, target)).value


def _label(marks: Marks, addresses: tuple[Address, ...], text: Callable[[Address], str]) -> None:
    for source, target in addresses:
        if source is None:
            if marks.numbers.is_learned((None, target)) or marks.numbers.weight((None, target)).value:
                marks.tags[target] = f"{marks.numbers.notation.offset_symbol} {text((None, target))}"
        elif len(addresses) <= _MOST_LABELS:
            marks.wires[source, target] = text((source, target))
