"""Typing in a table's cell, while training changes the numbers around it."""

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

Index = QModelIndex | QPersistentModelIndex


class CellEditor(QStyledItemDelegate):
    def __init__(self, view: QAbstractItemView) -> None:
        super().__init__(view)
        self._view = view
        self.closeEditor.connect(self._leave, Qt.ConnectionType.QueuedConnection)

    def box(self, cell: QRect) -> QRect:
        return cell

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(index.data(Qt.ItemDataRole.EditRole), parent)
        editor.setStyleSheet("padding: 0 3px")
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Nothing: training must not change the text under the user's fingers."""

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(self.box(option.rect))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Only what was typed is set, or merely looking at a number would round it."""
        if isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)
            model.setData(index, editor.text())

    def _leave(self) -> None:
        """After Enter or Esc the keyboard goes back to the canvas, so that Space plays and → steps."""
        if self._view.hasFocus() and self._view.state() != QAbstractItemView.State.EditingState:
            self._view.window().setFocus()


class TypedTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.setTabKeyNavigation(False)  # unless a cell is being typed in, Tab leaves the table

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Tab after the last number ends the typing. It does not come round to the first."""
        now, moved = self.currentIndex(), super().moveCursor(action, modifiers)
        came_round = (moved.row(), moved.column()) <= (now.row(), now.column())
        return QModelIndex() if action == QAbstractItemView.CursorAction.MoveNext and came_round else moved
