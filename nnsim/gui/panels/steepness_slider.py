"""Swaps a network's steps for smooth units, with a slider for how steep they are."""

from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import button, row
from nnsim.gui.widgets.slider import Slider
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.edits import logic
from nnsim.model.edits.conventions import threshold_units


class SteepnessSlider(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.gain = Slider(
            "Gain",
            0.2,
            30,
            lambda gain, gesture: workspace.drag("Change gain", partial(logic.set_gain, gain=gain), gesture),
        )
        self.gain.setFixedWidth(theme.px(250))
        self.gain.setToolTip("What the weights are multiplied by. The larger it is, the closer to a step.")
        self.soften = button(
            "Soften", lambda: workspace.apply("Soften", logic.soften), "Swap the steps for logistic units"
        )
        self.harden = button("Harden", lambda: workspace.apply("Harden", logic.harden), "Back to steps, at a gain of 1")
        self.setLayout(row(self.gain, self.harden, self.soften))
        workspace.edited.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        document = self._workspace.document
        soft = logic.softened(document)
        self.soften.setVisible(bool(threshold_units(document)))
        self.harden.setVisible(bool(soft))
        self.gain.setVisible(bool(soft))
        if soft:
            self.gain.show_value(document.neuron(soft[0]).gain)
