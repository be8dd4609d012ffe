"""A view that redraws at certain signals, but only while it can be seen."""

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget


class LiveView(QWidget):
    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            self.draw()

    def draw(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.draw()
