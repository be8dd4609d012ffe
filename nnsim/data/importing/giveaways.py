"""Columns that are only the target again, and would make a network look perfect."""

import re
from itertools import combinations

import numpy as np

from nnsim.data.importing.columns import Column
from nnsim.data.importing.targets import is_one_of_several, one_hot_around, target_kind
from nnsim.maths import Array

_FEWEST_ROWS, _SAMPLE = 20, 3000
_MOST_SUMMED = 40  # columns among which two that add up to the target are sought
_EMPTY_WORDS = {"column", "the", "of", "in", "is", "per", "mean", "feature"}


def giveaways(columns: list[Column], targets: list[int], inputs: list[int]) -> dict[int, str]:
    """Each such input, with the reason. A cause of the target is no giveaway, however well it foretells it."""
    found: dict[int, str] = {}
    for target in (columns[place] for place in targets):
        if is_one_of_several(target):
            stem = target.name.rstrip("0123456789")
            found |= {n: "another target" for n in inputs if columns[n].name.rstrip("0123456789") == stem}
        if len(target.cells) < _FEWEST_ROWS:
            continue
        reason = f"it gives “{target.name}” away"
        found |= {place: reason for place in one_hot_around(columns, columns.index(target)) if place in inputs}
        found |= {place: reason for place in inputs if _restates(columns[place], target, len(inputs))}
        found |= dict.fromkeys(_summands(columns, target, inputs), f"“{target.name}” is its sum with another")
    return found if len(found) < len(inputs) else {}


def _sample(column: Column) -> Array:
    values = column.numbers if column.kind in ("number", "date") else column.categories[1]
    return values[:: 1 + len(values) // _SAMPLE]


def _words(name: str) -> set[str]:
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return {word[:5] for word in words if word not in _EMPTY_WORDS}


def _restates(column: Column, target: Column, inputs: int) -> bool:
    """As codes or as labels, in other units, or, under a like name, in bands."""
    ours, theirs = _sample(column), _sample(target)
    known = ~(np.isnan(ours) | np.isnan(theirs))
    ours, theirs, akin = ours[known], theirs[known], bool(_words(column.name) & _words(target.name))
    counts = [len(np.unique(each)) for each in (ours, theirs)]
    if len(ours) < _FEWEST_ROWS or min(counts) < 2:
        return False
    if target_kind(target) == "category" and counts[0] == counts[1] == len(np.unique(ours + 1j * theirs)):
        return akin or "number" in (column.kind, target.kind) or column.categories[0] == target.categories[0]
    if column.kind == target.kind == "number" and inputs > 2 and abs(np.corrcoef(ours, theirs)[0, 1]) > 1 - 1e-7:
        return True
    fine, coarse = (ours, theirs) if counts[0] > counts[1] else (theirs, ours)
    steps = np.diff(coarse[np.argsort(fine)])
    are_bands = min(counts) <= len(ours) / 5 and np.count_nonzero(steps) == min(counts) - 1
    is_in_step = are_bands or bool((steps >= 0).all() or (steps <= 0).all())
    return akin and is_in_step and len(np.unique(fine + 1j * coarse)) == max(counts)


def _summands(columns: list[Column], target: Column, inputs: list[int]) -> tuple[int, ...]:
    """Where nothing else is given, adding is the task."""
    numbers = {n: _sample(columns[n]) for n in inputs if columns[n].kind == "number" and columns[n].distinct > 2}
    if target_kind(target) != "number" or len(inputs) < 4 or len(numbers) > _MOST_SUMMED:
        return ()
    total = _sample(target)
    pairs = (
        pair for pair in combinations(numbers, 2) if np.allclose(numbers[pair[0]] + numbers[pair[1]], total, 1e-9, 0)
    )
    return next(pairs, ())
