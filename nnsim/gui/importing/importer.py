"""Data that arrives by a drop, a paste or the menu: to learn from, or to predict."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from nnsim.data.importing.cases import Cases, cases_in, lacks_only_the_target, read_cases
from nnsim.data.importing.containers import read_content
from nnsim.data.importing.images import is_image, read_image
from nnsim.data.importing.imported import Imported
from nnsim.data.importing.options import Options, Progress
from nnsim.data.importing.picture_sets import holds_pictures, is_unlabelled, read_pictures
from nnsim.data.importing.plan import Plan
from nnsim.data.importing.prose import is_prose, prose_in
from nnsim.data.importing.relisting import grid_of
from nnsim.data.source import Data
from nnsim.data.table import Table
from nnsim.engine.survey import can_score
from nnsim.errors import NnsimError, require
from nnsim.explain.new_cases import require_predicting
from nnsim.gui.importing.dialog import ImportDialog
from nnsim.gui.importing.pictures_dialog import PicturesDialog
from nnsim.gui.importing.predictions_dialog import LEARN_INSTEAD, PredictionsDialog
from nnsim.gui.importing.preview import Preview
from nnsim.gui.importing.text_dialog import AS_TABLE, TextDialog
from nnsim.gui.storage.files import Files
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.edits.data import inputs_fit
from nnsim.model.edits.fitting_network import has_learned
from nnsim.model.selection import Selection

_SUFFIXES = (
    "csv",
    "tsv",
    "tab",
    "txt",
    "data",
    "dat",
    "arff",
    "libsvm",
    "npz",
    "npy",
    "xlsx",
    "xls",
    "ods",
    "zip",
    "gz",
)
_DATA = f"Data ({' '.join(f'*.{suffix}' for suffix in _SUFFIXES)});;All files (*)"


def dropped_file(content: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()), None)


def is_welcome(content: QMimeData) -> bool:
    return dropped_file(content) is not None or "\n" in content.text().strip() or len(content.text().split()) > 8


class Importer:
    def __init__(self, window: QWidget, workspace: Workspace, files: Files, on_import: Callable[[], object]) -> None:
        self._window, self._workspace, self._files, self._on_import = window, workspace, files, on_import
        self.preview: ImportDialog | PredictionsDialog | None = None
        self._last: tuple[object, Callable[[], ImportDialog]] | None = None  # what was imported, and its preview again

    def choose(self) -> None:
        self._ask("Import data", self.open, folder=False)

    def choose_folder(self) -> None:
        self._ask("A folder of pictures, with a subfolder for each class", self.open, folder=True)

    def choose_cases(self) -> None:
        self._ask("What to predict", self.predict, folder=self._workspace.document.data.table.image is not None)

    def _ask(self, title: str, then: Callable[[Path], object], *, folder: bool) -> None:
        where = self._window, title, str(self._files.folder)
        if (
            name := QFileDialog.getExistingDirectory(*where)
            if folder
            else QFileDialog.getOpenFileName(*where, _DATA)[0]
        ):
            then(Path(name))

    def receive(self, content: QMimeData) -> Callable[[], None]:
        """What to do with a drop or a paste. It can be done later, when the content itself has gone."""
        if path := dropped_file(content):
            return partial(self.open, path)
        cells = content.text().encode("utf-8", "replace")
        as_table = partial(self._show_table, "Pasted cells", lambda: cells)
        return (
            partial(self._show_text, "Pasted text", (content.text(), None), b"", as_table)
            if is_prose(content.text())
            else as_table
        )

    def write_text(self) -> None:
        self._show_text("Your text", ("", None), b"", lambda: None)

    def open(self, path: Path, *, may_predict: bool = True) -> None:
        self._workspace.interrupted.emit()
        self._files.work_beside(path)
        if path.suffix.lower() == ".nnsim":
            self._files.open(path)
        elif is_image(path.name) and not path.is_dir():
            self._follow_image(path)
        else:
            trained = self._trained_on if may_predict else None
            as_table = partial(self._show_table, path.name, partial(read_content, path), may_predict=may_predict)
            # A table's preview says what is wrong with a file, and offers other ways to read it.
            self._files.job.start(
                "Reading…",
                lambda _: self._way_to_show(path, trained, as_table),
                lambda show: show(),
                lambda _: as_table(),
            )

    def _way_to_show(self, path: Path, trained: Table | None, as_table: Callable[[], None]) -> Callable[[], None]:
        """Found on another thread."""
        if holds_pictures(path):
            if trained and trained.image and is_unlabelled(path):
                return partial(self.predict, path)
            return lambda: self._show(
                PicturesDialog(
                    self._window, path.name, partial(read_pictures, path), self._workspace.document, Options()
                )
            )
        text = prose_in(path, content := read_content(path), Options())
        if text and trained and trained.sequences and trained.sequences.kind == "sentences":
            return partial(self.predict, path)
        return partial(self._show_text, path.name, text, content, as_table) if text else as_table

    @property
    def _trained_on(self) -> Table | None:
        document = self._workspace.document
        return document.data.table if has_learned(document) and can_score(document) else None

    def predict(self, path: Path) -> None:
        self._files.work_beside(path)
        cases = partial(read_cases, path, self._workspace.document.data.table, Options())
        self._show_predictions(path.name, cases, partial(self.open, path, may_predict=False))

    def _show_predictions(self, name: str, cases: Callable[[Progress], Cases], learn: Callable[[], object]) -> None:
        self._workspace.interrupted.emit()
        try:
            require_predicting(self._workspace.document)
        except NnsimError as error:
            self._workspace.message.emit(str(error))
            return
        dialog = PredictionsDialog(self._window, name, cases, self._workspace.document, self._files)
        self._open(dialog)
        dialog.finished.connect(lambda ending: learn() if ending == LEARN_INSTEAD else None)

    def reopen(self) -> None:
        """The last import's preview or, if its file is no longer at hand, one made from the document's own rows."""
        self._workspace.interrupted.emit()
        document = self._workspace.document
        table, name = document.data.table, document.data.label
        if not can_reopen(document.data):
            return
        if self._last and self._last[0] is document.data.source:
            dialog = self._last[1]()
        elif table.image:
            found = Imported(replace(table, test=np.zeros(len(table), bool)), [])
            dialog = PicturesDialog(self._window, name, lambda *_: found, document, Options())
        elif table.speaks and table.sequences and table.sequences.vocabulary:
            dialog = TextDialog(self._window, name, table.sequences.texts[0], document, Options())
            dialog.choose_unit(table.sequences.vocabulary.unit)
        else:
            dialog = Preview(self._window, name, partial(grid_of, table), document)
        dialog.keep.setChecked(bool(document.layers))
        dialog.show_share(round(float(table.test.mean()), 2))
        dialog.share_is_chosen = True
        self._show(dialog)

    def _follow_image(self, path: Path) -> None:
        document = self._workspace.document
        try:
            image = document.picture.image if document.picture and inputs_fit(document) else None
            require(image, "One image needs a network that takes pictures. To train on images, drop their folder.")
            assert image
            self._workspace.pointer.follow_typed(read_image(path, document.data.table, image))
        except NnsimError as error:
            self._workspace.message.emit(str(error))

    def _show_table(self, name: str, content: Callable[[], bytes], *, may_predict: bool = True) -> None:
        self._workspace.interrupted.emit()

        def offer_predictions(plan: Plan) -> None:
            if may_predict and (trained := self._trained_on) and lacks_only_the_target(plan, trained):
                learn = partial(self._show_table, name, content, may_predict=False)
                self._show_predictions(name, lambda _: cases_in(plan, trained), learn)

        dialog = Preview(self._window, name, content, self._workspace.document)
        dialog.on_first_reading = offer_predictions
        self._show(dialog)

    def _show_text(
        self, name: str, text: tuple[str, str | None], content: bytes, as_table: Callable[[], object]
    ) -> None:
        self._workspace.interrupted.emit()
        dialog = TextDialog(self._window, name, text[0], self._workspace.document, Options(encoding=text[1]), content)
        self._show(dialog)
        dialog.finished.connect(lambda ending: as_table() if ending == AS_TABLE else None)

    def _show(self, dialog: ImportDialog) -> None:
        self._open(dialog)
        dialog.read()

    def _open(self, dialog: ImportDialog | PredictionsDialog) -> None:
        if self.preview:
            self.preview.reject()
        self.preview = dialog
        dialog.finished.connect(self._finish)
        dialog.open()

    def _finish(self, ending: int) -> None:
        dialog, self.preview = self.preview, None
        assert dialog
        if (
            ending == QDialog.DialogCode.Accepted
            and isinstance(dialog, ImportDialog)
            and (result := dialog.result_document)
        ):
            self._workspace.select(Selection())
            if not dialog.keep.isChecked():
                self._files.path = None  # it is other work now, which Save must not put in place of the old
            self._workspace.apply("Import data", lambda _: result, on_page=self._files.has_own_pages)
            self._remember(dialog, result.data.source)
            self._on_import()
        dialog.deleteLater()
        self._window.setFocus()

    def _remember(self, dialog: ImportDialog, table: object) -> None:
        window, workspace, name = self._window, self._workspace, dialog.name
        if isinstance(dialog, Preview):
            source, plan = dialog.source, dialog.plan and dialog.plan.without_cells()
            self._last = table, lambda: Preview(window, name, source, workspace.document, plan)
        elif isinstance(dialog, PicturesDialog):
            pictures, options = dialog.source, dialog.options
            self._last = table, lambda: PicturesDialog(window, name, pictures, workspace.document, options)


def can_reopen(data: Data) -> bool:
    table = data.source
    return (
        isinstance(table, Table)
        and len(table) > 1
        and not (table.sequences and table.sequences.kind in ("numbers", "captions"))
    )
