"""Keeps the diagnosis of the training up to date, though not at every frame: it may train a copy to find out."""

from time import perf_counter

from PySide6.QtCore import QObject

from nnsim.explain.diagnosis import diagnose
from nnsim.gui.workspace.studies import Study
from nnsim.gui.workspace.workspace import Workspace
from nnsim.model.document import Document
from nnsim.model.edits.layout import computes_the_same, has_only_moved

_INTERVAL = 0.5


class DiagnosisRunner(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._asked = workspace, 0.0
        self._studied: Document | None = None
        workspace.computation_changed.connect(self._ask_afresh)
        workspace.changed.connect(self._on_change)
        for signal in (workspace.edited, workspace.history_changed):
            signal.connect(self._ask)
        self._ask()

    def _on_change(self) -> None:
        if perf_counter() > self._asked + _INTERVAL and "diagnosis" not in self._workspace.queries.stale(
            self._workspace.document
        ):
            self._ask()

    def _ask_afresh(self) -> None:
        self._studied = None
        self._ask()

    def _ask(self) -> None:
        self._asked = perf_counter()
        document = self._workspace.document
        if self._studied and computes_the_same(self._studied, document) and has_only_moved(self._studied, document):
            return
        self._studied = document
        edits = self._workspace.timeline.until(document.progress.updates).edits
        since = edits[-1].document.progress.epoch if edits else 0
        self._workspace.queries.ask("diagnosis", Study(diagnose, (document, since), standalone=True))
