"""Loss and accuracy against the epoch, with their present values."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget

from nnsim.engine.scores import Score
from nnsim.gui import theme
from nnsim.gui.plots.base import Plot, round_up, within
from nnsim.gui.widgets.basic import Line, Text, column, row
from nnsim.gui.workspace import Workspace
from nnsim.model.document import HISTORY_COLUMNS
from nnsim.text import fixed, percent

_COUNTED = 20  # with so few points, "3 of 4" says more than "75%"


def describe_accuracy(train: Score, test: Score) -> str:
    score, kind = (test, "test points") if test.examples else (train, "points")
    if score.accuracy is None:
        return ""
    if score.examples <= _COUNTED:
        return f"{score.right} of {score.examples} {kind} right"
    return f"{percent(score.accuracy)} of {kind} right"


class CurvesPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tabs.addTab("Loss")
        self.tabs.addTab("Accuracy")
        self.tabs.currentChanged.connect(self._refresh)
        self.train_value, self.test_value = Text(), Text(colour=theme.TEST)
        self.verdict = Line(bold=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.plot = Plot("Loss and accuracy by epoch")
        self.plot.setMinimumHeight(70)
        self.train_line = self.plot.add_line(theme.pen(theme.INK, 2))
        self.test_line = self.plot.add_line(theme.pen(theme.TEST, 2))
        self.advice = Text("Press Play to see the loss fall.", colour=theme.MUTED)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.plot.setLayout(column(self.advice, 20))
        key = row(38, self.train_value, 6, self.test_value, None, Text("epoch", theme.SMALL, theme.MUTED))
        layout = column(row(self.tabs, self.verdict), self.plot, key, spacing=0, margins=(14, 0, 10, 4))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        workspace.surveyed.connect(self._refresh)

    def _refresh(self) -> None:
        survey = self._workspace.survey
        if survey is None:
            return
        document, train, test = survey.document, survey.train, survey.test
        self.tabs.setTabVisible(1, document.data.table.task != "values")
        measure = "accuracy" if self.tabs.currentIndex() == 1 else "loss"
        now = [getattr(score, measure) for score in (train, test)]
        show = percent if measure == "accuracy" else fixed
        for label, name, value in zip((self.train_value, self.test_value), ("train", "test"), now, strict=True):
            label.setText("" if value is None else f"{name} {show(value)}")
        self.verdict.setText(describe_accuracy(train, test))

        progress = document.progress
        self.advice.setVisible(not progress.updates and self._workspace.can_train)
        columns = [HISTORY_COLUMNS.index(name) for name in ("epoch", f"train_{measure}", f"test_{measure}")]
        latest = np.array([progress.epoch + progress.offset / max(train.examples, 1), *now], float)
        epochs, *curves = np.vstack([progress.history[:, columns], latest]).T
        finite = np.concatenate(curves)[np.isfinite(np.concatenate(curves))]
        top = 1.04 if measure == "accuracy" else round_up(float(finite.max(initial=0)) or 1, (1, 1.2, 2, 3, 4, 6, 8))
        self.plot.show_ranges((0, round_up(max(epochs[-1], 10))), (-0.02 * top, top))
        for line, values in zip((self.train_line, self.test_line), curves, strict=True):
            line.setData(epochs, within(values, 0, top), connect="finite")
