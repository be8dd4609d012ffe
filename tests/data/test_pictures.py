import gzip
import struct

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

import nnsim
from nnsim.data.importing.images import read_image
from nnsim.data.importing.options import Options
from nnsim.data.importing.picture_sets import read_pictures
from nnsim.data.sets import named_set
from nnsim.errors import NnsimError


def corner(size=(64, 64), ground="white", mode="RGB"):
    """Red in its top left quarter."""
    image = Image.new(mode, size, ground)
    image.paste("red", (0, 0, size[0] // 2, size[1] // 2))
    return image


def write_idx(path, array):
    content = struct.pack(f">I{array.ndim}I", 0x800 + array.ndim, *array.shape) + array.astype(np.uint8).tobytes()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def test_the_small_digits_are_those_of_scikit_learn():
    table, reference = named_set("digits").table(), load_digits()
    assert table.encoded(table.inputs) == pytest.approx(reference.data / 16, abs=1 / 255)
    assert np.array_equal(table.labels(), reference.target)


def test_a_folder_gives_the_same_picture_however_it_was_saved(tmp_path):
    for name in ("Cats", "dogs"):
        (tmp_path / name).mkdir()
    corner().save(tmp_path / "Cats" / "plain.png")
    corner((500, 500)).save(tmp_path / "Cats" / "LARGE.JPG", quality=95)
    corner(ground=(0, 0, 0, 0), mode="RGBA").save(tmp_path / "dogs" / "clear.png")
    corner().convert("P").save(tmp_path / "dogs" / "palette.png")
    tags = Image.Exif()
    tags[0x0112] = 6  # shown turned a quarter clockwise
    corner().rotate(90).save(tmp_path / "dogs" / "turned.jpeg", exif=tags, quality=95)
    for stray in ("notes.txt", "dogs/Thumbs.db", "dogs/broken.png", "dogs/.DS_Store"):
        (tmp_path / stray).write_text("not a picture")
    table, said = (found := read_pictures(tmp_path, Options())).table, [guess.text for guess in found.guesses]
    assert said == [
        "read as 32×32 colour pictures",
        "1 file left out as damaged: dogs/broken.png",
        "1 file left out as no images: notes.txt",
    ]
    assert (table.classes, table.labels().tolist()) == (("Cats", "dogs"), [0, 0, 1, 1, 1])
    expected = np.asarray(corner((32, 32))).transpose(2, 0, 1).ravel()
    assert np.abs(table.inputs - expected.astype(float)).mean(axis=1).max() < 4


def test_a_folder_without_classes_is_refused(tmp_path):
    corner().save(tmp_path / "alone.png")
    with pytest.raises(NnsimError, match="subfolders"):
        read_pictures(tmp_path, Options())


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_idx_files_keep_their_split(tmp_path, suffix):
    images = np.random.default_rng(0).integers(0, 256, (9, 28, 28))
    for name, rows in (("train", slice(3, 9)), ("t10k", slice(0, 3))):
        write_idx(tmp_path / f"{name}-images-idx3-ubyte{suffix}", images[rows])
        write_idx(tmp_path / f"{name}-labels-idx1-ubyte{suffix}", np.arange(9)[rows] % 3)
    table = read_pictures(path := tmp_path / f"train-images-idx3-ubyte{suffix}", Options()).table
    assert np.array_equal(table.inputs.reshape(9, 32, 32)[:, 2:30, 2:30], images)
    assert (table.labels().tolist(), table.test.tolist()) == ([0, 1, 2] * 3, [True] * 3 + [False] * 6)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(NnsimError, match="not a whole IDX file"):
        read_pictures(path, Options())


def test_ink_on_paper_is_turned_to_match_the_data(tmp_path):
    table = named_set("mnist").table()
    digit = table.inputs[0].reshape(32, 32)
    for name, pixels in (("light.png", digit), ("ink.png", 255 - digit)):
        Image.fromarray(pixels).save(tmp_path / name)
        assert np.array_equal(read_image(tmp_path / name, table, table.image), digit.ravel())


@pytest.mark.parametrize("kind", ["small", "photograph", "chalk"])
def test_digits_on_grey_paper_are_read(tmp_path, kind):
    lenet, random, right = nnsim.load("lenet5"), np.random.default_rng(0), 0
    table = lenet.data.table
    for row in np.flatnonzero(table.test)[::25]:
        ink = table.inputs[row].reshape(32, 32) / 255
        if kind == "photograph":
            ink = np.pad(np.kron(ink, np.ones((4, 4))), [random.integers(0, 90, 2) for _ in range(2)])
        paper = np.linspace(120, 170, ink.shape[1])
        pixels = (paper / 3 + 150 * ink if kind == "chalk" else paper * (1 - 0.7 * ink)) + random.normal(
            0, 3, ink.shape
        )
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "digit.jpg", quality=90)
        right += nnsim.predict(lenet, str(tmp_path / "digit.jpg")).label == table.classes[table.labels()[row]]
    assert right >= 38
