"""The path that training has taken, in the plane of two chosen weights."""

from functools import partial

import numpy as np
import pyqtgraph as pg

from nnsim.explain.notation import Notation
from nnsim.explain.weight_path import weight_path
from nnsim.explain.worked_table import addresses
from nnsim.gui import theme
from nnsim.gui.plots.base import Plot, round_up
from nnsim.gui.studies import Study
from nnsim.gui.study_view import StudyView
from nnsim.gui.widgets.basic import Line, Text, column, row
from nnsim.gui.widgets.fields import Choice
from nnsim.gui.workspace import Workspace
from nnsim.maths import Array
from nnsim.model.document import Address, Document
from nnsim.model.selection import Selection
from nnsim.text import counted

_MOST_OFFERED = 400  # of a larger network's weights, the menus offer the first and the selected
_MOST_DOTS = 120


class WeightSpace(StudyView):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.chosen: list[Address] = []
        self.axes = [Choice({}, partial(self._choose, which)) for which in (0, 1)]
        for choice, name in zip(self.axes, ("Weight across", "Weight up"), strict=True):
            choice.setAccessibleName(name)
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.plot = Plot("The path in weight space")
        self.path = self.plot.add_line(theme.pen(theme.INK, 1.6))
        self.dots = pg.ScatterPlotItem(pxMode=True, antialias=True, pen=theme.pen(theme.PAPER))
        self.plot.box.addItem(self.dots, ignoreBounds=True)
        self.note = Line("", theme.SMALL, theme.MUTED)
        across, up = (Text(arrow, colour=theme.MUTED) for arrow in "→↑")
        choices = row(across, self.axes[0], 4, up, self.axes[1], spacing=4)
        choices.setStretch(1, 1)
        choices.setStretch(4, 1)
        self.setLayout(column(choices, self.plot, self.note, spacing=2))
        workspace.selection_changed.connect(self.ask)
        workspace.opened.connect(self.chosen.clear)

    def study(self) -> Study | None:
        self._offer(self.workspace.document)
        return Study(weight_path, tuple(self.chosen)) if len(self.chosen) == 2 else None

    def _offer(self, document: Document) -> None:
        """Learned weights come first. Two selected wires become the axes."""
        flags = np.concatenate([np.zeros(0, bool), *(mask.ravel() for mask in document.trained)])
        places = addresses(document)
        offered = [
            address for index in np.argsort(~flags, kind="stable")[: 2 * _MOST_OFFERED] if (address := places[index])
        ]
        selected: list[Address] = [*sorted(self.workspace.selection.wires)]
        kept = [
            each
            for each in self.chosen
            if set(each) - {None} <= document.places.keys() and document.parameter(*each) is not None
        ]
        self.chosen[:] = selected if len(selected) == 2 else list(dict.fromkeys([*kept, *offered]))[:2]
        names = {
            each: Notation(document).parameter_name(each)
            for each in [*offered[:_MOST_OFFERED], *selected[:9], *self.chosen]
        }
        for choice, address in zip(self.axes, self.chosen, strict=False):
            choice.set_options(names)
            choice.show_value(address)

    def _choose(self, which: int, address: Address) -> None:
        if self.chosen[1 - which] == address:
            self.chosen[1 - which] = self.chosen[which]
        self.chosen[which] = address
        self.workspace.select(Selection())
        self.ask()

    def show_finding(self, document: Document, value: Array) -> None:
        path = value * [Notation(document).sign_of(address) for address in self.chosen]
        self.plot.show_ranges(*map(_round_range, path.T))
        self.path.setData(path[:, 0], path[:, 1])
        stops = path[-_MOST_DOTS:] if len(np.unique(path, axis=0)) <= _MOST_DOTS else path[[0, -1]]
        sizes = [6] * (len(stops) - 1) + [13]
        brushes = [pg.mkBrush(theme.INK)] * (len(stops) - 1) + [pg.mkBrush(theme.ACCENT)]
        self.dots.setData(pos=stops, size=sizes, brush=brushes)
        others = document.parameter_count - 2
        self.note.setText(
            "The purple dot is now." + (f" Not shown: {counted(others, 'other weight')}." if others > 0 else "")
        )


def _round_range(values: Array) -> tuple[float, float]:
    step = round_up(max(float(np.ptp(values)), 1.0, 1e-6 * float(np.abs(values).max())) / 4)
    return (np.floor(values.min() / step - 0.3) * step, np.ceil(values.max() / step + 0.3) * step)
