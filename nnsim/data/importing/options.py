"""How a file is to be read. What is left as None is worked out from the file."""

from collections.abc import Callable
from dataclasses import dataclass

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "tabs": "\t", "bar": "|", "blanks": " "}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows Western",
    "cp1250": "Windows Central European",
    "cp1251": "Windows Cyrillic",
    "gb18030": "Chinese (GB)",
    "big5": "Chinese (Big5)",
    "cp932": "Japanese",
    "cp949": "Korean",
}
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

    overruled: frozenset[str] = frozenset()  # the keys of the guesses that are to go the other way

    def turns(self, key: str, guess: bool) -> bool:
        """`guess`, unless it is overruled."""
        return guess != (key in self.overruled)


@dataclass(frozen=True)
class Guess:
    """Something that was decided about a file, as it is said to the user."""

    text: str
    key: str = ""  # by which it is overruled, if it has no control of its own
    otherwise: str = ""  # what overruling it does
