"""How a file is to be read. What is left as None is worked out from the file."""

from collections.abc import Callable
from dataclasses import dataclass

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "tabs": "\t", "bar": "|", "blanks": " "}
ENCODINGS = ("utf_8", "utf_16", "cp1252")
DECIMAL_MARKS = ("point", "comma")

# Told how far the work has got, from 0 to 1. It may raise, to cancel.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """For when nobody is waiting."""


@dataclass(frozen=True)
class Options:
    separator: str | None = None  # a name in SEPARATORS. With "tabs" and "blanks", a run of them counts as one.
    header: bool | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
