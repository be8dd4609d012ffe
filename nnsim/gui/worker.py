"""The thread that does the NumPy work. It is parked unless it holds a lease.

Thousands of tiny NumPy calls would starve the window of the interpreter lock, so the window grants the
time between two frames, and never waits for the result.
"""

import logging
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Thread
from time import perf_counter

import numpy as np

from nnsim.engine.scores import Sliced
from nnsim.engine.survey import Survey, survey
from nnsim.engine.trainer import Ending, Trainer
from nnsim.model.document import Document

SURVEY_SHARE = 0.25  # of the worker's time, while training wants all of it


@dataclass(frozen=True)
class Lease:
    document: Document
    updates: int  # at most
    deadline: float
    focus: int | None


@dataclass(frozen=True)
class Snapshot:
    lease: Lease
    document: Document
    ending: Ending | None = None
    survey: Survey | None = None
    error: Exception | None = None


class Worker:
    def __init__(self) -> None:
        self.busy = False
        self._leases: SimpleQueue[Lease | None] = SimpleQueue()
        self._snapshots: SimpleQueue[Snapshot] = SimpleQueue()
        self._published: Document | None = None
        self._trainer: Trainer | None = None
        self._survey: Sliced[Survey] | None = None
        self._surveyed: tuple[Document, int | None] | None = None
        self._survey_credit = self._survey_cost = self._survey_spent = 0.0
        self._thread = Thread(target=self._serve, name="nnsim worker", daemon=True)
        self._thread.start()

    def grant(self, lease: Lease) -> None:
        self.busy = True
        self._leases.put(lease)

    def collect(self) -> Snapshot | None:
        try:
            snapshot = self._snapshots.get_nowait()
        except Empty:
            return None
        self.busy = False
        return snapshot

    def stop(self) -> None:
        self._leases.put(None)
        self._thread.join()

    def _serve(self) -> None:
        while lease := self._leases.get():
            try:
                with np.errstate(all="ignore"):
                    snapshot = self._use(lease)
            except Exception as error:
                logging.exception("The worker failed")
                self._published = None
                snapshot = Snapshot(lease, lease.document, error=error)
            self._snapshots.put(snapshot)

    def _use(self, lease: Lease) -> Snapshot:
        document, ending, started = lease.document, None, perf_counter()
        if document is not self._published:
            self._trainer = self._survey = self._surveyed = None
        if lease.updates:
            self._trainer = self._trainer or Trainer(document)
            reserved = min(self._survey_cost, (lease.deadline - started) * SURVEY_SHARE)
            ending = self._trainer.run(lease.updates, lease.deadline - reserved)
            if self._trainer.updates != document.progress.updates:
                document = self._trainer.document()
        self._published = document
        earned = (perf_counter() - started) * SURVEY_SHARE / (1 - SURVEY_SHARE)
        self._survey_credit = min(self._survey_credit, 0) + earned
        return Snapshot(lease, document, ending, self._go_on_surveying(document, lease))

    def _go_on_surveying(self, document: Document, lease: Lease) -> Survey | None:
        """A survey that outlasts a lease goes on in the next, on the weights that it began with."""
        if self._survey is None:
            if self._surveyed == (document, lease.focus):
                return None
            self._surveyed, self._survey_spent = (document, lease.focus), 0.0
            self._survey = survey(document, lease.focus)
        while (now := perf_counter()) < lease.deadline or self._survey_credit > 0:
            try:
                next(self._survey)
            except StopIteration as done:
                self._survey, self._survey_cost = None, self._survey_spent + perf_counter() - now
                result: Survey = done.value
                return result
            spent = perf_counter() - now
            self._survey_spent += spent
            if now >= lease.deadline:
                self._survey_credit -= spent
        return None
