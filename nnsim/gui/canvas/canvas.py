"""The canvas widget: it paints the workspace, and turns the pointer into gestures."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, QVariantAnimation, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from nnsim.engine.survey import has_plane
from nnsim.gui.canvas import gestures
from nnsim.gui.canvas.hints import can_flip, describe
from nnsim.gui.canvas.overlays import Bubble, InPlaceEditor
from nnsim.gui.canvas.paint import paint_scene
from nnsim.gui.canvas.paint_unrolled import UnrolledPainter
from nnsim.gui.canvas.placing import geometry_of
from nnsim.gui.canvas.unroller import Unroller
from nnsim.gui.canvas.viewport import Viewport
from nnsim.gui.look import theme
from nnsim.gui.parts.table import view_of
from nnsim.gui.scene.geometry import NOTE_WIDTH, Camera, Card
from nnsim.gui.scene.hits import Hit, hit_at
from nnsim.gui.scene.pictures import Pictures
from nnsim.gui.scene.scene import Scene, draw_text
from nnsim.gui.workspace.dropped import dropped_neurons
from nnsim.gui.workspace.map_focus import MapFocus
from nnsim.gui.workspace.marks import marks_for
from nnsim.gui.workspace.reporting import reporting
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.edits import layout, neurons
from nnsim.model.edits.attention import toggle_fold
from nnsim.model.selection import Selection
from nnsim.model.settings import Note

EMPTY_ADVICE = (
    "Drag inputs, a layer and an output here from the palette.\n"
    "Wire them by dragging the arrow under each layer to the next, or one neuron's rim to another.\n\n"
    "Or drop a table of your own here."
)
_ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_TRAVEL_MS = 480
_CURSORS = {
    "rim": Qt.CursorShape.CrossCursor,
    "card rim": Qt.CursorShape.CrossCursor,
    "button": Qt.CursorShape.PointingHandCursor,
    "wire": Qt.CursorShape.PointingHandCursor,
    "nothing": Qt.CursorShape.ArrowCursor,
}


class Canvas(Viewport):
    hinted = Signal(str)
    menu_wanted = Signal(QPointF)
    escaped = Signal()  # with nothing left to cancel or deselect

    def __init__(self, workspace: Workspace, focus: MapFocus) -> None:
        super().__init__(workspace)
        self._focus = focus
        focus.changed.connect(self.update)
        self.bubble, self.editor = Bubble(self), InPlaceEditor(self)
        self._pictures = Pictures()
        self.unroller = Unroller(self, workspace, lambda: (self.shapes, self._free_area()))
        self._pointer, self._point = Hit(), QPointF(40, 40)
        self._press: tuple[QPointF, Hit, Qt.MouseButton] | None = None
        self._gesture: gestures.Gesture | None = None
        self._last_resize: tuple[QPointF, int, str] | None = None
        self.setAccessibleName("Network canvas")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(360, 160)
        workspace.opened.connect(self._on_open)
        workspace.edited.connect(self._on_edit)
        workspace.problems_changed.connect(self._on_problems)
        workspace.queries.surveyed.connect(self._on_survey)
        workspace.message.connect(self.say)
        workspace.queries.answered.connect(self._on_finding)
        workspace.working_changed.connect(self._on_step)
        for signal in (
            workspace.changed,
            workspace.selection_changed,
            workspace.pointer.link_changed,
            workspace.pointer.probe_changed,
        ):
            signal.connect(self.update)
        self._signals = QVariantAnimation(self, duration=_TRAVEL_MS)
        self._signals.valueChanged.connect(lambda _: self.update())
        self._signals.finished.connect(self.update)

    def say(self, text: str) -> None:
        self.bubble.say(text, self._point if self.underMouse() else None)

    def _look_through(self, camera: Camera) -> None:
        super()._look_through(camera)
        self._pointer = self._hit_at(self._point) if self._pointer.part != "nothing" else Hit()

    def _keep_in_view(self) -> None:
        if not self._gesture:
            super()._keep_in_view()

    def _on_open(self) -> None:
        self._pictures, self._gesture, self._press = Pictures(), None, None
        self.shapes = geometry_of(self.workspace.document, self.camera)
        self.banner.hide()
        self.bubble.hide()
        self.fit()

    def _on_edit(self) -> None:
        if self._gesture and self.shapes.document.places.keys() != self.workspace.document.places.keys():
            self._gesture = self._press = None  # a key removed what was being dragged
        self._look_through(self.camera)

    def _on_problems(self) -> None:
        self.banner.refresh()
        self._keep_in_view()
        self.update()

    def _on_finding(self, name: str) -> None:
        if name in ("verdict", "diagnosis"):
            self._on_problems()

    def _on_step(self) -> None:
        """Values travel along the wires, and errors travel back."""
        working = self.workspace.working
        self.finish_animation()
        if working and working.step.phase in ("Sum", "Forward", "Backward"):
            backwards = working.step.phase == "Backward"
            self._signals.setStartValue(float(backwards))
            self._signals.setEndValue(float(not backwards))
            self._signals.start()

    def finish_animation(self) -> None:
        self._signals.stop()
        self.update()

    def _on_survey(self) -> None:
        self._pictures = Pictures(self.workspace.queries.survey)
        self.update()

    def rename(self, key: int) -> None:
        centre = self.shapes.centre(key).toPoint()
        self.editor.edit(
            self.workspace.document.neuron(key).name,
            QRect(centre.x() - 75, centre.y() - 17, 150, 36),
            lambda name: self.workspace.apply("Rename", partial(neurons.rename, key=key, name=name)),
        )

    def write_note(self, corner: QPointF, index: int | None = None) -> None:
        """Edits note `index`, or starts a new one at `corner`."""
        notes = self.workspace.document.notes
        old = Note("", *self.camera.to_canvas(corner)) if index is None else notes[index]
        place = len(notes) if index is None else index

        def commit(text: str) -> None:
            self.workspace.apply("Write note", partial(layout.put_note, index=place, note=Note(text, old.x, old.y)))

        self.editor.edit(old.text, QRect(int(corner.x()), int(corner.y()), NOTE_WIDTH + 24, 84), commit)

    def begin(self, gesture: gestures.Gesture) -> None:
        if self.unroller.layout:  # building is done on the folded network
            self.workspace.apply("Fold", partial(layout.set_view, unrolled=False))
        self._gesture, self._pointer = gesture, Hit()
        self.workspace.pointer.point_at(None)
        self.hinted.emit("")

    def go_on(self, point: QPointF) -> None:
        self._point = point
        if self._gesture:
            self._gesture.move(point)
            self.update()

    def end(self) -> None:
        gesture, self._gesture, self._press = self._gesture, None, None
        if gesture:
            gesture.finish()
            self.workspace.release_drags()
            self._keep_in_view()
            self.update()

    def _gesture_from(self, start: QPointF, hit: Hit, button: Qt.MouseButton) -> gestures.Gesture:
        selected = self.workspace.selection.neurons
        if button != Qt.MouseButton.LeftButton:
            return gestures.Pan(self, start)
        if hit.part == "rim" and hit.neuron is not None:
            sources = sorted(selected) if hit.neuron in selected else [hit.neuron]
            return gestures.DrawWires(self, start, sources, whole_layer=False)
        if hit.card and (hit.part == "card rim" or hit.button == "wire"):
            return gestures.DrawWires(self, start, hit.card.keys, whole_layer=True)
        if hit.part in ("neuron", "card", "note"):
            return gestures.Move(self, start)
        if hit.part == "wire":
            self.workspace.select(self.workspace.selection - hit.selection())
        return gestures.RubberBand(self, start)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._press:
            return
        self.bubble.hide()
        self._point = event.position()
        if unrolled := self.unroller.layout:
            self.workspace.select(unrolled.pick(self._point))
            return
        hit, button = self._hit_at(self._point), event.button()
        if event.modifiers() & Qt.KeyboardModifier.AltModifier:
            button = Qt.MouseButton.MiddleButton
        self._press = self._point, hit, button
        selection, picked = self.workspace.selection, hit.selection()
        if button != Qt.MouseButton.LeftButton or hit.part in ("rim", "card rim", "button"):
            return
        if event.modifiers() & _ADDING:
            self.workspace.select(selection | picked if picked - selection else selection - picked)
        elif picked - selection or not picked:
            self.workspace.select(picked)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if self._press and not self._gesture:
            if QLineF(self._press[0], point).length() < QApplication.startDragDistance() / 2:
                return
            self.begin(self._gesture_from(*self._press))
        self.go_on(point)
        if not self._gesture and (unrolled := self.unroller.layout):
            picked = unrolled.pick(point)
            self.setCursor(Qt.CursorShape.PointingHandCursor if picked else Qt.CursorShape.ArrowCursor)
            self.workspace.pointer.link_to(min(picked.wires, default=None))
            self.hinted.emit("click a weight in one of the small squares, and all its copies light up")
        elif not self._gesture:
            self._point_at(self._hit_at(point))
            key = self._pointer.neuron
            self._focus.point_at(
                None if key is None else view_of(self.shapes.document.layer_of(key)).pixel_at(self.shapes, key, point)
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, dragged = self._press, self._gesture is not None
        self.go_on(event.position())
        self.end()
        if press and not dragged:
            self._click(*press, adding=bool(event.modifiers() & _ADDING))

    def _click(self, point: QPointF, hit: Hit, button: Qt.MouseButton, *, adding: bool) -> None:
        if button == Qt.MouseButton.RightButton:
            if hit.selection() - self.workspace.selection:
                self.workspace.select(hit.selection())
            self.menu_wanted.emit(self.mapToGlobal(point))
        elif hit.button == "wire":
            self.say("Drag this arrow to another layer to wire the two fully.")
        elif hit.card and hit.button == "unfold":
            self.workspace.apply("Unfold", partial(toggle_fold, key=hit.card.keys[0]))
        elif hit.card and hit.button:
            self._resize(hit.card, 1 if hit.button == "more" else -1)
        elif button == Qt.MouseButton.LeftButton and not adding:
            self.workspace.select(hit.selection())
            if hit.neuron is not None and can_flip(self.workspace.document, hit.neuron):
                self._flip(self.workspace.document.neuron(hit.neuron).column)

    def _flip(self, column: int) -> None:
        table, typed = self.workspace.document.data.table, self.workspace.pointer.typed_input
        low = min(float(table.inputs.min()), 0.0)
        point = np.full(len(table.input_names), low) if typed is None else typed.copy()
        point[column] = low if point[column] > 0 else 1
        self.workspace.pointer.follow_typed(point)

    def _resize(self, card: Card, by: int) -> None:
        self.workspace.resize(card.keys, len(card.keys) + by)
        self._last_resize = self._point, card.keys[0], "more" if by > 0 else "fewer"

    def _hit_at(self, point: QPointF) -> Hit:
        """+ and − move as the layer grows, but another click in the same place still means the same."""
        if self._last_resize:
            place, key, button = self._last_resize
            if QLineF(place, point).length() < 6 and key in self.shapes.card_of:
                return Hit("button", card=self.shapes.card_of[key], button=button)
        self._last_resize = None
        return Hit() if self.unroller.layout else hit_at(self.shapes, point)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        hit = self._hit_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and hit.note is not None:
            self.write_note(self.shapes.notes[hit.note].topLeft(), hit.note)
        elif (
            event.button() == Qt.MouseButton.LeftButton
            and hit.part == "neuron"
            and hit.neuron is not None
            and not can_flip(self.workspace.document, hit.neuron)
        ):
            self.rename(hit.neuron)
        else:
            self.mousePressEvent(event)

    def _point_at(self, hit: Hit) -> None:
        if hit != self._pointer:
            self._pointer = hit
            self.setCursor(_CURSORS.get(hit.part, Qt.CursorShape.OpenHandCursor))
            self.workspace.pointer.point_at(hit.neuron if has_plane(self.workspace.document) else None)
            self.workspace.pointer.link_to(hit.wire or (None if hit.neuron is None else (None, hit.neuron)))
            self.hinted.emit(describe(self.workspace.document, hit, self.workspace.notices))
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(Hit())
        self._focus.point_at(None)
        self.workspace.pointer.link_to(None)
        self.hinted.emit("")

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A mouse wheel zooms. Two fingers on a touchpad pan, and zoom with Ctrl."""
        by_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if self.unroller.layout:
            self.unroller.bar.setValue(self.unroller.bar.value() - event.angleDelta().x() - event.angleDelta().y())
        elif by_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.steer(self.camera.panned(QPointF(event.pixelDelta())))
        elif not self._gesture:
            self.steer(self.camera.zoomed(1.0012 ** event.angleDelta().y(), event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self._gesture:
            self._gesture.cancel()
            self._gesture = self._press = None
            self.bubble.hide()
            self.update()
        elif self.workspace.selection:
            self.workspace.select(Selection())
        else:
            self.escaped.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.refresh()
        self.bubble.place()
        if self.workspace.problems and event.size().width() == event.oldSize().width():
            self._keep_in_view()  # a bar has come or gone under a network that is being built
        elif not self._steered:
            self.fit()
        self.unroller.refresh()

    def scene(self) -> Scene:
        workspace = self.workspace
        marks = marks_for(workspace)
        spotlight = (self._gesture and self._gesture.spotlight) or (marks.spotlight if marks else None)
        travelling = self._signals.state() == QVariantAnimation.State.Running
        return Scene(
            workspace.document,
            self.shapes,
            self._pictures,
            workspace.selection,
            self._pointer,
            workspace.notices,
            spotlight,
            marks,
            workspace.pointer.link,
            self._signals.currentValue() if travelling else None,
            self._focus.pixel or (workspace.working.step.pixel if workspace.working else None),
            theme.look.presenting,
            dropped_neurons(workspace, marks),
        )

    def paint_network(self, painter: QPainter) -> None:
        scene, unrolled = self.scene(), self.unroller.layout
        if unrolled is None or unrolled.spread < 1:
            paint_scene(painter, scene)
        if unrolled:
            if unrolled.spread < 1:
                painter.fillRect(self.rect(), theme.tint(theme.GROUND, min(1, 3 * unrolled.spread)))
            UnrolledPainter(painter, scene, unrolled, self.workspace.working).paint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter, reporting():  # an error that got out would fail every view painted after it
            painter.fillRect(self.rect(), QColor(theme.GROUND))
            self.paint_network(painter)
            if self._gesture:
                self._gesture.paint(painter)
            elif self.shapes.bounds.isEmpty():
                draw_text(painter, QRectF(self.rect()), EMPTY_ADVICE, theme.font(theme.LARGE), theme.MUTED)
