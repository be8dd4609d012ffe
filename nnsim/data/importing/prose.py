"""Running text and lists of names: telling them from a table, and making examples of them."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from nnsim.data.importing import records
from nnsim.data.importing.containers import format_of
from nnsim.data.importing.imported import Imported
from nnsim.data.importing.options import ENCODINGS, Guess, Options
from nnsim.data.sequence_tables import text_table
from nnsim.data.splitting import split_at_random
from nnsim.data.words import Unit
from nnsim.errors import NnsimError

TEST_SHARE = 0.1
_SAMPLE = 30_000  # characters
_TABLE_SUFFIXES = (".csv", ".tsv", ".arff", ".tab")
_NAME = re.compile(r"[^\W\d_]+(?:[ '’.-]{1,2}[^\W\d_]+){0,3}\.?")
_BOOK_START = re.compile(
    r"^\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]*\*{3}|^\*END\*THE SMALL PRINT.*", re.I | re.M
)
_BOOK_END = re.compile(r"^(?:\*{3} ?)?END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", re.IGNORECASE | re.MULTILINE)


def _first_lines(text: str) -> list[str]:
    return [line for line in re.split(r"[\r\n]+", text[:_SAMPLE]) if line.strip()]


def is_list(text: str) -> bool:
    """One name a line. Rows of labels have as few words, but the same ones again and again."""
    lines = [line.strip(' "') for line in _first_lines(text)]
    names = [line for line in lines if _NAME.fullmatch(line) and len(line) <= 40 and not line.endswith(".")]
    words = [word for name in names for word in name.split()]
    is_varied = len(words) == len(names) or (
        len(names) >= 20 and len(set(words)) > len(words) / 4 and len(words) <= 2.5 * len(names)
    )
    return len(names) >= max(4, 0.9 * len(lines)) and is_varied


def is_prose(text: str) -> bool:
    """It is mostly words, and nothing splits its lines evenly. A list of names counts too."""
    if is_list(text) or _BOOK_START.search(text[:_SAMPLE]):
        return True
    sample, lines = text[:_SAMPLE], _first_lines(text)
    if not lines or "\0" in sample or 10 * sum(map(str.isdigit, sample)) > sum(map(str.isalpha, sample)):
        return False
    if re.search(r"(?im)^\s*@relation\b", text[: 20 * _SAMPLE]):
        return False
    tabbed = len({line.count("\t") for line in lines}) == 1 and "\t" in lines[0] and len(lines) > 3
    lines = [line.strip() for line in lines]
    if sum("\t" in line or bool(re.search(r"[,;|]\s*\d+$", line)) for line in lines) > (
        0 if tabbed else len(lines) / 2
    ):
        return False
    if len(lines) < 4 or sum(line.endswith((".", "!", "?")) for line in lines) > len(lines) / 2:
        return not _has_labels(lines)
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    splits = [[line.count(mark) for line in unquoted] for mark in ",;|"] + [[len(line.split()) - 1 for line in lines]]
    is_even = any(count and times > 0.85 * len(lines) for each in splits for count, times in Counter(each).items())
    return not (is_even or _has_labels(lines))


def _has_labels(lines: list[str]) -> bool:
    """Every line starts with one of a few labels, and a separator."""
    starts = [match[0] for line in lines if (match := re.match(r"[^\s,;|]+[,;|]", line))]
    return len(starts) >= max(8, 0.95 * len(lines)) and 1 < len(set(starts)) <= len(starts) / 4


def text_in(content: bytes, options: Options) -> tuple[str, str]:
    """And its encoding."""
    if format_of(content) != "text":
        raise NnsimError("It is a workbook or an array, and no text.")
    return records.decode(content, options.encoding)


def prose_in(path: Path, content: bytes, options: Options) -> tuple[str, str] | None:
    """The file's text and its encoding, unless it is a table."""
    is_called_a_table = path.suffix.lower() in _TABLE_SUFFIXES
    if format_of(content) != "text" or (is_called_a_table and re.search(rb"[,;\t|]", content[:200])):
        return None
    text, encoding = records.decode(content, options.encoding)
    return (text, encoding) if (is_list if is_called_a_table else is_prose)(text) else None


def usual_unit(text: str) -> Unit:
    """Names have no next word, and some scripts no spaces between words."""
    sample = text[:_SAMPLE]
    return "character" if is_list(text) or len(sample) > 20 * len(sample.split()) else "word"


def import_text(
    text: str, name: str, unit: Unit | None, options: Options, share: float = TEST_SHARE, seed: int = 0
) -> Imported:
    guesses = [] if options.encoding in (None, "utf_8") else [Guess(f"read as {ENCODINGS[options.encoding or '']}")]
    start, end = _BOOK_START.search(text), _BOOK_END.search(text)
    if (start or end) and "licence" in options.overruled:
        guesses.append(Guess("Project Gutenberg's header and licence are learned too", "licence", "Leave them out"))
    elif start or end:
        text = text[start.end() if start else 0 : end.start() if end else None].strip()
        guesses.append(Guess("Project Gutenberg's header and licence are left out", "licence", "Keep them"))
    is_guessed, unit = unit is None, unit or usual_unit(text)
    if is_guessed and unit == "character":
        guesses.append(
            Guess(f"it {'has one name a line' if is_list(text) else 'has few spaces'}, so it is learned by character")
        )
    if is_list(text):  # it may be sorted, and its end all of one letter
        table = text_table(text, unit, sort=True)
        table = split_at_random(table, share, seed) if len(table) >= 50 else table
    else:
        table = text_table(text, unit, share, sort=True)
    return Imported(replace(table, label=name), guesses)
