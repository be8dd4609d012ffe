"""Guessing what a table is meant to predict."""

import math
import re

import numpy as np

from nnsim.data.importing.columns import MOST_CLASSES, Column, Kind
from nnsim.data.importing.grid import Grid
from nnsim.data.importing.labels import label_key
from nnsim.data.importing.uses import MANY_VALUES, Use, is_called_an_identifier
from nnsim.maths import Array

_MOST_NUMBERED_CLASSES = 10
_CLASS_NAMES = ("label", "class", "species", "category", "digit", "letter")
_TARGET_NAMES = ("target", "label", "class", "species", "outcome", "diagnosis", "survived", "response", "result", "y")
_ONE_OF_SEVERAL = re.compile(r"(y|target|output|out|label|class|response)[ _]?\d{1,2}")
_TIME = re.compile(r"(^|[\W_])(year|date|timestamp)([\W_]|$)|^time\b", re.IGNORECASE)
_SAMPLE = 2000  # rows


def target_kind(column: Column) -> Kind:
    """A few whole numbers, each repeated, name classes. So do many, if they are called so or are equally common."""
    if column.kind != "number":
        return "number" if column.kind == "date" else "category"
    distinct, rows = column.distinct, len(column.values)
    if not column.is_whole or distinct > MOST_CLASSES:
        return "number"
    if distinct <= 2 or (distinct <= _MOST_NUMBERED_CLASSES and rows >= 4 * distinct):
        return "category"
    counts = np.unique(column.values, return_counts=True)[1]
    is_named = np.ptp(column.values) < 1.5 * distinct and any(
        word in _CLASS_NAMES for word in re.findall(r"[a-z]+", label_key(column.name))
    )
    are_codes = column.values.min() in (0, 1) and np.ptp(column.values) == distinct - 1
    return (
        "category"
        if rows >= 2 * distinct
        and (is_named or (are_codes and counts.max() <= 1.25 * counts.min() and not is_called_an_identifier(column)))
        else "number"
    )


def is_one_of_several(column: Column) -> bool:
    """Whether it is named as Y1 and Y2 are."""
    return _ONE_OF_SEVERAL.fullmatch(label_key(column.name)) is not None


def is_yes_or_no(column: Column) -> bool:
    if column.kind == "number":
        return column.distinct == 2 and column.is_whole and column.values.min() == 0 and column.values.max() == 1
    return column.distinct <= 4 and [label_key(each) for each in column.categories[0]] in (
        ["false", "true"],
        ["no", "yes"],
    )


def are_one_hot(columns: list[Column]) -> bool:
    """Whether exactly one of them says yes in every row."""
    if len(columns) < 2 or not all(map(is_yes_or_no, columns)):
        return False
    return bool((np.sum([column.categories[1] for column in columns], axis=0) == 1).all())


def one_hot_around(columns: list[Column], place: int) -> list[int]:
    """The neighbouring columns with which that one spells a class, if there are any."""
    first = place
    while first and is_yes_or_no(columns[first - 1]):
        first -= 1
    for start in range(place, first - 1, -1):
        total = np.zeros(len(columns[place].cells))
        for end in range(start, len(columns)):
            if not is_yes_or_no(columns[end]) or ((total := total + columns[end].categories[1]) > 1).any():
                break
            if end >= place and (total == 1).all():
                return list(range(start, end + 1))
    return []


def picture_in(columns: list[Column], places: list[int]) -> tuple[int, int, int] | None:
    """The shape that those columns make, if they are pixels: 784, or any square whose rows resemble the next."""
    maps = 3 if len(places) == 3 * 32 * 32 else 1
    side = math.isqrt(len(places) // maps)
    if side < 8 or maps * side * side != len(places) or not all(columns[n].kind == "number" for n in places):
        return None
    pixels = np.column_stack([columns[place].numbers[:_SAMPLE] for place in places])
    if not ((pixels >= 0) & (pixels <= (255 if (pixels == pixels.round()).all() else 1))).all():
        return None
    below, anywhere = (
        np.abs(pixels - np.roll(pixels, by, axis=1)).mean() for by in (side, len(places) // 2 + side // 2)
    )
    return (maps, side, side) if side == 28 or maps == 3 or below < 0.75 * anywhere else None


def guess_targets(grid: Grid, columns: list[Column], uses: list[Use]) -> list[int]:
    """By what the file says, by name, or by place."""
    if grid.declared.targets and grid.declared.targets[-1] < len(columns):
        return list(grid.declared.targets)
    usable = [place for place, use in enumerate(uses) if use.role == "input" or _has_many_labels(columns[place], use)]
    varying = [place for place in usable if columns[place].distinct > 1]
    if not (usable := varying if len(varying) > 1 or (varying and len(grid.lines) >= 20) else usable):
        return []
    names = {label_key(columns[place].name): place for place in usable}
    for name in _TARGET_NAMES:
        if name in names and (name != "y" or names[name] in (usable[0], usable[-1])):  # a y in the middle is an axis
            return [names[name]]
    if label_key(columns[usable[0]].name) in ("price", "saleprice") and target_kind(columns[usable[-1]]) != "category":
        return usable[:1]
    for end in (0, len(columns) - 1):
        if _names_classes(columns[end]) and picture_in(columns, [n for n in range(len(columns)) if n != end]):
            return [end]
    return _several(columns, usable) or [_by_place(columns, usable, named=bool(grid.options.header))]


def _has_many_labels(column: Column, use: Use) -> bool:
    return use.reason == MANY_VALUES and 2 * column.distinct <= len(column.cells) and column.distinct <= MOST_CLASSES


def _names_classes(column: Column) -> bool:
    if column.kind == "number":
        return column.is_whole and column.distinct > 1 and np.ptp(column.values) < min(100, 3 * column.distinct)
    return column.kind != "date"


def _several(columns: list[Column], usable: list[int]) -> list[int]:
    """Y1 and Y2, or a class that is spelt as one-hot columns at either end."""
    numbered = [place for place in usable if is_one_of_several(columns[place])]
    if (
        1 < len(numbered) < len(usable)
        and numbered == usable[-len(numbered) :]
        and all(columns[n].kind == "number" for n in numbered)
    ):
        return numbered
    spelt = one_hot_around(columns, usable[-1])
    if (
        not spelt
        and target_kind(columns[usable[-1]]) == "number"
        and columns[usable[0]].name.startswith(("column", "class", "label"))
    ):
        spelt = one_hot_around(columns, usable[0])
    return spelt if len(spelt) < len(usable) and len(columns[0].cells) > len(spelt) else []


def _by_place(columns: list[Column], usable: list[int], *, named: bool) -> int:
    """The last that is no date, unless the first is plainly the class."""
    undated = [place for place in usable if not _TIME.search(columns[place].name)] or usable
    labels = [place for place in undated if columns[place].kind == "category" and columns[place].distinct <= 10]
    if labels and undated[-1] != usable[-1]:
        return labels[0]
    first, *middle, last = [columns[place] for place in undated] * (2 if len(undated) == 1 else 1)
    if target_kind(first) != "category" or (named and first.kind == "number"):
        return undated[-1]
    return undated[0] if _is_the_class(first, middle, last, named=named) else undated[-1]


def _is_the_class(first: Column, middle: list[Column], last: Column, *, named: bool) -> bool:
    def form(column: Column) -> object:
        few = column.distinct <= 20
        return column.categories[0] if column.kind != "number" else (column.is_whole, few and column.values.max())

    like_last = sum(form(each) == form(last) for each in middle)
    last_blends_in: bool = 2 * like_last >= len(middle) > 0 and not any(form(each) == form(first) for each in middle)
    if target_kind(last) == "category":
        return last_blends_in and len(middle) > 2
    step = 1 + len(first.cells) // _SAMPLE
    codes = np.nan_to_num(first.categories[1], nan=0).astype(int)
    is_sorted = np.count_nonzero(np.diff(codes)) < first.distinct <= len(codes) / 4
    if named and first.distinct > _MOST_NUMBERED_CLASSES and not (last_blends_in and last.distinct <= 20):
        return False  # a country or a firm, of which each has its rows
    told = [_share_explained(codes[::step], each.numbers[::step]) for each in middle if each.kind == "number"]
    if not middle:
        return first.kind != "number"
    return max(told, default=0) > (0.1 if is_sorted else 0.25 if last_blends_in else 0.6)


def _share_explained(codes: Array, values: Array) -> float:
    """Of the values' variance, by the class of each row, beyond what chance would give."""
    codes, values = codes[~np.isnan(values)], values[~np.isnan(values)]
    counts = np.bincount(codes)
    if len(values) <= len(counts) or not values.var():
        return 0.0
    within = values - (np.bincount(codes, values) / np.maximum(counts, 1))[codes]
    return float(1 - within.var() / values.var() * (len(values) - 1) / (len(values) - np.count_nonzero(counts)))
