import json
import os

import pytest
from builders import layered, layered_keys, values

import nnsim
from nnsim import NnsimError, limits
from nnsim.data import points
from nnsim.model.edits import data, neurons, pages
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.lessons import lesson_names


def changed(path, value):
    keys = {"nnsim": 1, **layered_keys([2, 2, 1], data={"inputs": [[0, 1], [1, 1]], "targets": [[0], [1]]})}
    place = keys
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    return json.dumps(keys).encode()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"[1, 2]", "not an nnsim file"),
        (b'{"nnsim": 1,\n "title": }', "line 2, column 11"),
        (b'{"nnsim": 1, "title": "a", "title": "b"}', "“title” is given twice"),
        (b'{"nnsim": 1, "title": "caf\xe9"}', "not UTF-8"),
        (b"[" * 200_000, "nested too deeply"),
        (changed(["nnsim"], 2), "newer nnsim"),
        (changed(["training", "learning_rat"], 1), "training: .*unknown field `learning_rat`"),
        (changed(["training", "learning_rate"], float("nan")), "NaN is not a finite"),
        (changed(["training", "batch"], 0), "training: The batch"),
        (changed(["training", "loss"], "mse"), "no loss “mse”.*half_squared"),
        (changed(["layers", 1, "activation"], "sigmoid"), "layer “h1”: .*“sigmoid”.*logistic"),
        (changed(["layers", 1, "bias"], [1]), "layer “h1”: “bias” lists 1, but should list 2"),
        (changed(["layers", 1, "shape"], [2_000_000_000]), "limit is 4,096"),
        (changed(["layers", 1, "id"], "x"), "same id"),
        (changed(["connections", 0, "to"], "z"), "no layer “z”"),
        (changed(["connections", 1, "to"], "x"), "into an input"),
        (changed(["connections", 1, "to"], "h1"), "loop"),
        (changed(["connections", 0, "weights"], [[1, 2], [3]]), "“x” → “h1”: Row 2 of “weights” has 1 number"),
        (changed(["connections", 0, "weights"], [[1, "2"], [3, 4]]), r"connections\[0\].weights\[0\]\[1\]"),
        (changed(["data", "targets"], [[0]]), "data: “targets” has 1 row"),
        (changed(["data"], {"name": "spiral"}), "no data set “spiral”"),
        (changed(["data"], {"name": "circle", "size": 10**9}), "size must be"),
        (changed(["progress"], {"offset": 2}), "progress: “offset”"),
        (
            changed(["data", "inputs"], {"shape": [10**9, 2], "type": "uint8", "base64": "AAAA"}),
            "data: “inputs” is damaged",
        ),
        (changed(["connections", 0, "weights"], {"shape": [10**9, 2], "type": "uint8", "base64": ""}), "shape 2 × 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_name_place_and_cause(tmp_path, content, message):
    (tmp_path / "bad.nnsim").write_bytes(content)
    with pytest.raises(NnsimError, match=f"bad.nnsim: .*{message}"):
        nnsim.load(tmp_path / "bad.nnsim")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_opens(encoding):
    clean = encode(nnsim.load("penguins"))
    assert encode(decode(clean.decode().replace("\n", "\r\n").encode(encoding))) == clean


@pytest.mark.parametrize("name", lesson_names())
def test_only_the_large_lessons_are_trained_and_all_save_whole(name):
    doc = nnsim.load(name)
    assert (doc.progress.updates > 0) == (name in ("lenet5", "next-word", "sentiment", "captions"))
    assert encode(decode(encode(doc))) == encode(doc)


def test_edited_points_keep_their_split_classes_and_scaling():
    doc = nnsim.load("penguins")
    edited = data.change_points(doc, lambda table: points.erase_points(table, [0]))
    reopened = decode(encode(edited))
    assert nnsim.predict(reopened, [40, 18, 190, 3800]) == nnsim.predict(doc, [40, 18, 190, 3800])
    assert reopened.data.table.test.tolist() == doc.data.table.test[1:].tolist()


def test_any_name_survives_saving():
    doc, name = layered([2, 1]), '<b>"x"</b>\n=1+1 神经元'
    assert decode(encode(neurons.rename(doc, 0, name))).neuron(0).name == name


def test_weights_left_out_come_from_the_seed():
    assert values(layered([2, 2, 1], seed=4)) == values(layered([2, 2, 1], seed=4)) != values(layered([2, 2, 1]))


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "work.nnsim"
    nnsim.save(nnsim.load("circle"), path)
    before = path.read_bytes()

    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(NnsimError, match="No space left"):
        nnsim.save(nnsim.load("spirals"), path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_pages_cannot_add_up_to_more_than_the_limit_in_a_file_or_in_the_editor(monkeypatch):
    monkeypatch.setattr(limits, "LESSON_BYTES", 700_000)
    page = layered_keys([2, 100, 100, 1])
    with pytest.raises(NnsimError, match=r"page 4: .*more than the limit"):
        decode(json.dumps({"nnsim": 1, **page, "pages": [{}, *[{"document": page}] * 199]}).encode())
    lesson = decode(json.dumps({"nnsim": 1, **page, "pages": [{}, {"document": page}]}).encode())
    with pytest.raises(NnsimError, match="more than the limit"):
        pages.add_page(lesson, ())
    with pytest.raises(NnsimError, match="A page can have 20,000"):
        pages.rewrite_page(lesson, text="x" * 20_001)


def test_the_editor_refuses_what_the_file_does():
    doc = layered([2, 3000, 2, 1])
    with pytest.raises(NnsimError, match="limit is 4,096"):
        neurons.resize(doc, doc.layers[2].keys, 2_000_000_000)
    with pytest.raises(NnsimError, match="limit is 5,000,000"):
        neurons.resize(doc, doc.layers[2].keys, 3000)
