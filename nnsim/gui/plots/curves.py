"""Loss, accuracy or mistakes against the epoch, with their present values."""

from typing import Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nnsim.engine.scores import Score
from nnsim.gui import theme
from nnsim.gui.plots.base import Plot, round_up, within
from nnsim.gui.widgets.basic import Line, Text, column, row
from nnsim.gui.workspace import Workspace
from nnsim.model.document import HISTORY_COLUMNS
from nnsim.text import counted, fixed, percent

_COUNTED = 20  # with so few points, "3 of 4" says more than "75%"
_FINE_STEPS = (1, 1.2, 2, 3, 4, 6, 8)


def describe_accuracy(train: Score, test: Score) -> str:
    score, kind = (test, "test points") if test.examples else (train, "points")
    if score.accuracy is None:
        return ""
    if score.examples <= _COUNTED:
        return f"{score.right} of {score.examples} {kind} right"
    return f"{percent(score.accuracy)} of {kind} right"


class ByEpoch(QWidget):
    def __init__(self, workspace: Workspace, name: str, *key: QWidget) -> None:
        super().__init__()
        self.workspace = workspace
        self.plot = Plot(f"{name} by epoch")
        self.plot.setMinimumHeight(70)
        self.advice = Text("Press Play to see it learn.", colour=theme.MUTED)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.plot.setLayout(column(self.advice, 20))
        self.setLayout(column(self.plot, row(*key, Text("epoch", theme.SMALL, theme.MUTED), spacing=12), spacing=0))
        workspace.found.connect(self.refresh)

    def refresh(self) -> None:
        if self.isVisible():
            self.advice.setVisible(not self.workspace.document.progress.updates and self.workspace.can_train)
            self.draw()

    def draw(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


class Curves(ByEpoch):
    def __init__(self, workspace: Workspace, measure: Literal["loss", "accuracy"]) -> None:
        train_value, test_value = Text(), Line(colour=theme.TEST)
        train_value.setIndent(38)
        super().__init__(workspace, measure.title(), train_value, test_value)
        self._measure, self.train_value, self.test_value = measure, train_value, test_value
        self.train_line = self.plot.add_line(theme.pen(theme.INK, 2))
        self.test_line = self.plot.add_line(theme.pen(theme.TEST, 2))
        self._drawn: object = None

    def draw(self) -> None:
        survey, measure = self.workspace.survey, self._measure
        if survey is None or survey is self._drawn:
            return
        self._drawn = survey
        now = [getattr(score, measure) for score in (survey.train, survey.test)]
        for label, name, value in zip((self.train_value, self.test_value), ("train", "test"), now, strict=True):
            label.setText(
                "" if value is None else f"{name} {percent(value) if measure == 'accuracy' else fixed(value)}"
            )
        progress = survey.document.progress
        columns = [HISTORY_COLUMNS.index(name) for name in ("epoch", f"train_{measure}", f"test_{measure}")]
        latest = np.array([progress.epoch + progress.offset / max(survey.train.examples, 1), *now], float)
        epochs, *curves = np.vstack([progress.history[:, columns], latest]).T
        finite = np.concatenate(curves)[np.isfinite(np.concatenate(curves))]
        top = 1.04 if measure == "accuracy" else round_up(float(finite.max(initial=0)) or 1, _FINE_STEPS)
        self.plot.show_ranges((0, round_up(max(epochs[-1], 10))), (-0.02 * top, top))
        for line, values in zip((self.train_line, self.test_line), curves, strict=True):
            line.setData(epochs, within(values, 0, top), connect="finite")


class Mistakes(ByEpoch):
    def __init__(self, workspace: Workspace) -> None:
        total = Line("", theme.SMALL)
        super().__init__(workspace, "Mistakes", total)
        self.total = total
        self.bars = pg.BarGraphItem(x=[0], height=[0], width=1, brush=theme.INK, pen=None)
        self.plot.box.addItem(self.bars, ignoreBounds=True)
        self.plot.up.smallest_step = self.plot.across.smallest_step = 1

    def draw(self) -> None:
        progress, verdict = self.workspace.document.progress, self.workspace.verdict
        self.total.setText((verdict and verdict.bound) or f"{counted(progress.all_mistakes, 'mistake')} in all")
        rows = progress.history[:, [0, HISTORY_COLUMNS.index("mistakes")]]
        epochs, mistakes = np.vstack([rows[np.isfinite(rows[:, 1])], [progress.epoch + 1, progress.mistakes]]).T
        self.bars.setOpts(x=epochs, height=mistakes, width=0.7 * (epochs[1] - epochs[0] if len(epochs) > 2 else 1))
        self.plot.show_ranges(
            (0, round_up(max(epochs[-1], 5)) + 0.5), (0, round_up(max(mistakes.max(), 4), _FINE_STEPS))
        )
