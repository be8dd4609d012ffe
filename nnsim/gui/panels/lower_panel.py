"""The strip under the canvas: the selection, or else the working, or else an overview. Then the timeline."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from nnsim.gui.map_focus import MapFocus
from nnsim.gui.panels.inspector import Inspector
from nnsim.gui.panels.overview import Overview
from nnsim.gui.panels.timeline_bar import TimelineBar
from nnsim.gui.panels.working_panel import WorkingPanel
from nnsim.gui.stepper import Stepper
from nnsim.gui.widgets.basic import column
from nnsim.gui.workspace import Workspace


class LowerPanel(QWidget):
    def __init__(self, workspace: Workspace, stepper: Stepper, focus: MapFocus) -> None:
        super().__init__()
        self._workspace = workspace
        self.overview, self.inspector = Overview(workspace, stepper), Inspector(workspace, focus)
        self.working, self.timeline = WorkingPanel(workspace, stepper), TimelineBar(workspace, stepper)
        self._pages = QStackedWidget()
        self._pages.setMinimumSize(360, 60)
        for page in (self.overview, self.inspector, self.working):
            self._pages.addWidget(page)
        self.setLayout(column(self._pages, self.timeline, spacing=0))
        workspace.selection_changed.connect(self._choose_page)
        workspace.working_changed.connect(self._choose_page)

    def _choose_page(self) -> None:
        selection = self._workspace.selection
        unselected = self.working if self._workspace.working else self.overview
        self._pages.setCurrentWidget(self.inspector if selection.neurons or selection.wires else unselected)
