"""Documents as format 1 saved them, one of each kind. These files never change, and every version opens them whole."""

import json
from pathlib import Path

import pytest

import nnsim
from nnsim.model.file.writing import encode

FOLDER = Path(__file__).parents[1] / "fixtures" / "format-1"
LOSSES = json.loads((FOLDER / "losses.json").read_text())  # as each was saved, and after nine more updates


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.nnsim")), ids=lambda path: path.stem)
def test_saving_it_again_keeps_every_value(path):
    assert holds(json.loads(encode(nnsim.load(path))), json.loads(path.read_bytes()))


@pytest.mark.parametrize("name", LOSSES)
def test_it_computes_and_trains_on_as_it_did(name):
    document = nnsim.load(FOLDER / f"{name}.nnsim")
    assert [nnsim.train(document, updates=count).train_loss for count in (0, 9)] == pytest.approx(
        LOSSES[name], rel=1e-6
    )
