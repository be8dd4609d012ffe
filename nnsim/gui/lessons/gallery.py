"""The lessons as pictures, in teaching order."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Popup, tool_button
from nnsim.model.lessons import lesson_names, lesson_title

_COLUMNS = 7


class LessonGallery(Popup):
    def __init__(self, parent: QWidget, on_choose: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._on_choose = on_choose
        self.cards: dict[str, QToolButton] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 8, 8, 8)
        grid.setSpacing(2)
        for place, name in enumerate(lesson_names()):
            card = self.cards[name] = tool_button()
            card.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            card.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            card.setIcon(QIcon(theme.resource_path(f"lessons/{name}.png")))
            card.setText(lesson_title(name))
            card.setToolTip(f"Open lesson {place + 1}")
            card.clicked.connect(partial(self._choose, name))
            grid.addWidget(card, *divmod(place, _COLUMNS))

    def open_under(self, control: QWidget) -> None:
        width = min(theme.px(176), (control.window().width() - 44) // _COLUMNS)
        for card in self.cards.values():
            card.setFixedWidth(width)
            card.setIconSize(QSize(width - 12, (width - 12) * 3 // 4))
            card.setFont(theme.fitting_font(card.text(), width - 18, theme.BODY))
        super().open_under(control)

    def _choose(self, name: str) -> None:
        self.close()
        self._on_choose(name)
