"""The plane of two chosen weights: the path that training has taken and, under it, the error surface."""

from itertools import islice, zip_longest

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent

from nnsim.engine.scores import Sliced
from nnsim.engine.timeline import Timeline
from nnsim.explain.notation import Notation
from nnsim.explain.surface import slope_at
from nnsim.explain.weight_path import paths_of_runs, weight_path
from nnsim.explain.worked_table import addresses, has_addresses
from nnsim.gui.look import theme
from nnsim.gui.views.training.surface_layer import SurfaceLayer, has_surface
from nnsim.gui.widgets.axis_choices import AxisChoices
from nnsim.gui.widgets.basic import Line, column
from nnsim.gui.widgets.drawing import draw_arrow
from nnsim.gui.widgets.plot import Plot, within
from nnsim.gui.workspace.comparisons import Comparisons
from nnsim.gui.workspace.kept_runs import MOST_OVERLAID
from nnsim.gui.workspace.studies import Study
from nnsim.gui.workspace.study_view import StudyView
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.maths.equations import Address
from nnsim.model.document import Document
from nnsim.model.edits import weights
from nnsim.model.selection import Selection
from nnsim.parts.neurons import Neurons
from nnsim.text import counted, round_up, trimmed

_MOST_OFFERED = 400  # of a larger network's weights, the menus offer the first and the selected
_MOST_DOTS = 120
_ARROW = 46  # pixels


def path_study(document: Document, timeline: Timeline, *axes: Address) -> Sliced[tuple[Array, Array | None]]:
    path = yield from weight_path(document, timeline, *axes)
    return path, (yield from slope_at(document, axes)) if has_surface(document) else None


class WeightPlot(Plot):
    def __init__(self, view: "WeightSpace") -> None:
        super().__init__("The plane of two weights")
        self._view = view
        self.downhill: tuple[Array, Array] | None = None  # from where, and which way
        self.repaint_whole()

    def drawForeground(self, painter: QPainter, rect: QRectF) -> None:
        if self.downhill and self.downhill[1].any():
            place, way = self.downhill
            line = QLineF(self.to_scene(place), self.to_scene(place + way / np.abs(way).max()))
            line.setLength(theme.px(_ARROW))
            draw_arrow(painter, line, theme.ACCENT, 2.6)
        super().drawForeground(painter, rect)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """Equal scales, so that what is at right angles looks it."""
        if event is not None:
            self.keep_square()
        super().resizeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.contains(event.position()):
            self._view.start_at(self.to_plane(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._view.surface.zoom(0.999 ** event.angleDelta().y())
        self._view.redraw()


class WeightSpace(StudyView):
    @staticmethod
    def title_for(document: Document) -> str | None:
        plain = all(type(layer.part) is Neurons for layer in document.layers)
        return (
            None
            if not (document.connections and plain)
            else "Surface"
            if document.training.kind.backpropagates
            else "Path"
        )

    def __init__(self, workspace: Workspace, comparisons: Comparisons) -> None:
        super().__init__(workspace)
        self._comparisons = comparisons
        self.axes = AxisChoices[Address]("Weight", self._on_choice)
        self.plot = WeightPlot(self)
        self.surface = SurfaceLayer(workspace, self.plot)
        self.path = self.plot.add_line(theme.pen(theme.INK, 1.8))
        self.run_paths = [self.plot.add_line(theme.pen(theme.FAINT)) for _ in range(MOST_OVERLAID)]
        self.ends = self.plot.add_points(symbol="x", size=12, brush=pg.mkBrush(theme.NEGATIVE), pen=None)
        self.dots = self.plot.add_points(pen=theme.outline(theme.PAPER))
        self.note, self.gradient = Line("", theme.SMALL, theme.MUTED), Line("", theme.SMALL, theme.ACCENT)
        self._shown: tuple[Document, tuple[Array, Array | None]] | None = None
        self.setLayout(column(self.axes, self.plot, self.gradient, self.note, spacing=1))
        self.note.setVisible(not theme.look.presenting)
        workspace.selection_changed.connect(self.ask)
        workspace.opened.connect(self.axes.chosen.clear)
        comparisons.changed.connect(self.redraw)
        workspace.queries.answered.connect(lambda name: self.redraw() if name == "run paths" else None)

    def study(self) -> Study | None:
        """Learned weights are offered first. Two selected wires become the axes."""
        document = self.workspace.document
        flags = np.concatenate([np.zeros(0, bool), *(mask.ravel() for mask in document.trained)])
        first = np.argsort(~flags, kind="stable")[:_MOST_OFFERED]
        places = list(islice(addresses(document), first.max(initial=0) + 1))
        offered = [address for index in first if (address := places[index])]
        selected: list[Address] = [*sorted(self.workspace.selection.wires)]
        if len(selected) == 2:
            self.axes.chosen[:] = selected
        offered += [*selected[:9], *(each for each in self.axes.chosen if _is_there(document, each))]
        notation = Notation(document)
        self.axes.offer({address: notation.translated(notation.parameter_name(address)) for address in offered})
        self._shown = None
        return (
            Study(path_study, tuple(self.axes.chosen)) if len(self.axes.chosen) == 2 and not document.spiking else None
        )

    def ask(self) -> None:
        super().ask()
        fresh = self.name in self.workspace.queries.studies.keys() - self.workspace.queries.stale(
            self.workspace.document
        )
        if fresh and self.workspace.queries.finding(self.name):
            self.show_finding(self.workspace.document, self.workspace.queries.finding(self.name))

    def _on_choice(self, chosen: list[Address]) -> None:
        self.workspace.select(Selection())
        self.ask()

    def _signs(self, document: Document) -> Array:
        return np.array([Notation(document).sign_of(address) for address in self.axes.chosen])

    def start_at(self, place: Array) -> None:
        """Training begins again from there, with the other weights as they are now."""
        if len(self.axes.chosen) == 2:
            start = place.round(2) * self._signs(self.workspace.document) + 0.0
            values = dict(zip(self.axes.chosen, start.tolist(), strict=True))
            self.workspace.apply(
                "Start here", lambda document: weights.restart(weights.set_parameters(document, values))
            )

    def show_finding(self, document: Document, value: tuple[Array, Array | None]) -> None:
        self._shown = document, value
        self.redraw()

    def redraw(self) -> None:
        if self._shown is None or len(self.axes.chosen) != 2 or not self.isVisible():
            return
        document, (path, slope) = self._shown
        signs, (across, up) = self._signs(document), self.axes.chosen
        path = path * signs
        reach = self.surface.follow(document, (across, up), path[-1], signs)
        ranges = [(-reach, reach)] * 2 if reach else list(map(_round_range, path.T))
        self.plot.show_ranges(*ranges)
        self.path.setData(*(within(values, *limits) for values, limits in zip(path.T, ranges, strict=True)))
        self._draw_runs(document, signs, ranges)
        stops = path[-_MOST_DOTS:] if len(np.unique(path, axis=0)) <= _MOST_DOTS / 3 else path[[0, -1]]
        brushes = [pg.mkBrush(theme.INK)] * (len(stops) - 1) + [pg.mkBrush(theme.ACCENT)]
        self.dots.setData(pos=stops, size=[theme.px(6)] * (len(stops) - 1) + [theme.px(13)], brush=brushes)
        others = document.parameter_count - sum(
            bool((each := document.parameter(*a)) and each["learned"]) for a in (across, up)
        )
        self.ends.setData(pos=np.zeros((0, 2)) if others else self._trial_ends(document) * signs)
        known = slope is not None and np.isfinite(slope).all()
        self.plot.downhill = (
            (path[-1], -slope * signs) if slope is not None and known and np.abs(slope).max() > 5e-5 else None
        )
        parts = [] if slope is None else [trimmed(value, 4) for value in slope * signs]
        self.gradient.setText(f"The gradient is ({', '.join(parts)}). The arrow points against it." if known else "")
        also = f"{counted(others, 'other weight')} move{'s' * (others == 1)} too"
        if reach:
            self.note.setText(
                f"A slice: {also}. Bluer is more loss." if others else "Bluer is more loss. Click to start there."
            )
        else:
            self.note.setText("The purple dot is now. " + (f"Unseen, {also}." if others else "Click to start there."))

    def _draw_runs(self, document: Document, signs: Array, ranges: list[tuple[float, float]]) -> None:
        """The kept runs of this same network, in the pens of their loss curves."""
        axes, queries = tuple(self.axes.chosen), self.workspace.queries
        named = (ghost for ghost in self._comparisons.ghosts if ghost.label)
        alike = {
            own: theme.patterned(ghost.colour, 2.2, pattern)
            for pattern, ghost in enumerate(named, 2)
            if (own := ghost.document)
            and own.places.keys() == document.places.keys()
            and all(own.parameter(*each) is not None for each in axes)
        }
        study = Study(paths_of_runs, (tuple(alike), axes), standalone=True) if alike else None
        queries.ask("run paths", study)
        found = queries.findings.get("run paths")
        paths = found.value if found and found.study.arguments[1] == axes else {}
        for line, own in zip_longest(self.run_paths, [own for own in alike if own in paths]):
            line.setVisible(own is not None)
            if own:
                line.setPen(alike[own])
                line.setData(
                    *(within(values, *limits) for values, limits in zip((paths[own] * signs).T, ranges, strict=True))
                )

    def _trial_ends(self, document: Document) -> Array:
        """Where the other starts came to rest."""
        trials = self._comparisons.trials if self._comparisons.of_starts else []
        alike = [trial.document for trial in trials if trial.document.places.keys() == document.places.keys()]
        records = [[each.parameter(*address) for address in self.axes.chosen] for each in alike]
        ends = [[record["value"] for record in pair if record] for pair in records if all(pair)]
        return np.array(ends).reshape(-1, 2)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.surface.rest()
        self.workspace.queries.ask("run paths", None)


def _round_range(values: Array) -> tuple[float, float]:
    step = round_up(max(float(np.ptp(values)), 1.0, 1e-6 * float(np.abs(values).max())) / 4)
    return np.floor(values.min() / step - 0.3) * step, np.ceil(values.max() / step + 0.3) * step


def _is_there(document: Document, address: Address) -> bool:
    if not all(key is None or key in document.places for key in address):
        return False
    return has_addresses(document.layer_of(address[1])) and document.parameter(*address) is not None
