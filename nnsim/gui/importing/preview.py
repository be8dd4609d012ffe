"""The preview of a user's table: how it was read, what will be done with it, and the means to change either."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from nnsim.data.importing.columns import Kind
from nnsim.data.importing.options import Options, Progress
from nnsim.data.importing.plan import Plan, Role, read_plan
from nnsim.data.importing.prepare import prepare, stray_word
from nnsim.data.preparation import preparation
from nnsim.data.table import Table
from nnsim.gui import theme
from nnsim.gui.importing.models import KIND, USE, RowsModel, UsesModel
from nnsim.gui.job import JobBar
from nnsim.gui.plots.tables import NumberTable
from nnsim.gui.widgets.basic import Line, Text, button, captioned, column, row
from nnsim.gui.widgets.cell_editor import Index
from nnsim.gui.widgets.fields import Choice, Field, check_box, parse_share
from nnsim.model.document import Document
from nnsim.model.edits.fitting_network import network_for
from nnsim.model.settings import require
from nnsim.text import counted, listed, precise

_READING: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "separator": (
        "Separator",
        {
            "comma": "Comma",
            "semicolon": "Semicolon",
            "tab": "Tab",
            "tabs": "Runs of tabs",
            "blanks": "Runs of blanks",
            "bar": "Bar |",
        },
    ),
    "header": ("Header", {True: "Names the columns", False: "None"}),
    "decimal": ("Decimal mark", {"point": "Point", "comma": "Comma"}),
    "encoding": ("Encoding", {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows Western"}),
}


class Preview(QDialog):
    """When it is accepted, `table` is the data and `network` a document that fits it, unless the user keeps theirs."""

    def __init__(self, parent: QWidget, name: str, content: Callable[[], bytes], *, has_network: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{name} – nnsim")
        self._name, self._content, self._options = name, content, Options()
        self.plan: Plan | None = None
        self.table: Table | None = None
        self.network: Document | None = None
        self.heading = Line(name, theme.LARGE, bold=True)
        self.reading = {key: Choice(options, partial(self._set_option, key)) for key, (_, options) in _READING.items()}
        self._reading_boxes = {
            key: captioned(caption, self.reading[key], "Change it if the rows below look wrong")
            for key, (caption, _) in _READING.items()
        }
        for choice in self.reading.values():
            choice.setPlaceholderText("Work it out")
            choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self._reading_boxes["sheet"].hide()
        self._uses, self._rows = UsesModel(), RowsModel()
        self.uses, self.rows = NumberTable(self._uses, "The columns", 24), NumberTable(self._rows, "The first rows", 24)
        self.uses.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.uses.horizontalHeader().setStretchLastSection(True)
        self.uses.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.uses.setFixedWidth(theme.px(500))
        self.uses.clicked.connect(self._offer_choices)
        self.menu = QMenu(self)
        self.target = Choice({}, lambda place: self._change(lambda plan: plan.with_role(place, "target")))
        self.target.setFixedWidth(theme.px(190))
        self._target_caption = Text("", theme.SMALL, theme.ACCENT)
        self.gaps = Choice({False: "Fill them", True: "Drop their rows"}, partial(self._set, "drop_gaps"))
        self.test_share = Field(self._set_share, parse_share)
        self.standardise = check_box(
            "Standardise numbers", partial(self._set, "standardise"), "To a mean of 0 and a standard deviation of 1"
        )
        self.series = check_box(
            "A series in time", partial(self._set, "series"), "Predict the target's next value from its earlier ones"
        )
        self.words_are_gaps = check_box(
            "Treat stray words as gaps", partial(self._set, "words_are_gaps"), "In columns that are otherwise numbers"
        )
        self.keep = check_box(
            "Keep my network",
            lambda _: self._change(lambda plan: plan),
            "Otherwise it is replaced by one that fits. Undo brings it back.",
        )
        self.keep.setVisible(has_network)
        self.message = Text()
        self.message.setWordWrap(True)
        self.message.setMinimumHeight(54)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.job = JobBar(self.reject)
        self.use = button("Use this data", self.accept, "Then press Play", "main")
        self.use.setDefault(True)
        self.cancel = button("Cancel", self.reject, "Import nothing")
        self.cancel.setAutoDefault(False)
        settings = row(
            captioned("Target", self.target, "What the network is to predict", self._target_caption),
            captioned("Gaps", self.gaps, "A gap is filled with the training rows' median, or their commonest category"),
            captioned("Test share", self.test_share, "Held out of training, at random from each class"),
            column(16, row(self.standardise, self.series, self.words_are_gaps, spacing=14)),
            None,
            spacing=14,
        )
        tables = row(self.uses, self.rows, spacing=18)
        ending = row(self.job, None, self.keep, 10, self.cancel, self.use)
        layout = column(
            row(self.heading, *self._reading_boxes.values()),
            tables,
            settings,
            self.message,
            ending,
            spacing=10,
            margins=(18, 12, 18, 14),
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(min(1120, parent.width() - 40), min(620, parent.height() - 60))
        self.finished.connect(lambda _: self.job.cancel())
        self._read()

    def _set_option(self, key: str, value: Any) -> None:
        self._options = Options(sheet=value) if key == "sheet" else replace(self._options, **{key: value})
        self._read()

    def _read(self) -> None:
        content, options = self._content, self._options
        for key, choice in self.reading.items():
            choice.show_value(getattr(options, key))
        self._show_plan(None)
        self.message.show_text("")
        self.job.start(
            "Reading…", lambda progress: read_plan(content(), options, progress), self._on_read, self._on_error
        )

    def _on_read(self, plan: Plan) -> None:
        self.reading["sheet"].set_options({name: name for name in plan.grid.sheets})
        for key, choice in self.reading.items():
            choice.show_value(getattr(plan.grid.options, key))
            if key in ("sheet", "separator", "encoding"):
                self._reading_boxes[key].setVisible(bool(plan.grid.sheets) == (key == "sheet"))
        self._prepare(plan)

    def _set(self, setting: str, value: Any) -> None:
        self._change(lambda plan: replace(plan, **{setting: value}))

    def _set_share(self, share: float) -> None:
        require(0 <= share <= 0.9, "The test share must be from 0 to 90%.")
        self._set("test_share", share)

    def _change(self, change: Callable[[Plan], Plan]) -> None:
        if self.plan:
            self._prepare(change(self.plan))

    def _prepare(self, plan: Plan) -> None:
        name = self._name

        def work(progress: Progress) -> tuple[Table, Document]:
            table = prepare(plan, name)
            progress(0.6)
            return table, network_for(table, name.rpartition(".")[0] or name)

        self._show_plan(plan)
        self.job.start("Preparing…", work, self._on_prepared, self._on_error)

    def _on_prepared(self, result: tuple[Table, Document]) -> None:
        assert self.plan
        table, network = self.table, self.network = result
        task = f"one of {listed(list(table.classes), 8, 'or')}" if table.classes else "a number"
        counts = f"{int((~table.test).sum()):,} rows to train on and {int(table.test.sum()):,} to test"
        shape = "-".join(str(len(network.neurons(role))) for role in ("input", "hidden", "output"))
        done = "; ".join([*preparation(table), *self.plan.grid.notes])
        shape = "recurrent" if table.sequences else shape
        who = "Your network, once fitted to the data," if self.keep.isChecked() else f"A {shape} network"
        aim = f"{who} will predict {table.target_names[0]}, {task}, with {counts}."
        self.message.show_text(f"{aim}\n{done[:1].upper()}{done[1:]}." if done else aim)
        self.use.setEnabled(True)

    def _on_error(self, message: str) -> None:
        self.message.show_text(f"{self._name}: {message}", theme.PROBLEM)

    def _show_plan(self, plan: Plan | None) -> None:
        self.plan, self.table, self.network = plan, None, None
        self.use.setEnabled(False)
        for model, view in ((self._uses, self.uses), (self._rows, self.rows)):
            model.show_plan(plan)
            view.viewport().update()
        for section, width in enumerate((130, 90, 100)):
            self.uses.setColumnWidth(section, width)
        self.words_are_gaps.setVisible(plan is not None and stray_word(plan) is not None)
        self._target_caption.setText("Target: a guess, so check it" if plan and plan.guessed else "Target")
        if plan is None:
            return
        self.heading.setText(
            f"{self._name}: {counted(len(plan.grid.lines), 'row')}, {counted(len(plan.columns), 'column')}"
        )
        shown = range(min(20, self._rows.rowCount()))
        self.rows.fit_columns(
            [[self._rows.text(each, place) for place in range(len(plan.columns))] for each in shown], 48
        )
        self.target.set_options(dict(enumerate(plan.grid.names)))
        self.target.show_value(plan.target)
        self.gaps.show_value(plan.drop_gaps)
        self.test_share.show_value(f"{precise(100 * plan.test_share)}%")
        self.series.setChecked(plan.series)
        self.standardise.setChecked(plan.standardise)
        self.words_are_gaps.setChecked(plan.words_are_gaps)

    def _offer_choices(self, index: Index) -> None:
        self.rows.scrollTo(self._rows.index(max(0, self.rows.rowAt(0)), index.row()))
        if index.column() not in (USE, KIND):
            return
        self.menu.clear()
        for choice in get_args(Role if index.column() == USE else Kind):
            self.menu.addAction(choice.title(), partial(self._choose, index.row(), choice))
        self.menu.popup(self.uses.viewport().mapToGlobal(self.uses.visualRect(index).bottomLeft()))

    def _choose(self, place: int, choice: Any) -> None:
        self._change(lambda plan: (plan.with_role if choice in get_args(Role) else plan.with_kind)(place, choice))
