"""The two tables of the preview: the file's columns with their uses, and its first rows as read."""

from textwrap import shorten
from typing import Any

import numpy as np
from PySide6.QtGui import QColor

from nnsim.data.importing.dates import as_written
from nnsim.data.importing.plan import Plan
from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import plain_tip
from nnsim.gui.widgets.cell_editor import Index
from nnsim.gui.widgets.tables import RIGHT, Columns, Role
from nnsim.text import counted, precise

USE, KIND, REMARKS = 1, 2, 3
_SHOWN_ROWS = 200


class PlanModel(Columns):
    plan: Plan | None = None

    def _colour(self, plan: Plan, place: int, role: int) -> QColor | None:
        use = plan.uses[place].role
        if role == Role.BackgroundRole and use == "target":
            return QColor(theme.ACCENT_WASH)
        return QColor(theme.MUTED) if role == Role.ForegroundRole and use == "ignored" else None


class UsesModel(PlanModel):
    def show_plan(self, plan: Plan | None) -> None:
        self.plan = plan
        self.reshape(["Column", "Use", "Kind", ""], len(plan.columns) if plan else 0)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.plan is None:
            return None
        column, use = self.plan.columns[index.row()], self.plan.uses[index.row()]
        if role == Role.DecorationRole and index.column() in (USE, KIND):
            return theme.icon("menu-down", theme.MUTED)
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return self._colour(self.plan, index.row(), role)
        gaps, words = int(column.gaps.sum()), len(column.words) * (use.kind == "number")
        remarks = [
            use.reason,
            counted(gaps, "gap") * (gaps > 0 and not use.reason),
            counted(words, "stray word") * (words > 0),
        ]
        text = [column.name, use.role.title(), use.kind.title(), ", ".join(filter(None, remarks))][index.column()]
        if role == Role.DisplayRole:
            return text
        return plain_tip(text) if index.column() in (0, REMARKS) and text else None


class RowsModel(PlanModel):
    def show_plan(self, plan: Plan | None) -> None:
        self.plan = plan
        self.reshape(plan.grid.names if plan else [], min(_SHOWN_ROWS, len(plan.grid.lines)) if plan else 0)

    def text(self, row: int, place: int) -> str:
        """A number is shown as it was understood, and so is a date, so that a misreading can be seen."""
        assert self.plan
        column = self.plan.columns[place]
        if self.plan.uses[place].kind == "number" and not np.isnan(column.numbers[row]):
            return precise(column.numbers[row])
        if column.kind == "date" and not np.isnan(column.numbers[row]):
            return as_written(column.numbers[row])
        return "gap" if column.gaps[row] else shorten(column.cells[row], 40, placeholder="…") or "…"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if self.plan is None:
            return None
        if role == Role.DisplayRole:
            return self.text(index.row(), index.column())
        column, kind = self.plan.columns[index.column()], self.plan.uses[index.column()].kind
        if role == Role.ForegroundRole and (
            column.gaps[index.row()] or (kind == "number" and np.isnan(column.numbers[index.row()]))
        ):
            return QColor(theme.PROBLEM)
        if role == Role.TextAlignmentRole:
            return RIGHT
        return self._colour(self.plan, index.column(), role)
