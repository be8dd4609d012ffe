from dataclasses import replace
from itertools import pairwise

import pytest
from builders import layered, values
from hypothesis import given
from hypothesis import strategies as st

import nnsim
from nnsim.engine.scores import finish
from nnsim.engine.timeline import MOST_CHECKPOINTS, Timeline
from nnsim.engine.trainer import Trainer
from nnsim.model.edits import weights
from nnsim.model.file.writing import encode


@given(
    training=st.sampled_from([{"optimizer": "adam"}, {"momentum": 0.5, "l2": 0.1}, {"rule": "perceptron"}]),
    batch=st.integers(1, 9),
    updates=st.integers(1, 40),
)
def test_stepping_and_playing_give_identical_documents(training, batch, updates):
    doc = layered([2, 3, 1], output="step" if "rule" in training else "tanh", batch=batch, **training)
    stepped = doc
    for _ in range(updates):
        stepped = Trainer(stepped).traced_update().after
    assert encode(stepped) == encode(nnsim.train(doc, updates=updates).document)


def test_any_update_is_reached_exactly_across_edits():
    doc = layered([2, 3, 1], optimizer="adam", batch=5)
    timeline, states = Timeline.starting_at(doc), [doc]
    edits = {
        13: lambda d: weights.set_training(d, batch=3),
        20: lambda d: weights.present_next(d, int(d.data.table.test.argmin())),
    }
    for update in range(1, 50):
        doc = nnsim.train(doc, updates=1).document
        if update in edits:
            doc = edits[update](doc)
            timeline = timeline.edited(doc, "edit")
        elif update % 7 == 0:
            timeline = timeline.trained(doc)
        states.append(doc)
    assert [encode(finish(timeline.document_at(n))) for n in range(50)] == list(map(encode, states))
    traces = filter(None, timeline.traces(3))
    assert [values(next(traces).before) for _ in range(45)] == list(map(values, states[3:48]))
    for epoch in range(doc.progress.epoch + 1):
        assert timeline.start_of(epoch) == next(n for n, state in enumerate(states) if state.progress.epoch == epoch)


def test_a_million_updates_keep_few_checkpoints_evenly_and_every_edit():
    doc = layered([2, 8, 8, 1])
    timeline = Timeline.starting_at(doc)
    for updates in range(250, 1_000_001, 250):
        state = replace(doc, progress=replace(doc.progress, updates=updates))
        timeline = timeline.edited(state, "edit") if updates == 1250 else timeline.trained(state)
    counts = [checkpoint.updates for checkpoint in timeline.checkpoints]
    assert len(counts) == pytest.approx(MOST_CHECKPOINTS, abs=2)
    assert max(later - earlier for earlier, later in pairwise(counts)) <= 5000
    assert ([edit.updates for edit in timeline.edits], counts[0], counts[-1]) == ([1250], 0, 1_000_000)
