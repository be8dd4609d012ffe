"""A view whose numbers come from the worker, which computes them only while it can be seen."""

from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from nnsim.gui.workspace.studies import Study
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document


class StudyView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.name = type(self).__name__
        workspace.edited.connect(self.ask)
        workspace.queries.answered.connect(self._on_finding)

    def study(self) -> Study | None:
        raise NotImplementedError

    def show_finding(self, document: Document, value: Any) -> None:
        """`document` is the one that was studied, which may be a frame or two old."""
        raise NotImplementedError

    def ask(self) -> None:
        self.workspace.queries.ask(self.name, self.study() if self.isVisible() else None)

    def _on_finding(self, name: str) -> None:
        if name == self.name and (
            finding := self.workspace.queries.findings[name]
        ).study == self.workspace.queries.studies.get(name):
            self.show_finding(finding.document, finding.value)

    def showEvent(self, event: QShowEvent) -> None:
        self.workspace.queries.findings.pop(self.name, None)
        self.ask()

    def hideEvent(self, event: QHideEvent) -> None:
        self.workspace.queries.ask(self.name, None)
