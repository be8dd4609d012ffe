"""The worked table, and networks for other programs."""

from collections.abc import Iterator
from itertools import islice

from threadpoolctl import ThreadpoolController

from nnsim import limits
from nnsim.api.documents import Source, subject
from nnsim.engine.overflow import explain_overflow
from nnsim.engine.scores import finish
from nnsim.engine.trainer import Trainer, trace_slices, updates_until
from nnsim.errors import DivergedError, require
from nnsim.explain.worked_table import Cell, WorkedTable, csv_file
from nnsim.model.document import Document

_USUAL_TRACE = 100
_WIDEST_EXPORT = 2000


def trace(source: Source, *, updates: int | None = None) -> Iterator[list[Cell]]:
    """The worked table: a header, then a row for each example presented.

    It covers that many updates, or else the run up to the document's `epochs`, but at most 100 updates of it.
    It ends early if training does.
    """
    document = subject(source)
    _require_columns(document, limits.TRACED_WEIGHTS, "It")
    trainer, table = Trainer(document), WorkedTable(document)
    if updates is None:
        updates = min(_USUAL_TRACE, updates_until(document, document.training.epochs) or _USUAL_TRACE)

    def rows() -> Iterator[list[Cell]]:
        yield list(table.header)
        threads = ThreadpoolController()
        for _ in range(updates):
            with threads.limit(limits=1, user_api="blas"):
                record = trainer.traced_update()
            if record.ending == "diverged":
                raise DivergedError(finish(explain_overflow(record.before)).message)
            for part in trace_slices(record):
                yield from table.rows(part)
            if record.ending:
                return

    return rows()


def _require_columns(document: Document, most: int, what: str) -> None:
    weights = document.present_count
    require(
        weights <= most, f"The worked table has a column for each of {weights:,} parameters. {what} can have {most:,}."
    )


def table_rows(document: Document, updates: int | None) -> list[list[Cell]]:
    """The worked table, if it is of a size to print."""
    _require_columns(document, _WIDEST_EXPORT, "An export")
    rows = trace(document, updates=updates)
    return list(islice(rows, 1 + _USUAL_TRACE) if updates is None else rows)


def table_file(document: Document, rows: list[list[Cell]], suffix: str) -> bytes:
    if suffix == ".tex":
        from nnsim.export.latex_table import latex_source  # the exporters would lengthen every launch

        return latex_source(rows, document.title, document.view.decimals).encode()
    return csv_file(rows)


def model_file(document: Document, suffix: str) -> bytes:
    from nnsim.export.onnx_model import onnx_bytes
    from nnsim.export.torch_script import torch_source

    return onnx_bytes(document) if suffix == ".onnx" else torch_source(document).encode()
