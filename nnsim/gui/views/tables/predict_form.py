"""A form for a new case, in the data's own names and units, with the network's prediction."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QFormLayout, QScrollArea

from nnsim.data.preparation import input_text, parse_input
from nnsim.data.table import Table
from nnsim.engine.examples import Answers
from nnsim.engine.survey import can_score, follow, has_plane
from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Line, Text, boxed, button, column, explain, plain_tip, row
from nnsim.gui.widgets.fields import Choice, Field
from nnsim.gui.widgets.live_view import LiveView
from nnsim.gui.workspace.stepper import Stepper
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.ops.losses import is_probability
from nnsim.text import percent, precise, significant, trimmed


def usual_case(table: Table) -> Array:
    """The typical inputs, to as many digits as someone would type."""
    return np.array([significant(value, 4) for value in table.typical_input])


def describe_prediction(document: Document, point: Array) -> tuple[str, str]:
    """The answer, and how the outputs stand."""
    table, outputs, decimals = document.data.table, document.neurons("output"), document.view.decimals
    activity = follow(document, point)
    y = table.in_target_units(activity.y[0]) if can_score(document) else activity.y[0]
    values = [f"{neuron.name} = {trimmed(value, decimals)}" for neuron, value in zip(outputs, y, strict=True)]
    if table.task != "classes" or not can_score(document) or not np.isfinite(y).all():
        return ", ".join(values), ""
    label = int(Answers(document).labels(activity)[0])
    answer = f"{table.target_names[0] if table.classes else 'Class'}: {table.class_names[label]}"
    if all(is_probability(neuron.activation) for neuron in outputs):
        answer += f" ({percent(y[label] if len(y) > 1 else abs(1 - label - y[0]))})"
    return answer, ", ".join(values[index] for index in np.argsort(-y))


MOST_FIELDS = 3  # more inputs, or categories, get a form of their own


def needs_form(document: Document) -> bool:
    table = document.data.table
    return has_plane(document) and bool(len(table.input_names) > MOST_FIELDS or table.origin or table.categories)


class PredictForm(LiveView):
    @staticmethod
    def title_for(document: Document) -> str | None:
        return "Predict" if needs_form(document) else None

    def __init__(self, workspace: Workspace, stepper: Stepper) -> None:
        super().__init__()
        self._workspace, self._stepper = workspace, stepper
        self.controls: list[Field | Choice] = []
        self._made_for: object = None
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QScrollArea.Shape.NoFrame)
        self.answer, self.outputs = Line("", theme.LARGE, theme.ACCENT, bold=True), Line("", theme.SMALL, theme.MUTED)
        self.work = button("Show the working", self._show_working, "Step through this case. Nothing is learned.")
        self.setLayout(column(row(self.answer, self.work), self.outputs, self._area, spacing=3, margins=(0, 4, 0, 0)))
        self.follow(workspace.changed, workspace.pointer.probe_changed)

    def _case(self) -> Array:
        typed = self._workspace.pointer.typed_input
        return usual_case(self._workspace.document.data.table) if typed is None else typed

    def _set(self, place: int, value: float) -> None:
        case = self._case().copy()
        case[place] = value
        self._workspace.pointer.follow_typed(case)

    def _show_working(self) -> None:
        self._workspace.pointer.follow_typed(self._case())
        self._stepper.follow_typed_input()

    def _make_controls(self, table: Table) -> None:
        form, self.controls = QFormLayout(), []
        form.setContentsMargins(0, 4, 0, 0)
        form.setVerticalSpacing(3)
        for place, name in enumerate(table.input_names):
            labels, on_change = table.labels_of(place), partial(self._set, place)
            control = (
                Choice(dict(enumerate(labels)), on_change)
                if labels
                else Field(on_change, partial(parse_input, table, place))
            )
            control.setFixedWidth(theme.px(150))
            explain(control, name, "The prediction follows")
            caption = Text(name if len(name) <= 28 else f"{name[:27]}…")
            caption.setToolTip(plain_tip(name))
            form.addRow(caption, control)
            self.controls.append(control)
        self._area.setWidget(boxed(form))

    def draw(self) -> None:
        document, case = self._workspace.document, self._case()
        table = document.data.table
        if self._made_for != (subject := (table.input_names, table.categories, table.scaling)):
            self._made_for = subject
            self._make_controls(table)
        for place, (control, value) in enumerate(zip(self.controls, case, strict=True)):
            if isinstance(control, Choice):
                control.show_value(round(value))
            else:
                control.show_value(input_text(table, place, value) or precise(value))
        self.work.setEnabled(can_score(document))
        answer, outputs = (
            describe_prediction(document, case) if can_score(document) else ("", "Fit the network to the data first.")
        )
        self.answer.setText(answer)
        self.outputs.setText(outputs)
