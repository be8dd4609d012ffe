"""Views that share a place. Each has a tab only while the document has something for it to show."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from nnsim.gui import theme
from nnsim.gui.widgets.basic import column, row

Tab = tuple[QWidget, Callable[[], str | None]]  # a view, and what gives its title, or None to hide it


class Tabs(QWidget):
    def __init__(self, views: Mapping[str, Tab], corner: QWidget | None = None) -> None:
        super().__init__()
        self._views, self.names = dict(views), list(views)
        self.bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.bar.setElideMode(Qt.TextElideMode.ElideRight)
        self.bar.setFont(theme.font(theme.SMALL))
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._stack = QStackedWidget()
        self._stack.setMinimumSize(300, 100)  # not the largest of its views' needs
        for view, _ in views.values():
            self.bar.addTab("")
            self._stack.addWidget(view)
        self.bar.currentChanged.connect(self._stack.setCurrentIndex)
        layout = column(row(self.bar, corner), self._stack, spacing=2, margins=(14, 2, 10, 2))
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def current(self) -> str:
        return self.names[self.bar.currentIndex()]

    def refresh(self) -> None:
        titles = [title() for _, title in self._views.values()]
        current = self.bar.currentIndex()
        for index, title in enumerate(titles):
            if self.bar.isTabVisible(index) != bool(title):
                self.bar.setTabVisible(index, bool(title))
            if title and title != self.bar.tabText(index):
                self.bar.setTabText(index, title)
        self.bar.setCurrentIndex(
            current if titles[current] else next((i for i, title in enumerate(titles) if title), 0)
        )

    def show_first_of(self, *names: str) -> None:
        self.refresh()
        for name in [*names, *self._views]:
            if self.bar.isTabVisible(self.names.index(name)):
                self.bar.setCurrentIndex(self.names.index(name))
                return
