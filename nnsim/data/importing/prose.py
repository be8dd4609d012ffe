"""Telling running text from a table."""

import re
from collections import Counter
from pathlib import Path

from nnsim.data.importing import records
from nnsim.data.importing.grid import read_content

_SAMPLE = 30_000  # characters
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")


def is_prose(text: str) -> bool:
    """It is mostly words, and nothing splits its lines evenly. A list of single words counts too."""
    sample = text[:_SAMPLE]
    lines = [line.strip() for line in re.split(r"[\r\n]+", sample) if line.strip()]
    if not lines or "\0" in sample or 10 * sum(map(str.isdigit, sample)) > sum(map(str.isalpha, sample)):
        return False
    if sum("\t" in line or bool(re.search(r"[,;|]\s*\d+$", line)) for line in lines) > len(lines) / 2:
        return False
    if len(lines) < 4 or sum(line.endswith((".", "!", "?")) for line in lines) > len(lines) / 2:
        return True
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    splits = [[line.count(mark) for line in unquoted] for mark in ",;|"] + [[len(line.split()) - 1 for line in lines]]
    return not any(count and times > 0.85 * len(lines) for each in splits for count, times in Counter(each).items())


def read_text(path: Path) -> str:
    return records.decode(read_content(path), None)[0]


def prose_in(path: Path) -> str | None:
    """The file's text, unless it is a table."""
    if path.suffix.lower() in _TABLE_SUFFIXES or records.is_workbook(content := read_content(path)):
        return None
    text = records.decode(content, None)[0]
    return text if is_prose(text) else None
