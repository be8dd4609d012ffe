"""From a document to a file that a person can read, saved all or nothing."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from nnsim import limits
from nnsim.data.importing.options import Progress, unwatched
from nnsim.errors import require
from nnsim.maths import Array
from nnsim.model.cells import IN_FILES, STATE_ROWS
from nnsim.model.document import Document, Page
from nnsim.model.edits.pages import check_memory, is_same_work, owner, start_of
from nnsim.model.edits.runs import is_same_data
from nnsim.model.file.data_section import split_entry, write_data
from nnsim.model.file.json_text import JsonText
from nnsim.model.file.packing import pack
from nnsim.model.file.ports import write_by_port
from nnsim.model.file.replacing import replace_file
from nnsim.model.file.schema import (
    HISTORY_WIDTHS,
    BestEntry,
    ConnectionEntry,
    DocumentEntry,
    FileEntry,
    LayerEntry,
    PageEntry,
    ProgressEntry,
    RunEntry,
    WindowEntry,
)
from nnsim.model.flat import listed_order
from nnsim.model.layers import Connection, Layer
from nnsim.model.shapes import source_of
from nnsim.parts import KINDS
from nnsim.parts.attention import Attention, Positioned
from nnsim.parts.classic import Competitive
from nnsim.parts.part import Part

T = TypeVar("T")


def write_file(document: Document, path: Path, progress: Progress = unwatched) -> None:
    text, most = _text_of(document), limits.FILE_BYTES
    require(len(text) <= most, f"{path}: Cannot save it: it would pass the limit of {most // 10**6} MB.")
    replace_file(path, text.pieces(progress))


def encode(document: Document) -> bytes:
    return b"".join(_text_of(document).pieces(unwatched))


def _text_of(document: Document) -> JsonText:
    pages, first = list(document.pages), document
    if pages:
        start, own = start_of(document.pages, document.page), owner(document.pages, document.page)
        untouched = is_same_work(document, start) and document.view == start.view
        pages[own] = replace(pages[own], work=None if untouched else document)
        check_memory(pages)  # or it could not be opened again
        first = pages[0].work or start_of(document.pages, 0)
    entry = FileEntry(
        1,
        [_page_entry(page, first=not index) for index, page in enumerate(pages)],
        document.page + 1,
        document.student,
        **msgspec.structs.asdict(_document_entry(replace(first, title=document.title))),
    )
    content = msgspec.to_builtins(entry, builtin_types=[memoryview])
    content = {
        key: content[key] for key in sorted(content, key=lambda key: (key != "nnsim", key != "title", key != "student"))
    }
    return JsonText(content)


def _page_entry(page: Page, *, first: bool) -> PageEntry:
    start, work = (page.start if page.work else None, None) if first else (page.start, page.work)
    start_entry, work_entry = (_document_entry(replace(each, title="")) if each else None for each in (start, work))
    moves = None if page.moves is None else list(page.moves)
    return PageEntry(
        page.text,
        list(page.select),
        page.goal,
        page.view,
        start_entry,
        work_entry,
        list(page.stage),
        moves,
        page.caption,
        dict(page.pictures),
        list(page.questions),
        list(page.answers),
        page.variants,
        list(page.fixed),
    )


def _document_entry(document: Document) -> DocumentEntry:
    runs, data = [], document.data
    for run in document.runs:
        own = None if is_same_data(run.document.data, data) else write_data(data := run.document.data)
        runs.append(RunEntry(**_network_keys(run.document), data=own, figures=run.figures))
    entry = write_data(document.data)
    if document.training.patience and not document.data.table.validates:  # or some would be set aside on opening
        entry = msgspec.structs.replace(entry, validation_share=0.0)
    keys: dict[str, Any] = _network_keys(document) | {"data": entry}
    return DocumentEntry(title=document.title, notes=list(document.notes), runs=runs, view=document.view, **keys)


def _network_keys(document: Document) -> dict[str, Any]:
    weighted = [_connection_entry(document, c) for c in document.connections if not _is_own_loop(document, c)]
    return {
        "layers": [_layer_entry(document, layer) for layer in document.layers],
        "connections": [ConnectionEntry(name, n.id, "copy") for n in document.layers for name in n.links] + weighted,
        "training": document.training,
        "progress": _progress_entry(document),
    }


def _one_if_alike(values: list[T], usual: T | None = None) -> T | list[T]:
    """`usual` itself is returned when it matches, because msgspec leaves out only the default object."""
    if len(set(values)) > 1:
        return values
    return usual if usual is not None and usual == values[0] else values[0]


def _is_own_loop(document: Document, connection: Connection) -> bool:
    return connection.source == connection.target and document.layer_by_id[connection.target].part.remembers


def _start(block: Array, part: Part) -> Any:
    return None if np.array_equal(block["start"], block["value"]) else write_by_port(block["start"], part, pack)


def _weights(block: Array) -> Any:
    return pack(block["value"]) if block["present"].all() else _with_nulls(block["value"], block["present"])


def _with_nulls(values: Array, given: Array) -> Any:
    return np.where(given, values, np.array(None)).tolist()


def _layer_entry(document: Document, layer: Layer) -> LayerEntry:
    activations = [neuron.activation for neuron in layer.neurons]
    usual = LayerEntry("", [])
    points = [(float(neuron.x), float(neuron.y)) for neuron in layer.neurons]
    entry = LayerEntry(
        layer.id,
        list(layer.image or [len(layer)]),
        usual.role if layer.role == usual.role else layer.role,
        names=[neuron.name for neuron in layer.neurons],
        columns=None if layer.role == "hidden" else [neuron.column for neuron in layer.neurons],
        positions=points[:1] if len(set(points)) == 1 else points,
        words=layer.words,
        dropout=layer.dropout or usual.dropout,
    )
    if layer.role == "input":
        # A picture's thousand names and columns are nearly always the ones that it would get anyway.
        own, first = (tuple(entry.names or ()), entry.columns), next(n for n in document.layers if n.role == "input")
        is_usual = layer.image and layer is first and own == (document.data.table.input_names, list(range(len(layer))))
        is_usual = is_usual and not document.data.table.categories
        return msgspec.structs.replace(entry, names=None, columns=None) if is_usual else entry
    if layer.window and source_of(document, layer) is None:
        entry = msgspec.structs.replace(entry, window=WindowEntry(**asdict(layer.window)))
    if layer.model:
        return msgspec.structs.replace(
            entry, cell=_one_if_alike([neuron.cell for neuron in layer.neurons if neuron.cell])
        )
    settings: dict[str, Any] = {
        "activation": [activation.name for activation in activations],
        "beta": [float(activation.beta) for activation in activations],
        "at_zero": [activation.at_zero for activation in activations],
        "gate": [neuron.gate for neuron in layer.neurons],
        "gain": [float(neuron.gain) for neuron in layer.neurons],
    }
    settings = {key: _one_if_alike(values, getattr(usual, key)) for key, values in settings.items()}
    if layer.pools:
        return msgspec.structs.replace(entry, **settings)
    part, learned = layer.part, layer.bias["learned"]
    kind = (part.norm or part).kind
    settings |= {"kind": kind} if kind in KINDS and kind != usual.kind else {}
    if isinstance(part, Attention):
        settings |= msgspec.structs.asdict(part)
    settings |= {"use_positions": part.in_use} if isinstance(part, Positioned) else {}
    for name, records in ((name, each.T) for name, each in layer.extras.items()):
        moved = not np.array_equal(records["start"], records["value"])
        settings |= {name: records["value"].tolist(), f"start_{name}": records["start"].tolist() if moved else None}
        settings |= (
            {}
            if records["learned"].all()
            else {f"learn_{name}": records["learned"].tolist() if records["learned"].any() else False}
        )
    if part.own_activation:
        settings |= {"activation": usual.activation, "beta": usual.beta, "width": settings["beta"]}
    settings |= {"grid": part.grid(len(layer))} if isinstance(part, Competitive) and part.columns else {}
    settings["learn_bias"] = (
        True
        if learned.all() or not part.has_bias
        else write_by_port(learned, part, lambda each: _one_if_alike(each.tolist()))
    )
    if part.remembers:
        loop = _connection_entry(document, document.connection_by_ends[layer.id, layer.id])
        settings |= {
            "recurrent": loop.weights,
            "learn_recurrent": loop.learn_weights,
            "start_recurrent": loop.start_weights,
        }
    bias = write_by_port(layer.bias["value"], part, np.ndarray.tolist) if part.has_bias else None
    return msgspec.structs.replace(entry, bias=bias, start_bias=_start(layer.bias, part), **settings)


def _connection_entry(document: Document, connection: Connection) -> ConnectionEntry:
    weights, window = connection.weights, document.layer_by_id[connection.target].window
    entry = ConnectionEntry(
        connection.source, connection.target, delay=1 if connection.delay else 0, first_step=connection.first_step
    )
    if window:
        sliding = {} if window.pools else {"padding": window.padding}
        sliding |= {} if window.pools and window.stride == window.size else {"stride": window.stride}
        entry = msgspec.structs.replace(entry, kind=window.kind, size=window.size, **sliding)
    learned, part = weights["learned"][weights["present"]], document.layer_by_id[connection.target].part
    alike = learned.all() or not learned.any()
    return msgspec.structs.replace(
        entry,
        weights=write_by_port(weights, part, _weights) if weights.size else None,
        learn_weights=bool(learned.all()) if alike else write_by_port(weights["learned"], part, np.ndarray.tolist),
        start_weights=_start(weights, part),
    )


def _progress_entry(document: Document) -> ProgressEntry | None:
    progress, clock = document.progress, document.progress.clock
    states = dict(zip(clock.keys, clock.state[IN_FILES].T.tolist(), strict=True))
    cells = [states.get(key, [None] * STATE_ROWS) for key in document.places if document.neuron(key).cell]
    cells = [row if any(row[3:]) else row[:3] for row in cells]  # most models use only the first three
    history = progress.history[:, : next(n for n in HISTORY_WIDTHS if not np.isfinite(progress.history[:, n:]).any())]
    best = progress.best
    entry = ProgressEntry(
        progress.updates,
        progress.epoch,
        progress.offset,
        progress.memory.steps,
        pack(np.array([moment[listed_order(document)] for moment in progress.memory.moments])),
        _with_nulls(history, np.isfinite(history)),
        progress.mistakes,
        progress.all_mistakes,
        progress.next_row,
        clock.steps,
        cells if clock.steps else None,
        split_entry(document.data) if document.is_trained else None,
        BestEntry(best.epoch, best.loss, pack(best.parameters[None, listed_order(document)].astype(float)), best.waited)
        if best
        else None,
    )
    return None if entry == ProgressEntry() else entry
