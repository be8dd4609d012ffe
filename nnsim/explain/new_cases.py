"""What a network says of each case of a second file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnsim.data.importing.cases import Cases
from nnsim.data.passage import Passage, passage_outputs, typed_passage
from nnsim.data.sequence_tables import sentence_table, series_table
from nnsim.data.table import Table
from nnsim.engine.examples import Answers
from nnsim.engine.network import Network
from nnsim.engine.reading import captioned, read
from nnsim.engine.scores import finish, outcomes
from nnsim.engine.survey import can_score
from nnsim.errors import require
from nnsim.explain.answers import gives_odds, label_for
from nnsim.explain.worked_table import Cell
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.model.problems import require_computable


def require_predicting(document: Document) -> None:
    require_computable(document)
    require(document.training.kind.needs_targets, "This rule learns no targets, so there are none to predict.")
    require(can_score(document), "The network does not fit its own data yet, so it cannot predict.")


def case_rows(document: Document, cases: Cases) -> Iterator[list[Cell]]:
    """A header, then each case: its own cells, the prediction, and any probabilities."""
    table = document.data.table
    with np.errstate(all="ignore"):
        if table.speaks or (table.sequences and table.sequences.kind == "numbers"):
            titles, answers = _answer_titles(table), _one_by_one(document, cases)
        elif cases.order is not None:
            titles, answers = ["predicted"], _series(document, np.asarray(cases.given), cases.order)
        else:
            titles, answers = _together(document, cases)
        yield [*(f"{name} (in the file)" if name in titles else name for name in cases.names), *titles]
        for own, answer in zip(zip(*cases.cells, strict=True), answers, strict=True):
            yield [*own, *answer]


def _answer_titles(table: Table) -> list[str]:
    several = table.task != "classes" and len(table.target_names) > 1
    return [f"predicted {name}" for name in table.target_names] if several else ["predicted"]


def _together(document: Document, cases: Cases) -> tuple[list[str], Iterator[list[Cell]]]:
    table = document.data.table
    if isinstance(cases.given, list):
        assert table.sequences
        new = sentence_table(cases.given, np.zeros((0, 1)), (), np.zeros(0), table.sequences.vocabulary)
        found = finish(outcomes(document, replace(table, inputs=new.inputs, sequences=new.sequences)))
    else:
        found = finish(outcomes(document, replace(table, inputs=cases.given)))
    if table.task == "flags":
        marks = np.where(found.y >= Answers(document).halfway, 1.0, table.low_target)
        return [*_answer_titles(table), *(f"output {name}" for name in table.target_names)], iter(
            np.hstack([marks, found.y]).tolist()
        )
    if found.labels is None:
        return _answer_titles(table), iter(found.y.tolist())
    names = table.class_names if gives_odds(document) else ()
    odds = (np.hstack([1 - found.y, found.y]) if found.y.shape[1] == 1 else found.y)[:, : len(names)]
    rows = ([table.class_names[label], *each.tolist()] for label, each in zip(found.labels, odds, strict=True))
    return ["predicted", *(f"p({name})" for name in names)], rows


def _series(document: Document, values: Array, order: Array) -> Iterator[list[Cell]]:
    """Each value from the window before it. An empty one is predicted too, and then stands in for itself."""
    table, network = document.data.table, Network(document)
    assert table.sequences
    window, known = int(table.sequences.lengths[0]), values[order]
    for row in np.flatnonzero(np.isnan(known)).tolist():
        if len(before := known[max(0, row - window) : row, None]):
            passage = Passage(("",) * len(before), before, np.zeros(0))
            known[row] = passage_outputs(table, passage, read(document, passage, network).y)[-1, 0]
    windows = series_table(known, window=window)
    assert windows.sequences
    sequences = replace(windows.sequences, by_changes=table.sequences.by_changes)
    found = finish(outcomes(document, replace(table, inputs=windows.inputs, sequences=sequences)))
    predicted = np.full(len(values), np.nan)
    predicted[order[window:]] = found.y[:, 0]
    return (["" if np.isnan(value) else value] for value in predicted.tolist())


def _one_by_one(document: Document, cases: Cases) -> Iterator[list[Cell]]:
    table, network = document.data.table, Network(document)
    for given in cases.given:
        passage = typed_passage(table, given) if isinstance(given, str) else captioned(document, given, network)
        activity = read(document, passage, network)
        label = label_for(document, passage, activity)
        yield passage_outputs(table, passage, activity.y)[-1].tolist() if label is None else [label]
