"""A second file, read as cases for a network that was trained on another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.dtypes import StringDType

from nnsim.data.as_trained import places_among
from nnsim.data.importing import records
from nnsim.data.importing.columns import Column
from nnsim.data.importing.containers import format_of, read_content
from nnsim.data.importing.images import is_image, read_image
from nnsim.data.importing.numerals import is_gap
from nnsim.data.importing.options import Options, Progress, unwatched
from nnsim.data.importing.order import time_order
from nnsim.data.importing.picture_classes import left_out
from nnsim.data.importing.picture_sets import files_in
from nnsim.data.importing.plan import Plan, read_plan
from nnsim.data.importing.prose import prose_in
from nnsim.data.paper import like_the_pictures_of
from nnsim.data.pictures import as_bytes, with_border
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.text import counted, listed


@dataclass(frozen=True, eq=False)
class Cases:
    names: list[str]  # of the file's own columns
    cells: Sequence[Iterable[str]]
    given: Array | list[str]  # rows of inputs in the trained table's terms; a series in the file's order; or texts
    notes: list[str]
    order: Array | None = None  # of a series' rows, oldest first


def read_cases(path: Path, trained: Table, options: Options, progress: Progress = unwatched) -> Cases:
    if path.is_dir() or is_image(path.name) or (trained.image and path.suffix.lower() == ".zip"):
        return _pictures(path, trained, progress)
    content, reads_words = (
        read_content(path),
        trained.sequences is not None and trained.sequences.vocabulary is not None,
    )
    if reads_words and not trained.image and format_of(content) == "text" and _is_lines(path, content, options):
        lines = [line.strip() for line in records.decode(content, options.encoding)[0].splitlines() if line.strip()]
        named = path.suffix.lower() == ".csv" and len(lines) > 1 and " " not in lines[0] and " " in lines[1]
        texts = [line[1:-1].replace('""', '"') if line[0] == line[-1] == '"' else line for line in lines[named:]]
        return Cases([lines[0] if named else "text"], [np.array(texts, StringDType())], texts, [])
    return cases_in(read_plan(content, options, progress), trained)


def _is_lines(path: Path, content: bytes, options: Options) -> bool:
    """Whether each line is a sentence, commas and all."""
    text = records.decode(content, options.encoding)[0]
    first = next((line for line in text.splitlines() if line.strip()), "")
    has_one_column = not any(mark in first for mark in ",;|\t") or (
        first.count('"') == 2 and first[0] == first[-1] == '"'
    )
    return options.separator is None and (has_one_column or prose_in(path, content, options) is not None)


def cases_in(plan: Plan, trained: Table) -> Cases:
    names, cells, sequences = plan.grid.names, plan.grid.columns, trained.sequences
    if trained.image:
        return Cases(names, cells, _pixels(plan, trained), [])
    if sequences is None:
        return Cases(names, cells, *_inputs(_matched(plan, trained.input_names), plan, trained))
    if sequences.vocabulary:
        longest = max(plan.columns, key=lambda column: "".join(column.first(2000)).count(" "))
        return Cases(names, cells, list(longest.cells), [f"the sentences are those of “{longest.name}”"])
    if sequences.kind != "series":
        return Cases(names, cells, [" ".join(row) for row in zip(*cells, strict=True)], [])
    (column,) = _matched(plan, sequences.names)
    order, change = time_order(plan.with_targets([plan.columns.index(column)]).timing, plan.grid.lines)
    return Cases(names, cells, _numbers(column, plan), [change] if change else [], order)


def lacks_only_the_target(plan: Plan, trained: Table) -> bool:
    """Whether the file is plainly one to predict on."""
    if trained.sequences:
        return False
    if trained.image:
        return len(plan.columns) in (trained.inputs.shape[1], 28 * 28 if trained.image == (1, 32, 32) else 0)
    if not plan.grid.options.header:
        return trained.origin is not None and len(plan.columns) == len(trained.input_names)
    inputs, targets = (
        places_among(each, tuple(plan.grid.names)) for each in (trained.input_names, trained.target_names)
    )
    return not np.isnan(inputs).any() and bool(np.isnan(targets).all())


def _matched(plan: Plan, names: tuple[str, ...]) -> list[Column]:
    """By name or, in a file that names none, by place."""
    if not plan.grid.options.header:
        usable = [column for column, use in zip(plan.columns, plan.usual, strict=True) if use.role == "input"]
        if columns := next((each for each in (plan.columns, usable) if len(each) == len(names)), None):
            return columns
    places = places_among(names, tuple(plan.grid.names))
    if lacking := [f"“{name}”" for name, place in zip(names, places, strict=True) if np.isnan(place)]:
        raise NnsimError(f"It lacks {listed(lacking)}, which the network needs. It has: {listed(plan.grid.names, 12)}.")
    return [plan.columns[int(place)] for place in places]


def _numbers(column: Column, plan: Plan) -> Array:
    if words := [row for row in column.words.tolist() if not is_gap(column.cells[row])]:
        place = f"line {plan.grid.lines[words[0]]}, column “{column.name}”"
        raise NnsimError(f"{place}: “{column.cells[words[0]][:40]}” is not a number. Correct it, or leave it empty.")
    return column.numbers


def _inputs(columns: list[Column], plan: Plan, trained: Table) -> tuple[Array, list[str]]:
    """What was guessed of the first file holds for this one, which may be too short to guess from."""
    inputs, notes, origin = np.empty((len(plan.grid.lines), len(columns))), [], trained.origin
    for place, column in enumerate(columns):
        if labels := trained.labels_of(place):
            spellings, which = np.unique(column.cells.array(), return_inverse=True)
            codes = places_among(tuple(spellings.tolist()), labels)
            inputs[:, place] = codes[which]
            if unknown := [f"“{each}”" for each in spellings[np.isnan(codes)].tolist() if not is_gap(each)]:
                notes.append(f"“{column.name}”: {listed(unknown)} never came up in training, so taken as a gap")
        else:
            numbers, code = _numbers(column, plan), origin.gap_codes.get(place) if origin else None
            inputs[:, place] = np.where(numbers == code, np.nan, numbers)
            notes += [guess.text for guess in column.guesses]
            low, high = trained.inputs[:, place].min(initial=np.inf), trained.inputs[:, place].max(initial=-np.inf)
            if (
                far := int((np.abs(inputs[:, place] - (low + high) / 2) > 1.5 * (high - low)).sum())
                if low < high
                else 0
            ):
                notes.append(f"“{column.name}” is far outside the data that was learned from in {counted(far, 'row')}")
    if (gaps := np.isnan(inputs)).any():
        np.copyto(inputs, origin.fills if origin else trained.typical_input, where=gaps)
        notes.append(f"{counted(int(gaps.sum()), 'gap')} filled from the training rows")
    return inputs, notes


def _pixels(plan: Plan, trained: Table) -> Array:
    size, columns = trained.inputs.shape[1], [plan.columns[n] for n in plan.inputs] if plan.is_picture else plan.columns
    columns = plan.columns if len(plan.columns) == size else columns
    if len(columns) != size and not (len(columns) == 28 * 28 and trained.image == (1, 32, 32)):
        raise NnsimError(
            f"The network takes pictures of {size:,} pixels, and this has {counted(len(columns), 'column')}."
        )
    pixels = as_bytes(np.nan_to_num(np.column_stack([_numbers(column, plan) for column in columns])))
    pixels = pixels if len(columns) == size else with_border(pixels.reshape(-1, 1, 28, 28)).reshape(len(pixels), -1)
    return like_the_pictures_of(trained, pixels) if trained.in_bytes else pixels / 255


def _pictures(path: Path, trained: Table, progress: Progress) -> Cases:
    if trained.image is None:
        raise NnsimError("It holds pictures, and this network takes none.")
    if is_image(path.name) and path.is_file():
        return Cases(
            ["file"], [np.array([path.name], StringDType())], read_image(path, trained, trained.image)[None], []
        )
    names, rows, unread = [], [], []
    with files_in(path) as files:
        for count, (name, opened) in enumerate(files.items()):
            progress(count / len(files))
            try:
                rows.append(read_image(opened(), trained, trained.image).astype(np.float32))
                names.append(str(name))
            except NnsimError:
                unread.append(name)
    if not rows:
        raise NnsimError("It holds no image that can be read.")
    notes = [guess.text for guess in left_out("as no images", unread)]
    return Cases(["file"], [np.array(names, StringDType())], np.array(rows), notes)
