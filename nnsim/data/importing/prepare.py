"""From a plan to a table of examples. Every statistic comes from the training rows alone."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import RandomState

from nnsim import limits
from nnsim.data.importing.columns import MOST_CATEGORIES
from nnsim.data.importing.plan import Plan
from nnsim.data.importing.series import in_time_order
from nnsim.data.sequence_tables import WINDOW, sentence_table, series_table, standardised_series
from nnsim.data.splitting import held_out, later_part, split_at_random
from nnsim.data.table import Origin, Scaling, Table
from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.text import counted


def stray_word(plan: Plan) -> str | None:
    """The first word in a column that is used as numbers, or that is plainly numbers though used as classes."""
    for column, use in zip(plan.columns, plan.uses, strict=True):
        if (
            use.role != "ignored"
            and len(column.words)
            and (use.kind == "number" or (use.role == "target" and column.kind == "number"))
        ):
            row, others = int(column.words[0]), len(column.words) - 1
            place = f"line {plan.grid.lines[row]} (row {row + 1}), column “{column.name}”"
            return f"{place}: “{column.cells[row][:40]}” is not a number" + (
                f", nor {'are' if others > 1 else 'is'} {others:,} more." if others else "."
            )
    return None


def _values(plan: Plan, place: int) -> tuple[tuple[str, ...], Array]:
    """A column's labels, if it is used as categories, and its values with NaN for gaps."""
    column, use = plan.columns[place], plan.uses[place]
    if use.kind == "number" or (plan.series and column.kind == "number"):
        return (), column.numbers
    if use.role == "target" and column.kind == "number":
        column = replace(column, words=column.words[:0], gaps=np.isnan(column.numbers))
    labels, codes = column.categories()
    if len(labels) > MOST_CATEGORIES:
        raise NnsimError(
            f"“{column.name}” has {len(labels):,} different values. As categories, the limit is {MOST_CATEGORIES}."
        )
    return labels, codes


def _target(plan: Plan) -> tuple[int, tuple[str, ...], Array]:
    if plan.target is None:
        raise NnsimError(
            "No column can be the target: each is free text, an identifier or empty."
            if plan.guessed and not plan.inputs
            else "Choose a target column."
        )
    if not plan.words_are_gaps and (stray := stray_word(plan)):
        raise NnsimError(f"{stray} Correct it, or treat such words as gaps (--words-as-gaps).")
    classes, values = _values(plan, plan.target)
    if len(np.unique(values[~np.isnan(values)])) < 2:
        raise NnsimError(f"The target, “{plan.columns[plan.target].name}”, needs at least two different values.")
    return plan.target, classes, values


def summary(plan: Plan) -> dict[str, Any]:
    """How the file is read, in the form that `nnsim data` prints."""
    target, classes, values = _target(plan)
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=len(classes)).tolist() if classes else []
    gaps = {
        column.name: int(column.gaps.sum()) + len(column.words) * (use.kind == "number" and use.role != "ignored")
        for column, use in zip(plan.columns, plan.uses, strict=True)
    }
    return {
        "rows": len(plan.grid.lines),
        "columns": plan.grid.names,
        "target": plan.columns[target].name,
        "inputs": [plan.columns[place].name for place in plan.inputs],
        "ignored": plan.ignored,
        "task": "classification" if classes else "regression",
        "classes": dict(zip(classes, counts, strict=True)) if classes else None,
        "missing": {name: count for name, count in gaps.items() if count},
    }


def prepare(plan: Plan, name: str, seed: int = 0) -> Table:
    target, classes, answers = _target(plan)
    if plan.series:
        return replace(_series(plan, target, answers), label=name)
    if not plan.inputs:
        raise NnsimError("No column is left to be an input.")
    if any(plan.uses[place].kind == "text" for place in plan.inputs):
        return replace(_sentences(plan, classes, answers, seed), label=name, target_names=(plan.columns[target].name,))
    categories, columns = zip(*(_values(plan, place) for place in plan.inputs), strict=True)
    width = sum(len(labels) or 1 for labels in categories)
    if width > limits.NEURONS_IN_LAYER or width * len(answers) > limits.DATA_CELLS:
        raise NnsimError(f"With its categories spread out, that makes {width:,} inputs: too many. Ignore some columns.")
    inputs = np.column_stack(columns)
    kept = ~np.isnan(answers) & ~(np.isnan(inputs).any(axis=1) & plan.drop_gaps)
    if kept.sum() < 2:
        raise NnsimError(
            f"Dropping the rows with gaps leaves {counted(int(kept.sum()), 'row')}. Fill the gaps instead."
        )
    inputs, answers = (inputs, answers) if kept.all() else (inputs[kept], answers[kept])
    gaps, names = np.isnan(inputs), tuple(plan.columns[place].name for place in plan.inputs)
    table = Table(np.nan_to_num(inputs), answers[:, None], kept[kept], names, (), classes, categories=categories)
    test = split_at_random(table, plan.test_share, seed).test
    fills = np.array([_usual(column[~test], bool(labels)) for column, labels in zip(inputs.T, categories, strict=True)])
    np.copyto(inputs, fills, where=gaps)
    # A truth table is left as it is, so that its weights can be read.
    standardise = plan.standardise and not all(
        labels or np.isin(column, (0, 1)).all() for column, labels in zip(inputs.T, categories, strict=True)
    )
    return Table(
        inputs,
        answers[:, None],
        test,
        tuple(plan.columns[place].name for place in plan.inputs),
        (plan.columns[target].name,),
        classes,
        scaling=_scaling(inputs, test, [not labels for labels in categories]) if standardise else None,
        categories=categories if any(categories) else (),
        target_scaling=_scaling(answers[:, None], test, [True]) if plan.standardise and not classes else None,
        origin=Origin(name, plan.ignored, int((~kept).sum()), fills, gaps, np.flatnonzero(kept) + 1),
    )


def _series(plan: Plan, target: int, values: Array) -> Table:
    if plan.columns[target].kind != "number":
        raise NnsimError(f"A series is of numbers, and “{plan.columns[target].name}” is not.")
    values = in_time_order(plan, values)
    table = series_table(values, plan.columns[target].name, max(1, min(WINDOW, len(values) // 3)))
    table = replace(table, test=later_part(len(table), plan.test_share))
    return standardised_series(table) if plan.standardise else table


def _sentences(plan: Plan, classes: tuple[str, ...], answers: Array, seed: int) -> Table:
    if len(plan.inputs) > 1:
        raise NnsimError("A column of sentences must be the only input. Ignore the others.")
    column = plan.columns[plan.inputs[0]]
    kept = ~np.isnan(answers) & ~column.gaps
    answers = answers[kept, None]
    test = held_out(answers[:, 0] if classes else np.zeros(len(answers)), plan.test_share, RandomState(seed))
    table = sentence_table(column.cells[kept].tolist(), answers, classes, test)
    return replace(table, target_scaling=_scaling(answers, test, [True]) if plan.standardise and not classes else None)


def _usual(values: Array, is_category: bool) -> float:
    """What fills a gap: the median, or the commonest category."""
    values = values[~np.isnan(values)]
    if not len(values):
        return 0.0
    return float(np.bincount(values.astype(int)).argmax() if is_category else np.median(values))


def _scaling(values: Array, test: Array, wanted: list[bool]) -> Scaling:
    """A constant column is only centred."""
    centre, spread = np.array([(part.mean(), part.std()) for part in (column[~test] for column in values.T)]).T
    varies = spread > 1e-12 * np.maximum(np.abs(centre), 1e-280)
    return Scaling(np.where(wanted, centre, 0.0), np.where(varies & wanted, spread, 1.0))
