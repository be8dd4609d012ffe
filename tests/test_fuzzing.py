"""Damaged documents and tables. Each must give a result, or an error of our own."""

import json
import os
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from builders import garden
from workbooks import WRITERS

import nnsim
from nnsim import NnsimError
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.engine.scores import finish
from nnsim.engine.survey import survey
from nnsim.model.edits.fitting_network import network_for
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode
from nnsim.model.problems import can_train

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
