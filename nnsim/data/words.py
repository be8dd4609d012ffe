"""Text as numbered words or characters.

Files store text and read it again with these rules, so what they give for a text must never change.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from nnsim import limits

Unit = Literal["word", "character"]
UNKNOWN, START, END = "‹?›", "‹start›", "‹end›"
SPACE = "␣"
_STOPS = ".,!?;:"
_LETTER = r"""[^\s.,!?;:'"“”„«»‹›()\[\]{}<>*_/\\|~=—–-]"""
WORD = re.compile(rf"{_LETTER}+(?:(?:'|(?<=\d)[.,](?=\d)){_LETTER}+)*|[{_STOPS}]")
_SENTENCE_END = re.compile(r"""(?<=[.!?])(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)['"’”]?\s+|(?<=[。！？])|\n\s*\n""")
_FEW_WORDS = 500  # in a larger vocabulary, a word met only once counts as unknown, which teaches the network that word


def tokens(text: str, unit: Unit) -> list[str]:
    """In lower case. Stops and commas count as words, and quotes, brackets and dashes are dropped."""
    text = unicodedata.normalize("NFC", text).lower().replace("’", "'").replace("‘", "'")
    return WORD.findall(text) if unit == "word" else list(re.sub(r"\s+", SPACE, text.lstrip()))


def as_text(words: Iterable[str], unit: Unit) -> str:
    spoken = [word for word in words if word not in (START, END)]
    if unit == "character":
        return "".join(spoken).replace(SPACE, " ")
    return "".join(word if word in _STOPS else f" {word}" for word in spoken).lstrip()


def sentences_in(text: str) -> list[str]:
    """A text with hardly a full stop, such as a list of names, has one on each line."""
    text = "\n".join(text.splitlines())
    by_line = 10 * len(re.findall(r"[.!?。！？]", text)) <= text.count("\n")
    return [part.strip() for part in (text.split("\n") if by_line else _SENTENCE_END.split(text)) if part.strip()]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    words: tuple[str, ...]  # the first stands for every word that is not listed
    unit: Unit = "word"

    @staticmethod
    def of(sentences: Iterable[Sequence[str]], unit: Unit, *marks: str, sort: bool = False) -> "Vocabulary":
        """The commonest first. Those as common come as they were met, which spells out a short text, or else sorted."""
        counts = Counter(word for sentence in sentences for word in sentence)
        counts = Counter(dict(sorted(counts.items()))) if sort else counts
        least = 1 if len(counts) <= _FEW_WORDS else 2
        common = (word for word, count in counts.most_common(limits.VOCABULARY - 1 - len(marks)) if count >= least)
        return Vocabulary((UNKNOWN, *marks, *common), unit)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def numbers(self, words: Iterable[str]) -> list[int]:
        return [self._places.get(word, 0) for word in words]
