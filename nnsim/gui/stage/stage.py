"""The presenter's screen: a heading over the page's views. The controls come only while the pointer moves."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QStackedWidget, QWidget

from nnsim.gui.lessons.page_strip import PageStrip
from nnsim.gui.look import theme
from nnsim.gui.panels.lower_panel import LowerPanel
from nnsim.gui.stage.clicker import Clicker
from nnsim.gui.stage.heading import Heading
from nnsim.gui.views.side_panel import SidePanel
from nnsim.gui.widgets.basic import boxed, bring_to_top, column, row
from nnsim.gui.workspace.workspace import Workspace

NETWORK = "network"
_LOOK_MS, _LINGER = 100, 25  # the controls stay for that many looks at a pointer that keeps still
_UNDER_NETWORK = 0.4  # of the height


class Stage(QWidget):
    def __init__(
        self,
        workspace: Workspace,
        clicker: Clicker,
        controls: QWidget,
        page: PageStrip,
        network: QWidget,
        panel: LowerPanel,
        side: SidePanel,
    ) -> None:
        super().__init__()
        self._workspace, self._clicker, self._controls = workspace, clicker, controls
        self._network, self._panel, self._side = network, panel, side
        self.heading, self._under = Heading(workspace, clicker), QStackedWidget()
        for view in (panel, side.lower):
            self._under.addWidget(view)
        self._under.setMinimumSize(1, 1)
        panel.timeline.setFixedHeight(0)
        self._left = boxed(column(network, self._under, spacing=0))
        self.area = boxed(row(self._left, side.upper, spacing=0))
        page.wanted = False
        self.setLayout(column(self.heading, page, self.area, spacing=0))
        controls.setParent(self)
        self.blank = QFrame(self)
        self.blank.setStyleSheet("background: black")
        self.blank.hide()
        self._pointer, self._still = QCursor.pos(), _LINGER
        self._show_controls(False)
        timer = QTimer(self, interval=_LOOK_MS)
        timer.timeout.connect(self._watch_pointer)
        timer.start()
        for signal in (workspace.edited, workspace.working_changed, workspace.selection_changed):
            signal.connect(self._arrange)
        workspace.opened.connect(self._open_tabs)
        self._open_tabs()

    def _listed(self) -> tuple[str, ...]:
        document = self._workspace.document
        return document.pages[document.page].stage if document.pages else ()

    def _open_tabs(self) -> None:
        for tabs in (self._side.upper, self._side.lower):
            tabs.show_first_of(*self._listed(), tabs.current)

    def _is_inspecting(self, has_curve: bool) -> bool:
        """What the page itself selects gives way to the curve of a run."""
        document, selection = self._workspace.document, self._workspace.selection
        by_page = set(document.pages[document.page].select if document.pages else ())
        chosen = set(document.names(key for key in selection.neurons if key in document.places))
        return bool(selection.wires or (chosen and not (has_curve and chosen == by_page)))

    def _arrange(self) -> None:
        """Room is kept under the network for the working that is to come, so that nothing moves when it does."""
        workspace, listed, moves = self._workspace, self._listed(), self._clicker.moves
        height = self.height() - self.heading.height()
        if listed:
            has_network, has_curve = NETWORK in listed, not set(listed).isdisjoint(self._side.lower.names)
        else:
            runs = not workspace.document.pages or any(move.updates for move in moves)
            has_network, has_curve = True, runs and self._side.lower.current != "table"
        has_plot = not listed or not set(listed).isdisjoint(self._side.upper.names)
        is_worked = workspace.working is not None or (has_network and self._is_inspecting(has_curve))
        will_be = any(move.step is not None or move.mistake for move in moves)
        shows_panel = is_worked or (will_be and not has_curve)
        bring_to_top(self._under, self._panel if shows_panel else self._side.lower)
        self._network.setVisible(has_network)
        self._under.setVisible(shows_panel or has_curve)
        self._under.setMaximumHeight(round(_UNDER_NETWORK * height) if has_network else self.height())
        self._under.setMinimumHeight(self._under.maximumHeight() if has_network else 1)
        self._left.setVisible(has_network or shows_panel or has_curve or not has_plot)
        self._side.upper.setVisible(has_plot)
        is_wide = workspace.document.has_maps or workspace.document.has_sequences
        beside = min(height - theme.px(20), round((0.34 if is_wide else 0.44) * self.width()))
        self._side.upper.setFixedWidth(
            self.width() if self._left.isHidden() else beside if has_network else self.width() // 2
        )

    def toggle_blank(self) -> None:
        self.blank.setVisible(self.blank.isHidden())
        self.blank.raise_()

    def _watch_pointer(self) -> None:
        here, focus = QCursor.pos(), QApplication.focusWidget()
        in_use = QApplication.activePopupWidget() or (focus and self._controls.isAncestorOf(focus))
        self._still = 0 if here != self._pointer or in_use else self._still + 1
        self._pointer = here
        if (wanted := self._still < _LINGER) == self._controls.isHidden():
            self._show_controls(wanted)

    def _show_controls(self, wanted: bool) -> None:
        self._controls.setVisible(wanted)
        self._controls.raise_()
        self.blank.raise_()
        for tabs in (self._side.upper, self._side.lower):
            tabs.show_bar(wanted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._controls.setGeometry(0, 0, self.width(), self.heading.height())
        self.blank.setGeometry(self.rect())
        self._arrange()
