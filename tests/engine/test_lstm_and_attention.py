"""LSTM layers and transformer blocks against PyTorch's own modules, and the exports of their lessons."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from builders import document, layered_keys
from runtimes import check_onnx_sequences, executed, expected

import nnsim
from nnsim.data.passage import row_passage, typed_passage
from nnsim.engine.reading import continued, read
from nnsim.engine.scores import finish
from nnsim.engine.trainer import Trainer
from nnsim.model.blocks import transformer_blocks
from nnsim.model.edits import attention, pages
from nnsim.model.edits.data import choose_data, fit_to_data
from nnsim.model.edits.settings import with_settings
from nnsim.model.edits.weights import set_training
from nnsim.model.file.writing import encode

STEPS = np.random.default_rng(0).normal(size=(4, 2))
ONE_SEQUENCE = {"sequences": [STEPS.tolist()], "targets": [[1]]}


def by_port(doc, ends):
    return torch.tensor(np.vstack(doc.connection_by_ends[ends].weights["value"].T))


def test_the_lstm_is_pytorchs():
    keys = layered_keys([2, 3, 1], "linear", "linear", ONE_SEQUENCE, learning_rate=1)
    keys["layers"][1]["kind"] = "lstm"
    after = nnsim.train(doc := document(**keys), updates=1).document
    cell = torch.nn.LSTM(2, 3).double()
    given = {"weight_ih_l0": by_port(doc, ("x", "h1")), "weight_hh_l0": by_port(doc, ("h1", "h1"))}
    cell.load_state_dict(given | {"bias_ih_l0": torch.eye(4)[1].repeat_interleave(3), "bias_hh_l0": torch.zeros(12)})
    y = cell(torch.tensor(STEPS))[0][-1] @ torch.tensor(nnsim.weights(doc)["h1>y"])
    ((y - 1) ** 2 / 2).sum().backward()
    torch.testing.assert_close(given["weight_hh_l0"] - by_port(after, ("h1", "h1")), cell.weight_hh_l0.grad)


@pytest.mark.parametrize("causal", [True, False])
def test_a_block_is_pytorchs_encoder_layer(causal):
    doc = document(**layered_keys([2, 1], output="linear", data=ONE_SEQUENCE, learning_rate=0.01))
    doc = attention.insert_block(doc, ("x", "y"))
    (block,) = transformer_blocks(doc)
    doc = nnsim.train(with_settings(doc, {"*.causal": causal}), updates=3).document
    saved = {layer["id"]: layer for layer in json.loads(encode(doc))["layers"]}
    norm1, heads, mixing, norm2, wide, last = (layer.id for layer in block)
    state = {
        "self_attn.in_proj_weight": by_port(doc, (norm1, heads)),
        "self_attn.in_proj_bias": np.ravel(list(saved[heads]["bias"].values())),
    }
    for name, ends in {
        "self_attn.out_proj": (heads, mixing),
        "linear1": (norm2, wide),
        "linear2": (wide, last),
    }.items():
        state |= {f"{name}.weight": nnsim.weights(doc)[">".join(ends)].T, f"{name}.bias": saved[ends[1]]["bias"]}
    for name, layer in {"norm1": norm1, "norm2": norm2}.items():
        state |= {f"{name}.weight": saved[layer]["scale"], f"{name}.bias": saved[layer]["bias"]}
    peer = torch.nn.TransformerEncoderLayer(16, 2, 64, dropout=0, norm_first=True).double()
    peer.load_state_dict({name: torch.tensor(np.asarray(each)) for name, each in state.items()})
    outputs = read(doc, row_passage(doc.data.table, 0)).outputs
    mask = ~torch.ones(4, 4, dtype=bool).tril() if causal else None
    np.testing.assert_allclose(outputs[last], peer(torch.tensor(outputs[block[0].links[0]]), mask).detach(), atol=1e-10)


def test_a_text_longer_than_the_positions_uses_its_latest_window():
    doc = nnsim.load("transformer", 3)
    text = "featherstonehaughcholmondeley"
    whole, latest = (nnsim.predict(doc, each).outputs for each in (text, text[-doc.window_of_steps :]))
    assert whole == pytest.approx(latest, abs=1e-6)


def test_a_top_k_of_one_always_takes_the_likeliest():
    doc = nnsim.load("transformer", 3)
    start = typed_passage(doc.data.table, "b")
    assert {finish(continued(doc, start, 2, seed, 1)).labels for seed in range(4)} == {
        finish(continued(doc, start, 0, 0)).labels
    }


@pytest.mark.parametrize(
    ("name", "page"), [("lstm", 1), ("lstm", 5), ("attention", 1), ("attention", 4), ("transformer", 3)]
)
def test_both_exports_give_the_outputs_of_a_lesson(name, page):
    doc = nnsim.train(pages.plain(nnsim.load(name, page)), updates=5).document
    check_onnx_sequences(doc)
    example, outputs = expected(doc, 0)
    np.testing.assert_allclose(executed(doc)["predict"](example), outputs, atol=1e-4)


@pytest.mark.parametrize("data", ["adding", "sentiment"])
def test_the_gates_quick_form_in_32_bits_agrees_with_64(data):
    """On sequences of one length, and of many."""
    doc = nnsim.load(Path(__file__).parents[1] / "fixtures/parts/lstm.nnsim")
    doc = doc if data == "adding" else fit_to_data(choose_data(doc, nnsim.load(data).data.source))
    narrow, wide = (
        Trainer(set_training(doc, precision=each, clip=None)).traced_update().gradient
        for each in ("float32", "float64")
    )
    assert np.abs(narrow - wide).max() < 1e-5 * np.abs(wide).max()
