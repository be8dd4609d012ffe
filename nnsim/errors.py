"""The errors that users are meant to see."""


class NnsimError(ValueError):
    """Bad input or a refused edit. The message names the cause in words that a user can act on."""


class DivergedError(NnsimError):
    """Training overflowed, where there is no status to say so."""
