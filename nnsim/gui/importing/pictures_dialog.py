"""The preview of a set of pictures: each class, with its count and its first few."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from nnsim.data.importing.imported import Imported
from nnsim.data.importing.options import Options, Progress
from nnsim.data.importing.picture_sets import TEST_SHARE, with_test_share
from nnsim.gui.importing.dialog import ImportDialog
from nnsim.gui.look import colours, theme
from nnsim.model.document import Document
from nnsim.text import counted, in_order, percent

_SHOWN, _SIDE = 8, 40


class PicturesDialog(ImportDialog):
    def __init__(
        self,
        parent: QWidget,
        name: str,
        source: Callable[[Options, Progress], Imported],
        document: Document,
        options: Options,
    ) -> None:
        super().__init__(parent, name, document, options, TEST_SHARE)
        self.source = source
        self._found: Imported | None = None
        self.classes = QListWidget()
        self.classes.setAccessibleName("The classes")
        self.classes.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.classes.setIconSize(QSize(_SHOWN, 1) * theme.px(_SIDE))
        self.keep.setChecked(document.has_maps and not document.recurrent)  # its features may well serve
        self.use.setText("Use these pictures")
        self.lay_out([], self.classes, [], (820, 580))

    def read(self) -> None:
        self._found = None
        self.unready()
        self.message.show_text(f"Reading {self.name}…", theme.MUTED)
        self.job.start("Reading…", partial(self.source, self.options), self._on_read, self._on_failure)

    def _on_failure(self, message: str) -> None:
        self.classes.clear()
        self.classes.addItem("Pictures need a subfolder for each class, or names such as cat.1.png and dog.1.png.")
        self.on_error(message)

    def _on_read(self, found: Imported) -> None:
        self._found, table, labels = found, found.table, found.table.labels()
        assert table.image
        self.heading.setText(f"{self.name}: {counted(len(table), 'picture')} in {len(table.classes):,} classes")
        self.test_share.setEnabled(not table.test.any())
        if table.test.any():
            self.test_share.show_value(percent(float(table.test.mean())))
        self.classes.clear()
        for label, name in enumerate(table.classes):
            rows = np.flatnonzero(labels == label)
            strip = np.zeros((_SHOWN, table.inputs.shape[1]))
            strip[: len(rows)] = table.encoded(table.inputs[rows[:_SHOWN]])
            picture = colours.picture(np.concatenate(strip.reshape(-1, *table.image), axis=2))
            icon = QIcon(QPixmap.fromImage(picture.scaled(self.classes.iconSize())))
            self.classes.addItem(QListWidgetItem(icon, in_order(f"{name}: {len(rows):,}")))
        self.prepare()

    def importing(self) -> Callable[[], Imported] | None:
        return partial(with_test_share, self._found, self.share) if self._found else None
