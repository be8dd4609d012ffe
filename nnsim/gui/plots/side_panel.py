"""The right-hand side of the window: which views there are, and when each applies."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from nnsim.engine.survey import has_plane
from nnsim.gui import theme
from nnsim.gui.plots.curves import Curves, Mistakes, describe_accuracy
from nnsim.gui.plots.data_table import DataTable
from nnsim.gui.plots.plane_panel import PlanePanel
from nnsim.gui.plots.retina import RetinaView
from nnsim.gui.plots.weight_space import WeightSpace
from nnsim.gui.plots.worked_table_view import WorkedTableView
from nnsim.gui.stepper import Stepper
from nnsim.gui.widgets.basic import Line, split
from nnsim.gui.widgets.tabs import Tabs
from nnsim.gui.workspace import Workspace
from nnsim.model.document import Document


class SidePanel:
    def __init__(self, workspace: Workspace, stepper: Stepper) -> None:
        self._workspace = workspace
        self.plane_panel, self.retina = PlanePanel(workspace), RetinaView(workspace)
        self.weight_space, self.data_table = WeightSpace(workspace), DataTable(workspace)
        self.loss, self.accuracy = Curves(workspace, "loss"), Curves(workspace, "accuracy")
        self.mistakes, self.worked_table = Mistakes(workspace), WorkedTableView(workspace, stepper)
        self.score = Line(bold=True)
        self.score.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

        def title(text: str, applies: Callable[[Document], object]) -> Callable[[], str | None]:
            return lambda: text if applies(workspace.document) else None

        self.upper = Tabs(
            {
                "plane": (self.plane_panel, self._plane_title),
                "draw": (self.retina, title("Draw", lambda document: document.retina)),
                "weights": (self.weight_space, title("Weight space", lambda document: document.connections)),
                "data": (self.data_table, title("Data", lambda document: not document.data.table.image)),
            }
        )
        self.lower = Tabs(
            {
                "loss": (self.loss, title("Loss", lambda document: document.training.by_gradient)),
                "mistakes": (self.mistakes, title("Mistakes", lambda document: not document.training.by_gradient)),
                "accuracy": (self.accuracy, title("Accuracy", lambda document: document.data.table.task != "values")),
                "table": (self.worked_table, title("Table", lambda document: True)),
            },
            self.score,
        )
        self.widget: QSplitter = split(Qt.Orientation.Vertical, self.upper, self.lower, theme.CURVES_HEIGHT)
        workspace.opened.connect(self._on_open)
        workspace.edited.connect(self.upper.refresh)
        workspace.edited.connect(self.lower.refresh)
        workspace.edited.connect(self._follow_data)
        workspace.surveyed.connect(self._show_score)
        self._rows = len(workspace.document.data.table)
        self._on_open()

    def _plane_title(self) -> str | None:
        document = self._workspace.document
        table = document.data.table
        if not has_plane(document):
            return None
        return "Fitted curve" if len(table.input_names) == 1 else "Output" if table.task == "values" else "Boundary"

    def _on_open(self) -> None:
        document = self._workspace.document
        self.upper.show_first_of(*["data"] * (len(document.data.table) == 1))
        self.lower.show_first_of(*["table"] * (document.step_by != "epoch" and not document.retina))

    def _follow_data(self) -> None:
        """Data that is about to be typed opens the table, and data that is about to be drawn the plane."""
        before, self._rows = self._rows, len(self._workspace.document.data.table)
        if self._rows != before and (self._rows == 0 or (self._rows == 1 and before > 2)):
            self.upper.show_first_of("data" if self._rows else "plane")

    def _show_score(self) -> None:
        if survey := self._workspace.survey:
            self.score.setText(describe_accuracy(survey.train, survey.test))
