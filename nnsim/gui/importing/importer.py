"""Data that arrives by a drop, a paste or the menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from nnsim.data.importing.grid import read_content
from nnsim.data.importing.images import IMAGE_SUFFIXES, holds_pictures, read_image, read_pictures
from nnsim.data.importing.prose import is_prose, prose_in
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.gui.files import Files, tell
from nnsim.gui.importing.preview import Preview
from nnsim.gui.importing.text_dialog import AS_TABLE, TextDialog
from nnsim.gui.workspace import Workspace
from nnsim.model.edits.data import choose_data, inputs_fit
from nnsim.model.edits.fitting_network import network_for_pictures, with_own_network
from nnsim.model.selection import Selection
from nnsim.model.settings import require

_TABLES = "Tables and texts (*.csv *.tsv *.txt *.data *.dat *.xlsx *.xls *.ods);;All files (*)"


def _dropped_file(content: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()), None)


def is_welcome(content: QMimeData) -> bool:
    return _dropped_file(content) is not None or "\n" in content.text().strip() or len(content.text().split()) > 8


class Importer:
    def __init__(self, window: QWidget, workspace: Workspace, files: Files, on_import: Callable[[], object]) -> None:
        self._window, self._workspace, self._files, self._on_import = window, workspace, files, on_import
        self.preview: Preview | TextDialog | None = None

    def choose(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self._window, "Import data", str(self._files.folder), _TABLES)
        if name:
            self.open(Path(name))

    def receive(self, content: QMimeData) -> Callable[[], None]:
        """What to do with a drop or a paste. It can be done later, when the content itself has gone."""
        if path := _dropped_file(content):
            return partial(self.open, path)
        cells = content.text().encode("utf-8", "replace")
        as_table = partial(self._show, "Pasted cells", lambda: cells)
        return (
            partial(self._show_text, "Pasted text", content.text(), as_table) if is_prose(content.text()) else as_table
        )

    def write_text(self) -> None:
        self._show_text("Your text", "", lambda: None)

    def open(self, path: Path) -> None:
        if path.suffix.lower() == ".nnsim":
            self._files.open(path)
        elif holds_pictures(path):
            self._workspace.interrupted.emit()
            self._files.job.start(
                "Reading…",
                lambda progress: read_pictures(path, 0, progress),
                partial(self._use_pictures, path),
                lambda message: tell(self._window, f"{path.name}: {message}"),
            )
        elif path.suffix.lower() in IMAGE_SUFFIXES:
            self._follow_image(path)
        else:
            as_table = partial(self._show, path.name, partial(read_content, path))
            self._files.job.start(
                "Reading…",
                lambda _: prose_in(path),
                lambda text: as_table() if text is None else self._show_text(path.name, text, as_table),
                lambda _: as_table(),  # which says what is wrong, and offers other ways to read it
            )

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(
            self._window, "A folder with a subfolder for each class", str(self._files.folder)
        ):
            self.open(Path(name))

    def _follow_image(self, path: Path) -> None:
        document = self._workspace.document
        try:
            image = document.picture.image if document.picture and inputs_fit(document) else None
            require(image, "One image needs a network that takes pictures. To train on images, drop their folder.")
            assert image
            self._workspace.follow_typed(read_image(path, document.data.table, image))
        except NnsimError as error:
            self._workspace.said.emit(str(error))

    def _use_pictures(self, path: Path, result: tuple[Table, str]) -> None:
        """A convolutional network is kept. Any other makes way for one."""
        (table, found), workspace = result, self._workspace
        keeps = workspace.document.has_maps and not workspace.document.recurrent
        if not keeps:
            self._files.path = None
        workspace.select(Selection())
        workspace.apply(
            "Import pictures",
            lambda old: choose_data(old, table) if keeps else network_for_pictures(table, path.name),
            on_page=self._files.has_own_pages,
        )
        self._on_import()
        workspace.said.emit(found)

    def _show(self, name: str, content: Callable[[], bytes]) -> None:
        self._open(Preview(self._window, name, content, has_network=bool(self._workspace.document.layers)))

    def _show_text(self, name: str, text: str, as_table: Callable[[], object]) -> None:
        dialog = TextDialog(self._window, name, text, has_network=bool(self._workspace.document.layers))
        self._open(dialog)
        dialog.finished.connect(lambda ending: as_table() if ending == AS_TABLE else None)

    def _open(self, dialog: Preview | TextDialog) -> None:
        self._workspace.interrupted.emit()
        if self.preview:
            self.preview.reject()
        self.preview = dialog
        dialog.finished.connect(self._finish)
        dialog.open()

    def _finish(self, ending: int) -> None:
        preview, self.preview = self.preview, None
        assert preview
        table, network = preview.table, preview.network
        if ending == QDialog.DialogCode.Accepted and table is not None and network:
            edit = partial(with_own_network, table=table) if preview.keep.isChecked() else lambda _: network
            self._workspace.select(Selection())
            if not preview.keep.isChecked():
                self._files.path = None  # it is other work now, which Save must not put in place of the old
            self._workspace.apply("Import data", edit, on_page=self._files.has_own_pages)
            self._on_import()
        preview.deleteLater()
        self._window.setFocus()
