"""Tables of sequences, made from numbers, a series, a text or labelled sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnsim import limits
from nnsim.data.sequences import SequenceKind, Sequences
from nnsim.data.splitting import later_part, split_as
from nnsim.data.table import Scaling, Table, numbered, plain_table
from nnsim.data.words import END, START, Unit, Vocabulary, sentences_in, tokens
from nnsim.errors import NnsimError
from nnsim.maths import Array

WINDOW = 16  # values of a series from which the next is predicted
_LONGEST_PIECE = {"word": 40, "character": 80}  # a longer sentence of a text is trained on in pieces


def _table(sequences: Sequences, targets: Array, classes: tuple[str, ...] = ()) -> Table:
    longest = int(sequences.lengths.max(initial=0))
    if longest > limits.STEPS:
        raise NnsimError(f"A sequence has {longest:,} steps. The limit is {limits.STEPS:,}.")
    return replace(plain_table(np.zeros((len(sequences.starts), 0)), targets, classes), sequences=sequences)


def _end_to_end(runs: Sequence[Sequence[object]]) -> tuple[Array, Array]:
    lengths = np.array([len(run) for run in runs], int)
    return lengths.cumsum() - lengths, lengths


def number_table(runs: Sequence[Array], targets: Array, *, every_step: bool) -> Table:
    values = np.vstack(runs)
    return _table(Sequences("numbers", values, *_end_to_end(runs), numbered("x", values.shape[1]), every_step), targets)  # type: ignore[arg-type]


def series_table(values: Array, name: str = "x", window: int = WINDOW) -> Table:
    """Each value is the target of the `window` before it."""
    if not 1 <= window < len(values):
        raise NnsimError(f"A series needs more values than its window of {window:,}, and has {len(values):,}.")
    starts = np.arange(len(values) - window)
    sequences = Sequences("series", values[:, None], starts, np.full(len(starts), window), (name,))
    return replace(_table(sequences, values[window:, None]), target_names=(f"next {name}",))


def standardised_series(table: Table) -> Table:
    """By the values before the test part. One that drifts will leave their range, so it is taken by its changes."""
    assert table.sequences
    known = table.sequences.values[: len(table.sequences.values) - int(table.test.sum()), 0]
    earlier, later = np.array_split(known, 2)
    drifts = len(known) > 8 and (
        np.diff(known).std() < 0.25 * known.std() or abs(later.mean() - earlier.mean()) > 0.7 * known.std()
    )
    known = np.diff(known) if drifts else known
    scaling = Scaling(
        known.mean(keepdims=True),
        np.array([known.std() if known.std() > 1e-9 * abs(known.mean()) else abs(known.mean()) or 1.0]),
    )
    return replace(table, sequences=replace(table.sequences, by_changes=bool(drifts)), target_scaling=scaling)


def _word_runs(kind: SequenceKind, runs: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Sequences:
    values = np.array(vocabulary.numbers(word for run in runs for word in run), np.int32)[:, None]
    return Sequences(kind, values, *_end_to_end(runs), vocabulary.words, vocabulary=vocabulary)


def _of_next_words(sequences: Sequences) -> Table:
    targets = np.roll(sequences.values, -1, axis=0)
    table = _table(replace(sequences, every_step=True), targets, sequences.names)
    return replace(table, target_names=(f"next {sequences.vocabulary.unit if sequences.vocabulary else ''}",))


def text_table(
    text: str, unit: Unit, test_share: float = 0.0, vocabulary: Vocabulary | None = None, *, sort: bool = False
) -> Table:
    """Each word's target is the next. The end of the text is held out, and adds nothing to the vocabulary."""
    if len(text) > limits.TEXT:
        raise NnsimError(f"The text has {len(text):,} characters. The limit is {limits.TEXT:,}.")
    runs = [words for sentence in sentences_in(text) if (words := tokens(sentence, unit))]
    if sum(map(len, runs)) < 2:
        raise NnsimError(f"The text needs at least two {unit}s.")
    held_out = later_part(len(runs), test_share * (len(runs) >= 50))  # a short text needs all its sentences
    vocabulary = vocabulary or Vocabulary.of(runs[: int((~held_out).sum())], unit, END, sort=sort)
    whole, most = _word_runs("text", [[*run, END] for run in runs], vocabulary), _LONGEST_PIECE[unit]
    pieces = [
        (start + first, min(most, len(run) - first), held)
        for start, run, held in zip(whole.starts.tolist(), runs, held_out.tolist(), strict=True)
        for first in range(0, len(run), most)
    ]
    starts, lengths, test = np.array(pieces).T
    table = _of_next_words(replace(whole, starts=starts, lengths=lengths, texts=(text,)))
    return split_as(table, test > 0) if test.any() else table


def sentence_table(
    sentences: Sequence[str],
    targets: Array,
    classes: tuple[str, ...],
    test: Array,
    vocabulary: Vocabulary | None = None,
) -> Table:
    """A sentence with no word in it counts as one unknown word, and a very long one is cut short."""
    if sum(map(len, sentences)) > limits.SENTENCE_TEXT:
        raise NnsimError(f"The sentences have more than {limits.SENTENCE_TEXT:,} characters in all.")
    runs = [tokens(sentence, vocabulary.unit if vocabulary else "word")[: limits.STEPS] for sentence in sentences]
    vocabulary = vocabulary or Vocabulary.of((run for run, held in zip(runs, test, strict=True) if not held), "word")
    sequences = _word_runs("sentences", [run or [""] for run in runs], vocabulary)
    return replace(_table(replace(sequences, texts=tuple(sentences)), targets, classes), test=test)


def caption_table(pictures: Array, captions: Sequence[str], vocabulary: Vocabulary) -> Table:
    """From (pictures, maps, height, width) of 0 to 255."""
    whole = _word_runs("captions", [[START, *caption.split(), END] for caption in captions], vocabulary)
    inputs = pictures.reshape(len(pictures), -1)
    return replace(
        _of_next_words(replace(whole, lengths=whole.lengths - 1)),
        inputs=inputs,
        input_names=numbered("x", inputs.shape[1]),
        image=pictures.shape[1:],
        in_bytes=True,
    )
