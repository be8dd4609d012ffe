"""Numbers and gaps as people write them in tables."""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

GAPS = ("", "na", "n/a", "#n/a", "n.a.", "nan", "null", "?")
# These are gaps among numbers, but could be a category's name.
GAPS_AMONG_NUMBERS = (*GAPS, "none", "-", "--", "–", "—", ".")

_DRESSING = re.compile(r"^([-+]?)[$€£¥] ?|\s?[%€]$")
_ACCOUNTANTS_MINUS = re.compile(r"^\(([\d.,]+)\)$|^([\d.,]+)-$")
_UNIT = re.compile(r"[\d.](\s*[^\W\d][^\s\d]{0,7}|\s*°\w?)$")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_SPACED = re.compile(r"[-+]?\d{1,3}([ \u00a0\u202f'’]\d{3})+([.,]\d*)?")
_GROUPED = {
    "point": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    "comma": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it makes sense with. 1,234 has two; a word has none."""
    text = _DRESSING.sub(lambda match: match[1] or "", normalize("NFKC", cell).replace("−", "-"))
    text = _ACCOUNTANTS_MINUS.sub(lambda match: f"-{match[1] or match[2]}", text)
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^-+\d.,]", "", text)
    found = {}
    for mark, point, group in (("point", ".", ","), ("comma", ",", ".")):
        digits = text.replace(group, "") if _GROUPED[mark].fullmatch(text) else text
        if group not in digits and _PLAIN.fullmatch(digits := digits.replace(point, ".")):
            found[mark] = float(digits)
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


def is_gap(cell: str) -> bool:
    return cell.casefold() in GAPS_AMONG_NUMBERS


def marks_in(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells leave no doubt about."""
    return {mark for cell in cells if len(found := readings(cell)) == 1 for mark in found}


def shared_unit(cells: list[str]) -> str:
    """The unit, such as " kg", that follows the number in every one of these."""
    match = _UNIT.search(cells[0]) if len(cells) > 4 else None
    unit = match[1] if match else ""
    return unit if unit and all(cell.endswith(unit) and readings(cell.removesuffix(unit)) for cell in cells) else ""
