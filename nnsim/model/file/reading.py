"""From the bytes of a file to a document, or to an error that names the place and the cause."""

import json
import math
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from nnsim import limits
from nnsim.data.source import Data
from nnsim.errors import NnsimError, require
from nnsim.model.cells import IN_FILES, STATE_ROWS, Clock
from nnsim.model.document import HISTORY_COLUMNS, Best, Document, Page, Progress, Run
from nnsim.model.edits import layout, validation
from nnsim.model.edits.pages import check_memory, owner, start_of
from nnsim.model.edits.regroup import LETTERS, check_size
from nnsim.model.edits.runs import check_runs
from nnsim.model.file.checks import at, matrix
from nnsim.model.file.connections import own_loops, read_connections, read_windows
from nnsim.model.file.data_section import after_training_on, read_data
from nnsim.model.file.layer_section import read_layer
from nnsim.model.file.packing import array_of
from nnsim.model.file.schema import (
    HISTORY_WIDTHS,
    VERSION,
    BestEntry,
    DocumentEntry,
    FileEntry,
    LayerEntry,
    NetworkEntry,
    PageEntry,
    ProgressEntry,
)
from nnsim.model.flat import listed_order
from nnsim.ops.optimisers import Memory


def read_file(path: Path) -> Document:
    with at(str(path)):
        try:
            small_enough = path.stat().st_size <= limits.FILE_BYTES
            require(small_enough, f"The file is larger than {limits.FILE_BYTES // 10**6} MB.")
            return decode(path.read_bytes())
        except OSError as error:
            raise NnsimError(f"Cannot read it: {error.strerror}.") from None


def decode(content: bytes, memory: int | None = None) -> Document:
    entry = _parse(content)
    first, pages = _read_document(entry), []
    for number, page in enumerate(entry.pages, start=1):
        with at(f"page {number}"):
            pages.append(_read_page(page, first if number == 1 else None))
            check_memory(pages, most=memory)
    require(entry.page <= max(len(pages), 1), f"page: There is no page {entry.page}.")
    for index in (index for index, page in enumerate(pages) if page.view):
        with at(f"page {index + 1}"):
            _check_view(start_of(tuple(pages), index))
    if not pages:
        return replace(first, student=entry.student) if entry.student else first
    index = owner(tuple(pages), entry.page - 1)
    shown, pages[index] = pages[index].work or start_of(tuple(pages), entry.page - 1), replace(pages[index], work=None)
    return replace(shown, title=entry.title, pages=tuple(pages), page=entry.page - 1, student=entry.student)


def _read_page(entry: PageEntry, first: Document | None) -> Page:
    """On the first page, the file's own document is the start or, if the page gives another, the work."""
    require(
        entry.work is None or (entry.document and not first),
        "“work” needs a “document”, and is not for the first page.",
    )
    require(entry.view is None or not (entry.document or first), "“view” is for a page that continues the one before.")
    start, work = (_read_document(each) if each else None for each in (entry.document, entry.work))
    return Page(
        entry.text,
        start or first,
        work or (first if start else None),
        entry.view,
        tuple(entry.select),
        entry.goal,
        tuple(entry.stage),
        None if entry.moves is None else tuple(entry.moves),
        entry.caption,
        entry.pictures,
        tuple(entry.questions),
        tuple("" if each is None else str(each) for each in entry.answers),
        entry.variants,
        tuple(entry.fixed),
    )


def _check_view(document: Document) -> None:
    axes, width = document.view.axes, max(2, len(document.data.table.input_names))
    valid = axes[0] != axes[1] and all(0 <= axis < width for axis in axes)
    require(valid, f"view: “axes” must be two different inputs, from 0 to {width - 1}.")


def _read_document(entry: DocumentEntry) -> Document:
    document, runs = _read_network(entry), list[Run]()
    for number, run in enumerate(entry.runs, start=1):
        with at(f"run {number}"):
            shared = None if run.data else (runs[-1].document if runs else document).data
            runs.append(Run(_read_network(run, shared), run.figures))
            check_runs(runs)
    document = replace(document, notes=tuple(entry.notes), runs=tuple(runs), view=entry.view)
    _check_view(document)
    return document


def _read_network(entry: NetworkEntry, data: Data | None = None) -> Document:
    windows = read_windows(entry)
    with at("layers"):
        check_size([layer.shape[0] if layer.id in windows else layer.size for layer in entry.layers])
    sizes = {role: sum(e.size for e in entry.layers if e.role == role) for role in LETTERS}
    with at("data"):
        data = data or read_data(entry.data, sizes["input"], sizes["output"])
    if entry.progress and entry.progress.updates and entry.progress.trained_on:
        with at("progress"):
            data = after_training_on(entry.progress.trained_on, data)
    document = Document(entry.title, data=data, training=entry.training)
    is_stated = entry.data is None or (entry.data.validation_share, entry.data.validation_rows) != (None, None)
    if entry.training.patience and not (is_stated or (entry.progress and entry.progress.updates)):
        with suppress(NnsimError):  # it is then a problem that stops training, and says why
            document = validation.with_some(document)
    for layer in entry.layers:
        with at(f"layer “{layer.id}”"):
            new = read_layer(document, layer, sizes["output"], windows.get(layer.id))
        document = replace(document, layers=(*document.layers, new))
    for role in ("input", "output"):
        columns = [neuron.column for neuron in document.neurons(role)]
        require(len(set(columns)) == len(columns), f"layers: Two {role}s have the same data column.")
    document = read_connections(document, entry.connections + own_loops(document, entry.layers), entry.layers)
    with at("progress"):
        progress = _read_progress(document, entry.progress or ProgressEntry())
    return _lay_out(replace(document, progress=progress), entry.layers)


def _finite(text: str) -> float:
    require(math.isfinite(value := float(text)), f"{text} is not a finite number.")
    return value


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, times in Counter(key for key, _ in pairs).items():
        require(times == 1, f"The key “{key}” is given twice in one object.")
    return dict(pairs)


def _parse(content: bytes) -> FileEntry:
    require(content.strip(), "The file is empty.")
    try:
        raw = json.loads(content, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_unique_keys)
        require(isinstance(raw, dict) and "nnsim" in raw, "This is not an nnsim file: it has no “nnsim” key.")
        newer = isinstance(raw["nnsim"], int) and raw["nnsim"] > VERSION
        require(not newer, f"The file is in format {raw['nnsim']}, which needs a newer nnsim.")
        return msgspec.convert(raw, FileEntry)
    except json.JSONDecodeError as error:
        raise NnsimError(f"line {error.lineno}, column {error.colno}: Not valid JSON: {error.msg}.") from None
    except UnicodeError:
        raise NnsimError("The file is not UTF-8 text.") from None
    except RecursionError:
        raise NnsimError("The file is nested too deeply.") from None
    except ValueError as error:
        cause, _, place = str(error).partition(" - at `$.")
        raise NnsimError(f"{place.rstrip('`')}: {cause}" if place else cause) from None


def _read_progress(document: Document, entry: ProgressEntry) -> Progress:
    rows = document.data.table.training_count
    require(entry.offset < max(rows, 1), f"“offset” must be less than the {rows:,} training examples.")
    memory = Memory()
    if entry.optimizer_moments:
        count = document.training.kind.moments(document.training)
        shape = count, sum(block.size for block in document.blocks)
        moments = array_of(entry.optimizer_moments, shape, "optimizer_moments")
        # Weights frozen or cut by hand since the file was saved must not coast on.
        moments *= np.concatenate([np.zeros(0), *(mask.ravel() for mask in document.trained)])
        memory = Memory(entry.optimizer_steps, tuple(moments.take(np.argsort(listed_order(document)), axis=1)))
    width = len(entry.history[0]) if entry.history and len(entry.history[0]) in HISTORY_WIDTHS else len(HISTORY_COLUMNS)
    history = matrix(entry.history, (len(entry.history), width), "history")
    history = np.pad(history, ((0, 0), (0, len(HISTORY_COLUMNS) - width)), constant_values=np.nan)
    require(not np.isnan(history[:, 0]).any(), "Each row of “history” starts with its epoch.")
    trained_on = entry.next_row is None or entry.next_row in np.flatnonzero(document.data.table.training)
    require(trained_on, "“next_row” must be a training row. They count from 0.")
    mistakes = entry.mistakes, entry.all_mistakes
    return Progress(
        entry.updates,
        entry.epoch,
        entry.offset,
        memory,
        history,
        *mistakes,
        entry.next_row,
        _read_clock(document, entry),
        _read_best(document, entry.best) if entry.best else None,
    )


def _read_best(document: Document, entry: BestEntry) -> Best:
    order = listed_order(document)
    (weights,) = array_of(entry.weights, (1, len(order)), "best")
    return Best(entry.epoch, entry.loss, weights[np.argsort(order)], entry.waited)


def _read_clock(document: Document, entry: ProgressEntry) -> Clock:
    """A cell whose state is null has not run yet."""
    if entry.cells is None:
        return Clock(entry.time_steps)
    keys = np.array([key for key in document.places if document.neuron(key).cell], int)
    state = matrix([row + [0.0] * 3 * (len(row) == 3) for row in entry.cells], (len(keys), STATE_ROWS), "cells")
    known = ~np.isnan(state).any(axis=1)
    return Clock(entry.time_steps, tuple(keys[known].tolist()), state[known].T[np.argsort(IN_FILES)])


def _lay_out(document: Document, entries: list[LayerEntry]) -> Document:
    """Places the layers that the file gives no positions for."""
    unplaced = [key for entry in entries if not entry.positions for key in document.layer_by_id[entry.id].keys]
    tidied = layout.tidy(document) if unplaced else document
    return document.with_neurons(unplaced, lambda neuron: tidied.neuron(neuron.key))
