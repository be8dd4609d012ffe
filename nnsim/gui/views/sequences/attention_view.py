"""Inside attention: a head's matrices, and the working of whichever cell is pointed at."""

from functools import partial

from nnsim.explain.graph_row import GraphRow
from nnsim.explain.inside import with_errors
from nnsim.explain.named_steps import working_back, working_of
from nnsim.gui.look import theme
from nnsim.gui.views.sequences.attention_board import AttentionBoard, Cell
from nnsim.gui.views.sequences.looking import Looking, layers_where, looking
from nnsim.gui.widgets.basic import Line, as_tool, boxed, column, explain, row
from nnsim.gui.widgets.equation_view import EquationView
from nnsim.gui.widgets.fields import Choice, check_box
from nnsim.gui.widgets.live_view import LiveView
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths.equations import Equation
from nnsim.model.document import Document
from nnsim.model.edits import attention
from nnsim.model.layers import Layer
from nnsim.ops.attention import Attend
from nnsim.ops.head import Head
from nnsim.parts.attention import Attention, Positioned

_MATRICES = {"q": "queries", "k": "keys", "v": "values", "z": "outputs"}


def _attends(layer: Layer) -> bool:
    return isinstance(layer.part, Attention)


class AttentionView(LiveView):
    is_wide = True

    @staticmethod
    def title_for(document: Document) -> str | None:
        return "Attention" if layers_where(document, _attends) else None

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, pointer, self._layer, self._first = workspace, workspace.pointer, "", 0
        self.heads = Choice({}, lambda place: self._look_at(layer=place[0], unit=place[1] + 1))
        explain(self.heads, "Which head", "The head whose numbers are shown")
        self.masking = check_box("Mask", partial(self._set, "causal"), "Each step sees only itself and those before it")
        self.scaling = check_box(
            "Scaling", partial(self._set, "scaled"), "The scores are divided by the root of a head's width"
        )
        self.positions = check_box(
            "Positions",
            lambda on: workspace.apply("Switch positions", partial(attention.use_positions, in_use=on)),
            "Switched off, they keep their values",
        )
        self.backwards = check_box("Backwards", lambda on: self._look_at(backwards=on), "The error δ of every cell")
        self.note, self.board, self.equations = (
            Line("", theme.SMALL, theme.MUTED),
            AttentionBoard(self._point_at),
            EquationView(),
        )
        self.equations.setFixedHeight(theme.px(70))
        switches = as_tool(boxed(row(self.masking, self.scaling, self.positions, self.backwards)))
        self.setLayout(column(row(self.heads, self.note, switches), self.board, self.equations, spacing=2))
        self.follow(workspace.changed, pointer.probe_changed, workspace.working_changed)

    def _set(self, setting: str, wanted: bool) -> None:
        self._workspace.apply(
            "Change attention", lambda old: attention.set_attention(old, self._layer, **{setting: wanted})
        )

    def _look_at(self, **detail: object) -> None:
        self._workspace.show_working(None)
        self._workspace.pointer.look_at(**detail)

    def _point_at(self, cell: Cell) -> None:
        if not self._workspace.working:
            self._look_at(value=cell.matrix, step=self._first + cell.row + 1, column=cell.column + 1)

    def draw(self) -> None:
        seen, detail, working = (
            looking(self._workspace, _attends),
            self._workspace.pointer.detail,
            self._workspace.working,
        )
        self.board.head = None
        for switch in (self.masking, self.scaling):  # they are those of the layer that is shown
            switch.setEnabled(seen is not None)
        self.board.update()
        if seen is None or (working and working.asked is not None):
            self.note.setText("" if seen else "This appears once the network fits the data.")
            self.equations.show_equations([], 0)
            self._layer = seen.layer.id if seen else ""
            return
        row, passage = seen.numbers.graph_row, seen.numbers.passage
        assert passage
        backwards = seen.worked.phase == "Backward" if seen.worked else detail.backwards and not working
        with_deltas = with_errors(seen.numbers.document, passage) if backwards and not seen.worked else row
        row, backwards = (with_deltas.at(row.time), backwards) if with_deltas else (row, False)
        attend = next(
            value for value in row.activity.graph.values if isinstance(value, Attend) and value.layer == seen.layer.id
        )
        number = seen.worked.unit // attend.head_width if seen.worked else min(detail.unit, attend.heads) - 1
        head, self._layer, self._first = attend.head(row, number), seen.layer.id, row.window.start
        name = (
            _MATRICES[seen.worked.value]
            if seen.worked
            else detail.value
            if detail.value in head.forwards
            else "outputs"
        )
        place = (
            seen.worked.unit % attend.head_width
            if seen.worked
            else min(detail.column, head.forwards[name].shape[1]) - 1
        )
        self.board.head, self.board.backwards = head, backwards
        self.board.cell = cell = Cell(name, row.time - self._first, place)
        self.board.labels = tuple(seen.labels[row.window.start : row.window.stop])
        equations = (
            seen.worked.equations if seen.worked else _working(row, attend, head, number, cell, backwards=backwards)
        )
        self.equations.show_equations(equations, seen.numbers.document.view.decimals)
        windowed = f"Steps {row.window.start + 1} to {row.window.stop}" * (len(row.window) < row.steps)
        self.note.setText(windowed if with_deltas else "Errors need targets: click a row under Examples.")
        self._show_controls(seen, number)

    def _show_controls(self, seen: Looking, number: int) -> None:
        document, part = seen.numbers.document, seen.layer.part
        layers = layers_where(document, _attends)
        assert isinstance(part, Attention)
        self.heads.set_options(
            {
                (layer.id, head): (f"Block {place}, head" if len(layers) > 1 else "Head") + f" {head + 1}"
                for place, layer in enumerate(layers, 1)
                for head in range(layer.part.heads if isinstance(layer.part, Attention) else 0)
            }
        )
        self.heads.show_value((seen.layer.id, number))
        self.heads.setVisible(self.heads.count() > 1)
        in_use = [layer.part.in_use for layer in document.layers if isinstance(layer.part, Positioned)]
        self.positions.setVisible(bool(in_use))
        for box, state in (
            (self.masking, part.causal),
            (self.scaling, part.scaled),
            (self.positions, any(in_use)),
            (self.backwards, self.board.backwards),
        ):
            box.setChecked(state)


def _working(row: GraphRow, attend: Attend, head: Head, number: int, cell: Cell, *, backwards: bool) -> list[Equation]:
    """The head has that of every cell but those at its ends, which come from the network's other layers."""
    unit = number * attend.head_width + cell.column
    if backwards and cell.matrix == "outputs":
        return working_back(row, attend, unit)
    if not backwards and cell.matrix in (given := ("queries", "keys", "values")):
        return working_of(row, attend.inputs[given.index(cell.matrix)], unit)
    likeliest = Cell("shares", cell.row, int(head.forwards["shares"][cell.row].argmax()))
    first = (
        [] if backwards else {"outputs": [likeliest], "shares": [cell._replace(matrix="scores")]}.get(cell.matrix, [])
    )
    return [head.equation(*each, backwards=backwards) for each in (*first, cell)]
