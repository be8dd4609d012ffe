"""A number for each example, which is the same wherever the same inputs turn up.

Files store them, so what an example gets must never change.
"""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from nnsim.data.table import Table
from nnsim.data.words import tokens
from nnsim.maths import Array

_GAP = np.uint64(1)


def fingerprints(table: Table) -> Array:
    """Labels and words count by their spelling, so their numbering does not matter."""
    if table.image:
        return _digests(row.tobytes() for row in table.inputs.astype(np.uint8 if table.in_bytes else float, copy=False))
    if (sequences := table.sequences) and sequences.kind == "sentences":
        return _spellings(" ".join(tokens(text, "word")) for text in sequences.texts)
    if sequences:
        steps = _spellings(sequences.names)[sequences.values] if sequences.vocabulary else sequences.values + 0.0
        return _digests(steps[sequences.span(row)].tobytes() for row in range(len(table)))
    prints = np.zeros(len(table), np.uint64)
    for column, values in enumerate(table.inputs.T):
        labels = table.labels_of(column)
        bits = _spellings(labels)[values.astype(int)] if labels else (values + 0.0).view(np.uint64)
        prints = _stirred(prints ^ (np.where(table.origin.gaps[:, column], _GAP, bits) if table.origin else bits))
    return prints


def told_apart(prints: Array) -> Array:
    """The second copy of an example gets the next number, the third the one after, and so on."""
    order = np.argsort(prints, kind="stable")
    earlier_copies = np.empty(len(prints), np.uint64)
    earlier_copies[order] = np.arange(len(prints)) - np.searchsorted(prints[order], prints[order])
    return prints + earlier_copies


def _digests(contents: Iterable[bytes]) -> Array:
    return np.frombuffer(b"".join(blake2b(content, digest_size=8).digest() for content in contents), "<u8")


def _spellings(labels: Iterable[str]) -> Array:
    return _digests(label.encode("utf-8", "replace") for label in labels)


def _stirred(bits: Array) -> Array:
    """Multiplying carries each bit upwards, and shifting carries it down."""
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return bits
