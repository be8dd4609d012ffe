"""Other runs to set beside this one: pinned, from other starts, or with other activations."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from nnsim import limits
from nnsim.engine import trials
from nnsim.engine.trials import Trial, Variants
from nnsim.errors import NnsimError
from nnsim.explain.notation import Notation
from nnsim.gui.look import theme
from nnsim.gui.workspace.studies import Study
from nnsim.gui.workspace.workspace import Workspace
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.model.edits.layout import with_view_of
from nnsim.model.edits.sequences import count_words_only
from nnsim.model.problems import NOT_TRAINED, Fix, Problem
from nnsim.model.settings import Pin
from nnsim.ops.activations import ACTIVATIONS
from nnsim.ops.optimisers import OPTIMISERS
from nnsim.text import counted, fixed, listed, percent, precise

_COUNTING = "counting words"


@dataclass(frozen=True, eq=False)
class Ghost:
    label: str  # empty for one of many that need no key
    colour: str
    curve: Array  # (epochs, 2): the epoch and the training loss


def activation_colour(name: str) -> str:
    return theme.CURVE_COLOURS[list(ACTIVATIONS).index(name) % len(theme.CURVE_COLOURS)]


def _curve(document: Document) -> Array:
    return document.progress.history[:, :2]


class Comparisons(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, earlier: "Comparisons | None" = None) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.trials: list[Trial] = []
        self._variants: Variants = ()
        self._shown_pins = workspace.document.pins
        if earlier:
            self.trials, self._variants = earlier.trials, earlier._variants
        workspace.opened.connect(self.forget_trials)
        workspace.edited.connect(self._on_edit)
        workspace.computation_changed.connect(self._abandon)
        workspace.queries.answered.connect(self._on_finding)

    @property
    def of_starts(self) -> bool:
        return bool(self._variants) and self._variants[0][0] not in (*ACTIVATIONS, _COUNTING)

    @property
    def under_way(self) -> str:
        return (
            f"Trying {len(self.trials) + 1} of {len(self._variants)}…"
            if "trials" in self._workspace.queries.studies
            else ""
        )

    @property
    def ghosts(self) -> list[Ghost]:
        if self.of_starts:
            return [*(Ghost("", theme.FAINT, _curve(trial.document)) for trial in self.trials), *self._pins]
        if self.trials and self.trials[0].label == _COUNTING:
            return [Ghost(_COUNTING, theme.NEGATIVE, _curve(self.trials[0].document)), *self._pins]
        tried = (Ghost(ACTIVATIONS[t.label].label, activation_colour(t.label), _curve(t.document)) for t in self.trials)
        return [*tried, *self._pins]

    @property
    def _pins(self) -> list[Ghost]:
        pins = zip(self._workspace.document.pins, theme.CURVE_COLOURS, strict=False)
        return [Ghost(pin.label, colour, np.array(pin.curve).reshape(-1, 2)) for pin, colour in pins]

    def _on_edit(self) -> None:
        if self._shown_pins is not self._workspace.document.pins:
            self._shown_pins = self._workspace.document.pins
            self.changed.emit()

    def pin(self) -> None:
        document = self._workspace.document
        if not len(document.progress.history):
            self._workspace.message.emit("Train first: there is no run to pin yet.")
            return
        if len(document.pins) == limits.PINS:
            self._workspace.message.emit(f"{limits.PINS} runs are pinned, which is the limit. Clear them to pin more.")
            return
        settings, notation = document.training, Notation(document)
        momentum = f", μ {precise(settings.momentum)}" if settings.momentum and settings.optimizer == "sgd" else ""
        method = OPTIMISERS[settings.optimizer].label.removeprefix("Gradient ")
        label = f"{method}, {notation.rate_symbol} {precise(notation.rate)}{momentum}, seed {settings.seed}"
        pin = Pin(label, tuple((epoch, loss) for epoch, loss in _curve(document).tolist() if math.isfinite(loss)))
        self._workspace.apply("Pin this run", lambda old: replace(old, pins=(*old.pins, pin)))

    def try_starts(self) -> None:
        if self._may_try():
            self._begin(trials.other_starts(self._workspace.document))

    def try_counting(self) -> None:
        try:
            if self._may_try():
                self._begin(((_COUNTING, count_words_only(self._workspace.document)),))
        except NnsimError as error:
            self._workspace.message.emit(str(error))

    def try_activations(self, names: Sequence[str], beta: float) -> None:
        names = [name for name in names if not ACTIVATIONS[name].threshold]
        if not self._workspace.document.neurons("hidden"):
            self._workspace.message.emit("Add a hidden layer first: it is the one whose activation is varied.")
        elif not names:
            self._workspace.message.emit("Tick some activations that have a slope.")
        elif self._may_try():
            self._begin(trials.other_activations(self._workspace.document, names, beta))

    def clear(self) -> None:
        self._workspace.apply("Clear the other runs", lambda old: replace(old, pins=()) if old.pins else old)
        self.forget_trials()

    def forget_trials(self) -> None:
        self._workspace.queries.ask("trials", None)
        self.trials, self._variants = [], ()
        self.changed.emit()

    def _may_try(self) -> bool:
        workspace = self._workspace
        reason = next((problem.message for problem in workspace.problems if problem.blocks), "")
        if workspace.document.spiking or not workspace.document.training.kind.backpropagates:
            reason = NOT_TRAINED if workspace.document.spiking else "Runs are compared under gradient descent."
        if reason:
            workspace.message.emit(reason)
        return not reason

    def _begin(self, variants: Variants) -> None:
        self._workspace.interrupted.emit()
        self._variants, self.trials = variants, []
        self._workspace.queries.ask("trials", Study(trials.run_trials, (variants,), standalone=True))
        self.changed.emit()

    def _abandon(self) -> None:
        """After an edit, the best of the trials could not be kept without undoing it."""
        if self.under_way:
            self._workspace.queries.ask("trials", None)
            self.changed.emit()

    def _on_finding(self, name: str) -> None:
        if name != "trials":
            return
        finding = self._workspace.queries.findings[name]
        self.trials = finding.value
        if finding.complete:
            self._workspace.queries.ask("trials", None)
            if self.of_starts:
                self._workspace.report(_summary(self.trials))
            elif self.trials[0].label == _COUNTING:
                self._workspace.report(_verdict_on_counting(self.trials[0]))
        self.changed.emit()


def _summary(found: list[Trial]) -> Problem:
    groups = trials.group_by_loss(found)
    best = groups[0][0]
    ends = listed([f"{len(group)} at {fixed(group[0].loss)}" for group in groups], 5)
    message = (
        f"After {counted(trials.trial_epochs(best.document), 'epoch')}, the losses of {len(found)} starts: {ends}."
    )

    def keep(document: Document) -> Document:
        return with_view_of(best.document, document)

    return Problem(message, fix=Fix("Keep the best", keep), blocks=False)


def _verdict_on_counting(trial: Trial) -> Problem:
    score, which = (trial.test, "test") if trial.test.examples else (trial.train, "training")
    result = f"a loss of {fixed(score.loss or 0)} on" if score.accuracy is None else f"{percent(score.accuracy)} of"
    message = f"Only counting words, in any order, gets {result} the {which} sentences."
    return Problem(message, fix=Fix("Show that network", partial(with_view_of, trial.document)), blocks=False)
