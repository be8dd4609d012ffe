"""Keeping what a run has learned, whatever happens while it trains."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from threading import Event

import click

from nnsim import api
from nnsim.explain.contents import in_document
from nnsim.model.document import Document
from nnsim.model.file.replacing import Stamp, stamp_of


@contextmanager
def stopping_gently() -> Iterator[Callable[[], bool]]:
    """Ctrl+C, a plain kill and a closed terminal only ask for a stop. It gives a function that says if one has."""
    asked = Event()
    numbers = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
    handlers = {number: signal.signal(number, lambda *_: asked.set()) for number in heeded}
    try:
        yield asked.is_set
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def save_run(document: Document, output: Path, stamp: Stamp) -> None:
    """`stamp` is the output's from before the run. What was saved there meanwhile is not erased."""
    remark = in_document(document)
    if stamp_of(output) not in (stamp, None):
        remark = f"Another program saved {output} during the run, and that is left as it is. {remark}"
        output = next(path for n in count(2) if not (path := output.with_stem(f"{output.stem} {n}")).exists())
    api.save(document, output)
    if remark:
        click.echo(f"Saved {output}. {remark}".strip(), err=True)
