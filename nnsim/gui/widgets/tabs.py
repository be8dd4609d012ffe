"""Views that share a place. Each has a tab only while the document has something for it to show."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import boxed, bring_to_top, column, row, tool_button

Tab = tuple[Callable[[], QWidget], Callable[[], str | None]]  # what makes a view, and its title or None to hide it

_MARGINS = (14, 2, 10, 2)
_AROUND_TITLE, _MORE_WIDTH = 13, 44
_MOST_SHOWN = 3


class Tabs(QWidget):
    """A view is made when it is first wanted. Beyond the first few, tabs go into a menu at the end."""

    shown = Signal()

    def __init__(self, views: Mapping[str, Tab], corner: QWidget | None = None) -> None:
        super().__init__()
        self._tabs, self.names = dict(views), list(views)
        self._views: dict[str, QWidget] = {}
        self.current = self.names[0]
        self.bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.bar.setFont(theme.font(theme.SMALL))
        self.bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.bar.setMinimumWidth(100)
        self.bar.setAccessibleName("Views")
        self.more, self.menu = tool_button(), QMenu(self)
        self.more.setObjectName("phase")
        self.more.setText("More…")
        self.more.setToolTip("Other views")
        self.more.setFont(theme.font(theme.SMALL))
        self.more.clicked.connect(lambda: self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft())))
        self._stack = QStackedWidget()
        self._stack.setMinimumSize(300, 100)  # not the largest of its views' needs
        for _ in views:
            self.bar.addTab("")
        self._arrangement: object = None
        self.bar.currentChanged.connect(lambda index: self._show(self.names[index]))
        chooser = boxed(row(self.bar, self.more, None, spacing=0))
        layout = column(row(chooser, corner, spacing=0), self._stack, spacing=2, margins=_MARGINS)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        chooser.setVisible(not theme.look.presenting)

    def __getitem__(self, name: str) -> QWidget:
        if name not in self._views:
            self._views[name] = self._tabs[name][0]()
            self._stack.addWidget(self._views[name])
        return self._views[name]

    @property
    def view(self) -> QWidget:
        return self[self.current]

    def _show(self, name: str) -> None:
        before, self.current = self.current, name
        bring_to_top(self._stack, self.view)
        if name != before:
            self.shown.emit()

    def titles(self) -> dict[str, str]:
        return {name: title for name, (_, title_of) in self._tabs.items() if (title := title_of())}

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
        self._show(current)

    def _fitting(self, titles: dict[str, str], current: str) -> list[str]:
        widths = {
            name: self.bar.fontMetrics().horizontalAdvance(title) + _AROUND_TITLE for name, title in titles.items()
        }
        shown, room = list(titles), max(self.width(), 300) - _MARGINS[0] - _MARGINS[2]
        most = len(shown) if len(shown) <= _MOST_SHOWN + 1 else _MOST_SHOWN
        if sum(widths.values()) > room or most < len(shown):
            room -= theme.px(_MORE_WIDTH)
        while len(shown) > most or (len(shown) > 1 and sum(widths[name] for name in shown) > room):
            shown.remove(next(name for name in reversed(shown) if name != current))
        return shown

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()
