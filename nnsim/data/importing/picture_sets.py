"""Many pictures from a user: a folder, a zip, IDX files or NumPy arrays."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np

from nnsim import limits
from nnsim.data.importing.columns import MOST_CLASSES
from nnsim.data.importing.containers import is_folder, is_hidden, read_content, unpacking
from nnsim.data.importing.declared import arrays_in, examples_in
from nnsim.data.importing.idx import is_idx, read_idx
from nnsim.data.importing.images import fitted_pixels, is_image, open_image
from nnsim.data.importing.imported import Imported
from nnsim.data.importing.options import Guess, Options, Progress, unwatched
from nnsim.data.importing.picture_classes import left_out, sort_pictures
from nnsim.data.pictures import SIDE, as_bytes, picture_table
from nnsim.data.splitting import split_as, split_at_random
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.text import listed

Files = dict[PurePosixPath, Callable[[], Path | IO[bytes]]]  # each one's name within the set, and the way to open it

TEST_SHARE = 0.2
_MOST_FILES = 4 * limits.PICTURES


def holds_pictures(path: Path) -> bool:
    if path.is_dir() or is_idx(path):
        return True
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with files_in(path) as files:
            return sum(is_image(name.name) for name in files) > 1
    return path.suffix.lower() == ".npz" and _has_stacks(path)


def _has_stacks(path: Path) -> bool:
    """Whether an array has more than rows and columns, which its header tells."""
    if not zipfile.is_zipfile(path):
        return False
    with unpacking(), zipfile.ZipFile(path) as archive:
        heads = [archive.open(name).read(256) for name in archive.namelist()]
    return any(re.search(rb"'shape': \(\d+, \d+, \d", head) for head in heads)


@contextmanager
def files_in(path: Path) -> Iterator[Files]:
    """Of a folder, however deep, or of a zip. Nothing is unpacked to the disk."""
    files: Files = {}
    if path.is_dir():
        for folder, inner, names in os.walk(path, followlinks=True):
            within = PurePosixPath(Path(folder).relative_to(path).as_posix())
            inner[:] = [name for name in inner if not is_hidden(PurePosixPath(name)) and len(within.parts) < 8]
            files |= {within / name: partial(Path, folder, name) for name in names}
            _check_count(len(files))
        yield _visible(files)
        return
    with unpacking(), zipfile.ZipFile(path) as archive:
        _check_count(len(archive.infolist()))
        members = (each for each in archive.infolist() if not is_folder(each))
        yield _visible(
            {PurePosixPath(each.filename.replace("\\", "/")): partial(_unpacked, archive, each) for each in members}
        )


def _visible(files: Files) -> Files:
    return {name: files[name] for name in sorted(files) if not is_hidden(name)}


def _check_count(files: int) -> None:
    if files > _MOST_FILES:
        raise NnsimError(f"It holds more than {_MOST_FILES:,} files.")


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    return io.BytesIO(archive.read(member) if member.file_size <= limits.PICTURE_BYTES else b"")


def read_pictures(path: Path, options: Options, progress: Progress = unwatched) -> Imported:
    """Any test pictures are the ones that the files set aside. `with_test_share` draws others."""
    try:
        folder = path.parent if is_idx(path) else path
        if folder.is_dir() and (idx := sorted(each for each in folder.iterdir() if is_idx(each) and each.is_file())):
            found = Imported(read_idx(idx, progress), [])
        elif path.suffix.lower() == ".npz" and path.is_file():
            found = _from_arrays(arrays_in(read_content(path)))
        else:
            with files_in(path) as files:
                found = _from_files(files, options, progress)
    except OSError as error:
        raise NnsimError(f"Cannot read it: {error.strerror}.") from None
    table = found.table
    assert table.image
    form = Guess(f"read as {table.image[1]}×{table.image[2]} {'grey' if table.image[0] == 1 else 'colour'} pictures")
    untrained = [name for n, name in enumerate(table.classes) if n not in table.labels()[~table.test]]
    lacking = [Guess(f"no training picture is of {listed(untrained, last='or')}")] if untrained else []
    return Imported(replace(table, label=folder.resolve().name), [form, *found.guesses, *lacking])


def is_unlabelled(path: Path) -> bool:
    """Whether it is a folder or a zip of pictures whose classes nothing tells."""
    if not (path.is_dir() or path.suffix.lower() == ".zip"):
        return False
    with files_in(path) as files:
        paths = [name for name in files if is_image(name.name)]
    return bool(paths) and not any(sort_pictures(paths, Options()).classes)


def with_test_share(found: Imported, share: float = TEST_SHARE, seed: int = 0) -> Imported:
    return found if found.table.test.any() else replace(found, table=split_at_random(found.table, share, seed))


def _from_files(files: Files, options: Options, progress: Progress) -> Imported:
    paths = [name for name in files if is_image(name.name)]
    if not 2 <= len(paths) <= limits.PICTURES:
        raise NnsimError(f"It needs 2 to {limits.PICTURES:,} images, in subfolders by class, and has {len(paths):,}.")
    sorting = sort_pictures(paths, options)
    if not any(sorting.classes):
        raise NnsimError("Nothing tells its pictures' classes. Put each class in a subfolder, or in the files' names.")
    images, kept, unread = np.empty((len(paths), 3, SIDE, SIDE), np.uint8), list[int](), []
    for place in (place for place, name in enumerate(sorting.classes) if name):
        progress(place / len(paths))
        try:
            images[len(kept)] = fitted_pixels(open_image(files[paths[place]](), SIDE, SIDE), 3, SIDE, SIDE)
            kept.append(place)
        except NnsimError:
            unread.append(paths[place])
    others = [name for name in files if not is_image(name.name)]
    guesses = [*sorting.guesses, *left_out("as damaged", unread), *left_out("as no images", others)]
    guesses += left_out(
        "for want of a class", [path for path, name in zip(paths, sorting.classes, strict=True) if not name]
    )
    if empty := {name.parent for name in (*others, *unread)} - {each for n in kept for each in paths[n].parents}:
        guesses.append(Guess(f"no picture could be read in {listed(sorted(map(str, empty)), 12)}"))
    names, images = [sorting.classes[place] for place in kept], images[: len(kept)]
    keys = [name if len(name) == 1 else name.casefold() for name in names]  # A and a are two letters
    table = _labelled(images[:, :1] if (np.ptp(images, axis=1) <= 2).all() else images, keys, names)
    return Imported(table if sorting.test is None else split_as(table, np.array(sorting.test)[kept]), guesses)


def _labelled(images: Array, keys: Array | list[str], names: list[str]) -> Table:
    _, first, labels = np.unique(keys, return_index=True, return_inverse=True)
    if not 2 <= len(first) <= MOST_CLASSES:
        raise NnsimError(f"It needs pictures of 2 to {MOST_CLASSES:,} classes, and has {len(first):,}.")
    return picture_table(images, labels, [names[index] for index in first])


def _from_arrays(arrays: dict[str, Array]) -> Imported:
    joined, target, test = examples_in(arrays)
    images = max(joined.values(), key=lambda array: array.ndim)
    images = images[:, None] if images.ndim == 3 else images
    images = images.transpose(0, 3, 1, 2) if images.ndim == 4 and images.shape[3] in (1, 3) else images
    if (
        images.ndim != 4
        or images.shape[1] not in (1, 3)
        or images.dtype.kind not in "biuf"
        or not np.isfinite(images).all()
    ):
        raise NnsimError(
            f"An array of {' × '.join(map(str, images.shape))} is neither a table nor a stack of pictures."
        )
    if images[0].size > limits.NEURONS_IN_LAYER or len(images) > limits.PICTURES:
        raise NnsimError(f"The limit is {limits.PICTURES:,} pictures of {limits.NEURONS_IN_LAYER:,} values each.")
    if target is None:
        raise NnsimError("It has pictures, but no array of their labels, such as y.")
    labels = joined[target].reshape(len(images), -1)
    labels = labels[:, 0] if labels.shape[1] == 1 else labels.argmax(axis=1)
    names = [f"{label:g}" if isinstance(label, float) else str(label) for label in labels.tolist()]
    table = _labelled(as_bytes(images - min(images.min(), 0)), labels, names)
    own = [] if test is None else [Guess("the test pictures are those of its test arrays")]
    return Imported(table if test is None else split_as(table, test), own)
