"""When two spellings are one label."""

from collections import Counter
from unicodedata import normalize

_COMMON = 0.12  # of the rows of all a label's spellings
_WORDS = {"m", "f", "y", "n", "t", "no", "ok", "ja", "si", "on", "up"}  # short, but typed in any case


def label_key(cell: str) -> str:
    """Letter case, spacing and a final full stop make no new label."""
    return case_key(cell).casefold()


def case_key(cell: str) -> str:
    return " ".join(normalize("NFKC", cell).split()).removesuffix(".")


def case_variants(counts: Counter[str]) -> list[Counter[str]]:
    """For each label that is spelt in several cases, how often each."""
    groups: dict[str, Counter[str]] = {}
    for cell, count in counts.items():
        groups.setdefault(label_key(cell), Counter())[case_key(cell)] += count
    return [group for group in groups.values() if len(group) > 1]


def case_matters(counts: Counter[str]) -> bool:
    """AA, Aa and aa are codes, if each is common. Yes, yes and YES are one word."""
    variants = case_variants(counts)
    common = [group for group in variants if min(group.values()) >= max(3, _COMMON * group.total() / len(group) * 2)]
    spellings = [spelling for group in common for spelling in group]
    if not common or 2 * len(common) < len(variants):
        return False
    is_only_label = len({label_key(cell) for cell in counts}) == 1
    oddly_cased = any(each not in (each.lower(), each.upper(), each.title(), each.capitalize()) for each in spellings)
    return is_only_label or oddly_cased or all(len(each) <= 2 and each.casefold() not in _WORDS for each in spellings)


def na_is_a_label(counts: Counter[str]) -> bool:
    """Among other codes of two capitals, NA is North America, Namibia or sodium."""
    others = [cell for cell in counts if cell not in ("", "NA")]
    codes = [cell for cell in others if len(cell) == 2 and cell.isalpha() and cell.isupper()]
    return len(codes) >= max(2, 0.6 * len(others))
