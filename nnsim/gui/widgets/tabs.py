"""Views that share a place. Each has a tab only while the document has something for it to show."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from nnsim.gui import theme
from nnsim.gui.widgets.basic import column, row, tool_button

Tab = tuple[QWidget, Callable[[], str | None]]  # a view, and what gives its title, or None to hide it

_MARGINS = (14, 2, 10, 2)
_AROUND_TITLE, _MORE_WIDTH = 13, 44


class Tabs(QWidget):
    """Tabs that do not fit go into a menu at the end, the last first."""

    def __init__(self, views: Mapping[str, Tab], corner: QWidget | None = None) -> None:
        super().__init__()
        self._views, self.names = dict(views), list(views)
        self.bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.bar.setFont(theme.font(theme.SMALL))
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.setMinimumWidth(100)
        self.more, self.menu = tool_button(), QMenu(self)
        self.more.setObjectName("phase")
        self.more.setText("More…")
        self.more.setFont(theme.font(theme.SMALL))
        self.more.clicked.connect(lambda: self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft())))
        self._stack = QStackedWidget()
        self._stack.setMinimumSize(300, 100)  # not the largest of its views' needs
        for view, _ in views.values():
            self.bar.addTab("")
            self._stack.addWidget(view)
        self._arrangement: object = None
        self.bar.currentChanged.connect(self._stack.setCurrentIndex)
        layout = column(row(self.bar, self.more, corner, spacing=0), self._stack, spacing=2, margins=_MARGINS)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def current(self) -> str:
        return self.names[self._stack.currentIndex()]

    @property
    def view(self) -> QWidget:
        return self._views[self.current][0]

    def titles(self) -> dict[str, str]:
        return {name: title for name, (_, title_of) in self._views.items() if (title := title_of())}

    def refresh(self) -> None:
        self.show_first_of(self.current)

    def show_first_of(self, *names: str) -> None:
        titles = self.titles()
        current = next((name for name in [*names, *titles] if name in titles), self.names[0])
        shown = self._fitting(titles, current)
        if self._arrangement != (titles, shown):
            self._arrangement = titles, shown
            self.bar.blockSignals(True)
            self.menu.clear()
            for index, name in enumerate(self.names):
                self.bar.setTabText(index, titles.get(name, ""))
                if self.bar.isTabVisible(index) != (name in shown):
                    self.bar.setTabVisible(index, name in shown)
                if name in titles and name not in shown:
                    self.menu.addAction(titles[name], partial(self.show_first_of, name))
            self.bar.setTabText(0, self.bar.tabText(0))  # which makes the bar lay itself out again
            self.bar.blockSignals(False)
            self.more.setVisible(len(shown) < len(titles))
        self.bar.setCurrentIndex(self.names.index(current))
        self._stack.setCurrentIndex(self.names.index(current))

    def _fitting(self, titles: dict[str, str], current: str) -> list[str]:
        widths = {
            name: self.bar.fontMetrics().horizontalAdvance(title) + _AROUND_TITLE for name, title in titles.items()
        }
        shown, room = list(titles), max(self.width(), 300) - _MARGINS[0] - _MARGINS[2]
        while len(shown) > 1 and sum(widths[name] for name in shown) > room - theme.px(_MORE_WIDTH) * (
            len(shown) < len(titles)
        ):
            shown.remove(next(name for name in reversed(shown) if name != current))
        return shown

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()
