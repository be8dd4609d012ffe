"""Building without a pointer: going through the network with the arrow keys, and wiring what they select."""

from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QSlider, QTabBar, QWidget

from nnsim.gui.canvas.canvas import Canvas
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model import graph
from nnsim.model.edits import wires
from nnsim.model.selection import Selection

T = TypeVar("T")
Key = Qt.Key
_WITH_ARROWS = QSlider | QTabBar | QAbstractItemView


def _after(things: list[T], chosen: list[bool], by: int) -> T:
    """The one past the chosen ones, going round at the ends."""
    places = [place for place, is_chosen in enumerate(chosen) if is_chosen] or [-1 if by > 0 else 0]
    return things[(places[-1 if by > 0 else 0] + by) % len(things)]


class KeyboardNavigator:
    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        self._workspace, self._canvas = workspace, canvas
        self._sources: frozenset[int] = frozenset()  # of the wires being drawn
        for signal in (workspace.edited, canvas.escaped):
            signal.connect(self._give_up)
        workspace.selection_changed.connect(self._on_selection)

    def _layers(self) -> list[list[int]]:
        cards = sorted(self._canvas.shapes.cards, key=lambda card: (card.rect.center().x(), card.rect.top()))
        return [card.keys for card in cards]

    def neuron(self, by: int) -> None:
        selection = self._workspace.selection
        chosen = selection.neurons or {target for _, target in selection.wires}
        if keys := [key for layer in self._layers() for key in layer]:
            # From a whole layer or a wire, the way goes into it.
            inside = [key for key in keys if key in chosen] if len(selection.neurons) != 1 else []
            key = inside[0 if by > 0 else -1] if inside else _after(keys, [key in chosen for key in keys], by)
            self._workspace.select(Selection(frozenset([key])))

    def layer(self, by: int) -> None:
        if layers := self._layers():
            chosen = [not self._workspace.selection.neurons.isdisjoint(keys) for keys in layers]
            self._workspace.select(Selection(frozenset(_after(layers, chosen, by))))

    def wire(self, by: int) -> None:
        """Among those into the selected neuron."""
        document, selection = self._workspace.document, self._workspace.selection
        target = min(selection.neurons or [target for _, target in selection.wires], default=None)
        sources = [] if target is None else graph.neighbours(document, [target], backwards=True)
        if target is None or not sources:
            self._canvas.say("First select a neuron that has wires into it.")
        else:
            source = _after(sources, [(source, target) in selection.wires for source in sources], by)
            self._workspace.select(Selection(wires=frozenset([(source, target)])))

    def join(self) -> None:
        """The first press takes where the wires start, and the second where they end."""
        sources, chosen, self._sources = self._sources, self._workspace.selection.neurons, frozenset()
        self._canvas.bubble.hide()
        if not chosen:
            self._canvas.say("First select where the wires start, with ↓ and ↑.")
        elif sources:
            self._workspace.apply("Wire", partial(wires.connect, sources=sorted(sources), targets=sorted(chosen)))
        else:
            self._sources = chosen
            self._on_selection()

    def _on_selection(self) -> None:
        if not self._workspace.selection:
            self._give_up()
        elif self._sources:
            first, *others = self._workspace.document.names(sorted(self._sources))
            start = first + (f" and {len(others):,} more" if others else "")
            self._canvas.say(f"Wiring from {start}. Select where to, then press J again.")

    def _give_up(self) -> None:
        self._sources = frozenset()


class OwnKeys(QObject):
    """Space plays and the arrows step, except on a control that was reached with Tab and needs them itself."""

    def give_to(self, control: QWidget | None) -> None:
        if isinstance(control, QAbstractButton | QComboBox | _WITH_ARROWS):
            control.installEventFilter(self)

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() != Qt.FocusReason.PopupFocusReason:
            control.removeEventFilter(self)
        if not isinstance(event, QKeyEvent) or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        presses = event.type() == QEvent.Type.KeyPress and event.key() in (Key.Key_Return, Key.Key_Enter)
        if presses and isinstance(control, QAbstractButton):
            control.click()
            return True
        own = (Key.Key_Left, Key.Key_Right) if isinstance(control, _WITH_ARROWS) else (Key.Key_Space,)
        if event.type() == QEvent.Type.ShortcutOverride and event.key() in own:
            event.accept()
            return True
        return False
