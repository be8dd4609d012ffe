"""The studies that views want of the worker, and what it has found."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from nnsim.engine.survey import Survey
from nnsim.explain.verdict import judge
from nnsim.gui.workspace.studies import Finding, Study, survey_study
from nnsim.model.document import Document

_ALWAYS = "survey", "verdict"


class Queries(QObject):
    requested = Signal()
    answered = Signal(str)
    surveyed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.studies = {"survey": Study(survey_study, (None,)), "verdict": Study(judge)}
        self.findings: dict[str, Finding] = {}
        self.given_up: set[str] = set()  # studies that failed, which wait for the next edit

    @property
    def survey(self) -> Survey | None:
        survey: Survey | None = self.finding("survey")
        return survey

    def ask(self, name: str, study: Study | None) -> None:
        """Keeps the finding `name` up to date from now on, or with None, stops."""
        if study is None:
            self.studies.pop(name, None)
        elif self.studies.get(name) != study:
            self.studies[name] = study
            self.requested.emit()

    def focus_survey(self, key: int | None) -> None:
        self.ask("survey", Study(survey_study, (key,)))

    def wanted(self) -> dict[str, Study]:
        return {name: study for name, study in self.studies.items() if name not in self.given_up}

    def stale(self, document: Document) -> frozenset[str]:
        def is_fresh(name: str) -> bool:
            found = self.findings.get(name)
            if found is None or not found.complete or found.study != self.studies[name]:
                return False
            return found.study.standalone or found.document is document

        return frozenset(name for name in self.wanted() if not is_fresh(name))

    def carry_over(self, old: Document, new: Document) -> None:
        """What was found of the one holds for the other."""
        self.findings |= {
            name: replace(each, document=new) for name, each in self.findings.items() if each.document is old
        }

    def finding(self, name: str) -> Any:
        return self.findings[name].value if name in self.findings else None

    def show_finding(self, name: str, finding: Finding) -> None:
        if finding.study.standalone and finding.study != self.studies.get(name):
            return
        self.findings[name] = finding
        self.answered.emit(name)
        if name == "survey":
            self.surveyed.emit()

    def forget_views(self) -> None:
        self.studies, self.findings = {name: self.studies[name] for name in _ALWAYS}, {}
