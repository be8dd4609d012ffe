"""What is to be done with each column. It starts as a guess, and every part of it can be changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from nnsim.data.importing.columns import Column, Kind, read_columns
from nnsim.data.importing.giveaways import giveaways
from nnsim.data.importing.grid import Grid, read_grid
from nnsim.data.importing.labels import label_key
from nnsim.data.importing.options import Options, Progress, unwatched
from nnsim.data.importing.order import Timing, timing_of_rows
from nnsim.data.importing.targets import guess_targets, picture_in, target_kind
from nnsim.data.importing.uses import FREE_TEXT, Role, Use, usual_use
from nnsim.errors import NnsimError

FEW_ROWS = 20  # with fewer, as in a truth table, each is needed, and all are trained on


@dataclass(frozen=True, eq=False)
class Plan:
    """It keeps what the user chose. The rest follows from that, so that one choice carries the guesses along."""

    grid: Grid
    columns: list[Column]
    usual: list[Use]
    targets: tuple[int, ...]
    guessed: bool = True  # whether the targets are
    roles: Mapping[int, Role] = field(default_factory=dict)
    kinds: Mapping[int, Kind] = field(default_factory=dict)
    drop_gaps: bool = False  # the rows that have them, instead of filling them
    words_are_gaps: bool = False
    standardise: bool = True
    test_share: float = 0.25
    series: bool | None = None  # the target's next value is predicted from its earlier ones, and from nothing else

    @cached_property
    def timing(self) -> Timing | None:
        return timing_of_rows(self.columns, self.targets)

    @cached_property
    def picture(self) -> tuple[int, int, int] | None:
        """The shape that all the other columns would make, as pixels."""
        return picture_in(self.columns, self._pixels) if len(self.targets) == 1 else None

    @property
    def is_picture(self) -> bool:
        return self.picture is not None and "pixels" not in self.grid.options.overruled

    @property
    def _pixels(self) -> list[int]:
        first_is_a_number = self.usual[0].role == "ignored"
        return [
            n
            for n in range(first_is_a_number, len(self.columns))
            if n not in self.targets and self.roles.get(n) != "ignored"
        ]

    @cached_property
    def uses(self) -> list[Use]:
        uses = dict(enumerate(self.usual))
        inputs = [place for place, use in uses.items() if use.role == "input" and place not in self.targets]
        if self.is_picture:
            uses |= dict.fromkeys(self._pixels, Use("number", "input"))
        else:
            found = giveaways(self.columns, list(self.targets), inputs)
            uses |= {place: Use(uses[place].kind, "ignored", reason) for place, reason in found.items()}
        uses |= {place: replace(uses[place], kind=kind) for place, kind in self.kinds.items()}
        uses |= {place: Use("text", "ignored", FREE_TEXT) for place, kind in self.kinds.items() if kind == "text"}
        for place, role in self.roles.items():
            kind = "category" if uses[place].kind == "text" and uses[place].reason != FREE_TEXT else uses[place].kind
            uses[place] = Use(kind, role) if role == "input" else Use(uses[place].kind, role, "your choice")
        for place in self.targets:
            usual = "category" if self.usual[place].kind == "category" else target_kind(self.columns[place])
            uses[place] = Use(self.kinds.get(place, usual), "target")
        return list(self._with_sentences(uses).values())

    def _with_sentences(self, uses: dict[int, Use]) -> dict[int, Use]:
        """They are an only input: when the user picks them, or when there is nothing else to go by."""
        inputs = [place for place, use in uses.items() if use.role == "input"]
        chosen = [place for place in inputs if uses[place].kind == "text"]
        if not any(self.columns[place].distinct > 1 for place in inputs):
            chosen += [place for place, use in uses.items() if use.reason == FREE_TEXT and place not in self.kinds]
        if not chosen:
            return uses
        others = {place: Use(uses[place].kind, "ignored", "not the sentence") for place in inputs}
        return uses | others | {chosen[0]: Use("text", "input")}

    @cached_property
    def is_series(self) -> bool:
        """Unless the user says, when there is nothing but the calendar to predict one column of numbers from."""
        if self.series is not None or len(self.targets) != 1 or self.columns[self.targets[0]].kind != "number":
            return bool(self.series)
        calendar = self.timing.places if self.timing and self.timing.is_calendar else []
        others = [n for n in self.inputs if self.columns[n].distinct > 1 and (n not in calendar or n in self.roles)]
        return not others and (not self.inputs or len(self.grid.lines) >= FEW_ROWS)

    @property
    def inputs(self) -> list[int]:
        return [place for place, use in enumerate(self.uses) if use.role == "input"]

    @property
    def ignored(self) -> dict[str, str]:
        pairs = zip(self.columns, self.uses, strict=True)
        return {column.name: use.reason for column, use in pairs if use.role == "ignored"}

    def with_targets(self, places: Sequence[int]) -> Plan:
        roles = {place: role for place, role in self.roles.items() if place not in places}
        return replace(self, targets=tuple(dict.fromkeys(places)), roles=roles, guessed=False)

    def with_role(self, place: int, role: Role) -> Plan:
        """A target takes the place of the others, which go back to what they would otherwise be."""
        if role == "target":
            return self.with_targets([place])
        targets = tuple(each for each in self.targets if each != place)
        return replace(
            self, targets=targets, roles={**self.roles, place: role}, guessed=self.guessed and targets == self.targets
        )

    def with_kind(self, place: int, kind: Kind) -> Plan:
        plan = replace(self, kinds={**self.kinds, place: kind})
        return plan.with_role(place, "ignored") if kind == "text" and place in self.targets else plan

    def chosen_as(self, other: Plan) -> Plan:
        """With what the user chose for another reading of the same columns."""
        if other.grid.names != self.grid.names:
            return self
        targets = self.targets if other.guessed else other.targets
        return replace(other, grid=self.grid, columns=self.columns, usual=self.usual, targets=targets)

    def without_cells(self) -> Plan:
        """Enough for `chosen_as`, in little memory."""
        return replace(self, grid=replace(self.grid, columns=[], lines=self.grid.lines[:0].copy()), columns=[])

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
    return plan_of_grid(grid, lambda share: progress(0.6 + 0.4 * share))


def plan_of_grid(grid: Grid, progress: Progress = unwatched) -> Plan:
    columns, mark = read_columns(grid, progress)
    grid = replace(grid, options=replace(grid.options, decimal=mark))
    usual = [usual_use(grid, column, place) for place, column in enumerate(columns)]
    share = 0.25 if len(grid.lines) >= FEW_ROWS else 0.0
    return Plan(grid, columns, usual, tuple(guess_targets(grid, columns, usual)), test_share=share)
