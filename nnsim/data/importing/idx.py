"""MNIST's IDX files."""

import gzip
import math
import zlib
from pathlib import Path

import numpy as np

from nnsim import limits
from nnsim.data.importing.options import Progress
from nnsim.data.pictures import picture_table
from nnsim.data.splitting import split_as
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.maths import Array


def is_idx(path: Path) -> bool:
    return "idx" in path.name.lower() and "ubyte" in path.name.lower()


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


def read_idx(paths: list[Path], progress: Progress) -> Table:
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
