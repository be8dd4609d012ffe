"""Loss, accuracy or mistakes against the epoch, with their present values."""

import math
from collections.abc import Mapping
from functools import partial
from itertools import count, zip_longest
from typing import Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from nnsim.data.table import Table
from nnsim.engine.history import SAMPLE, is_sampled
from nnsim.engine.measures import VARIANCE, measure_of
from nnsim.engine.scores import Errors, Score
from nnsim.engine.trials import STARTS
from nnsim.gui.look import theme
from nnsim.gui.views.suits import plots
from nnsim.gui.widgets.basic import Line, Text, as_tool, boxed, button, column, row
from nnsim.gui.widgets.fields import check_box
from nnsim.gui.widgets.live_view import LiveView
from nnsim.gui.widgets.plot import Plot, within
from nnsim.gui.workspace.comparisons import Comparisons
from nnsim.gui.workspace.kept_runs import MOST_OVERLAID
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.model.document import HISTORY_COLUMNS, Document
from nnsim.model.edits.layout import set_view
from nnsim.text import counted, fixed, percent, precise, readable, round_up, significant

_COUNTED = 20  # with so few points, "3 of 4" says more than "75%"
_MOST_POWERS = 12  # of ten, on a logarithmic axis
_FINE_STEPS = (1, 1.2, 2, 3, 4, 6, 8)
_PARTS = "train", "test", "validation"


def describe_errors(errors: Errors) -> str:
    if errors.rmse is None:
        return ""
    return f"test error {precise(significant(errors.rmse, 3))}" + (
        "" if errors.r2 is None else f", R² {fixed(errors.r2, 2)}"
    )


def describe_accuracy(table: Table, train: Score, test: Score) -> str:
    things = "pictures" if table.image else "points"
    if sequences := table.sequences:
        words = f"{sequences.vocabulary.unit}s" if sequences.vocabulary else "steps"
        things = {"captions": "captions", "sentences": "sentences", "symbols": "sequences"}.get(
            sequences.kind, words if sequences.every_step else "sequences"
        )
    score, kind = (test, f"test {things}") if test.examples else (train, things)
    if score.accuracy is None:
        return ""
    if score.answers <= _COUNTED:
        return f"{score.right} of {counted(score.answers, kind.removesuffix('s'))} right"
    return f"{percent(score.accuracy)} of {kind} right"


class ByEpoch(LiveView):
    def __init__(self, workspace: Workspace, name: str, *key: QWidget) -> None:
        super().__init__()
        self.workspace = workspace
        self.plot = Plot(f"{name} by epoch")
        self.plot.setMinimumHeight(70)
        self.advice = Text("Press Play to see it learn.", colour=theme.MUTED)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.over_plot = column(None, self.advice, None, 20)
        self.plot.setLayout(self.over_plot)
        self.key = boxed(row(*key, Text("epoch", theme.SMALL, theme.MUTED), spacing=7))
        self.setLayout(column(self.plot, self.key, spacing=0))
        self.plot.across.smallest_step = 1
        self.follow(workspace.queries.answered, workspace.opened)
        workspace.changed.connect(self._hide_advice_once_trained)

    def _hide_advice_once_trained(self) -> None:
        """The scores of a large set take a while to follow."""
        if self.workspace.document.progress.updates:
            self.advice.hide()

    def show_advice(self, otherwise_empty: bool = True) -> None:
        self.advice.setVisible(
            otherwise_empty and not self.workspace.document.progress.updates and self.workspace.can_train
        )


class Curves(ByEpoch):
    @staticmethod
    def title_for(document: Document) -> str | None:
        return "Accuracy" if plots(document, "accuracy") and document.data.table.task != "values" else None

    def __init__(self, workspace: Workspace, measure: Literal["loss", "accuracy"], *tools: QWidget) -> None:
        train_value, test_value = Text(), Line(colour=theme.TEST)
        super().__init__(workspace, measure.title(), train_value, test_value, *tools)
        self._measure, self.train_value, self.test_value = measure, train_value, test_value
        self.train_line = self.plot.add_line(theme.pen(theme.INK, 2))
        self.test_line = self.plot.add_line(theme.patterned(theme.TEST, 2, 1))
        self.validation_line = self.plot.add_line(theme.pen(theme.ACCENT, 2))
        self._lines = self.train_line, self.test_line, self.validation_line
        self.own_label = ""  # in place of "train", beside other runs
        self.plot.repaint_whole()
        self.key.setVisible(not theme.look.presenting)  # there the curves' names have the values
        if theme.look.presenting:  # and no tab names it
            self.plot.make_room_for_names()
            self.plot.up.name(measure)
            self.plot.across.name("epoch")
        self.whole_sets = self.plot.add_points(size=9, pen=None)
        self._brushes = [pg.mkBrush(colour) for colour in (theme.INK, theme.TEST, theme.ACCENT)]
        self.sample_note = Text(f"line: {SAMPLE} of the examples · dot: all", theme.SMALL, theme.MUTED)
        self.sample_note.hide()
        clear_of_lines = 0 if measure == "loss" else self.over_plot.count() - 1
        self.over_plot.insertLayout(clear_of_lines, row(None, self.sample_note, 12))
        self._moment = self.plot.add_line(theme.pen(theme.ACCENT, 1.5))
        self._drawn: object = None
        self.beside: list[Array] = []  # other curves, as (epochs, 2), that the axes must take in

    def draw(self) -> None:
        survey, measure = self.workspace.queries.survey, self._measure
        if survey is None:  # another document has just been opened
            for each in (self.train_value, self.test_value, self.whole_sets, *self._lines):
                each.clear()
        if survey is None or survey is self._drawn:
            return
        self._drawn = survey
        self.show_advice(not self.beside)
        scores = [getattr(survey, part) for part in _PARTS]
        now = [getattr(score, measure) for score in scores]
        values = ["" if each is None else percent(each) if measure == "accuracy" else readable(each) for each in now]
        texts = [f"{part} {value}" if value else "" for part, value in zip(_PARTS, values, strict=True)]
        self.train_value.setText(texts[0])
        self.test_value.show_text(texts[2] or texts[1], theme.ACCENT if texts[2] else theme.TEST)
        progress = survey.document.progress
        columns = [HISTORY_COLUMNS.index(name) for name in ("epoch", *(f"{part}_{measure}" for part in _PARTS))]
        latest = np.array([progress.epoch + progress.offset / max(survey.train.examples, 1), *now], float)
        # Seen from the past, the whole run stays in view, with a mark at the moment shown.
        in_past = self.workspace.document is not self.workspace.present
        record = (self.workspace.present.progress if in_past else progress).history[:, columns]
        place = int(np.searchsorted(record[:, 0], latest[0], "right"))
        epochs, *curves = np.insert(record, place, latest, axis=0).T
        # Of other runs only the start counts, or one that blew up would flatten the rest.
        heights = np.concatenate([*curves, *(other[:3, 1] for other in self.beside)])
        if len(self.beside) >= STARTS:  # it is their ends that matter, so a few wild starts may run off the top
            heights = np.array([np.median(np.nan_to_num([other[:1, 1].sum() for other in self.beside]))])
        finite = heights[np.isfinite(heights)]
        last = max([epochs[-1], *(other[:, 0].max(initial=0) for other in self.beside)])
        bottom, top = self._limits(finite, np.concatenate([*curves, *(other[:, 1] for other in self.beside)]))
        end = round_up(max(last, 10))
        self.plot.show_ranges(
            (0, max(end, 1.45 * round_up(max(last, 10), _FINE_STEPS)) if theme.look.presenting else end), (bottom, top)
        )
        for line, part, value in zip(self._lines, _PARTS, values, strict=True):
            name = f"{part} {value}" if theme.look.presenting else part * bool(len(record))
            self.plot.names[line] = name if any(values[1:]) else self.own_label or name
        self._moment.setData([latest[0]] * 2, [bottom, top])
        self._moment.setVisible(in_past)
        # The record of a large set is of a sample, so the score of the whole set is a dot of its own.
        sampled = np.array([is_sampled(score.examples) for score in scores])
        for line, curve, apart in zip(self._lines, curves, sampled, strict=True):
            kept = np.arange(len(epochs)) != (place if apart else -1)
            line.setData(epochs[kept], self.heights(curve[kept]), connect="finite")
        dots = np.flatnonzero(sampled & np.isfinite(latest[1:]) & (len(record) > 0))
        self.whole_sets.setData(
            latest[[0] * len(dots)], self.heights(latest[1 + dots]), brush=[self._brushes[n] for n in dots]
        )
        self.sample_note.setVisible(len(dots) > 0 and not theme.look.presenting)

    def _limits(self, tops: Array, everything: Array) -> tuple[float, float]:
        highest, positive = float(tops.max(initial=0)) or 1, everything[everything > 0]
        self.plot.up.in_powers = self._measure == "loss" and self.workspace.document.view.log_loss
        if self.plot.up.in_powers:
            top = math.ceil(math.log10(highest))
            return max(top - _MOST_POWERS, min(top - 1, math.floor(math.log10(positive.min(initial=highest))))), top
        ceiling = 1.04 if self._measure == "accuracy" else round_up(highest, _FINE_STEPS)
        return -0.02 * ceiling, ceiling

    def heights(self, values: Array) -> Array:
        """Where they are drawn."""
        bottom, top = self.plot.box.viewRange()[1]
        return within(np.log10(np.maximum(values, 10.0**bottom)) if self.plot.up.in_powers else values, bottom, top)


class Losses(Curves):
    """With the runs that it is being compared with."""

    @staticmethod
    def title_for(document: Document) -> str | None:
        return "Loss" if plots(document, "loss") else None

    def __init__(self, workspace: Workspace, comparisons: Comparisons, actions: Mapping[str, QAction]) -> None:
        keep = button("Keep", comparisons.kept.keep, "Keep this run, to compare with the next", "small_link")
        compare = button("Compare…", actions["compare"].trigger, "Try other sizes, settings or seeds", "small_link")
        log = check_box(
            "Log", lambda on: workspace.apply("Change axis", partial(set_view, log_loss=on)), "A logarithmic axis"
        )
        log.setFont(theme.font(theme.SMALL))
        super().__init__(workspace, "loss", as_tool(log), keep, compare)
        self.log = log
        self._comparisons, self.keep, self.compare = comparisons, keep, compare
        self.ghost_lines: list[pg.PlotCurveItem] = []
        self.under_way = Text("", theme.SMALL)
        self.clear = button("Clear", comparisons.clear, "Remove the other runs", "small_link")
        self.clear.hide()
        self.over_plot.insertLayout(0, row(None, self.under_way, self.clear, 12))
        comparisons.changed.connect(self._show_ghosts)
        for signal in (workspace.problems_changed, workspace.changed, comparisons.changed):
            signal.connect(self._offer_tools)
        self._show_ghosts()
        self._offer_tools()

    def _offer_tools(self) -> None:
        has_curve = bool(self.workspace.present.progress.updates or self.beside)
        self.compare.setVisible(self.workspace.can_train)
        self.keep.setVisible(self.workspace.can_train and has_curve)
        self.log.setVisible(has_curve)
        self.log.setChecked(self.workspace.document.view.log_loss)

    def _show_ghosts(self) -> None:
        ghosts, under_way = self._comparisons.ghosts, self._comparisons.under_way
        while len(self.ghost_lines) < len(ghosts):
            self.ghost_lines.append(self.plot.add_line(theme.pen(theme.FAINT)))
            self.ghost_lines[-1].setZValue(-1)
        self.beside, self._drawn = [ghost.curve for ghost in ghosts], None
        self.own_label, patterns = self._comparisons.own_label[:40], count(2)
        for line, ghost in zip_longest(self.ghost_lines, ghosts):
            line.setVisible(ghost is not None)
            if ghost:
                line.setPen(
                    theme.patterned(ghost.colour, 2, next(patterns)) if ghost.label else theme.pen(ghost.colour)
                )
                self.plot.names[line] = ghost.label[:40]
        self.under_way.setText(under_way)
        self.clear.setVisible(bool(ghosts or under_way) and len(self.workspace.document.runs) <= MOST_OVERLAID)
        self.refresh()

    def draw(self) -> None:
        drawn = self._drawn
        super().draw()
        for line, curve in zip(self.ghost_lines, self.beside, strict=False) if self._drawn is not drawn else ():
            line.setData(curve[:, 0], self.heights(curve[:, 1]), connect="finite")


class Mistakes(ByEpoch):
    @staticmethod
    def title_for(document: Document) -> str | None:
        return "Mistakes" if plots(document, "mistakes") else None

    def __init__(self, workspace: Workspace) -> None:
        total = Line("", theme.SMALL)
        super().__init__(workspace, "Mistakes", total)
        self.total = total
        self.bars = pg.BarGraphItem(x=[0], height=[0], width=1, brush=theme.INK, pen=None)
        self.plot.box.addItem(self.bars, ignoreBounds=True)
        self.plot.up.smallest_step = self.plot.across.smallest_step = 1

    def draw(self) -> None:
        self.show_advice()
        progress, verdict = self.workspace.document.progress, self.workspace.verdict
        self.total.setText((verdict and verdict.bound) or f"{counted(progress.all_mistakes, 'mistake')} in all")
        rows = progress.history[:, [0, HISTORY_COLUMNS.index("mistakes")]]
        epochs, mistakes = np.vstack([rows[np.isfinite(rows[:, 1])], [progress.epoch + 1, progress.mistakes]]).T
        self.bars.setOpts(x=epochs, height=mistakes, width=0.7 * (epochs[1] - epochs[0] if len(epochs) > 2 else 1))
        self.plot.show_ranges(
            (0, round_up(max(epochs[-1], 5)) + 0.5), (0, round_up(max(mistakes.max(), 4), _FINE_STEPS))
        )


class Measure(ByEpoch):
    """What a rule that has no loss improves."""

    @staticmethod
    def title_for(document: Document) -> str | None:
        return None if document.spiking else measure_of(document) or None

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "What the rule improves", Line())
        self.line = self.plot.add_line(theme.pen(theme.INK, 2))
        self.plot.repaint_whole()

    def draw(self) -> None:
        self.show_advice()
        if (survey := self.workspace.queries.survey) is None or (now := survey.train.measure) is None:
            return
        progress, name = survey.document.progress, measure_of(survey.document)
        latest = progress.epoch + progress.offset / survey.train.examples, now
        epochs, values = np.vstack([progress.history[:, [0, HISTORY_COLUMNS.index("measure")]], latest]).T
        top = 1.04 if name == VARIANCE else round_up(float(np.nan_to_num(values, posinf=0).max()) or 1, _FINE_STEPS)
        self.plot.show_ranges((0, round_up(max(epochs[-1], 5))), (0, top))
        self.line.setData(epochs, within(values, 0, top), connect="finite")
        self.plot.names = {self.line: f"{name.lower()} {percent(now) if name == VARIANCE else readable(now)}"}
