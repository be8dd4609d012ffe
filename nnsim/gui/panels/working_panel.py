"""The working of the current step: a sentence, its equations, and where it stands in the update."""

from functools import partial

from PySide6.QtWidgets import QWidget

from nnsim.explain.working import Working
from nnsim.gui import theme
from nnsim.gui.stepper import Stepper
from nnsim.gui.widgets.basic import Line, Text, boxed, column, row, tool_button
from nnsim.gui.widgets.equation_view import EquationView
from nnsim.gui.widgets.fields import Choice
from nnsim.gui.workspace import Workspace
from nnsim.model.edits.layout import set_view
from nnsim.model.settings import MOST_DECIMALS
from nnsim.text import counted

_MOST_PHASES = 8
_MOST_EXAMPLES = 1000  # of a batch, offered to follow


def linked_equations(workspace: Workspace) -> EquationView:
    """Pointing at a number finds its wire or neuron on the canvas, and the reverse."""
    view = EquationView()
    view.pointed.connect(workspace.link_to)
    workspace.link_changed.connect(lambda: view.show_link(workspace.link))
    return view


class WorkingPanel(QWidget):
    def __init__(self, workspace: Workspace, stepper: Stepper) -> None:
        super().__init__()
        self._workspace, self._stepper = workspace, stepper
        self.sentence = Line("", theme.LARGE, bold=True)
        self.equations = linked_equations(workspace)
        self._starts: list[int] = []
        self.phases = [tool_button() for _ in range(_MOST_PHASES)]
        for place, phase in enumerate(self.phases):
            phase.setObjectName("phase")
            phase.setCheckable(True)
            phase.setFont(theme.font(theme.SMALL))
            phase.clicked.connect(partial(self._go_to_phase, place))
        self.example = Choice({}, stepper.follow_example)
        self.example.setAccessibleName("The example of the batch to follow")
        self._example_box = boxed(row(Text("Follow", theme.SMALL, theme.MUTED), self.example, spacing=4))
        self.decimals = Choice(
            {count: counted(count, "decimal") for count in range(MOST_DECIMALS + 1)}, self._set_decimals
        )
        self.decimals.setAccessibleName("Decimals shown")
        for choice in (self.example, self.decimals):
            choice.setObjectName("small")
            choice.setFont(theme.font(theme.SMALL))
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        footer = row(*self.phases, None, self._example_box, 6, self.decimals, spacing=0)
        self.setLayout(column(row(8, self.sentence), self.equations, footer, spacing=2, margins=(10, 7, 14, 0)))
        workspace.working_changed.connect(self._refresh)

    def _go_to_phase(self, place: int) -> None:
        self._workspace.interrupted.emit()
        self._stepper.go_to_step(self._starts[place])

    def _set_decimals(self, decimals: int) -> None:
        self._workspace.apply("Change decimals", partial(set_view, decimals=decimals))

    def _refresh(self) -> None:
        working, decimals = self._workspace.working, self._workspace.document.view.decimals
        if working is None:
            return
        self.sentence.setText(working.step.sentence)
        self.equations.show_equations(working.step.equations, decimals, working.step.earlier)
        self.decimals.show_value(decimals)
        rows = working.trace.rows[:_MOST_EXAMPLES].tolist() if working.trace else []
        self._example_box.setVisible(len(rows) > 1)
        self.example.set_options(
            {place: f"example {working.numbers.document.data.table.row_number(row)}" for place, row in enumerate(rows)}
        )
        self.example.show_value(working.numbers.example)
        self._show_phases(working)

    def _show_phases(self, working: Working) -> None:
        # Under gradient descent, a sum that waits for softmax is just part of going forwards.
        merged = working.trace is None or working.numbers.document.training.by_gradient
        phases = ["Forward" if merged and step.phase == "Sum" else step.phase for step in working.steps]
        names = list(dict.fromkeys(phases))
        self._starts = [phases.index(name) for name in names]
        for place, phase in enumerate(self.phases):
            phase.setVisible(place < len(names))
            if place < len(names):
                phase.setText(names[place])
                phase.setChecked(names[place] == phases[working.index])
