"""One sequence to follow through a network: typed, generated, or a row of the data."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nnsim import limits
from nnsim.data.preparation import parse_value
from nnsim.data.sequences import Packing, SequenceBatch
from nnsim.data.table import Table
from nnsim.data.words import START, as_text, tokens
from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.text import counted, precise, significant


@dataclass(frozen=True, eq=False)
class Passage:
    labels: tuple[str, ...]  # each step's word, or its numbers
    values: Array  # (steps, inputs), as in `Sequences`
    picture: Array  # (inputs,), empty if there is none
    fed_back: int = 0  # how many of the last steps are the network's own words
    typed: str = ""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def unknown(self) -> list[str]:
        return list(
            dict.fromkeys(word for word, number in zip(self.labels, self.values[:, 0], strict=True) if not number)
        )

    def typed_part(self) -> "Passage":
        kept = len(self) - self.fed_back
        return Passage(self.labels[:kept], self.values[:kept], self.picture)

    def then(self, word: str, number: int) -> "Passage":
        return Passage((*self.labels, word), np.vstack([self.values, [number]]), self.picture)


def batch_of(table: Table, packing: Packing, values: Array, pictures: Array) -> SequenceBatch:
    """From packed `values` and each example's picture, in the data's own units."""
    sequences, scaling = table.sequences, table.target_scaling
    assert sequences
    if sequences.vocabulary:
        values = values[:, 0]
    elif sequences.kind == "series" and scaling:
        if sequences.by_changes:  # the first step has nothing before it, and gets the usual change
            first = np.tile(scaling.centre, (len(packing.lengths), 1))
            values = np.vstack([first, values[len(first) :] - values[packing.earlier]])
        values = (values - scaling.centre) / scaling.spread
    steady = table.encoded(pictures[packing.order])
    return SequenceBatch(packing, values, steady, len(sequences.names), sequences.every_step)


def passage_batch(table: Table, passage: Passage) -> SequenceBatch:
    return batch_of(table, Packing(np.array([len(passage)])), passage.values, passage.picture[None])


def passage_outputs(table: Table, passage: Passage, y: Array) -> Array:
    """(steps, outputs), in the targets' own units."""
    return table.in_target_units(y) + (passage.values if table.sequences and table.sequences.by_changes else 0)


def _labels(values: Array) -> tuple[str, ...]:
    distinct, places = np.unique(values, return_inverse=True)
    texts = [precise(significant(value, 6)) for value in distinct.tolist()]
    return tuple(map(" ".join, np.array(texts, object)[places.reshape(values.shape)].tolist()))


def row_passage(table: Table, row: int) -> Passage:
    sequences = table.sequences
    assert sequences
    values = sequences.values[sequences.span(row)]
    if sequences.vocabulary is None:
        return Passage(_labels(values), values, table.inputs[row])
    typed = (
        tokens(sequences.texts[row], sequences.vocabulary.unit)[: len(values)] if sequences.kind == "sentences" else []
    )
    return Passage(tuple(typed or (sequences.names[word] for word in values[:, 0])), values, table.inputs[row])


def passage_text(table: Table, passage: Passage) -> str:
    """As it was typed, or would be."""
    vocabulary = table.sequences.vocabulary if table.sequences else None
    return passage.typed or (as_text(passage.labels, vocabulary.unit) if vocabulary else ", ".join(passage.labels))


def row_text(table: Table, row: int) -> str:
    if table.sequences and table.sequences.kind == "sentences":
        return " ".join(table.sequences.texts[row].split())
    return passage_text(table, row_passage(table, row))


def caption_start(table: Table, picture: Array) -> Passage:
    assert table.sequences and table.sequences.vocabulary
    return Passage((START,), np.array([table.sequences.vocabulary.numbers([START])]), picture)


def typed_passage(table: Table, text: str) -> Passage:
    """Words, or numbers with commas, semicolons or spaces between. Where a step takes several, they follow in turn."""
    sequences = table.sequences
    assert sequences
    if vocabulary := sequences.vocabulary:
        labels = tuple(tokens(text, vocabulary.unit))
        values = np.array(vocabulary.numbers(labels), int)[:, None]
    else:
        numbers, width = [parse_value(part) for part in re.findall(r"[^\s,;]+", text)], len(sequences.names)
        if len(numbers) % width:
            raise NnsimError(f"Each step takes {width} numbers, so {counted(len(numbers), 'number')} will not do.")
        values = np.array(numbers).reshape(-1, width)
        labels = _labels(values)
    if not labels:
        raise NnsimError(f"Type at least one {vocabulary.unit if vocabulary else 'number'}.")
    if len(labels) > limits.STEPS:
        raise NnsimError(f"That is {len(labels):,} steps. The limit is {limits.STEPS:,}.")
    return Passage(labels, values, np.zeros(0), typed=text)


@lru_cache(maxsize=1)
def opening_passage(table: Table, sentence: str) -> Passage:
    """The document's own sentence if it suits the data, or else the last test example."""
    with suppress(NnsimError):
        return typed_passage(table, sentence)
    return row_passage(table, int(np.flatnonzero(table.test)[-1]) if table.test.any() else 0)
