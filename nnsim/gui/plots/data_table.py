"""The data as a table that can be typed in, with the network's outputs beside it and wrong rows marked."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView

from nnsim.data import points
from nnsim.data.table import Table
from nnsim.engine.scores import Outcomes, Sliced, outcomes
from nnsim.engine.survey import can_score
from nnsim.engine.timeline import Timeline
from nnsim.gui import theme
from nnsim.gui.plots.tables import RIGHT, Columns, Index, NumberTable, Role
from nnsim.gui.studies import Study
from nnsim.gui.study_view import StudyView
from nnsim.gui.widgets.basic import Line, button, column, row
from nnsim.gui.widgets.cell_editor import CellEditor
from nnsim.gui.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.edits import synthesis
from nnsim.model.edits.data import change_points
from nnsim.model.problems import Problem
from nnsim.model.settings import require, require_known
from nnsim.text import parse_number, precise, trimmed


def outcomes_study(document: Document, timeline: Timeline) -> Sliced[Outcomes | None]:
    return (yield from outcomes(document)) if can_score(document) else None


def _typed(table: Table, row: int, column: int, text: str) -> Table:
    values = np.concatenate([table.inputs[row], table.targets[row]])
    if table.classes and column == len(values) - 1:
        names = [name.casefold() for name in table.classes]
        if text.strip().casefold() not in names:
            require_known(text.strip(), table.classes, "class")
        values[column] = names.index(text.strip().casefold())
    else:
        values[column] = parse_number(text)
        require(abs(values[column]) <= points.LARGEST_VALUE, f"Data can be at most {points.LARGEST_VALUE:g}.")
    changed = points.set_point(table, row, *np.split(values, [table.inputs.shape[1]]))
    return points.with_fresh_ranges(changed, table)


class DataModel(Columns):
    """The columns are the row's number, its inputs and targets, the outputs, and a mark."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.table = workspace.document.data.table
        self.outcomes: Outcomes | None = None

    @property
    def typed_columns(self) -> int:
        return len(self.table.input_names) + len(self.table.target_names)

    def text(self, row: int, column: int, *, in_full: bool = False) -> str:
        table, inputs, decimals = self.table, len(self.table.input_names), self._workspace.document.view.decimals
        if column == 0:
            return f"{'test ' if table.test[row] else ''}{row + 1}"
        if column <= self.typed_columns:
            value = table.inputs[row, column - 1] if column <= inputs else table.targets[row, column - 1 - inputs]
            if table.classes and column > inputs:
                return table.classes[int(value)]
            return precise(value) if in_full else trimmed(value, decimals)
        if self.outcomes is None:
            return ""
        if column < len(self.titles) - 1:
            return trimmed(self.outcomes.y[row, column - 1 - self.typed_columns], decimals)
        return "" if self.outcomes.right is None else "✓" if self.outcomes.right[row] else "✗"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(index.row(), index.column(), in_full=role == Role.EditRole)
        if (
            role == Role.FontRole
            and (typed := self._workspace.typed_input) is not None
            and np.array_equal(self.table.inputs[index.row()], typed)
        ):
            return theme.font(bold=True, tabular=True)
        if role == Role.BackgroundRole and self.text(index.row(), len(self.titles) - 1) == "✗":
            return QColor(theme.PROBLEM_WASH)
        if role == Role.ForegroundRole and not 0 < index.column() <= self.typed_columns:
            return QColor(theme.MUTED if index.column() == 0 else theme.POSITIVE)
        return RIGHT if role == Role.TextAlignmentRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        typed = 0 < index.column() <= self.typed_columns
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsEditable if typed else Qt.ItemFlag.NoItemFlags

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        change = partial(_typed, row=index.row(), column=index.column() - 1, text=value)
        return self._workspace.apply("Type data", partial(change_points, change=change))


class DataTable(StudyView):
    built = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.model = DataModel(workspace)
        self.table = NumberTable(self.model, "Data", 25)
        self.table.setItemDelegate(CellEditor(self.table))
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.AnyKeyPressed)
        self.table.pressed.connect(self._on_press)
        self.note = Line("Click a number to type over it.", theme.SMALL, theme.MUTED)
        self.add_button = button("Add row", self._add_row, style="small_link")
        self.delete_button = button("Delete row", self._delete_row, "The row last clicked, or the last", "small_link")
        self.build_button = button(
            "Build from the truth table", self.build, "Replaces the network with one that is right on every row"
        )
        workspace.probe_changed.connect(self.table.viewport().update)
        self.setLayout(
            column(
                self.table,
                row(self.build_button, None),
                row(self.note, self.add_button, self.delete_button, spacing=0),
                spacing=0,
            )
        )
        workspace.edited.connect(self._refresh)

    def study(self) -> Study | None:
        return Study(outcomes_study)

    def show_finding(self, document: Document, value: Outcomes | None) -> None:
        self.model.outcomes = value
        self._reshape(document)

    def _refresh(self) -> None:
        document, old = self.workspace.document, self.model.outcomes
        if old and old.y.shape != (len(document.data.table), len(document.neurons("output"))):
            self.model.outcomes = None
        if self.isVisible():
            self._reshape(document)

    def _reshape(self, document: Document) -> None:
        model = self.model
        table = model.table = document.data.table
        outputs = [neuron.name for neuron in document.neurons("output")]
        targets = ["target"] if len(table.target_names) == 1 else [f"t({name})" for name in table.target_names]
        model.reshape(["", *table.input_names, *targets, *outputs, ""], len(table))
        if self.table.state() != QAbstractItemView.State.EditingState:
            rows = range(max(0, self.table.rowAt(0)), len(table))[:14]
            columns = range(len(model.titles))
            self.table.fit_columns(
                [[model.text(each, column) for column in columns] for each in [*rows, *range(len(table))[-1:]]], 24
            )
        self.delete_button.setEnabled(len(table) > 0)
        self.build_button.setVisible(table.is_truth_table)
        self.note.setText("Click a target to flip it." if self._flips else "Click a number to type over it.")
        self.table.viewport().update()

    def _on_press(self, index: Index) -> None:
        target = index.column() - 1 - len(self.model.table.input_names)
        if self._flips and target >= 0:
            flip = partial(points.flip_target, row=index.row(), column=target)
            self.workspace.apply("Flip target", partial(change_points, change=flip))
        else:
            self.table.edit(index)

    @property
    def _flips(self) -> bool:
        return self.model.table.is_truth_table and len(self.model.table) > 1

    def build(self) -> None:
        self.workspace.interrupted.emit()
        if self.workspace.apply("Build from the truth table", synthesis.build_from_truth_table):
            self.workspace.report(Problem(synthesis.describe(self.workspace.document), blocks=False))
            self.built.emit()

    def _add_row(self) -> None:
        def add(table: Table) -> Table:
            inputs, targets = (
                part[-1] if len(table) else np.zeros(part.shape[1]) for part in (table.inputs, table.targets)
            )
            return points.add_point(table, inputs, targets)

        self.workspace.apply("Add row", partial(change_points, change=add))
        self.table.scrollToBottom()

    def _delete_row(self) -> None:
        chosen = self.table.currentIndex().row() if self.table.currentIndex().isValid() else self.model.rowCount() - 1
        self.workspace.apply(
            "Delete row", partial(change_points, change=partial(points.erase_points, rows=np.array([chosen])))
        )
