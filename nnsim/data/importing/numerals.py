"""Numbers and gaps as people write them in tables."""

import math
import re
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np

from nnsim.maths import Array

_SPREADSHEET_ERRORS = ("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#nv")
GAPS = ("", "na", "n/a", "#n/a", "n.a.", "nan", "null", "?", "<na>", "nat", *_SPREADSHEET_ERRORS)
# These are gaps among numbers, but could be a category's name.
GAPS_AMONG_NUMBERS = (*GAPS, "none", "-", "--", "–", "—", ".")

_DRESSING = re.compile(r"^([-+]?)(?:[$€£¥₹]|US\$) ?|^(\()[$€£¥₹]|\s?[%€$£]$")
_ACCOUNTANTS_MINUS = re.compile(r"^\(([\d.,]+)\)$|^([\d.,]+)-$")
_UNIT = re.compile(r"[\d.](\s*[^\W\d][^\s\d]{0,7}|\s*°\w?)$")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_RAISED = re.compile("[⁰¹²³⁴-⁹⁺⁻₀-₉]")
_POWER_OF_TEN = re.compile(r"(?:([-+]?[\d.,]+) ?[×x*·] ?|([-+]?))10(?:([⁺⁻]?[⁰¹²³⁴-⁹]+)|\^([-+]?\d+))")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_SPACED = re.compile(r"[-+]?\d{1,3}([ \u00a0\u202f'’]\d{3})+([.,]\d*)?")
_GROUPED = {
    "point": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    "comma": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def readings(cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark that it makes sense with. 1,234 has two; a word has none."""
    if power := _POWER_OF_TEN.fullmatch(cell := cell.replace("−", "-")):
        cell = f"{power[1] or power[2] + '1'}e{power[3] or power[4]}"
    elif _RAISED.search(cell):  # 5² is not 52, and may be a footnote
        return {}
    text = _undressed(cell)
    text = _ACCOUNTANTS_MINUS.sub(lambda match: f"-{match[1] or match[2]}", text)
    if _SPACED.fullmatch(text):
        text = re.sub(r"[^-+\d.,]", "", text)
    found = {}
    # Where dollars and pounds are written first, commas group thousands.
    for mark, point, group in (("point", ".", ","), ("comma", ",", "."))[
        : 1 if re.match(r"[-+(]*[$£¥]\d+,\d{3}\b", cell) else 2
    ]:
        digits = text.replace(group, "") if _GROUPED[mark].fullmatch(text) else text
        if group not in digits and _PLAIN.fullmatch(digits := digits.replace(point, ".")):
            found[mark] = float(digits)
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


def _undressed(cell: str) -> str:
    return _DRESSING.sub(lambda match: match[1] or match[2] or "", normalize("NFKC", cell).replace("−", "-"))


def grouping_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark, if 1.727 stands among such whole numbers as 730, and so must be in the thousands."""
    texts = [_undressed(cell) for cell in cells]
    marked = [_THOUSANDS.fullmatch(text) for text in texts if not text.lstrip("-+").isdecimal()]
    wholes = [len(text.lstrip("-+")) for text in texts if text.lstrip("-+").isdecimal()]
    groups = {match and match[1] for match in marked}
    if len(groups) != 1 or None in groups or max(wholes, default=0) != 3:
        return None
    return "comma" if groups == {"."} else "point"


def gap_code(values: Array) -> float | None:
    """A number such as −999 that lies far outside the others, and so stands for a gap."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 4:
        return None
    for code, rest in ((distinct[0], distinct[1:]), (distinct[-1], distinct[:-1])):
        digits, times = f"{abs(code):.10g}", int((values == code).sum())
        nines = re.fullmatch(r"99+(\.9+)?", digits) is not None
        is_round = code < 0 and times > 2 and re.fullmatch(r"\d00+|9\.99+|9|(\d)\1\1+", digits) is not None
        away = np.abs(rest - code).min() / (rest[-1] - rest[0])
        is_apart = away > 2 or code < 0 <= rest[0] or (code < 0 and away > 0.5 and times > 2)
        if is_apart and (is_round or (nines and (code < 0 or times > 1 or len(digits) > 3))):
            return float(code)
    return None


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
