"""Two menus that pick what goes along a plot's axes. They never pick the same thing."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Text, row
from nnsim.gui.widgets.fields import Choice

T = TypeVar("T")


class AxisChoices(QWidget, Generic[T]):
    def __init__(self, what: str, on_choose: Callable[[list[T]], object]) -> None:
        super().__init__()
        self._on_choose = on_choose
        self.chosen: list[T] = []
        self.menus = [Choice({}, partial(self._choose, which)) for which in (0, 1)]
        for menu, way in zip(self.menus, ("across", "up"), strict=True):
            menu.setAccessibleName(f"{what} {way}")
            menu.setToolTip(f"{what} {way}")
            menu.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        across, up = (Text(arrow, colour=theme.MUTED) for arrow in "→↑")
        layout = row(across, self.menus[0], 4, up, self.menus[1], spacing=4)
        layout.setStretch(1, 1)
        layout.setStretch(4, 1)
        self.setLayout(layout)

    def offer(self, options: Mapping[T, str]) -> None:
        """What was chosen stays, if it is still on offer. Otherwise the first options take its place."""
        self.chosen[:] = list(dict.fromkeys([*(each for each in self.chosen if each in options), *options]))[:2]
        for menu, choice in zip(self.menus, self.chosen, strict=False):
            menu.set_options(options)
            menu.show_value(choice)

    def _choose(self, which: int, choice: T) -> None:
        if self.chosen[1 - which] == choice:
            self.chosen[1 - which] = self.chosen[which]
        self.chosen[which] = choice
        self._on_choose(self.chosen)
