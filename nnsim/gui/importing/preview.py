"""The preview of a user's table: how it was read, what will be done with it, and the means to change either."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QWidget

from nnsim.data.importing.columns import Kind
from nnsim.data.importing.grid import Grid
from nnsim.data.importing.imported import Imported
from nnsim.data.importing.options import ENCODINGS, Options, Progress
from nnsim.data.importing.plan import Plan, plan_of_grid, read_plan
from nnsim.data.importing.prepare import prepare, stray_word
from nnsim.data.importing.uses import Role
from nnsim.errors import NnsimError
from nnsim.gui.importing.dialog import ImportDialog
from nnsim.gui.importing.models import KIND, USE, RowsModel, UsesModel
from nnsim.gui.look import theme
from nnsim.gui.widgets.basic import Part, Text, captioned, column, row
from nnsim.gui.widgets.cell_editor import Index
from nnsim.gui.widgets.fields import Choice, check_box
from nnsim.gui.widgets.tables import NumberTable
from nnsim.model.document import Document
from nnsim.text import counted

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
    "encoding": ("Encoding", ENCODINGS),
}


_ANOTHER_TARGET = "One of several targets"


class Preview(ImportDialog):
    """`source` gives the file's bytes, or its cells. With an `earlier` plan, it opens as that was left."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        source: Callable[[], bytes | Grid],
        document: Document,
        earlier: Plan | None = None,
    ) -> None:
        super().__init__(parent, name, document, Options(), 0.25)
        self.source, self._chosen = source, earlier
        self.plan: Plan | None = None
        self.options = earlier.grid.options if earlier else self.options
        self.on_first_reading: Callable[[Plan], object] = lambda _: None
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
        self.uses.setFixedWidth(theme.px(520))
        self.uses.clicked.connect(self._offer_choices)
        self.unread = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.unread.hide()
        self.unread.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.unread.setAccessibleName("The file's first lines")
        self.menu = QMenu(self)
        self.target = Choice({}, lambda place: self._change(lambda plan: plan.with_targets([place])))
        self.target.setFixedWidth(theme.px(190))
        self._target_caption = Text("Target", theme.SMALL, theme.ACCENT)
        self.gaps = Choice({False: "Fill them", True: "Drop their rows"}, partial(self._set, "drop_gaps"))
        self.standardise = check_box(
            "Standardise numbers", partial(self._set, "standardise"), "To a mean of 0 and a standard deviation of 1"
        )
        self.series = check_box(
            "A series in time", partial(self._set, "series"), "Predict the target's next value from its earlier ones"
        )
        self.words_are_gaps = check_box(
            "Treat stray words as gaps", partial(self._set, "words_are_gaps"), "In columns that are otherwise numbers"
        )
        settings: list[Part] = [
            captioned("Target", self.target, "What the network is to predict", self._target_caption),
            captioned("Gaps", self.gaps, "A gap is filled with the training rows' median, or their commonest category"),
            column(16, row(self.standardise, self.series, self.words_are_gaps, spacing=14)),
        ]
        self.lay_out(
            [*self._reading_boxes.values()], row(self.uses, self.rows, self.unread, spacing=18), settings, (1120, 650)
        )

    def _set_option(self, key: str, value: Any) -> None:
        self.options = Options(sheet=value) if key == "sheet" else replace(self.options, **{key: value})
        self.read()

    def read(self) -> None:
        source, options, self._chosen = self.source, self.options, self.plan or self._chosen
        for key, choice in self.reading.items():
            choice.show_value(getattr(options, key))
        self.plan = None
        self.unready()
        self.message.show_text(f"Reading {self.name}…", theme.MUTED)

        def work(progress: Progress) -> Plan | tuple[str, str]:
            content = source()
            try:
                if isinstance(content, Grid):
                    return plan_of_grid(
                        replace(content, options=replace(content.options, overruled=options.overruled)), progress
                    )
                return read_plan(content, options, progress)
            except NnsimError as error:
                return str(error), first_lines(content) if isinstance(content, bytes) else ""

        self.job.start("Reading…", work, self._on_read, lambda message: self._on_read((message, "")))

    def _on_read(self, result: Plan | tuple[str, str]) -> None:
        for view in (self.uses, self.rows, self.unread):
            view.setVisible(isinstance(result, Plan) != (view is self.unread))
        if not isinstance(result, Plan):
            self.unread.setPlainText(result[1] or result[0])
            self.on_error(result[0])
            return
        self.reading["sheet"].set_options({name: name for name in result.grid.sheets})
        for key, choice in self.reading.items():
            choice.show_value(value := getattr(result.grid.options, key))
            self._reading_boxes[key].setVisible(value is not None or key == "decimal")
        self.plan = result.chosen_as(self._chosen) if self._chosen else result
        self.show_share(self.share if self.share_is_chosen and not self._chosen else self.plan.test_share)
        self.prepare()
        if self._chosen is None:
            self.on_first_reading(result)

    def _set(self, setting: str, value: Any) -> None:
        self._change(lambda plan: replace(plan, **{setting: value}))

    def _change(self, change: Callable[[Plan], Plan]) -> None:
        if self.plan:
            self.plan = change(self.plan)
            self.prepare()

    def importing(self) -> Callable[[], Imported] | None:
        if self.plan is None:
            return None
        plan = self.plan = (
            self.plan if self.plan.test_share == self.share else replace(self.plan, test_share=self.share)
        )
        self._show_plan(plan)
        return partial(prepare, plan, self.name)

    def _show_plan(self, plan: Plan) -> None:
        for model, view in ((self._uses, self.uses), (self._rows, self.rows)):
            model.show_plan(plan)
            view.viewport().update()
        for section, width in enumerate((130, 90, 100)):
            self.uses.setColumnWidth(section, width)
        self.words_are_gaps.setVisible(stray_word(plan) is not None)
        self._target_caption.setText("Target: a guess, so check it" if plan.guessed else "Target")
        self.heading.setText(
            f"{self.name}: {counted(len(plan.grid.lines), 'row')}, {counted(len(plan.columns), 'column')}"
        )
        shown = range(min(20, self._rows.rowCount()))
        self.rows.fit_columns(
            [[self._rows.text(each, place) for place in range(len(plan.columns))] for each in shown], 48
        )
        self.target.set_options(dict(enumerate(plan.grid.names)))
        self.target.setPlaceholderText(counted(len(plan.targets), "column"))
        self.target.show_value(plan.targets[0] if len(plan.targets) == 1 else None)
        self.gaps.show_value(plan.drop_gaps)
        self.series.setChecked(plan.is_series)
        self.standardise.setChecked(plan.standardise)
        self.words_are_gaps.setChecked(plan.words_are_gaps)

    def _offer_choices(self, index: Index) -> None:
        self.rows.scrollTo(self._rows.index(max(0, self.rows.rowAt(0)), place := index.row()))
        if index.column() not in (USE, KIND) or self.plan is None:
            return
        self.menu.clear()
        change: Any = Plan.with_role if index.column() == USE else Plan.with_kind
        for choice in get_args(Role if index.column() == USE else Kind):
            self.menu.addAction(choice.title(), partial(self._choose, change, place, choice))
        if index.column() == USE and self.plan.targets and place not in self.plan.targets:
            self.menu.addAction(
                _ANOTHER_TARGET, partial(self._change, lambda plan: plan.with_targets([*plan.targets, place]))
            )
        self.menu.popup(self.uses.viewport().mapToGlobal(self.uses.visualRect(index).bottomLeft()))

    def _choose(self, change: Callable[[Plan, int, str], Plan], place: int, choice: str) -> None:
        self._change(lambda plan: change(plan, place, choice))


def first_lines(content: bytes) -> str:
    """To show beside the reason why a file could not be read."""
    text = content[:20_000].decode("utf-8", "replace")
    return (
        ""
        if "\0" in text
        else "\n".join(f"{n}   {line[:300]}" for n, line in enumerate(text.splitlines()[:200], start=1))
    )
