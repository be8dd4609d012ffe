"""The display conventions of the teacher's book. They change what is written, never what is computed."""

from dataclasses import dataclass

from nnsim.maths.equations import Address
from nnsim.model.document import Document
from nnsim.model.edits.conventions import rate_scale
from nnsim.ops.losses import LOSSES


@dataclass(frozen=True)
class Notation:
    document: Document

    @property
    def uses_threshold(self) -> bool:
        return self.document.view.offset == "threshold"

    @property
    def offset_symbol(self) -> str:
        return "θ" if self.uses_threshold else "b"

    def sign_of(self, address: Address) -> float:
        """A threshold is minus the bias."""
        return -1.0 if address[0] is None and self.uses_threshold else 1.0

    @property
    def delta_scale(self) -> float:
        """The δ that is shown is this times ∂E/∂a."""
        error = -1 / LOSSES[self.document.training.loss].factor
        return {"gradient": 1.0, "negative": -1.0, "error": error}[self.document.view.delta]

    @property
    def rate_symbol(self) -> str:
        return "α" if self.document.view.rate == "alpha" else "η"

    @property
    def rate_scale(self) -> float:
        return rate_scale(self.document)

    @property
    def rate(self) -> float:
        return self.document.training.learning_rate * self.rate_scale

    def name(self, key: int) -> str:
        name = " ".join(self.document.neuron(key).name.split())
        name = name if len(name) <= 14 else f"{name[:13]}…"
        return f"“{name}”" if self.document.layer_of(key).words else name

    def parameter_name(self, address: Address) -> str:
        source, target = address
        if source is None:
            return f"{self.offset_symbol}({self.name(target)})"
        return f"w({self.name(source)} → {self.name(target)})"
