"""What is to be done with each column. It starts as a guess, and every part of it can be changed."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from nnsim.data.importing.columns import Column, Kind, label_key, read_columns
from nnsim.data.importing.grid import Grid, read_grid
from nnsim.data.importing.options import Options, Progress, unwatched
from nnsim.errors import NnsimError

Role = Literal["input", "target", "ignored"]

FREE_TEXT = "free text"
_MOST_NUMBERED_CLASSES = 10
_TARGET_NAMES = ("target", "label", "class", "species", "outcome", "diagnosis", "survived", "response", "result", "y")
_IDENTIFIER = re.compile(r"(^|[\W_])(id|idx|index|no|nr|number|row|unnamed)([\W_]|$)|^#$", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}")
TIME = re.compile(r"(^|[\W_])(year|date|time|timestamp)([\W_]|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Use:
    kind: Kind
    role: Role
    reason: str = ""  # why it is left out


@dataclass(frozen=True, eq=False)
class Plan:
    grid: Grid
    columns: list[Column]
    uses: tuple[Use, ...]
    guessed: bool = True  # whether the target is
    drop_gaps: bool = False  # the rows that have them, instead of filling them
    words_are_gaps: bool = False
    standardise: bool = True
    test_share: float = 0.25
    series: bool = False  # the target's next value is predicted from its earlier ones, and from nothing else

    @property
    def target(self) -> int | None:
        return next((place for place, use in enumerate(self.uses) if use.role == "target"), None)

    @property
    def inputs(self) -> list[int]:
        return [place for place, use in enumerate(self.uses) if use.role == "input"]

    @property
    def ignored(self) -> dict[str, str]:
        return {
            column.name: use.reason
            for column, use in zip(self.columns, self.uses, strict=True)
            if use.role == "ignored"
        }

    def with_role(self, place: int, role: Role) -> Plan:
        """There is one target, so the old one goes back to what it would otherwise be. Sentences are an only input."""
        uses, column = list(self.uses), self.columns[place]
        if role == "target" and self.target is not None:
            uses[self.target] = _usual_use(self.columns, self.target, self.grid)
        kind = _target_kind(column) if role == "target" else column.kind if self.target == place else uses[place].kind
        if role == "input" and _usual_use(self.columns, place, self.grid).reason == FREE_TEXT:
            uses = [Use(use.kind, "ignored", "not the sentence") if use.role == "input" else use for use in uses]
        elif kind == "text" and role != "ignored":
            kind = "category"
        uses[place] = Use(kind, role, "your choice" * (role == "ignored"))
        return replace(self, uses=tuple(uses), guessed=self.guessed and role != "target")

    def with_kind(self, place: int, kind: Kind) -> Plan:
        use = Use(kind, "ignored", FREE_TEXT) if kind == "text" else replace(self.uses[place], kind=kind)
        return replace(self, uses=(*self.uses[:place], use, *self.uses[place + 1 :]))

    def find(self, name: str) -> int:
        """A column by its name, in any case, or by its number from 1."""
        names = [label_key(column.name) for column in self.columns]
        if label_key(name) in names:
            return names.index(label_key(name))
        if name.strip().isdecimal() and 1 <= int(name) <= len(names):
            return int(name) - 1
        raise NnsimError(f"There is no column “{name}”. There are: {', '.join(self.grid.names[:30])}.")


def read_plan(content: bytes, options: Options, progress: Progress = unwatched) -> Plan:
    grid = read_grid(content, options, lambda share: progress(0.6 * share))
    columns, mark = read_columns(grid, lambda share: progress(0.6 + 0.4 * share))
    grid = replace(grid, options=replace(grid.options, decimal=mark))
    plan = Plan(grid, columns, tuple(_usual_use(columns, place, grid) for place in range(len(columns))))
    # So few rows that each is needed, as in a truth table, are all trained on.
    plan = replace(plan, test_share=0.0) if len(grid.lines) < 20 else plan
    target = _guess_target(plan)
    if target is None:
        return plan
    plan = replace(plan.with_role(target, "target"), guessed=True)
    if any(_varies(columns[place]) and label_key(columns[place].name) != "date" for place in plan.inputs):
        return plan
    # With nothing else to predict it from, there may be sentences, or else its own past.
    sentences = next((place for place, use in enumerate(plan.uses) if use.reason == FREE_TEXT), None)
    if sentences is not None:
        return plan.with_role(sentences, "input")
    return replace(plan, series=columns[target].kind == "number" and (not plan.inputs or len(grid.lines) >= 20))


def _usual_use(columns: list[Column], place: int, grid: Grid) -> Use:
    column = columns[place]
    if column.gaps.mean() > 0.5:
        return Use(column.kind, "ignored", "empty" if column.gaps.all() else f"mostly empty ({column.gaps.mean():.0%})")
    if column.kind == "text":
        sample = column.cells[~column.gaps][:2000].tolist()
        if all(_DATE.match(cell) for cell in sample):
            return Use("text", "ignored", "dates")
        if all(cell[0].isdecimal() and " " in cell for cell in sample):
            return Use("text", "ignored", "numbers with mixed units")
        if sum(len(cell.split()) for cell in sample) > 2.5 * len(sample):
            return Use("text", "ignored", FREE_TEXT)
        return Use(
            "text", "ignored", "an identifier" if len(set(sample)) > 0.9 * len(sample) else "too many different values"
        )
    if reason := _as_identifier(column, place, len(columns), named=bool(grid.options.header)):
        return Use(column.kind, "ignored", reason)
    return Use(column.kind, "input")


def _as_identifier(column: Column, place: int, columns: int, *, named: bool) -> str:
    """Numbers that only tell rows apart. In a file sorted by class they would give the class away."""
    values = column.numbers[~np.isnan(column.numbers)]
    if column.kind != "number" or len(values) < 3 or (values != values.round()).any():
        return ""
    distinct, steps = len(np.unique(values)), np.diff(values)
    words = re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", column.name)  # PassengerId is two
    says_so = bool(_IDENTIFIER.search(words)) or (named and column.name == "column 1")
    one_each = distinct == len(values) == values.max() - values.min() + 1 and values.min() in (0, 1)
    if says_so and distinct > 0.8 * len(values):
        return "row numbers" if one_each else "an identifier"
    if columns < 3:  # then it is the x of a curve
        return ""
    if one_each and (len(values) >= 20 or (not place and (steps > 0).all())):
        return "row numbers"
    counts_up = len(values) >= 20 and (steps > 0).all() and (not place or (steps == 1).all())
    long_codes = not (named or place) and distinct > 0.85 * len(values) and np.median(values) >= 10**5
    return "an identifier" if counts_up or long_codes else ""


def _target_kind(column: Column) -> Kind:
    """A few whole numbers, each repeated, are the names of classes."""
    values = column.numbers[~np.isnan(column.numbers)]
    distinct = len(np.unique(values))
    few = distinct <= _MOST_NUMBERED_CLASSES and (distinct <= 2 or len(values) >= 4 * distinct)
    return "category" if column.kind != "number" or (few and (values == values.round()).all()) else "number"


def _varies(column: Column) -> bool:
    filled = column.cells[~column.gaps]
    return bool((filled != filled[0]).any())


def _guess_target(plan: Plan) -> int | None:
    """By its name if that tells. Otherwise the last usable column, unless that is a date."""
    varying = [place for place in plan.inputs if _varies(plan.columns[place])]
    usable = varying if len(varying) > 1 or (varying and len(plan.grid.lines) >= 20) else plan.inputs
    names = {label_key(plan.columns[place].name): place for place in usable}
    for name in _TARGET_NAMES:
        if name in names and (name != "y" or names[name] in (usable[0], usable[-1])):  # a y in the middle is an axis
            return names[name]
    undated = [place for place in usable if not TIME.search(plan.columns[place].name)]
    labels = [place for place in undated if plan.columns[place].kind == "category"]
    if labels and (
        undated[-1] != usable[-1] or (labels == usable[:1] and _target_kind(plan.columns[usable[-1]]) == "number")
    ):
        return labels[0]
    return (undated or usable)[-1] if usable else None
