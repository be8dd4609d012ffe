"""What the commands do, as Python functions."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field, fields
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
from threadpoolctl import ThreadpoolController, threadpool_limits

from nnsim.data.importing.images import is_image, read_image
from nnsim.data.passage import passage_outputs, typed_passage
from nnsim.data.preparation import parse_inputs
from nnsim.engine.examples import Answers
from nnsim.engine.overflow import explain_overflow
from nnsim.engine.reading import captioned, read
from nnsim.engine.scores import errors_on_test, finish
from nnsim.engine.separability import find_conflict
from nnsim.engine.survey import follow
from nnsim.engine.trace import Ending
from nnsim.engine.trainer import Trainer, trace_slices, updates_until
from nnsim.errors import DivergedError, NnsimError, require
from nnsim.explain.answers import label_for
from nnsim.explain.worked_table import Cell, WorkedTable, csv_file
from nnsim.model.document import Document
from nnsim.model.edits import pages
from nnsim.model.edits.data import inputs_fit, outputs_fit
from nnsim.model.edits.weights import reseed
from nnsim.model.file.checks import at
from nnsim.model.file.reading import read_file
from nnsim.model.file.writing import write_file
from nnsim.model.lessons import read_source
from nnsim.model.problems import require_computable

Source = Document | str | Path
_REPORT_INTERVAL = 0.1
_USUAL_TRACE = 100
_WIDEST_EXPORT = 2000


@dataclass(frozen=True)
class Result:
    """A finished run. Losses are per example; every score is on the final weights."""

    document: Document = field(repr=False)
    status: Ending | Literal["limit", "not_separable", "interrupted"]
    epochs: int
    updates: int
    parameters: int
    train_loss: float | None
    test_loss: float | None
    train_accuracy: float | None
    test_accuracy: float | None
    seconds: float
    train_examples: int
    test_examples: int
    test_rmse: float | None  # in the targets' own units
    test_mae: float | None
    test_r2: float | None

    def report(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.name != "document"}


@dataclass(frozen=True)
class Prediction:
    outputs: list[float]
    label: str | None


def load(source: Source, page: int | None = None) -> Document:
    """Opens a file, or a lesson by its name: at that page, from 1, or else where it was saved."""
    document = source if isinstance(source, Document) else read_source(source)
    with at("the document" if source is document else str(source)):
        return document if page is None else pages.turn_to(document, page - 1)


def _subject(source: Source) -> Document:
    """A document as it stands, or a file's first page."""
    return pages.lifted(source if isinstance(source, Document) else load(source, 1))


def save(document: Document, path: str | Path) -> None:
    """A page that was trained by itself goes back into its lesson, if that is the file."""
    if document.lifted_from is not None and Path(path).is_file():
        with suppress(NnsimError):  # what cannot be read is no lesson
            document = pages.put_back(document, read_file(Path(path)))
    write_file(document, Path(path))


def train(
    source: Source,
    *,
    epochs: int | None = None,
    updates: int | None = None,
    seed: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    """Trains that many more epochs or updates, or else up to the document's `epochs`.

    A `seed` starts again with new weights. `on_progress` is told the updates done, and those to do in all.
    Once `should_stop` says so, the run ends with what it has learned.
    """
    require(epochs is None or updates is None, "Give epochs or updates, not both.")
    require((epochs or updates or 0) >= 0, "The number of epochs or updates cannot be negative.")
    document = _subject(source) if seed is None else reseed(_subject(source), seed)
    trainer = Trainer(document)
    if updates is None:
        updates = updates_until(document, document.training.epochs if epochs is None else trainer.epoch + epochs)
    first, ending = trainer.updates, None
    # A second thread gains little and changes the last bits.
    with threadpool_limits(1, "blas"), np.errstate(all="ignore"):
        started = time.perf_counter()
        while not (ending or should_stop()) and trainer.updates < first + updates:
            ending = trainer.run(first + updates - trainer.updates, time.perf_counter() + _REPORT_INTERVAL)
            if on_progress:
                on_progress(trainer.updates - first, updates)
        seconds = time.perf_counter() - started
        on_train, on_test = finish(trainer.scorer.scores(trainer.network))
        errors = finish(errors_on_test(trainer.document()))
    cut_short = trainer.updates < first + updates
    return Result(
        trainer.document(),
        ending or ("interrupted" if cut_short else "not_separable" if finish(find_conflict(document)) else "limit"),
        trainer.epoch,
        trainer.updates,
        document.parameter_count,
        on_train.finite_loss,
        on_test.finite_loss,
        on_train.accuracy,
        on_test.accuracy,
        seconds,
        on_train.examples,
        on_test.examples,
        *astuple(errors),
    )


def trace(source: Source, *, updates: int | None = None) -> Iterator[list[Cell]]:
    """The worked table: a header, then a row for each example presented.

    It covers that many updates, or else the run up to the document's `epochs`, but at most 100 updates of it.
    It ends early if training does.
    """
    document = _subject(source)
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


def table_rows(document: Document, updates: int | None) -> list[list[Cell]]:
    """The worked table, if it is of a size to print."""
    weights = document.present_count
    require(
        weights <= _WIDEST_EXPORT,
        f"The worked table has a column for each of {weights:,} parameters. An export can have {_WIDEST_EXPORT:,}.",
    )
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


def predict(source: Source, example: str | Sequence[float | str]) -> Prediction:
    """The outputs for one example, given in the data's own units and labels, as a list or as text with commas.

    Of a sequence, they are the last step's.
    """
    document = _subject(source)
    require_computable(document)
    require(inputs_fit(document), "The network's inputs do not match the data's.")
    table = document.data.table
    if document.has_sequences:
        return _predict_sequence(document, example if isinstance(example, str) else ", ".join(map(str, example)))
    image = document.picture.image if document.picture else None
    if image and isinstance(example, str) and is_image(example):
        values = read_image(Path(example), table, image).tolist()
    else:
        values = parse_inputs(table, example)
    with threadpool_limits(1, "blas"):
        activity = follow(document, np.array(values))
    require(np.isfinite(activity.y).all(), "The output overflows for this input.")
    label = None
    if table.task == "classes" and outputs_fit(document):
        label = table.class_names[Answers(document).labels(activity)[0]]
    return Prediction(
        (table.in_target_units(activity.y[0]) if outputs_fit(document) else activity.y[0]).tolist(), label
    )


def _predict_sequence(document: Document, example: str) -> Prediction:
    table = document.data.table
    require(outputs_fit(document), "The network's outputs do not match the data's.")
    with threadpool_limits(1, "blas"):
        if table.image:
            require(is_image(example), "The input should be the path of an image.")
            passage = captioned(document, read_image(Path(example), table, table.image))
        else:
            passage = typed_passage(table, example)
        activity = read(document, passage)
    require(np.isfinite(activity.y).all(), "The output overflows for this input.")
    return Prediction(passage_outputs(table, passage, activity.y)[-1].tolist(), label_for(document, passage, activity))
