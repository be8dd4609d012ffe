"""From a plan to a table of examples. Every statistic comes from the training rows alone."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from nnsim import limits
from nnsim.data.importing.columns import MOST_CATEGORIES, MOST_CLASSES
from nnsim.data.importing.imported import Imported
from nnsim.data.importing.options import Guess
from nnsim.data.importing.order import time_order
from nnsim.data.importing.plan import Plan
from nnsim.data.importing.targets import are_one_hot, is_yes_or_no
from nnsim.data.pictures import as_bytes
from nnsim.data.sequence_tables import WINDOW, sentence_table, series_table, standardised_series
from nnsim.data.splitting import later_part, latest, split_as, split_at_random
from nnsim.data.table import Origin, Scaling, Table, plain_table
from nnsim.data.words import UNKNOWN, Vocabulary, tokens
from nnsim.errors import NnsimError, StrayWordError
from nnsim.maths import Array
from nnsim.text import counted, listed


@dataclass(frozen=True, eq=False)
class Targets:
    names: tuple[str, ...]
    classes: tuple[str, ...]
    values: Array  # (rows, targets), with NaN for gaps
    are_flags: bool = False


def stray_word(plan: Plan) -> str | None:
    """The first word in a column that is used as numbers, or that is plainly numbers though used as classes."""
    for column, use in zip(plan.columns, plan.uses, strict=True):
        as_numbers = use.kind in ("number", "date") or (use.role == "target" and column.kind == "number")
        if use.role != "ignored" and len(column.words) and as_numbers:
            row, others = int(column.words[0]), len(column.words) - 1
            place = f"line {plan.grid.lines[row]} (row {row + 1}), column “{column.name}”"
            more = f", nor {'are' if others > 1 else 'is'} {others:,} more." if others else "."
            return f"{place}: “{column.cells[row][:40]}” is not a {'date' if use.kind == 'date' else 'number'}{more}"
    return None


def _values(plan: Plan, place: int) -> tuple[tuple[str, ...], Array]:
    """A column's labels, if it is used as categories, and its values with NaN for gaps."""
    column, use = plan.columns[place], plan.uses[place]
    if use.kind == "date" and column.kind != "date":
        raise NnsimError(f"“{column.name}” does not hold dates, such as 2024-03-31.")
    if use.kind in ("number", "date") or (plan.is_series and column.kind == "number"):
        return (), column.numbers
    if use.role == "target" and column.kind == "number":
        column = replace(column, words=column.words[:0], gaps=np.isnan(column.numbers))
    most, what = (MOST_CLASSES, "classes") if use.role == "target" else (MOST_CATEGORIES, "categories")
    if len(labels := column.categories[0]) > most:
        raise NnsimError(f"“{column.name}” has {len(labels):,} different values. As {what}, the limit is {most:,}.")
    return column.categories


def _targets(plan: Plan) -> Targets:
    if not plan.targets:
        none_can = "No column can be the target: each is free text, an identifier or empty."
        raise NnsimError(none_can if plan.guessed else "Choose a target column.")
    if not plan.words_are_gaps and (stray := stray_word(plan)):
        raise StrayWordError(f"{stray} Correct it, or treat such words as gaps.")
    columns = [plan.columns[place] for place in plan.targets]
    names = tuple(column.name for column in columns)
    if constant := next((column for column in columns if column.distinct < 2), None):
        raise NnsimError(f"The target, “{constant.name}”, needs at least two different values.")
    if len(columns) == 1:
        classes, values = _values(plan, plan.targets[0])
        if len(classes) == 1:
            raise NnsimError(f"The target, “{names[0]}”, needs at least two different values.")
        return Targets(names, classes, values[:, None])
    if are_one_hot(columns):
        stem = names[0].partition("_")[0]
        stem = stem if all(name.startswith(f"{stem}_") for name in names) else ""
        classes = tuple(name.removeprefix(f"{stem}_") or name for name in names)
        return Targets(
            (stem or "class",), classes, np.argmax([c.categories[1] for c in columns], axis=0)[:, None] + 0.0
        )
    if all(map(is_yes_or_no, columns)):
        return Targets(names, (), np.column_stack([column.categories[1] for column in columns]), are_flags=True)
    if worded := [f"“{column.name}”" for column in columns if column.kind not in ("number", "date")]:
        raise NnsimError(f"Several targets must all be numbers, or all yes or no, unlike {listed(worded)}.")
    return Targets(names, (), np.column_stack([column.numbers for column in columns]))


def prepare(plan: Plan, name: str, seed: int = 0) -> Imported:
    targets = _targets(plan)
    guesses = [Guess(note) for note in plan.grid.notes]
    for place, column in enumerate(plan.columns):
        matters = plan.uses[place].role != "ignored" or column.gap_code or (plan.timing and place in plan.timing.places)
        guesses += column.guesses if matters else ()
    if len(targets.values.T) < len(plan.targets):
        guesses.append(Guess(f"{listed([plan.columns[n].name for n in plan.targets])} spell one class between them"))
    if plan.is_series:
        table = _series(plan, targets, guesses)
    else:
        table = _split(plan, _examples(plan, targets, guesses), seed, guesses)
        table = _with_statistics(table, standardise=plan.standardise, are_flags=targets.are_flags)
    assert table.origin
    table = replace(table, origin=replace(table.origin, name=name), label=name if table.sequences else "")
    return Imported(table, guesses, _facts(plan, targets))


def _facts(plan: Plan, targets: Targets) -> dict[str, Any]:
    names, codes = [plan.columns[place].name for place in plan.targets], targets.values[:, 0]
    counts = (
        np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(targets.classes)) if targets.classes else None
    )
    gaps = {
        column.name: int(column.gaps.sum()) + len(column.words) * (use.kind == "number" and use.role != "ignored")
        for column, use in zip(plan.columns, plan.uses, strict=True)
    }
    return {
        "rows": len(plan.grid.lines),
        "columns": plan.grid.names,
        "target": names[0],
        "targets": names,
        "inputs": [] if plan.is_series else [plan.columns[place].name for place in plan.inputs],
        "ignored": plan.ignored,
        "classes": None if counts is None else dict(zip(targets.classes, counts.tolist(), strict=True)),
        "missing": {name: count for name, count in gaps.items() if count},
    }


def _origin(plan: Plan, rows: Array, gaps: Array, dropped: int) -> Origin:
    used = [plan.columns[place] for place in plan.inputs] if gaps.shape[1] else []
    dates = tuple(n for n, place in enumerate(plan.inputs[: len(used)]) if plan.uses[place].kind == "date")
    codes = {n: column.gap_code for n, column in enumerate(used) if column.gap_code is not None}
    return Origin("", plan.ignored, dropped, np.zeros(len(used)), gaps, rows + 1, dates, codes)


def _series(plan: Plan, targets: Targets, guesses: list[Guess]) -> Table:
    if len(plan.targets) > 1 or plan.columns[plan.targets[0]].kind != "number":
        raise NnsimError(f"A series is one column of numbers, and “{listed(list(targets.names))}” is not.")
    rows, change = time_order(plan.timing, plan.grid.lines)
    if change and "order" in plan.grid.options.overruled:
        rows = np.arange(len(rows))
        guesses.append(Guess("the rows are taken in the file's order", "order", "Put them in order of time"))
    elif change:
        guesses.append(Guess(change, "order", "Keep the file's order"))
    values = targets.values[rows, 0]
    known = np.maximum.accumulate(np.where(np.isnan(values), -1, np.arange(len(values))))
    if filled := int((np.isnan(values) & (known >= 0)).sum()):
        guesses.append(Guess(f"{counted(filled, 'gap')} in the series filled with the value before"))
    values, rows = values[known[known >= 0]], rows[known >= 0]
    table = series_table(values, targets.names[0], max(1, min(WINDOW, len(values) // 3)))
    origin = _origin(plan, rows[-len(table) :], np.zeros((len(table), 0), bool), int((known < 0).sum()))
    table = replace(table, test=later_part(len(table), plan.test_share), origin=origin)
    return standardised_series(table) if plan.standardise else table


def _examples(plan: Plan, targets: Targets, guesses: list[Guess]) -> Table:
    """With no split yet, and 0 in the gaps."""
    if not plan.inputs:
        raise NnsimError("No column is left to be an input.")
    kept = np.isnan(targets.values).sum(axis=1) == 0
    if plan.uses[plan.inputs[0]].kind == "text":
        kept &= ~(column := plan.columns[plan.inputs[0]]).gaps
        texts = list(compress(column.cells, kept))
        table = sentence_table(texts, targets.values[kept], (), kept[kept], Vocabulary((UNKNOWN,)))
    else:
        table = _rows(plan, targets.values)
        kept &= ~(np.isnan(table.inputs).any(axis=1) & plan.drop_gaps)
        table = table if kept.all() else replace(table, inputs=table.inputs[kept], targets=table.targets[kept])
    if kept.sum() < 2:
        raise NnsimError(
            f"Dropping the rows with gaps leaves {counted(int(kept.sum()), 'row')}. Fill the gaps instead."
        )
    if plan.picture:
        shape = "×".join(map(str, plan.picture[1:]))
        text, other = f"the pixels of a {shape} picture", "separate inputs"
        text, other = (text, other) if plan.is_picture else (other, "a picture")
        guesses.append(Guess(f"the other {len(plan.inputs):,} columns are {text}", "pixels", f"Take them as {other}"))
    gaps = np.zeros((len(table), 0), bool) if table.image else np.isnan(table.inputs)
    origin = _origin(plan, np.flatnonzero(kept), gaps, int((~kept).sum()))
    if gaps.size:
        table.inputs[gaps] = 0
    return replace(table, test=~kept[kept], classes=targets.classes, target_names=targets.names, origin=origin)


def _rows(plan: Plan, targets: Array) -> Table:
    categories, columns = zip(*(_values(plan, place) for place in plan.inputs), strict=True)
    if plan.is_picture:
        return replace(plain_table(as_bytes(np.column_stack(columns)), targets), image=plan.picture, in_bytes=True)
    width = sum(len(labels) or 1 for labels in categories)
    if width > limits.NEURONS_IN_LAYER or width * len(targets) > limits.DATA_CELLS:
        raise NnsimError(f"With its categories spread out, that makes {width:,} inputs: too many. Ignore some columns.")
    names = tuple(plan.columns[place].name for place in plan.inputs)
    table = plain_table(np.column_stack(columns), targets)
    return replace(table, input_names=names, categories=categories if any(categories) else ())


def _split(plan: Plan, table: Table, seed: int, guesses: list[Guess]) -> Table:
    assert table.origin
    rows, own, timing = table.origin.rows - 1, plan.grid.declared.test, plan.timing
    is_dated = timing is not None and timing.is_calendar and timing.is_ordered
    if not plan.test_share or (own is None and not is_dated):
        return split_at_random(table, plan.test_share, seed)
    way = "as the file sets them aside" if own is not None else f"the latest by {timing.names if timing else ''}"
    if "split" in plan.grid.options.overruled:
        guesses.append(Guess("the test rows are drawn at random", "split", f"Take them {way}"))
        return split_at_random(table, plan.test_share, seed)
    guesses.append(Guess(f"the test rows are {way}", "split", "Draw them at random"))
    if own is not None:
        return split_as(table, own[rows])
    assert timing
    return replace(table, test=latest(timing.filled[rows], plan.test_share), origin=replace(table.origin, by_date=True))


def _with_statistics(table: Table, *, standardise: bool, are_flags: bool) -> Table:
    origin, test = table.origin, table.test
    assert origin
    if standardise and not (table.classes or are_flags):
        table = replace(table, target_scaling=_scaling(table.targets, test, [True]))
    if table.sequences:
        texts = table.sequences.texts
        known = Vocabulary.of((tokens(text, "word") for text in compress(texts, ~test)), "word", sort=True)
        return replace(table, sequences=sentence_table(texts, table.targets, (), test, known).sequences)
    if table.image:
        return table
    is_number = [not table.labels_of(place) for place in range(len(table.input_names))]
    parts = zip(table.inputs.T, origin.gaps.T, is_number, strict=True)
    fills = np.array([_usual(values[~(test | gaps)], number) for values, gaps, number in parts])
    np.copyto(table.inputs, fills, where=origin.gaps)
    # A truth table is left as it is, so that its weights can be read.
    standardise &= not all(
        np.isin(column, (0, 1)).all() for column, number in zip(table.inputs.T, is_number, strict=True) if number
    )
    scaling = _scaling(table.inputs, test, is_number) if standardise else None
    return replace(table, scaling=scaling, origin=replace(origin, fills=fills))


def _usual(values: Array, is_number: bool) -> float:
    """What fills a gap: the median, or the commonest category."""
    if not len(values):
        return 0.0
    return float(np.median(values) if is_number else np.bincount(values.astype(int)).argmax())


def _scaling(values: Array, test: Array, wanted: list[bool]) -> Scaling:
    """A constant column is only centred."""
    centre, spread = np.array([(part.mean(), part.std()) for part in (column[~test] for column in values.T)]).T
    varies = spread > 1e-12 * np.maximum(np.abs(centre), 1e-280)
    return Scaling(np.where(wanted, centre, 0.0), np.where(varies & wanted, spread, 1.0))
