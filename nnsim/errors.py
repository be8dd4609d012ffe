"""The errors that users are meant to see."""

from collections.abc import Collection


class NnsimError(ValueError):
    """Bad input or a refused edit. The message names the cause in words that a user can act on."""


class DivergedError(NnsimError):
    """Training overflowed, where there is no status to say so."""


class UnclearDecimalMarkError(NnsimError):
    """The user has to say which it is."""


class StrayWordError(NnsimError):
    """The user has to correct it, or take such words as gaps."""


class TooLargeError(NnsimError):
    """No other way of reading the file would help."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise NnsimError(message)


def require_known(name: str, names: Collection[str], what: str) -> None:
    require(name in names, f"There is no {what} “{name}”. There are: {', '.join(names)}.")
