"""Seeded edits of every kind, on documents of every kind. Without a window, they reach far odder networks."""

import os
import random
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import nnsim
from nnsim.data.sets import named_set
from nnsim.engine.scores import finish
from nnsim.engine.survey import survey
from nnsim.engine.trainer import Trainer
from nnsim.explain.working import Working
from nnsim.gui.parts.spiking import CellItem
from nnsim.gui.parts.table import ITEMS
from nnsim.model.edits import clipboard, collapse, conventions, data, logic, maps, neurons, placing, sequences, weights
from nnsim.model.edits import wires as wiring
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.problems import can_train, find_problems
from nnsim.model.selection import Selection
from nnsim.ops.activations import ACTIVATIONS
from nnsim.rules import RULES

SEEDS = range(int(os.environ.get("NNSIM_EDIT_SEEDS", "1")))
DOCUMENTS = sorted(Path(__file__).parent.glob("fixtures/*/*.nnsim"))
SOURCES = ["xor", "circle", "sine", "iris", "waves", "story"]
WHOLE = [placing.wire_loose_ends, data.fit_to_data, collapse.collapse_linear, logic.soften, logic.harden]
WHOLE += [maps.new_output, weights.replay, conventions.use_gradient_descent]


def edits_of(doc, chance):
    part = chance.choice(
        [item for item in ITEMS if item.size and (not isinstance(item, CellItem) or chance.random() < 0.1)]
    )
    edits = [
        chance.choice(WHOLE),
        partial(part.clicked, selected=frozenset()),
        partial(data.choose_data, source=chance.choice([named_set(chance.choice(SOURCES)), doc.data.source])),
        partial(conventions.use_rule, rule=chance.choice([name for name in RULES if name != "gradient"])),
        partial(weights.set_training, batch=chance.choice([1, 3, "all"]), optimizer=chance.choice(["sgd", "adam"])),
        *[problem.fix.edit for problem in find_problems(doc)[:1] if problem.fix] * 12,
    ]
    if doc.layers:
        layer, other = chance.choices(doc.layers, k=2)
        one = chance.choice(layer.neurons)
        some, others = (chance.choice([each.keys, each.keys[:1], each.keys[-1:]]) for each in (layer, other))
        chosen = Selection(frozenset(some))
        edits += [
            partial(part.dropped, point=(one.x, one.y)),
            partial(wiring.connect, sources=some, targets=others),
            partial(wiring.connect, sources=others, targets=some),
            partial(neurons.delete, selection=chosen),
            partial(neurons.resize, keys=layer.keys, size=len(layer) + chance.choice([-1, 1])),
            partial(neurons.set_role, key=one.key, role=chance.choice(["hidden", "output"])),
            partial(neurons.set_activation, keys=some, name=chance.choice(list(ACTIVATIONS))),
            partial(logic.make_gate, key=one.key, gate="and"),
            partial(weights.randomise, selection=chosen, seed=1),
            lambda each: clipboard.paste(each, decode(encode(clipboard.extract(each, chosen))), (9, 9)),
        ]
        edits += [partial(maps.set_window, layer_id=layer.id, size=chance.choice([1, 2, 9]))] * bool(layer.window)
    if doc.connections:
        ends = chance.choice(list(doc.connection_by_ends))
        edits.append(partial(sequences.set_timing, ends=ends, timing=chance.choice(["now", "delayed", "first"])))
        edits += [partial(part.inserted, ends=ends)] * part.goes_into_wires
    return edits


def trained_once(doc):
    """Each example's share of a gradient must be the same, found alone or with the rest of the batch."""
    trace = Trainer(doc).traced_update()
    numbers = Working.of_update(trace, doc, len(trace.rows) - 1).numbers
    if trace.ending == "diverged" or not doc.training.kind.backpropagates:
        return trace.after
    for layer in (layer for layer in doc.layers if layer.role != "input" and not layer.window):
        for address in numbers.parameters_of(layer.keys[0])[-3:]:
            alone, shares = numbers.example_gradient(address), numbers.example_gradients(numbers.parameter(address))
            assert shares[-1] == pytest.approx(alone.value)
    return trace.after


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.stem)
@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_the_editor_makes_can_be_shown_stepped_and_opened_again(seed, path):
    chance, doc = random.Random(f"{seed} {path.stem}"), nnsim.load(path)
    for _ in range(30):
        edit = chance.choice(edits_of(doc, chance))
        with suppress(nnsim.NnsimError):
            doc = edit(doc)
        with np.errstate(all="ignore"):
            finish(survey(doc))
            doc = trained_once(doc) if can_train(doc) else doc
        assert encode(decode(saved := encode(doc))) == saved


def test_a_residual_link_that_no_longer_fits_leaves_the_pictures_live():
    doc = nnsim.load(DOCUMENTS[0].parents[1] / "parts" / "deep.nnsim")
    doc = neurons.delete(doc, Selection(frozenset(doc.layer_by_id["h2"].keys[:1])))
    assert (can_train(doc), np.isfinite(finish(survey(doc)).outputs).all()) == (False, True)


def test_collapsing_leaves_attention_and_its_links_alone():
    assert collapse.linear_neurons(nnsim.load(DOCUMENTS[0].parents[1] / "parts" / "block.nnsim")) == []


def test_a_decay_that_overshoots_stops_while_the_weights_can_still_be_saved():
    doc = nnsim.load(DOCUMENTS[0].parents[1] / "parts" / "deep.nnsim")
    result = nnsim.train(doc, updates=200, learning_rate=1e9, patience=None)
    assert result.status == "diverged"
    assert encode(decode(saved := encode(result.document))) == saved
