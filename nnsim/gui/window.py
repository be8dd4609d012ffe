"""The window: it makes the views and lays them out."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from nnsim.gui import theme
from nnsim.gui.canvas.view import Canvas
from nnsim.gui.controller import Controller
from nnsim.gui.editing import Editing
from nnsim.gui.files import Files
from nnsim.gui.menus import Menus
from nnsim.gui.panels.inspector import Inspector
from nnsim.gui.panels.palette import Palette
from nnsim.gui.panels.transport import Transport
from nnsim.gui.plots.curves_panel import CurvesPanel
from nnsim.gui.plots.plane_panel import PlanePanel
from nnsim.gui.status import Status
from nnsim.gui.widgets.basic import boxed, column, row
from nnsim.gui.workspace import Workspace
from nnsim.model.document import Document


def _split(orientation: Qt.Orientation, growing: QWidget, steady: QWidget, steady_size: int) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(growing)
    splitter.addWidget(steady)
    splitter.setStretchFactor(0, 1)
    splitter.setSizes([1, steady_size])
    return splitter


class Window(QMainWindow):
    def __init__(self, document: Document, source: str | None = None) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(document)
        self.controller = Controller(workspace)
        self.files = Files(self, workspace, source)
        self.canvas = Canvas(workspace)
        self.editing = Editing(workspace, self.canvas)
        self.menus = Menus(self)
        self.transport = Transport(workspace, self.controller, self.menus.actions)
        self.parts = Palette(self.canvas, self.editing.add)
        self.inspector = Inspector(workspace)
        self.plane_panel, self.curves = PlanePanel(workspace), CurvesPanel(workspace)
        self.status = Status(workspace, self.controller)

        middle = _split(Qt.Orientation.Vertical, self.canvas, self.inspector, theme.PANEL_HEIGHT)
        plots = _split(Qt.Orientation.Vertical, self.plane_panel, self.curves, theme.CURVES_HEIGHT)
        body = _split(Qt.Orientation.Horizontal, middle, plots, theme.PLOTS_WIDTH)
        layout = column(self.transport, row(self.parts, body, spacing=0), spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(boxed(layout))
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.setMinimumSize(*theme.SMALLEST_WINDOW)
        self.canvas.hinted.connect(self.status.show_hint)
        self.controller.blocked.connect(self.canvas.banner.flash)
        self.setFocusProxy(self.canvas)
        self.canvas.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.may_discard():
            self.controller.shut_down()
        else:
            event.ignore()
