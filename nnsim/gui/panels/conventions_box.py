"""The conventions in which books differ, one by one or as presets."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from nnsim.gui.widgets.basic import captioned
from nnsim.gui.widgets.fields import Choice, check_box
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.edits.conventions import PRESETS, set_thresholds, threshold_units
from nnsim.model.edits.layout import set_view

_OF_UNITS = {
    "name": ("Threshold levels", {"step": "0 and 1", "sign": "−1 and 1"}, "What a threshold unit puts out"),
    "at_zero": ("At exactly 0", {"fires": "Fires", "silent": "Is silent"}, "What a threshold unit does then"),
}
_OF_VIEW = {
    "offset": ("Offset", {"bias": "Bias b", "threshold": "Threshold θ"}, "θ = −b"),
    "delta": (
        "δ stands for",
        {"gradient": "∂E/∂a", "negative": "−∂E/∂a", "error": "(t − y) h′(a)"},
        "Books differ in its sign",
    ),
    "rate": (
        "Rate",
        {"eta": "η", "alpha": "α, the 2 left out"},
        "With Σ(t − y)², α = 2η takes in the 2 of the gradient",
    ),
}


class ConventionsBox(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.preset = Choice({name: preset.label for name, preset in PRESETS.items()}, self._use_preset)
        self.preset.setPlaceholderText("Choose your book's conventions…")
        self.choices: dict[str, Choice] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(10)
        grid.addWidget(captioned("Conventions", self.preset, "Sets the loss, the batch and all below"), 0, 0, 1, 3)
        for index, (name, (caption, options, tip)) in enumerate((_OF_UNITS | _OF_VIEW).items()):
            self.choices[name] = Choice(options, partial(self._set, name))
            grid.addWidget(captioned(caption, self.choices[name], tip), 1 + index // 3, index % 3)
        self.distance = check_box("Distance to origin", partial(self._set, "distance"), "Of a single neuron's boundary")
        grid.addWidget(self.distance, 2, 2)
        workspace.edited.connect(self._refresh)
        self._refresh()

    def _use_preset(self, name: str) -> None:
        self._workspace.apply("Change conventions", PRESETS[name].apply)

    def _set(self, name: str, value: Any) -> None:
        edit = set_thresholds if name in _OF_UNITS else set_view
        self._workspace.apply("Change convention", lambda document: edit(document, **{name: value}))

    def _refresh(self) -> None:
        document = self._workspace.document
        holding = [name for name, preset in PRESETS.items() if preset.holds_in(document)]
        self.preset.show_value(self.preset.value if self.preset.value in holding else next(iter(holding), None))
        for name in _OF_UNITS:
            values = {getattr(document.neuron(key).activation, name) for key in threshold_units(document)}
            self.choices[name].setEnabled(bool(values))
            self.choices[name].setPlaceholderText("mixed" if values else "no threshold units")
            self.choices[name].show_value(values.pop() if len(values) == 1 else None)
        for name in _OF_VIEW:
            self.choices[name].show_value(getattr(document.view, name))
        self.distance.setChecked(document.view.distance)
