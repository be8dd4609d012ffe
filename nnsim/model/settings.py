"""Settings, in the form in which the file stores them."""

import math
from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from nnsim import limits
from nnsim.errors import NnsimError
from nnsim.maths.losses import LOSSES, Loss
from nnsim.maths.optimisers import OPTIMISERS

StepSize = Literal["calculation", "example", "update", "epoch"]
MOST_DECIMALS = 12


def require(condition: object, message: str) -> None:
    if not condition:
        raise NnsimError(message)


def require_known(name: str, names: Collection[str], what: str) -> None:
    require(name in names, f"There is no {what} “{name}”. There are: {', '.join(names)}.")


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """A JSON object in which an unknown key is an error."""


class Training(Record, frozen=True):
    rule: Literal["gradient", "perceptron", "perceptron_margin"] = "gradient"
    loss: str = "half_squared"
    reduction: Literal["mean", "sum"] = "mean"
    optimizer: str = "sgd"
    learning_rate: float = 0.1
    momentum: float = 0.0
    l1: float = 0.0
    l2: float = 0.0
    clip: float | None = None
    batch: int | Literal["all"] = 1
    shuffle: bool = True
    seed: int = 0
    epochs: int = 1000
    target_loss: float | None = None
    schedule: Literal["constant", "cosine"] = "constant"
    shift: int = 0
    precision: Literal["float64", "float32"] = "float64"

    def __post_init__(self) -> None:
        require_known(self.loss, LOSSES, "loss")
        require_known(self.optimizer, OPTIMISERS, "optimizer")
        require(0 <= self.learning_rate < math.inf, "The learning rate must be 0 or more.")
        require(0 <= self.momentum < 1, "The momentum must be at least 0 and less than 1.")
        require(0 <= self.l1 < math.inf and 0 <= self.l2 < math.inf, "A penalty must be 0 or more.")
        require(self.clip is None or 0 < self.clip < math.inf, "The gradient's limit must be more than 0.")
        require(self.batch == "all" or self.batch >= 1, "The batch must be 1 or more, or “all”.")
        require(0 <= self.seed <= limits.SEED, f"The seed must be from 0 to {limits.SEED}.")
        require(1 <= self.epochs <= limits.COUNT, f"The epochs must be from 1 to {limits.COUNT:,}.")
        require(0 <= (self.target_loss or 0) < math.inf, "The target loss must be 0 or more.")

        require(0 <= self.shift <= 16, "The shift must be from 0 to 16 pixels.")

    def rate_in(self, epoch: int) -> float:
        """The learning rate after that many epochs. A cosine lowers it smoothly, to a fiftieth at the epoch limit."""
        if self.schedule == "constant":
            return self.learning_rate
        return self.learning_rate * max(0.02, (1 + math.cos(math.pi * min(epoch / self.epochs, 1))) / 2)

    @property
    def by_gradient(self) -> bool:
        return self.rule == "gradient"

    @property
    def measured_loss(self) -> Loss:
        """A perceptron minimises no loss, but its errors are still scored. Cross-entropy cannot score them."""
        loss = LOSSES[self.loss]
        return LOSSES["half_squared"] if loss.needs_probabilities and not self.by_gradient else loss

    def batch_size(self, examples: int) -> int:
        return max(1, examples if self.batch == "all" else min(self.batch, examples))


class View(Record, frozen=True):
    """How the document is shown. None of it changes a result."""

    axes: tuple[int, int] = (0, 1)
    principal: bool = False  # the plane is that of the first two principal components, not of `axes`
    wire_numbers: bool = False
    step_by: StepSize | None = None
    decimals: int = 4
    offset: Literal["bias", "threshold"] = "bias"
    delta: Literal["gradient", "negative", "error"] = "gradient"
    rate: Literal["eta", "alpha"] = "eta"
    distance: bool = False
    tab: str | None = None  # to open on
    lower_tab: str | None = None
    predict_first: bool = False  # each result of the working is hidden until it is typed or revealed
    unrolled: bool = False
    sentence: str = ""  # to open with

    def __post_init__(self) -> None:
        require(0 <= self.decimals <= MOST_DECIMALS, f"The decimals must be from 0 to {MOST_DECIMALS}.")


class Note(Record, frozen=True):
    text: str
    x: float = 0.0
    y: float = 0.0

    def __post_init__(self) -> None:
        require(abs(self.x) + abs(self.y) <= 2 * limits.COORDINATE, "The note is too far from the network.")


class Pin(Record, frozen=True):
    """An earlier run's loss, kept to compare with."""

    label: str
    curve: tuple[tuple[float, float], ...]  # the epoch and the training loss


class Goal(Record, frozen=True, omit_defaults=True):
    """What an exercise asks. It is solved when every limit that is set is met."""

    accuracy: float | None = None
    loss: float | None = None
    on: Literal["training", "test"] = "training"
    hidden: int | None = None
    epochs: int | None = None  # 0 is by hand
    after: int | None = None  # epochs, at least
    hint: str = ""

    def __post_init__(self) -> None:
        require(0 <= (self.accuracy or 0) <= 1, "A goal's accuracy must be from 0 to 100%.")
        require(
            min(self.loss or 0, self.hidden or 0, self.epochs or 0, self.after or 0) >= 0,
            "A goal's limits cannot be negative.",
        )
