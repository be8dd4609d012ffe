"""The keys of the file, their types and their defaults."""

import math
from typing import Annotated, Literal

from msgspec import Meta, field

from nnsim import limits
from nnsim.maths.activations import AtZero
from nnsim.model.cells import Cell
from nnsim.model.document import Role
from nnsim.model.settings import Note, Record, Training, View

VERSION = 1

Count = Annotated[int, Meta(ge=0, le=limits.COUNT)]
Coordinate = Annotated[float, Meta(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Gain = Annotated[float, Meta(ge=0, le=1000)]
PackedType = Literal["int8", "int16", "float32", "float64"]
Rows = list[list[float]]


class LayerEntry(Record, frozen=True, omit_defaults=True):
    id: str
    shape: Annotated[list[Annotated[int, Meta(ge=1)]], Meta(min_length=1, max_length=3)]
    role: Role = "hidden"
    activation: str | list[str] = "linear"
    beta: float | list[float] = 1.0
    at_zero: AtZero | list[AtZero] = "fires"
    bias: float | list[float] | None = None
    learn_bias: bool | list[bool] = True
    start_bias: list[float] | None = None
    names: list[str] | None = None
    columns: list[Annotated[int, Meta(ge=0, le=limits.NEURONS)]] | None = None
    positions: list[tuple[Coordinate, Coordinate]] | None = None
    gate: str | list[str] = ""
    gain: Gain | list[Gain] = 0.0
    cell: Cell | list[Cell] | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class ConnectionEntry(Record, frozen=True, omit_defaults=True):
    source: str = field(name="from")
    target: str = field(name="to")
    kind: Literal["dense"] = "dense"
    delay: Literal[0, 1] = 0
    weights: list[list[float | None]] | None = None
    learn_weights: bool | list[list[bool]] = True
    start_weights: Rows | None = None


class ScalingEntry(Record, frozen=True):
    centre: list[float]
    spread: list[Annotated[float, Meta(gt=0)]]


class Packed(Record, frozen=True):
    shape: tuple[Count, Count]
    type: PackedType
    base64: str


class OriginEntry(Record, frozen=True, omit_defaults=True):
    name: str
    fills: list[float]
    ignored: dict[str, str] = field(default_factory=dict)
    dropped: Count = 0
    filled: list[list[Count]] | None = None
    rows: list[Count] | None = None


class DataEntry(Record, frozen=True, omit_defaults=True):
    name: str | None = None
    size: int | None = None
    noise: float | None = None
    test_share: float | None = None
    seed: int | None = None
    inputs: Rows | Packed | None = None
    targets: Rows | Packed | None = None
    test_rows: list[Count] | None = None
    input_names: list[str] | None = None
    target_names: list[str] | None = None
    classes: list[str] | None = None
    scaling: ScalingEntry | None = None
    target_scaling: ScalingEntry | None = None
    categories: list[list[str]] | None = None
    origin: OriginEntry | None = None
    ranges: Rows | None = None
    features: list[str] = field(default_factory=list)


class ProgressEntry(Record, frozen=True, omit_defaults=True):
    updates: Count = 0
    epoch: Count = 0
    offset: Count = 0
    optimizer_steps: Count = 0
    optimizer_moments: Rows = field(default_factory=list)
    history: list[list[float | None]] = field(default_factory=list)
    mistakes: Count = 0
    all_mistakes: Count = 0
    next_row: Count | None = None
    time_steps: Count = 0
    cells: list[list[float | None]] | None = None


class FileEntry(Record, frozen=True, omit_defaults=True):
    nnsim: Literal[1]
    title: str = ""
    layers: list[LayerEntry] = field(default_factory=list)
    connections: list[ConnectionEntry] = field(default_factory=list)
    data: DataEntry | None = None
    training: Training = Training()
    progress: ProgressEntry | None = None
    notes: list[Note] = field(default_factory=list)
    view: View = View()
