"""Pictures from users: one image, a folder with a subfolder for each class, or MNIST's IDX files."""

import gzip
import math
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nnsim import limits
from nnsim.data.importing.columns import MOST_CATEGORIES
from nnsim.data.importing.options import Progress, unwatched
from nnsim.data.paper import ink_of, is_on_black, like_the_pictures
from nnsim.data.pictures import SIDE, picture_table
from nnsim.data.splitting import split_as, split_at_random
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.text import counted

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")
_TEST_SHARE = 0.2


def is_idx(path: Path) -> bool:
    return "idx" in path.name.lower() and "ubyte" in path.name.lower()


def holds_pictures(path: Path) -> bool:
    return path.is_dir() or is_idx(path)


def _opened(path: Path, height: int, width: int) -> "Image":
    """Upright, and on white where it is transparent. It may be shrunk, but stays well above that size."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=["PNG", "JPEG"]) as file:
            file.draft("RGB", (8 * width, 8 * height))
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I"):  # 16 bits of grey, which a plain conversion would clip to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            return image.convert("RGB")
    except FileNotFoundError:
        raise NnsimError(f"There is no file {path}.") from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise NnsimError(f"{path.name} is not a PNG or JPEG image that can be read.") from None


def _fitted(image: "Image", maps: int, height: int, width: int) -> Array:
    """(maps, height, width), cut to that shape from its middle."""
    from PIL import Image, ImageOps

    image = ImageOps.fit(image, (width, height), Image.Resampling.LANCZOS).convert("L" if maps == 1 else "RGB")
    return np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)


def read_image(path: Path, table: Table, shape: tuple[int, int, int]) -> Array:
    """As a row of `table`. Ink on paper is turned to light on dark, if that is how the table's pictures are."""
    maps, height, width = shape
    if maps not in (1, 3):
        raise NnsimError(f"An image has 1 or 3 maps, and this network takes {maps}.")
    image = _opened(path, height, width)
    ink = ink_of(image) if table.image == shape and is_on_black(table) else None
    pixels = _fitted(image, *shape).astype(float).ravel() if ink is None else like_the_pictures(ink, table)
    return pixels if table.in_bytes else pixels / 255


def read_pictures(path: Path, seed: int = 0, progress: Progress = unwatched) -> tuple[Table, str]:
    """The table, and a sentence that says what was found."""
    try:
        folder = path if path.is_dir() else path.parent
        idx_files = sorted(each for each in folder.iterdir() if is_idx(each) and each.is_file())
        table, skipped = (_from_idx(idx_files, progress), 0) if idx_files else _from_folders(folder, progress)
    except OSError as error:
        raise NnsimError(f"Cannot read it: {error.strerror}.") from None
    if not table.test.any():
        table = split_at_random(table, _TEST_SHARE, seed)
    table = replace(table, label=folder.resolve().name)
    assert table.image
    form = f"{table.image[1]}×{table.image[2]} {'grey' if table.image[0] == 1 else 'colour'}"
    found = f"{counted(len(table), 'picture')} in {len(table.classes)} classes, as {form}"
    return table, found + (f"; {counted(skipped, 'other file')} skipped." if skipped else ".")


def _visible(folder: Path) -> Iterator[Path]:
    return (each for each in sorted(folder.iterdir()) if not each.name.startswith((".", "__MACOSX")))


def _from_folders(folder: Path, progress: Progress) -> tuple[Table, int]:
    """Subfolders that differ only in letter case are one class."""
    candidates, skipped = [], sum(each.is_file() for each in _visible(folder))
    for subfolder in (each for each in _visible(folder) if each.is_dir()):
        inside = list(_visible(subfolder))
        own = [each for each in inside if each.suffix.lower() in IMAGE_SUFFIXES]
        candidates += [(subfolder.name.strip(), each) for each in own]
        skipped += len(inside) - len(own)
        if len(candidates) > limits.PICTURES:
            raise NnsimError(f"It holds more than {limits.PICTURES:,} images.")
    images, names = np.empty((len(candidates), 3, SIDE, SIDE), np.uint8), list[str]()
    for count, (name, file) in enumerate(candidates):
        progress(count / len(candidates))
        try:
            images[len(names)] = _fitted(_opened(file, SIDE, SIDE), 3, SIDE, SIDE)
            names.append(name)
        except NnsimError:
            skipped += 1
    keys, first, labels = np.unique([name.casefold() for name in names], return_index=True, return_inverse=True)
    if not 2 <= len(keys) <= MOST_CATEGORIES:
        raise NnsimError(
            f"It needs 2 to {MOST_CATEGORIES} subfolders of PNG or JPEG images, one a class, and has {len(keys)}."
        )
    images = images[: len(names)]
    grey = (np.ptp(images, axis=1) <= 2).all()
    return picture_table(images[:, :1] if grey else images, labels, [names[index] for index in first]), skipped


def _idx_array(path: Path) -> Array:
    """Bytes 0, 0, 8 and the number of dimensions; each dimension's size; then the values."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            magic = file.read(4)
            if magic[:3] != b"\0\0\x08" or magic[3:] not in (b"\x01", b"\x03"):
                raise ValueError
            shape = tuple(np.frombuffer(file.read(4 * magic[3]), ">u4").tolist())
            if math.prod(shape) > limits.PICTURE_BYTES or math.prod(shape[1:]) > limits.NEURONS_IN_LAYER:
                raise NnsimError(f"{path.name} holds {' × '.join(map(str, shape))} values, which is too many.")
            return np.frombuffer(file.read(math.prod(shape)), np.uint8).reshape(shape)
    except NnsimError:
        raise
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error):
        raise NnsimError(f"{path.name} is not a whole IDX file of bytes.") from None


def _from_idx(paths: list[Path], progress: Progress) -> Table:
    """Images are paired with labels by their names. Those called t10k or test are the test pictures."""
    parts: dict[str, dict[int, Array]] = {}
    for count, path in enumerate(paths):
        progress(count / len(paths))
        array = _idx_array(path)
        parts.setdefault(path.name.lower().partition("images")[0].partition("labels")[0], {})[array.ndim] = array
    for name, pair in parts.items():
        if len(pair) < 2 or len(pair[1]) != len(pair[3]) or not len(pair[1]):
            raise NnsimError(f"The folder needs a file of {name}images and one of as many {name}labels.")
    if len({pair[3].shape[1:] for pair in parts.values()}) > 1:
        raise NnsimError("The IDX files hold pictures of different sizes.")
    classes, labels = np.unique(np.concatenate([pair[1] for pair in parts.values()]), return_inverse=True)
    if len(classes) < 2:
        raise NnsimError("The labels are all the same.")
    table = picture_table(
        np.concatenate([pair[3] for pair in parts.values()])[:, None], labels, list(map(str, classes))
    )
    test = np.concatenate([np.full(len(pair[1]), "t10k" in name or "test" in name) for name, pair in parts.items()])
    return table if test.all() else split_as(table, test)
