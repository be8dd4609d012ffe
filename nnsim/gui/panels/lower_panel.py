"""The strip under the canvas: the selection, or else the working, or else an overview. Then the timeline."""

from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QWidget

from nnsim.gui.panels.inspector import Inspector
from nnsim.gui.panels.overview import Overview
from nnsim.gui.panels.timeline_bar import TimelineBar
from nnsim.gui.panels.working_panel import WorkingPanel
from nnsim.gui.widgets.basic import bring_to_top, column
from nnsim.gui.workspace.map_focus import MapFocus
from nnsim.gui.workspace.stepper import Stepper
from nnsim.gui.workspace.workspace import Workspace


class LowerPanel(QWidget):
    def __init__(self, workspace: Workspace, stepper: Stepper, focus: MapFocus) -> None:
        super().__init__()
        self._workspace, self._stepper, self._focus = workspace, stepper, focus
        self.overview, self.timeline = Overview(workspace, stepper), TimelineBar(workspace, stepper)
        self._pages = QStackedWidget()
        self._pages.setMinimumSize(360, 60)
        self._pages.addWidget(self.overview)
        self.setLayout(column(self._pages, self.timeline, spacing=0))
        workspace.selection_changed.connect(self._choose_page)
        workspace.working_changed.connect(self._choose_page)

    @cached_property
    def inspector(self) -> Inspector:
        self._pages.addWidget(page := Inspector(self._workspace, self._focus))
        return page

    @cached_property
    def working(self) -> WorkingPanel:
        self._pages.addWidget(page := WorkingPanel(self._workspace, self._stepper))
        return page

    def _choose_page(self) -> None:
        selection = self._workspace.selection
        if selection.neurons or selection.wires:
            bring_to_top(self._pages, self.inspector)
        else:
            bring_to_top(self._pages, self.working if self._workspace.working else self.overview)
