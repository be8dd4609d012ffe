"""One image from a user, in any form that Pillow reads by itself."""

import warnings
from functools import cache
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING

import numpy as np

from nnsim.data.paper import ink_of, is_on_black, like_the_pictures
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.maths import Array

if TYPE_CHECKING:
    from PIL.Image import Image

_NOT_READ = ("EPS", "WMF", "PDF", "HDF5", "BUFR", "GRIB", "MPEG")  # they need another program, or are no pictures


@cache
def _formats() -> dict[str, str]:
    from PIL import Image

    known = Image.registered_extensions()
    return {suffix: name for suffix, name in known.items() if name in Image.OPEN and name not in _NOT_READ}


def is_image(name: str) -> bool:
    return PurePath(name).suffix.lower() in _formats()


def open_image(path: Path | IO[bytes], height: int, width: int) -> "Image":
    """Upright, and on white where it is transparent. It may be shrunk, but stays well above that size."""
    from PIL import Image, ImageOps

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=list(dict.fromkeys(_formats().values()))) as file,
        ):
            file.draft("RGB", (8 * width, 8 * height))
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I"):  # 16 bits of grey, which a plain conversion would clip to white
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            return image.convert("RGB")
    except FileNotFoundError:
        raise NnsimError(f"There is no file {path}.") from None
    except Exception:  # each format fails in ways of its own
        raise NnsimError(f"{getattr(path, 'name', 'It')} is not an image that can be read.") from None


def fitted_pixels(image: "Image", maps: int, height: int, width: int) -> Array:
    """(maps, height, width), cut to that shape from its middle."""
    from PIL import Image, ImageOps

    image = ImageOps.fit(image, (width, height), Image.Resampling.LANCZOS).convert("L" if maps == 1 else "RGB")
    return np.atleast_3d(np.asarray(image)).transpose(2, 0, 1)


def read_image(path: Path | IO[bytes], table: Table, shape: tuple[int, int, int]) -> Array:
    """As a row of `table`. Ink on paper is turned to light on dark, if that is how the table's pictures are."""
    maps, height, width = shape
    if maps not in (1, 3):
        raise NnsimError(f"An image has 1 or 3 maps, and this network takes {maps}.")
    image = open_image(path, height, width)
    ink = ink_of(image) if table.image == shape and is_on_black(table) else None
    pixels = fitted_pixels(image, *shape).astype(float).ravel() if ink is None else like_the_pictures(ink, table)
    return pixels if table.in_bytes else pixels / 255
