"""A named slider with its number, which can also be typed."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Text, explain, row
from nnsim.gui.widgets.fields import Field
from nnsim.text import round_up, trimmed

_STOPS = 200  # about


class Slider(QWidget):
    """`on_change` gets the value, and a token that stays the same through one drag."""

    def __init__(self, name: str, low: float, high: float, on_change: Callable[[float, object], object]) -> None:
        super().__init__()
        self._on_change, self._gesture, self._step = on_change, object(), 1.0
        self.name = Text("", theme.SMALL)
        self.bar = QSlider(Qt.Orientation.Horizontal)
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.actionTriggered.connect(self._on_action)
        self.field = Field(lambda value: on_change(value, None), width=56)
        self.field.setObjectName("compact")
        self.setLayout(row(self.name, self.bar, self.field, spacing=4))
        self.set_up(name, low, high)

    def set_up(self, name: str, low: float, high: float) -> None:
        self.name.setText(name)
        for control in (self.bar, self.field):
            explain(control, name, "Drag the slider, or type a number")
        self._step = round_up((high - low) / _STOPS)
        self.bar.setRange(*(round(max(-1e9, min(1e9, end / self._step))) for end in (low, high)))

    def show_value(self, value: float) -> None:
        self.field.show_value(trimmed(value, 3 if abs(value) < 10 else 1))
        if not self.bar.isSliderDown():
            self.bar.setValue(round(max(self.bar.minimum(), min(self.bar.maximum(), value / self._step))))
            self._gesture = object()

    def _on_action(self) -> None:
        self._on_change(round(self.bar.sliderPosition() * self._step, 10), self._gesture)
