"""What stops a network from training, each tied to its neurons and, where one is obvious, to a fix."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from nnsim.data.sets import NamedSet, named_set
from nnsim.errors import NnsimError, require
from nnsim.model import graph
from nnsim.model.document import Document, Edit
from nnsim.model.edits import (
    attention,
    classic,
    conventions,
    data,
    deep,
    logic,
    maps,
    neurons,
    placing,
    sequences,
    validation,
    weights,
)
from nnsim.model.edits.fitting_network import network_for_sequences
from nnsim.model.layers import Neuron
from nnsim.model.selection import Selection
from nnsim.model.shapes import broken_links, looped_attention, misfit_maps, most_examples, source_of
from nnsim.ops.losses import LOSSES, is_probability
from nnsim.parts.attention import Attention
from nnsim.parts.classic import Competitive, Hopfield
from nnsim.parts.norms import BatchNorm, LayerNorm
from nnsim.rules import RULES
from nnsim.text import as_sentence, counted, listed


@dataclass(frozen=True)
class Fix:
    label: str
    edit: Edit
    turns: bool = False  # it opens a page, and is no work of the user's


@dataclass(frozen=True)
class Problem:
    message: str
    neurons: tuple[int, ...] = ()
    fix: Fix | None = None
    blocks: bool = True  # false if training can go on regardless
    waits: bool = False  # it is no fault in a network that is set by hand, so it is shown once training is tried


NOT_TRAINED = "Spiking neurons run in time, with no data or targets."
FIT = Fix("Fit the network to the data", data.fit_to_data)
_DESCEND = Fix("Use gradient descent", conventions.use_gradient_descent)


def find_problems(document: Document) -> list[Problem]:
    """In the order in which they are best put right."""
    if document.spiking:
        return list(_mixed(document))
    found = [
        *_ends(document),
        *_shapes(document),
        *_wiring(document),
        *_softmax(document),
        *_rule(document),
        *_rows(document),
        *_time(document),
        *_batches(document),
    ]
    return sorted(found, key=lambda problem: not problem.blocks)


def can_train(document: Document) -> bool:
    return not document.spiking and not any(problem.blocks for problem in find_problems(document))


def require_trainable(document: Document) -> None:
    require(not document.spiking, NOT_TRAINED)
    for problem in find_problems(document):
        if problem.blocks:
            raise NnsimError(problem.message)


def require_computable(document: Document) -> None:
    """Computing an output asks less than training does: no data, and no slopes."""
    for problem in [*_missing_ends(document), *_shapes(document), *_softmax(document)]:
        raise NnsimError(problem.message)


def _keys(some: list[Neuron]) -> tuple[int, ...]:
    return tuple(neuron.key for neuron in some)


def _subject(document: Document, keys: tuple[int, ...], one: str, several: str) -> str:
    return f"{listed(document.names(keys))} {one if len(keys) == 1 else several}"


def _use(keys: tuple[int, ...], activation: str) -> Fix:
    return Fix(f"Use {activation}", partial(neurons.set_activation, keys=keys, name=activation))


def _mixed(document: Document) -> Iterator[Problem]:
    cells = frozenset(key for key in document.places if document.neuron(key).cell)
    if len(cells) < len(document.places):
        fix = Fix("Remove them", partial(neurons.delete, selection=Selection(cells)))
        yield Problem(f"{NOT_TRAINED} While they are here, Play runs only them.", fix=fix, blocks=False)


def _missing_ends(document: Document) -> Iterator[Problem]:
    fix = Fix("Add what the data needs", data.fit_to_data)
    if not document.neurons("input"):
        yield Problem("The network has no input.", fix=fix)
    if not document.neurons("output"):
        if last := tuple(key for key in placing.loose_ends(document)[1] if document.neuron(key).gate):
            fix = Fix(
                f"Make {listed(document.names(last))} the output{'s' * (len(last) > 1)}",
                partial(_make_outputs, keys=last),
            )
        yield Problem("The network has no output.", fix=fix)


def _make_outputs(document: Document, keys: tuple[int, ...]) -> Document:
    for key in keys:
        document = neurons.set_role(document, key, "output")
    return logic.fit_truth_table(document) if document.data.table.is_truth_table else document


def _ends(document: Document) -> Iterator[Problem]:
    yield from _missing_ends(document)
    inputs, outputs = document.neurons("input"), document.neurons("output")
    table = document.data.table
    supervised = table.labelled and document.supervised
    for role, ends, fits, wanted in (
        ("input", inputs, data.inputs_fit(document), len(document.data.input_names)),
        ("output", outputs, data.outputs_fit(document) or not supervised, table.output_count),
    ):
        if ends and not fits:
            message = f"The data needs {counted(wanted, role)}, but the network has {len(ends):,}."
            if role == "input" and table.image:
                kind = "grey" if table.image[0] == 1 else "colour"
                message = f"The data needs a {kind} picture of {table.image[1]}×{table.image[2]} as the input."
            elif role == "input" and table.sequences and table.sequences.vocabulary:
                message = f"The data needs its {wanted:,} {table.sequences.vocabulary.unit}s as the input."
            elif len(ends) == wanted:
                message = f"One of the network's {role}s stands for a column that the data lacks."
            grown = (
                table.is_truth_table
                and wanted < len(ends) <= logic.MOST_TABLE_INPUTS
                and document.training.kind.counts_mistakes
            )
            yield Problem(
                message,
                _keys(ends),
                Fix("Widen the truth table", logic.fit_truth_table) if grown else _fitting(document),
            )


def _fitting(document: Document) -> Fix:
    """Typed rows follow the network. Sequences need more than the right ends, unless it has the rest already."""
    table = document.data.table
    if document.layers_of(Hopfield) and not table.sequences:
        return Fix("Fit the network to the data", partial(classic.use_memory, keep_data=True))
    if data.is_worked_by_hand(document):
        return Fix("Fit the data to the network", data.fit_rows_to_network)
    if table.sequences is None or (
        (document.recurrent or document.spans_steps) and document.has_maps == bool(table.image)
    ):
        return FIT
    return Fix("Build a network that suits it", lambda d: network_for_sequences(d.data, "", d.training.seed))


def _time(document: Document) -> Iterator[Problem]:
    table, settings = document.data.table, document.training
    if table.sequences is None:
        if document.recurrent or document.spans_steps:
            fix = Fix("Use a series", lambda d: data.fit_to_data(data.choose_data(d, named_set("waves"))))
            what = "Delayed wires carry" if document.recurrent else "Attention and positions do"
            message = f"{what} nothing here, since each example is a single step."
            yield Problem(message, fix=fix if isinstance(document.data.source, NamedSet) else None, blocks=False)
        return
    if not settings.kind.backpropagates:
        yield Problem(as_sentence(f"{settings.kind.title} cannot train on sequences"), fix=_DESCEND)
    if table.speaks and (
        unmasked := [n for n in document.layers if isinstance(n.part, Attention) and not n.part.causal]
    ):
        fix = Fix("Use the mask", partial(attention.set_attention, name=unmasked[0].id, causal=True))
        yield Problem("With no mask, each step can read the word that it is to predict.", fix=fix, blocks=False)
    if document.connections and not (document.recurrent or document.spans_steps):
        fix = Fix("Add a loop", sequences.add_loop)
        yield Problem("No wire is delayed, so the network forgets each step at once.", fix=fix, blocks=False)


def _shapes(document: Document) -> Iterator[Problem]:
    for source, target in broken_links(document):
        cut = partial(deep.set_links, name=target.id, sources=[name for name in target.links if name != source.id])
        yield Problem(
            "A residual link joins layers that are not the same size.", tuple(target.keys), Fix("Remove the link", cut)
        )
    for layer in looped_attention(document):
        yield Problem("Attention needs every step at once, so it cannot be inside a loop.", tuple(layer.keys))
    for layer in document.layers:
        if isinstance(layer.part, Attention) and len(layer) % layer.part.heads:
            fix = Fix("Use one head", partial(attention.set_attention, name=layer.id, heads=1))
            yield Problem(
                f"{counted(len(layer), 'unit')} cannot be cut into {layer.part.heads} equal heads.",
                tuple(layer.keys),
                fix,
            )
    yield from _windows(document)


def _windows(document: Document) -> Iterator[Problem]:
    for layer in misfit_maps(document):
        source, window, keys = source_of(document, layer), layer.window, tuple(layer.keys)
        assert source and window
        if source.image is None:
            remove = Fix("Remove this layer", partial(neurons.delete, selection=Selection(frozenset(keys))))
            yield Problem("A convolution or a pool needs a picture to look at.", keys, remove)
            continue
        size = min(source.image[1:]) + 2 * window.padding
        message = (
            f"A window of {window.size}×{window.size} does not fit in maps of {source.image[1]}×{source.image[2]}."
        )
        fix = Fix(f"Make it {size}×{size}", partial(maps.set_window, layer_id=layer.id, size=size))
        if size == 1 and source.window and source.window.size > 5:
            fix = Fix("Make the one before 5×5", partial(maps.set_window, layer_id=source.id, size=5))
        yield Problem(message, keys, fix)
    if document.has_maps and not document.training.kind.backpropagates:
        yield Problem(as_sentence(f"{document.training.kind.title} cannot train feature maps"), fix=_DESCEND)


def _wiring(document: Document) -> Iterator[Problem]:
    no_in, no_out = placing.loose_ends(document)
    outputs = {neuron.key for neuron in document.neurons("output")}
    fed = graph.reached(document, _keys(document.neurons("input")), in_time=True)
    fix = Fix("Wire up", placing.wire_loose_ends) if outputs and fed else None
    of_maps = {key for key in no_in if document.layer_of(key).window}
    unwired = tuple(sorted(set(no_in) & (outputs | set(no_out) | of_maps)))
    if unwired:
        yield Problem(f"{_subject(document, unwired, 'is', 'are')} not wired.", unwired, fix)
    elif outputs and fed and fed.isdisjoint(outputs):
        yield Problem("No wires lead from the inputs to an output.", (*no_in, *no_out), fix)
    for keys, side in ((no_in, "in"), (no_out, "out")):
        if loose := tuple(key for key in keys if key not in unwired):
            message = f"{_subject(document, loose, 'has', 'have')} no wire {side}."
            yield Problem(message, loose, fix, blocks=False)


def _softmax(document: Document) -> Iterator[Problem]:
    keys = tuple(key for key in document.places if document.neuron(key).activation.name == "softmax")
    if not keys:
        return
    feeding = set(graph.neighbours(document, document.places, backwards=True))
    if inner := tuple(key for key in keys if key in feeding or document.layer_of(key).role != "output"):
        message = f"{_subject(document, inner, 'has', 'have')} softmax, which is only for final outputs."
        yield Problem(message, inner, _use(inner, "logistic"))
    elif len(keys) == 1:
        yield Problem("Softmax on a single output always gives 1.", keys, _use(keys, "logistic"))


def _rule(document: Document) -> Iterator[Problem]:
    rule = document.training.kind
    if unsuited := list(_own_rules(document)):
        yield from unsuited
        return
    if rule.needs_targets and not document.data.table.labelled:
        others = (
            Fix(f"Use {each.title}", partial(conventions.use_rule, rule=name))
            for name, each in RULES.items()
            if not each.needs_targets
        )
        yield Problem(f"The data has no targets, which {rule.title} needs.", fix=next(others, None))
    yield from _gradient_rule(document) if rule.backpropagates else _outputs_only(document)


def _own_rules(document: Document) -> Iterator[Problem]:
    """Some kinds of layer have one rule, and Kohonen's rule has one kind of layer."""
    own, rule = [layer for layer in document.layers if layer.part.rule], document.training.kind
    for layer in own:
        wanted, keys = RULES[layer.part.rule], tuple(layer.keys)
        others = frozenset(neuron.key for neuron in document.neurons("output")) - set(keys)
        if wanted is not rule:
            fix = Fix(f"Use {wanted.title}", partial(conventions.use_rule, rule=layer.part.rule))
            yield Problem(f"A {layer.part.label} layer learns by {wanted.title}, and not by {rule.title}.", keys, fix)
        elif others:
            fix = Fix("Remove the others", partial(neurons.delete, selection=Selection(others)))
            yield Problem(f"A {layer.part.label} layer must be the only outputs.", keys, fix)
    if document.training.rule == Competitive.rule and not own and document.layers:
        yield Problem("Kohonen's rule needs outputs that compete.", fix=Fix("Use a map", classic.use_map))


def _outputs_only(document: Document) -> Iterator[Problem]:
    rule = document.training.kind
    smooth = _keys([neuron for neuron in document.neurons("output") if not neuron.activation.kind.threshold])
    if smooth and rule.counts_mistakes:
        message = f"{_subject(document, smooth, 'is', 'are')} not step or sign, which {rule.title} needs."
        yield Problem(message, smooth, _use(smooth, "step"))
    hidden = _keys([neuron for neuron in document.neurons("hidden") if not neuron.activation.kind.threshold])
    masks = Selection(frozenset(hidden)).masks(document)
    if any(block["learned"][mask].any() for block, mask in zip(document.blocks, masks, strict=True)):
        yield Problem(
            as_sentence(f"{rule.title} trains only the outputs, not hidden neurons"), fix=_DESCEND, blocks=False
        )


def _gradient_rule(document: Document) -> Iterator[Problem]:
    if steps := tuple(key for key in document.places if document.neuron(key).activation.kind.threshold):
        message = f"{_subject(document, steps, 'jumps', 'jump')} at a threshold"
        fix = _use(steps, "logistic")
        if steps == _keys(document.neurons("output")) and not document.neurons("hidden"):
            fix = Fix("Use the perceptron rule", partial(conventions.use_rule, rule="perceptron"))
        yield Problem(f"{message}, so gradient descent has no slope to follow.", steps, fix, waits=True)
        return
    outputs, table = document.neurons("output"), document.data.table
    if outputs and LOSSES[document.training.loss].needs_probabilities:
        squared = Fix("Use squared error", partial(weights.set_training, loss="half_squared"))
        if keys := _keys([neuron for neuron in outputs if not is_probability(neuron.activation)]):
            message = f"{_subject(document, keys, 'is', 'are')} not logistic or softmax"
            yield Problem(f"{message}, which cross-entropy needs.", keys, squared)
        elif table.target_scaling or (not table.classes and ((table.targets < 0) | (table.targets > 1)).any()):
            fix = squared if table.task != "values" else _fitting(document) if table.sequences else FIT
            yield Problem("Cross-entropy needs targets from 0 to 1.", _keys(outputs), fix)


def _batches(document: Document) -> Iterator[Problem]:
    layers, settings = [layer for layer in document.layers if layer.part.norm == BatchNorm()], document.training
    keys, size = tuple(layer.keys[0] for layer in layers), settings.batch_size(document.data.table.training_count)
    by_layer = Fix("Use layer norm", partial(deep.set_norm, names=[layer.id for layer in layers], norm=LayerNorm()))
    if layers and document.has_sequences:
        yield Problem("Batch norm would let a step see those that come after it.", keys, by_layer)
    elif size == 1 and not all(layer.window for layer in layers):
        larger = Fix("Use batches of 16", partial(weights.set_training, batch=16))
        yield Problem(
            "Batch norm needs more than one example in a batch.",
            keys,
            larger if document.data.table.training_count > 1 else by_layer,
        )
    elif layers and size > (most := most_examples(document)):
        smaller = Fix(f"Use batches of {min(most, 64)}", partial(weights.set_training, batch=min(most, 64)))
        yield Problem(
            f"Batch norm needs its whole batch at once, and there is room for {most:,} examples.", keys, smaller
        )
    if document.trains_otherwise and not settings.kind.backpropagates:
        yield Problem(as_sentence(f"{settings.kind.title} cannot train with dropout or batch norm"), fix=_DESCEND)


def _rows(document: Document) -> Iterator[Problem]:
    if not document.data.table.training_count:
        yield Problem("There are no points to train on. Choose some data, or add points on the plane.")
    elif document.training.patience and document.training.kind.backpropagates and not document.data.table.validates:
        yield Problem("Stopping early needs validation examples.", fix=Fix("Set some aside", validation.with_some))
    if document.connections and not document.parameter_count:
        everyone = Selection(frozenset(document.places))
        thaw = Fix("Unfreeze all", lambda d: weights.set_learned(d, everyone.masks(d), True))
        yield Problem("Every weight is frozen, so training changes nothing.", fix=thaw, blocks=False)
