"""The right-hand side of the window: which views there are, and when each applies."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from nnsim.data.sets import NamedSet
from nnsim.engine.survey import has_plane
from nnsim.gui import theme
from nnsim.gui.comparisons import Comparisons
from nnsim.gui.map_focus import MapFocus
from nnsim.gui.panels.overview import needs_form
from nnsim.gui.plots.activations_view import ActivationsView
from nnsim.gui.plots.alike import Alike
from nnsim.gui.plots.by_step import GradientSize, Verdict
from nnsim.gui.plots.confusion import Confusion, Fit
from nnsim.gui.plots.curves import Curves, Losses, Mistakes, describe_accuracy
from nnsim.gui.plots.data_table import DataTable
from nnsim.gui.plots.hidden_view import HiddenView
from nnsim.gui.plots.inside import Inside
from nnsim.gui.plots.neuron_view import NeuronView
from nnsim.gui.plots.next_word import NextWord
from nnsim.gui.plots.patches import Patches
from nnsim.gui.plots.pictures import Pictures
from nnsim.gui.plots.plane_panel import PlanePanel
from nnsim.gui.plots.predict_form import PredictForm
from nnsim.gui.plots.retina import RetinaView
from nnsim.gui.plots.sequence_list import SequenceList
from nnsim.gui.plots.series_view import SeriesView
from nnsim.gui.plots.spikes import FiringRate, Raster, Voltages, anatomy
from nnsim.gui.plots.stage import Stage
from nnsim.gui.plots.weight_space import WeightSpace
from nnsim.gui.plots.worked_table_view import WorkedTableView
from nnsim.gui.stepper import Stepper
from nnsim.gui.widgets.basic import Line, split
from nnsim.gui.widgets.tabs import Tab, Tabs
from nnsim.gui.workspace import Workspace
from nnsim.model.document import Document


def _is_trained(document: Document) -> bool:
    return not document.spiking


def _has_neurons(document: Document) -> bool:
    return has_plane(document) and len(document.places) > len(document.neurons("input"))


def _has_many(document: Document) -> bool:
    """A few typed rows are best seen in their table."""
    return (
        _is_trained(document)
        and not document.unfolds
        and bool(document.neurons("output"))
        and bool(len(document.data.table) > 8 or document.data.table.origin)
    )


def _kind(document: Document) -> str | None:
    sequences = document.data.table.sequences
    return sequences.kind if sequences and document.unfolds else None


def _has_pictures(document: Document) -> bool:
    return bool(document.data.table.image) and _is_trained(document) and not document.unfolds


def _plane_title(document: Document) -> str:
    table = document.data.table
    return "Curve" if len(table.input_names) == 1 else "Output" if table.task == "values" else "Boundary"


class SidePanel:
    def __init__(
        self,
        workspace: Workspace,
        stepper: Stepper,
        comparisons: Comparisons,
        focus: MapFocus,
        actions: Mapping[str, QAction],
    ) -> None:
        self._workspace = workspace
        self.score = Line(bold=True)
        self.score.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

        def tab(
            make: Callable[[], QWidget], title: str | Callable[[Document], str], applies: Callable[[Document], object]
        ) -> Tab:
            def current_title() -> str | None:
                document = workspace.document
                return None if not applies(document) else title if isinstance(title, str) else title(document)

            return make, current_title

        self.upper = Tabs(
            {
                "plane": tab(partial(PlanePanel, workspace), _plane_title, has_plane),
                "next": tab(
                    partial(NextWord, workspace),
                    lambda d: d.data.table.target_names[0].capitalize(),
                    lambda d: _kind(d) == "text",
                ),
                "verdict": tab(
                    partial(Verdict, workspace, comparisons),
                    lambda d: "Verdict" if _kind(d) == "sentences" else "Output",
                    lambda d: _kind(d) in ("sentences", "numbers"),
                ),
                "series": tab(partial(SeriesView, workspace), "Series", lambda d: _kind(d) == "series"),
                "stage": tab(partial(Stage, workspace), "Stage", lambda d: _kind(d) == "captions"),
                "examples": tab(partial(SequenceList, workspace), "Examples", _kind),
                "draw": tab(
                    partial(RetinaView, workspace), "Draw", lambda d: d.retina and _is_trained(d) and not d.unfolds
                ),
                "inside": tab(partial(Inside, workspace, focus), "Inside", lambda d: d.has_maps and _is_trained(d)),
                "pictures": tab(partial(Pictures, workspace), "Pictures", _has_pictures),
                "patches": tab(partial(Patches, workspace), "Patches", lambda d: d.has_maps and _is_trained(d)),
                "voltage": tab(partial(Voltages, workspace), "Voltage", lambda d: d.spiking),
                "rate": tab(partial(FiringRate, workspace), "Firing rate", lambda d: d.spiking),
                "data": tab(
                    partial(DataTable, workspace, actions),
                    lambda d: "Truth table" if d.data.table.is_truth_table and len(d.data.table) > 1 else "Data",
                    has_plane,
                ),
                "confusion": tab(
                    partial(Confusion, workspace),
                    "Confusion",
                    lambda d: _has_many(d) and d.data.table.task == "classes",
                ),
                "fit": tab(partial(Fit, workspace), "Fit", lambda d: _has_many(d) and d.data.table.task == "values"),
                "alike": tab(partial(Alike, workspace), "Alike", lambda d: _has_pictures(d) and d.neurons("hidden")),
                "predict": tab(partial(PredictForm, workspace, stepper), "Predict", needs_form),
                "neuron": tab(partial(NeuronView, workspace), "Neuron", _has_neurons),
                "hidden": tab(
                    partial(HiddenView, workspace), "Hidden", lambda d: has_plane(d) and len(d.neurons("hidden")) > 1
                ),
                "weights": tab(
                    partial(WeightSpace, workspace, comparisons),
                    lambda d: "Surface" if d.training.kind.backpropagates else "Path",
                    lambda d: d.connections and _is_trained(d) and not (d.has_maps or any(n.words for n in d.layers)),
                ),
                "activations": tab(partial(ActivationsView, comparisons), "Activations", _has_neurons),
                "anatomy": tab(anatomy, "Anatomy", lambda d: d.spiking or len(d.places) - len(d.neurons("input")) == 1),
            }
        )
        self.lower = Tabs(
            {
                "loss": tab(
                    partial(Losses, workspace, comparisons),
                    "Loss",
                    lambda d: _is_trained(d) and "loss" in d.training.kind.plots,
                ),
                "mistakes": tab(
                    partial(Mistakes, workspace),
                    "Mistakes",
                    lambda d: _is_trained(d) and "mistakes" in d.training.kind.plots,
                ),
                "accuracy": tab(
                    partial(Curves, workspace, "accuracy"),
                    "Accuracy",
                    lambda d: _is_trained(d) and "accuracy" in d.training.kind.plots and d.data.table.task != "values",
                ),
                "gradient": tab(partial(GradientSize, workspace), "Gradient", lambda d: d.unfolds and d.recurrent),
                "table": tab(partial(WorkedTableView, workspace, stepper), "Table", _is_trained),
                "spikes": tab(partial(Raster, workspace), "Spikes", lambda d: d.spiking),
            },
            self.score,
        )
        self.widget: QSplitter = split(Qt.Orientation.Vertical, self.upper, self.lower, self._lower_height())
        self.widget.setMinimumWidth(theme.px(300))
        comparisons.changed.connect(lambda: self._make_room_for_ghosts(comparisons))
        workspace.opened.connect(self._on_open)
        workspace.edited.connect(self.upper.refresh)
        workspace.edited.connect(self.lower.refresh)
        workspace.edited.connect(self._follow_data)
        workspace.selection_changed.connect(lambda: self._open_map(focus))
        workspace.surveyed.connect(self._show_score)
        self._table = workspace.document.data.table
        self._on_open()

    def __getitem__(self, name: str) -> Any:
        return (self.upper if name in self.upper.names else self.lower)[name]

    def _lower_height(self) -> int:
        return theme.px(100) + (55 if self._workspace.document.pages else theme.CURVES_HEIGHT - 100)

    def _make_room_for_ghosts(self, comparisons: Comparisons) -> None:
        if comparisons.ghosts or comparisons.under_way:
            self.lower.show_first_of("loss")
            if self.lower.height() < theme.GHOSTS_HEIGHT:
                self.widget.setSizes([sum(self.widget.sizes()) - theme.GHOSTS_HEIGHT, theme.GHOSTS_HEIGHT])

    def _open_map(self, focus: MapFocus) -> None:
        if focus.selected is not None and len(self._workspace.selection.neurons) == 1:
            self.upper.show_first_of("inside")

    def _on_open(self) -> None:
        document = self._workspace.document
        self._table = document.data.table
        self.score.clear()
        self.widget.setSizes([sum(self.widget.sizes()) - self._lower_height(), self._lower_height()])
        self.upper.show_first_of(document.view.tab or ("data" if len(document.data.table) == 1 else "plane"))
        self.lower.show_first_of(
            document.view.lower_tab or "", *["table"] * (document.step_by != "epoch" and not document.retina)
        )

    def _follow_data(self) -> None:
        """A table to be filled in opens as a table, and a plane to be drawn on as a plane."""
        before, self._table = self._table, self._workspace.document.data.table
        if self._table is not before and self._table.sequences:
            self.upper.show_first_of()
        elif self._table is not before and not isinstance(self._workspace.document.data.source, NamedSet):
            blank = self._table.ranges is None and not self._table.targets.any() and before.targets.any()
            if blank or (self._table.is_truth_table and not before.is_truth_table and self._table.ranges is None):
                self.upper.show_first_of("data" if len(self._table) else "plane")

    def _show_score(self) -> None:
        if survey := self._workspace.survey:
            text = describe_accuracy(survey.document.data.table, survey.train, survey.test)
            cramped = "%" in text and self.score.fontMetrics().horizontalAdvance(text) > 1.2 * self.score.width() > 0
            self.score.setText(
                f"{text.split()[0]} right{' in tests' * bool(survey.test.examples)}"
                if cramped and self.score.isVisible()
                else text
            )
