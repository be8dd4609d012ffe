"""The window: it makes the views and lays them out."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy

from nnsim.gui import theme
from nnsim.gui.adviser import Adviser
from nnsim.gui.canvas.view import Canvas
from nnsim.gui.comparisons import Comparisons
from nnsim.gui.controller import Controller
from nnsim.gui.editing import Editing
from nnsim.gui.files import Files
from nnsim.gui.importing.importer import Importer, is_welcome
from nnsim.gui.map_focus import MapFocus
from nnsim.gui.menus import Menus
from nnsim.gui.panels.lower_panel import LowerPanel
from nnsim.gui.panels.palette import Palette
from nnsim.gui.panels.sequence_bar import SequenceBar
from nnsim.gui.panels.transport import Transport
from nnsim.gui.plots.side_panel import SidePanel
from nnsim.gui.status import Status
from nnsim.gui.widgets.basic import boxed, column, row, split
from nnsim.gui.workspace import Workspace
from nnsim.model.document import Document


class Window(QMainWindow):
    def __init__(self, document: Document, source: str | None = None) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(document)
        self.controller = Controller(workspace)
        self.files = Files(self, workspace, source)
        self.map_focus = MapFocus(workspace)
        self.canvas = Canvas(workspace, self.map_focus)
        self.importer = Importer(self, workspace, self.files, self._on_import)
        self.editing = Editing(workspace, self.canvas, self.importer)
        self.comparisons = Comparisons(workspace)
        Adviser(workspace)
        self.menus = Menus(self)
        self.transport = Transport(workspace, self.controller, self.menus.actions)
        self.parts = Palette(self.canvas, self.editing.add)
        self.panel = LowerPanel(workspace, self.controller.stepper, self.map_focus)
        self.side = SidePanel(workspace, self.controller.stepper, self.comparisons, self.map_focus)
        self.status = Status(workspace, self.controller)

        self.sequence_bar = SequenceBar(workspace, self.controller.stepper)
        drawing = boxed(column(self.sequence_bar, self.canvas, spacing=0))
        self.sequence_bar.refresh()
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._middle = split(Qt.Orientation.Vertical, drawing, self.panel, self._panel_height())
        body = split(Qt.Orientation.Horizontal, self._middle, self.side.widget, theme.PLOTS_WIDTH)
        layout = column(self.transport, row(self.parts, body, spacing=0), spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(boxed(layout))
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.importer.job)
        self.importer.job.hide()
        self.setAcceptDrops(True)
        self.side.data_table.export_wanted.connect(self.importer.export_predictions)
        self.statusBar().setSizeGripEnabled(False)
        self.setMinimumSize(*theme.SMALLEST_WINDOW)
        self.canvas.hinted.connect(self.status.show_hint)
        self.controller.blocked.connect(self.canvas.banner.flash)
        self.controller.said.connect(self.canvas.say)
        self.canvas.escaped.connect(self.controller.stepper.close_working)
        self.canvas.escaped.connect(lambda: workspace.follow_typed(None))
        workspace.opened.connect(lambda: self._give_panel(self._panel_height()))
        workspace.working_changed.connect(self._make_room_for_working)
        self.side.data_table.built.connect(self.canvas.fit)
        self.setFocusProxy(self.canvas)
        self.canvas.setFocus()

    def _panel_height(self) -> int:
        document = self.workspace.document
        return theme.PANEL_HEIGHT if document.step_by == "epoch" else theme.WORKING_HEIGHT

    def _give_panel(self, height: int) -> None:
        self._middle.setSizes([sum(self._middle.sizes()) - height, height])

    def _make_room_for_working(self) -> None:
        if self.workspace.working and self.panel.height() < theme.WORKING_HEIGHT:
            self._give_panel(theme.WORKING_HEIGHT)

    def _on_import(self) -> None:
        self.comparisons.clear()
        self.side.upper.show_first_of()
        self.canvas.fit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if is_welcome(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        QTimer.singleShot(0, self, self.importer.receive(event.mimeData()))  # the source waits until this returns

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.files.may_discard():
            self.importer.job.cancel()
            self.controller.shut_down()
        else:
            event.ignore()
