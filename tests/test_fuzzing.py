"""Damaged documents and tables. Each must give a result, or an error of our own."""

import gzip
import io
import json
import os
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from builders import garden
from PIL import Image
from workbooks import WRITERS

import nnsim
from nnsim import NnsimError
from nnsim.api.marking import mark
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.data.importing.reading import Reading, import_file
from nnsim.engine.scores import finish
from nnsim.engine.survey import survey
from nnsim.explain.questions import signed
from nnsim.model.edits import homework
from nnsim.model.edits.fitting_network import network_for
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.problems import can_train
from nnsim.model.settings import Student

ROUNDS = int(os.environ.get("NNSIM_FUZZ_ROUNDS", "60"))
DOCUMENTS = sorted(Path(__file__).parent.glob("fixtures/*/*.nnsim"))
ODD_VALUES = [
    None,
    True,
    0,
    1,
    -1,
    2,
    3,
    0.5,
    1e308,
    -1e308,
    5e-324,
    2**31,
    2**63,
    10**30,
    10**400,
    "",
    "x",
    "y",
    "\ud800",
]
ODD_VALUES += [
    [],
    [[]],
    [None],
    [0],
    [[0]],
    [1, 1, 1],
    [[1, 2], [3]],
    {},
    "input",
    "output",
    "softmax",
    "max_pool",
    "all",
]
ODD_VALUES += [{"shape": shape, "type": "uint8", "base64": ""} for shape in ([10**15, 0], [10**9, 10**9], [0, 2], [])]
ODD_BYTES = [
    *(bytes([byte]) for byte in b',;\t"\n\r #-.e\0\xff'),
    b"1e999",
    b"NA",
    b"nan",
    b"1e308",
    b"\xef\xbb\xbf",
    b"9" * 400,
]


def places(value):
    """Every container and key in it, with only the start of long lists."""
    keys = list(value) if isinstance(value, dict) else range(min(len(value), 3)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def with_odd_values(content, dice):
    tree = json.loads(content)
    for _ in range(dice.choice([1, 1, 2, 3])):
        (holder, key), (other, other_key) = dice.choices(list(places(tree)), k=2)
        change = dice.randrange(6)
        if change == 0:
            del holder[key]
        elif change == 1 and isinstance(holder, list):
            holder.append(json.loads(json.dumps(holder[key])))
        elif change == 2 and isinstance(holder, dict) and isinstance(other, dict):
            holder[other_key] = json.loads(json.dumps(other[other_key]))
        else:
            holder[key] = json.loads(json.dumps(dice.choice(ODD_VALUES)))
    return json.dumps(tree).encode()


def with_odd_bytes(content, dice):
    for _ in range(dice.choice([1, 2, 5, 30])):
        place = dice.randrange(min(len(content), dice.choice([80, len(content)])) + 1)
        put = dice.choice([b"", dice.choice(ODD_BYTES), dice.randbytes(1), content[place // 2 :][:40]])
        content = content[:place] + put + content[place + dice.choice([0, 1, 1, len(put), 20]) :]
    return content[: dice.randrange(len(content) + 1)] if dice.random() < 0.15 else content


def use(document):
    """What opens can be drawn, trained and saved again."""
    assert encode(decode(encode(document))) == encode(document)
    with np.errstate(all="ignore"):
        finish(survey(document))
    if can_train(document):
        assert nnsim.train(document, updates=1).updates >= document.progress.updates


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.stem)
def test_damaged_documents(path):
    for seed in range(ROUNDS):
        damage = with_odd_values if seed % 4 else with_odd_bytes
        try:
            document = decode(damage(path.read_bytes(), random.Random(seed)))
        except NnsimError:
            continue
        with suppress(nnsim.errors.DivergedError):
            use(document)


@pytest.mark.parametrize("kind", ["utf-8", "utf-16", "semicolons", *WRITERS])
def test_damaged_tables(kind):
    text = "\n".join(garden().splitlines()[:30])
    if kind in WRITERS:
        clean = WRITERS[kind]({"Sheet": [line.split(",") for line in text.splitlines()]})
    else:
        clean = text.replace(",", ";").replace(".", ",").encode() if kind == "semicolons" else text.encode(kind)
    for seed in range(ROUNDS):
        try:
            plan = read_plan(with_odd_bytes(clean, random.Random(seed)), Options())
            document = network_for(prepare(plan, "table").table, "table")
        except NnsimError:
            continue
        use(document)


def other_files():
    random_ = np.random.default_rng(0)
    table, rows = garden(30).encode(), random_.normal(size=(30, 3)).round(2)
    arff = "@relation r\n@attribute a numeric\n@attribute b real\n@attribute c {p,q}\n@data\n"
    arff += "".join(f"{a},{b},{'pq'[int(c > 0)]}\n" for a, b, c in rows)
    np.save(array := io.BytesIO(), rows)
    np.savez(arrays := io.BytesIO(), x=rows, y=np.arange(30) % 2)
    with zipfile.ZipFile(pictures := io.BytesIO(), "w") as archive:
        for number in range(8):
            with archive.open(f"{'ab'[number % 2]}/{number}.png", "w") as file:
                Image.fromarray(random_.integers(255, size=(6, 6), dtype=np.uint8)).save(file, "PNG")
    return {
        "table.arff": arff.encode(),
        "table.libsvm": "".join(f"{int(c > 0)} 1:{a} 3:{b}\n" for a, b, c in rows).encode(),
        "table.npy": array.getvalue(),
        "table.npz": arrays.getvalue(),
        "table.csv.gz": gzip.compress(table, mtime=0),
        "dated.csv": "".join(
            ["day,sales\n", *(f"2024-01-{n + 1:02},{a}\n" for n, a in enumerate(rows[:, 0]))]
        ).encode(),
        "pictures.zip": pictures.getvalue(),
        "story.txt": b"The cat sat on the mat, and then it slept. The dog ran to the old door.\n" * 6,
    }


@pytest.mark.parametrize("name", other_files())
def test_damaged_files_of_the_other_kinds(name, tmp_path):
    clean, path = other_files()[name], tmp_path / name
    for seed in range(ROUNDS // 2):
        path.write_bytes(with_odd_bytes(clean, random.Random(seed)) if seed else clean)
        try:
            document = network_for(import_file(path, Reading())[0].table, "table")
        except NnsimError:
            assert seed, "the clean file must be read"
            continue
        use(document)


def test_a_damaged_hand_in_is_marked_or_named(tmp_path):
    master = nnsim.load("homework")
    clean = encode(homework.handed_in(signed(homework.handed_out(master), Student("Ada", "1"))))
    for seed in range(ROUNDS):
        damage = with_odd_values if seed % 4 else with_odd_bytes
        (tmp_path / f"{seed}.nnsim").write_bytes(damage(clean, random.Random(seed)))
    listed = [Path(each.file).stem for each in mark(master, [tmp_path]).students]
    assert sorted(listed) == sorted(map(str, range(ROUNDS)))
