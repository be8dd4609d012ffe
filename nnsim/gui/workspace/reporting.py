"""Handing on an error that nobody expected, without stopping."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


def report(error: BaseException) -> None:
    sys.excepthook(type(error), error, error.__traceback__)


@contextmanager
def reporting() -> Iterator[None]:
    """For work whose failure must not stop what comes after it."""
    try:
        yield
    except Exception as error:
        report(error)
