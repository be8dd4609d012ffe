"""Choosing and changing the data, and fitting the network's ends to it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nnsim.data.sets import NamedSet
from nnsim.data.source import Data, features_for
from nnsim.data.table import Table, plain_table
from nnsim.model.document import FEW_ROWS, Document
from nnsim.model.edits import attention, conventions, layout, maps, neurons, placing, sequences, weights
from nnsim.model.edits.validation import USUAL_SHARE
from nnsim.model.layers import Role
from nnsim.model.selection import Selection
from nnsim.ops.losses import is_probability


def _with_data(document: Document, data: Data) -> Document:
    progress = replace(document.progress, next_row=None, best=None)
    if progress.offset and progress.offset >= data.table.training_count:
        progress = replace(progress, epoch=progress.epoch + 1, offset=0, mistakes=0)
    return replace(document, data=data, progress=progress)


def choose_data(document: Document, source: NamedSet | Table) -> Document:
    """Inputs and outputs that still bear the old data's names take the new data's."""
    if source == document.data.source:
        return document
    is_same_set = isinstance(source, NamedSet) and source.name == getattr(document.data.source, "name", "")
    if document.training.patience and isinstance(source, NamedSet):  # stopping early needs rows to judge by
        source = replace(source, validation_share=source.validation_share or USUAL_SHARE)
    data = document.data.changed_to(source, trained=document.is_trained)
    if is_same_set or (isinstance(source, NamedSet) and not data.table.sequences and document.layers):
        data = replace(data, aim=document.data.aim)
    table = data.table
    if features := tuple(name for name in document.data.features if name in features_for(table)):
        data = replace(data, features=features)
    result = _with_data(layout.keep_step_size(document), data)
    if max(document.view.axes) >= len(table.input_names):
        result = layout.set_view(result, axes=(0, 1))
    if isinstance(source, Table) and 0 < len(source) <= FEW_ROWS and not (source.origin or source.sequences):
        result = _as_in_a_textbook(result)
    return _follow_names(document, layout.set_view(result, sentence=""))


def _as_in_a_textbook(document: Document) -> Document:
    """A few typed rows are there to be worked by hand, which Adam does not suit. Settings that were chosen stay."""
    training, usual = document.training, Document().training
    if any(getattr(training, name) != getattr(usual, name) for name in ("rule", "optimizer", "learning_rate", "batch")):
        return document
    return weights.set_training(
        document, optimizer="sgd", loss="half_squared", learning_rate=0.5, batch=1, shuffle=False
    )


def _follow_names(before: Document, after: Document) -> Document:
    names: dict[int, str] = {}
    for role in ("input", "output"):
        ends = before.neurons(role)
        old, new = (neurons.data_names(each, role, len(ends)) for each in (before, after))
        for neuron in ends:
            if neuron.column < min(len(old), len(new)) and neuron.name == old[neuron.column]:
                names[neuron.key] = new[neuron.column]
    return after.with_neurons(names, lambda neuron: replace(neuron, name=names[neuron.key]))


def change_points(document: Document, change: Callable[[Table], Table]) -> Document:
    """A generated or bundled set becomes the document's own at its first change."""
    table = change(document.data.table.as_given)
    if table is document.data.table.as_given:
        return document
    past = document.data.past and replace(document.data.past, scaling=None)  # the table has it now
    return _with_data(layout.keep_step_size(document), Data(table, document.data.features, past, document.data.aim))


def set_feature(document: Document, name: str, wanted: bool) -> Document:
    """Adds or removes an extra input feature, and with it the input neuron that carries it."""
    data = document.data
    if wanted == (name in data.features):
        return document
    if wanted:
        result = replace(document, data=replace(data, features=(*data.features, name)))
        return _fit(result, "input", len(result.data.input_names)) if inputs_fit(document) else result
    column = len(data.table.input_names) + data.features.index(name)
    inputs = document.neurons("input")
    result = neurons.delete(document, Selection(frozenset(n.key for n in inputs if n.column == column)))
    later = [neuron.key for neuron in inputs if neuron.column > column]
    result = result.with_neurons(later, lambda neuron: replace(neuron, column=neuron.column - 1))
    return replace(result, data=replace(data, features=tuple(f for f in data.features if f != name)))


def inputs_fit(document: Document) -> bool:
    if document.picture and document.data.table.image not in (None, document.picture.image):
        return False
    return [n.column for n in document.neurons("input")] == list(range(len(document.data.input_names)))


def outputs_fit(document: Document) -> bool:
    """Whether they stand for the data's targets."""
    columns = [neuron.column for neuron in document.neurons("output")]
    in_order = columns == list(range(len(columns)))
    return in_order and document.supervised and document.data.table.suits_outputs(len(columns))


def fit_to_data(document: Document) -> Document:
    """As many inputs and outputs as the data has, with an output activation and a loss that suit it."""
    fitted = sequences.mark_words(_fit_to_data(document))
    return fitted if inputs_fit(document) and outputs_fit(document) else attention.fit_positions(fitted)


def _fit_to_data(document: Document) -> Document:
    table = document.data.table
    if table.image:
        document = maps.set_image_input(document, table.image)
    if table.sequences and table.sequences.vocabulary:
        before, left = document, min((layer.neurons[0].x for layer in document.layers), default=0.0)
        document = sequences.set_word_input(document, (left - layout.COLUMN_GAP, 0.0))
        document = placing.wire_loose_ends(document, neurons.added(before, document))
        if document is not before and document.progress.updates:  # what it learned was about other words
            document = weights.reseed(document, document.training.seed)
    elif not (table.image or inputs_fit(document)):
        document = _fit(document, "input", len(document.data.input_names))
    if table.task == "values" and document.training.kind.counts_mistakes:
        document = conventions.use_gradient_descent(document)
    outputs = document.neurons("output")
    if not (table.labelled and document.supervised):
        return document if outputs else _fit(document, "output", 1)
    bounded = all(neuron.activation.kind.levels for neuron in outputs)
    if outputs_fit(document) and bounded == (table.task != "values"):
        return (
            placing.wire_loose_ends(document, [n.key for n in document.neurons("input")]) if table.image else document
        )
    document = _fit(document, "output", table.output_count)
    activation = neurons.suitable_output(document)
    keys = [neuron.key for neuron in document.neurons("output")]
    document = neurons.set_activation(document, keys, name=activation.name)
    if len(keys) != len(outputs):
        names = table.output_names(len(keys))
        document = document.with_neurons(keys, lambda neuron: replace(neuron, name=names[neuron.column]))
    if document.progress.updates and document.has_maps:  # its features are slow to learn, and serve other tasks
        document = weights.randomise(weights.restart(document), Selection(frozenset(keys)), document.training.seed)
    elif document.progress.updates:  # what it learned was for another task
        document = weights.reseed(document, document.training.seed)
    if not document.training.kind.backpropagates:
        return document
    probabilities = is_probability(activation) and (table.targets >= 0).all()
    return weights.set_training(document, loss="cross_entropy" if probabilities else "half_squared")


def is_worked_by_hand(document: Document) -> bool:
    """A few typed rows of plain numbers, which are easier to change than the network."""
    table = document.data.table
    prepared = table.classes or table.categories or table.scaling or table.target_scaling or table.origin
    plain = not (prepared or table.image or table.sequences or document.data.features or document.picture)
    is_typed = document.data.source is table and table.ranges is None and (len(table) == 1 or not table.is_truth_table)
    return plain and is_typed and table.labelled and not table.original and document.step_by != "epoch"


def fit_rows_to_network(document: Document) -> Document:
    """The columns that no neuron stands for go, and a neuron that has none gets one of zeros."""
    table, parts = document.data.table, []
    roles: tuple[Role, Role] = "input", "output"
    for role, values in zip(roles, (table.inputs, table.targets), strict=True):
        ends = document.neurons(role)
        with_zeros = np.pad(values, ((0, 0), (0, 1)))
        parts.append(with_zeros[:, [min(neuron.column, values.shape[1]) for neuron in ends]] if ends else values)
    fitted = replace(plain_table(parts[0], parts[1]), test=table.test, validation=table.validation, label=table.label)
    renumbered = with_columns_in_order(document)
    names = [tuple(neuron.name for neuron in renumbered.neurons(role)) for role in roles]
    fitted = replace(fitted, input_names=names[0] or table.input_names, target_names=names[1] or table.target_names)
    return _with_data(layout.set_view(renumbered, axes=(0, 1)), Data(fitted))


def with_columns_in_order(document: Document) -> Document:
    """The inputs, and the outputs, stand for the data's first columns."""
    ends = document.neurons("input"), document.neurons("output")
    rank = {neuron.key: place for members in ends for place, neuron in enumerate(members)}
    return document.with_neurons(rank, lambda neuron: replace(neuron, column=rank[neuron.key]))


def fit_ends(document: Document) -> Document:
    """Exactly the inputs and outputs that the data has, whatever they compute."""
    document = _fit(document, "input", len(document.data.input_names))
    return _fit(document, "output", document.data.table.output_count)


def _fit(document: Document, role: Role, size: int) -> Document:
    """Exactly one neuron for each of the first `size` data columns."""
    start = document
    if not document.neurons(role):
        document = placing.place_neuron(document, role)
    if missing := size - sum(neuron.column < size for neuron in document.neurons(role)):
        keys = document.layer_of(document.neurons(role)[-1].key).keys
        document = neurons.resize(document, keys, len(keys) + missing)
    new = neurons.added(start, document)
    surplus = frozenset(neuron.key for neuron in document.neurons(role) if neuron.column >= size)
    centres = {layer.id: layout.centre_of(document, layer.keys) for layer in document.layers}
    document = neurons.delete(document, Selection(surplus))
    for layer in document.layers:
        if layer.role == role:
            ordered = sorted(layer.neurons, key=lambda neuron: neuron.column)
            document = layout.stack(document, [neuron.key for neuron in ordered], centres[layer.id])
    return placing.wire_loose_ends(document, new)
