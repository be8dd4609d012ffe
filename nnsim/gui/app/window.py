"""The window: it makes the views and lays them out."""

from collections.abc import Generator
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QFocusEvent,
    QGuiApplication,
    QImage,
    QKeyEvent,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QWidget

from nnsim.gui.app.doers import Actions, Doers
from nnsim.gui.app.editing import Editing
from nnsim.gui.app.export_commands import Exports
from nnsim.gui.app.homework_commands import Homework
from nnsim.gui.app.keyboard import KeyboardNavigator, OwnKeys
from nnsim.gui.app.lesson_commands import Lessons
from nnsim.gui.app.menus import Menus
from nnsim.gui.app.status import Status
from nnsim.gui.app.widener import Widener
from nnsim.gui.canvas.canvas import Canvas
from nnsim.gui.importing.importer import Importer, dropped_file, is_welcome
from nnsim.gui.lessons.homework_bar import HomeworkBar
from nnsim.gui.lessons.page_strip import PageStrip
from nnsim.gui.look import style, theme
from nnsim.gui.panels.lower_panel import LowerPanel
from nnsim.gui.panels.palette import Palette
from nnsim.gui.panels.sequence_bar import SequenceBar
from nnsim.gui.panels.transport import Transport
from nnsim.gui.stage.arrangement import open_page
from nnsim.gui.stage.clicker import Clicker, Place
from nnsim.gui.stage.lectern import Lectern, screens_for
from nnsim.gui.stage.presenter import Enlarger, Spotlight
from nnsim.gui.stage.stage import Stage
from nnsim.gui.storage.files import Files
from nnsim.gui.views.side_panel import SidePanel
from nnsim.gui.widgets.basic import boxed, column, commit_typing, row, split
from nnsim.gui.widgets.job import JobBar
from nnsim.gui.workspace.comparisons import Comparisons
from nnsim.gui.workspace.controller import Controller
from nnsim.gui.workspace.diagnosis_runner import DiagnosisRunner
from nnsim.gui.workspace.map_focus import MapFocus
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.edits import pages

_USUAL_SIZE = QSize(1366, 768)
_FILM_SIZE, _FILM_WIDTH = (1000, 640), 860


class Window(QMainWindow):
    def __init__(self, document: Document, source: str | None = None) -> None:
        super().__init__()
        self.workspace = Workspace(document)
        self.files, self.spotlight = Files(self, self.workspace, source), Spotlight(self)
        self._escape = QShortcut(Qt.Key.Key_Escape, self, self._leave)
        self.exporting, self._own_keys = JobBar(), OwnKeys(self)
        self._place, self.others = Place(), list[Window]()
        self._desk, self._plots = QByteArray(), QByteArray()  # as they were before presenting
        for job in (self.files.job, self.files.saving, self.exporting):
            self.statusBar().addPermanentWidget(job)
            job.hide()
        self.setAcceptDrops(True)
        self.statusBar().setSizeGripEnabled(False)
        self.setMinimumSize(*theme.SMALLEST_WINDOW)
        app = cast(QGuiApplication, QGuiApplication.instance())
        for signal in (app.screenAdded, app.screenRemoved):
            signal.connect(self._follow_screens, Qt.ConnectionType.QueuedConnection)
        self._build(None)

    def _build(self, comparisons: Comparisons | None) -> None:
        workspace = self.workspace
        self.controller = Controller(workspace)
        self.map_focus, self.comparisons = MapFocus(workspace), Comparisons(workspace, comparisons)
        self._diagnosis_runner = DiagnosisRunner(workspace)
        self.canvas = Canvas(workspace, self.map_focus)
        self.importer = Importer(self, workspace, self.files, self._on_import)
        self.editing, self.navigator = (
            Editing(workspace, self.canvas, self.importer),
            KeyboardNavigator(workspace, self.canvas),
        )
        actions, stepper = Actions(self), self.controller.stepper
        self.transport, self.page = Transport(workspace, self.controller, actions), PageStrip(workspace, actions)
        self.parts, self.sequence_bar = (
            Palette(self.canvas, self.editing.add, actions["find"]),
            SequenceBar(workspace, stepper),
        )
        self.panel = LowerPanel(workspace, stepper, self.map_focus)
        self.side = SidePanel(workspace, stepper, self.comparisons, self.map_focus, actions)
        self.transport.plots = self.side.upper
        self.status = Status(workspace, self.controller)
        self.clicker = Clicker(workspace, self.controller, self.side, self.map_focus, self._place)
        self.lessons = Lessons(self, workspace, self.files, self.transport, self.page, self.side)
        self.homework_bar = HomeworkBar(workspace, actions)
        self.homework = Homework(self, workspace, self.files, self.homework_bar, self._open_beside)
        self.panel.working.equations.menu_wanted.connect(self.homework.offer_questions)
        self.exports = Exports(self, workspace, self.files, self.exporting, self.canvas, self.side, _photograph)
        self.menus = Menus(self, actions, Doers(**{each.name: getattr(self, each.name) for each in fields(Doers)}))
        self._lay_out()
        workspace.changed.connect(self.files.show_title)
        self.canvas.hinted.connect(self.status.show_hint)
        self.controller.blocked.connect(self.canvas.banner.flash)
        self.controller.message.connect(self.canvas.say)
        self.canvas.escaped.connect(self.controller.stepper.close_working)
        self.canvas.escaped.connect(lambda: workspace.pointer.follow_typed(None))
        workspace.opened.connect(self._size_panel)
        workspace.working_changed.connect(self._make_room)
        for signal in (workspace.edited, self.clicker.moved):
            signal.connect(lambda: self.page.show_cue(self.clicker.next_words))
        workspace.refresh_views()
        self.clicker.open_page()
        self._take_keyboard()

    def _lay_out(self) -> None:
        self.canvas.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        drawing = boxed(column(self.sequence_bar, self.canvas, spacing=0))
        self._middle = split(Qt.Orientation.Vertical, drawing, self.panel, self._panel_height())
        self.body = split(
            Qt.Orientation.Horizontal, self._middle, self.side.widget, theme.PLOTS_WIDTH + theme.px(100) - 100
        )
        self._widener = Widener(self.body, self.side)
        views = boxed(column(self.page, self.homework_bar, row(self.parts, self.body, spacing=0), spacing=0))
        self.enlarger = Enlarger(views, [drawing, self.panel, self.side.upper, self.side.lower])
        layout = column(self.transport, views, spacing=0)
        layout.setStretch(1, 1)
        self.stage, self.lectern, editor = None, None, boxed(layout)
        if theme.look.presenting:
            if screens_for(self)[1]:
                self.lectern = Lectern(self, self.workspace, self.clicker, self.transport, self.menus.actions)
            controls, self.page.wanted = None if self.lectern else self.transport, False
            self.stage = Stage(self.workspace, self.clicker, drawing, self.panel, self.side, controls, self.page)
            self.enlarger = Enlarger(self.stage.area, [drawing, self.panel, self.side.upper, self.side.lower])
            editor.setParent(self.stage)  # what is left of it goes when the stage does
            editor.hide()
        self.setCentralWidget(self.stage or editor)
        self.statusBar().addWidget(self.status, 1)
        self._escape.setEnabled(theme.look.presenting)
        self.menuBar().show()
        self.statusBar().show()
        if theme.look.presenting:
            self.hide_clutter()

    def _open_beside(self, document: Document) -> None:
        """In a window of its own, which has no file to overwrite."""
        self.others = [*(each for each in self.others if each.isVisible()), Window(document)]
        self.others[-1].resize(self.size())
        self.others[-1].show()

    def hide_clutter(self) -> None:
        for clutter in (self.menuBar(), self.statusBar(), self.parts):
            clutter.hide()

    def toggle_presenting(self) -> None:
        self._present(not theme.look.presenting)

    def _present(self, wanted: bool) -> None:
        screen = screens_for(self)[0].size()
        self.restyle(presenting=wanted, screen=(screen.width(), screen.height()))

    def _follow_screens(self) -> None:
        """A projector has been plugged in, or pulled out."""
        if self.stage and self.isVisible():
            self._present(True)

    def _take_screens(self) -> None:
        room, own = screens_for(self)
        if self.screen() is not room:
            self.showNormal()
            self.setGeometry(room.geometry())
        self.showFullScreen()
        if self.lectern and own:
            self.lectern.show_on(own)

    def restyle(self, **changes: Any) -> None:
        """Fonts and colours are set when a view is made, so the views are made again, around the same workspace."""
        before, controller, side, page = theme.look, self.controller, self.side, self.page
        playing, tabs = controller.playing, (side.upper.current, side.lower.current)
        self.setFocus()  # which commits what is being typed
        controller.pause()
        if not before.presenting:
            self._remember_layout()
            self._plots = self._widener.usual
        self._tear_down()
        style.use(replace(before, **changes))
        theme.remember_look()
        self._build(self.comparisons)
        staged = open_page(self.workspace.document).stage if self.stage and not before.presenting else ()
        self.side.upper.show_first_of(*staged, tabs[0])
        self.side.lower.show_first_of(*staged, tabs[1])
        if not theme.look.presenting and theme.look.text_size == before.text_size:
            self.body.restoreState(self._plots)
        QTimer.singleShot(0, self._widener, self._widener.follow)
        if theme.look.presenting == before.presenting:
            self.page.wanted = page.wanted
        self.page.refresh()
        self.controller.set_speed(controller.speed)
        if playing:
            self.controller.toggle()
        if theme.look.presenting and not before.presenting:
            self._desk = self.saveGeometry()
            self.canvas.say("Page Down goes on · → steps · B blanks · Z enlarges · Esc leaves")
        if theme.look.presenting:
            self._take_screens()
        elif before.presenting:
            self.showNormal()
            self.restoreGeometry(self._desk)

    def _tear_down(self) -> None:
        self.controller.shut_down()
        self.menus.discard()
        self.statusBar().removeWidget(self.status)
        views = cast(QWidget, self.takeCentralWidget())
        for part in (views, self.status, self.map_focus, self.comparisons, self._diagnosis_runner):
            part.deleteLater()
        if self.lectern:
            self.lectern.hide()
            self.lectern.deleteLater()
        self.workspace.detach()

    def _stop(self) -> None:
        self.files.saving.wait()
        for job in (self.files.job, self.exporting):
            job.cancel()
        self.files.autosave.stop()
        self.controller.shut_down()

    def discard(self) -> None:
        """Closes it with no question asked."""
        self._stop()
        self.hide()
        self.deleteLater()

    def restore_layout(self) -> None:
        """As it was last closed. The first time, it fills a small screen."""
        settings, screen = QSettings(), self.screen().availableGeometry()
        self.resize(screen.size().boundedTo(_USUAL_SIZE))
        has_room = screen.width() > _USUAL_SIZE.width() and screen.height() > _USUAL_SIZE.height()
        if not (self.restoreGeometry(cast(QByteArray, settings.value("window", QByteArray(), QByteArray))) or has_room):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
        self.body.restoreState(cast(QByteArray, settings.value("plots", QByteArray(), QByteArray)))

    def _remember_layout(self) -> None:
        if not (theme.look.presenting or self.enlarger.view):
            QSettings().setValue("window", self.saveGeometry())
            QSettings().setValue("plots", self._widener.usual)

    def toggle_enlarged(self) -> None:
        self.enlarger.toggle()
        self._escape.setEnabled(theme.look.presenting or self.enlarger.view is not None)

    def toggle_blank(self) -> None:
        if self.stage:
            self.stage.toggle_blank()

    def click(self, by: int) -> None:
        commit_typing(self)  # or it would land on the next page
        self.canvas.bubble.hide()
        if self.stage and not self.stage.blank.isHidden():
            self.stage.toggle_blank()
        else:
            self.clicker.forward() if by > 0 else self.clicker.back()

    def _leave(self) -> None:
        if self.enlarger.view:
            self.toggle_enlarged()
        else:
            if self.spotlight.isVisible():
                self.spotlight.toggle()
            self.restyle(presenting=False)

    def _panel_height(self) -> int:
        """Enough for the inspector from the start, so that selecting something moves nothing."""
        document = self.workspace.document
        return theme.px(theme.PANEL_HEIGHT if document.step_by == "epoch" or document.pages else theme.WORKING_HEIGHT)

    def _size_panel(self) -> None:
        self._give_panel(self._panel_height())

    def _give_panel(self, height: int) -> None:
        if self.stage:
            return
        self._middle.setSizes([sum(self._middle.sizes()) - height, height])

    def _make_room(self) -> None:
        height = (theme.WORKING_HEIGHT + theme.px(theme.WORKING_HEIGHT)) // 2
        if self.workspace.working and self._middle.sizes()[1:] < [height]:
            self._give_panel(height)

    def showEvent(self, event: QShowEvent) -> None:
        self._make_room()
        self._widener.follow()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """When the control that has the keyboard goes away, Space and the arrows must not fall to another."""
        if (control := self.focusWidget()) and not (control.isVisible() and control.isEnabled()):
            self.setFocus()
            return True
        moved = super().focusNextPrevChild(forwards)
        self._own_keys.give_to(self.focusWidget())
        return moved

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Views hand the keyboard back to the window. As a focus proxy, the canvas would cut Tab's round short."""
        self._take_keyboard()

    def _take_keyboard(self) -> None:
        (self.stage if self.stage and not self.canvas.isVisibleTo(self) else self.canvas).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setFocus()

    def _on_import(self) -> None:
        self.comparisons.forget_trials()
        self.comparisons.kept.abandon()
        self.side.upper.show_first_of()
        self.canvas.fit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if is_welcome(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        path = dropped_file(event.mimeData())
        work = partial(self.receive, path) if path else self.importer.receive(event.mimeData())
        QTimer.singleShot(0, self, work)  # the source waits until this returns

    def receive(self, path: Path) -> None:
        self.homework.mark([path]) if self.homework.takes(path) else self.importer.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # first, so that an error while saving leaves the window open
        if self.exports.may_abandon() and self.files.may_discard():
            self._remember_layout()
            self._stop()
            event.accept()


def _photograph(first: Document, states: list[Document]) -> Generator[float, None, list[QImage]]:
    """In a window that is never shown. It yields the share done whenever it must wait for the event loop."""
    studio = Window(first)
    studio.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    studio.resize(*_FILM_SIZE)
    studio.hide_clutter()
    studio.panel.hide()
    studio.show()
    frames: list[QImage] = []
    try:
        for state in states:
            studio.workspace.visit(pages.plain(state), None)
            while not studio.controller.idle:
                yield len(frames) / len(states)
            yield len(frames) / len(states)
            frames.append(
                studio.grab().toImage().scaledToWidth(_FILM_WIDTH, Qt.TransformationMode.SmoothTransformation)
            )
    finally:
        studio.discard()
    return frames
