"""Formats that say what their columns are: ARFF, LIBSVM and NumPy's arrays."""

import io
import math
import re
import zipfile
from dataclasses import dataclass, field
from tokenize import TokenError

import numpy as np
from numpy.dtypes import StringDType

from nnsim import limits
from nnsim.data.importing.containers import unpacking
from nnsim.data.importing.records import check_extent
from nnsim.errors import NnsimError
from nnsim.maths import Array
from nnsim.text import listed

_ARFF_START = re.compile(r"(?:\s*%[^\r\n]*[\r\n])*+\s*@relation\b", re.IGNORECASE)
_ARFF_TYPE = re.compile(
    r"""^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\{.*\}|\w+).*$""", re.IGNORECASE | re.MULTILINE
)
_LIBSVM_LINE = re.compile(r"[-+]?[\d.]+(\s+(qid|\d+):[-+.\deE]+)*\s*(#.*)?")
_TARGET_ARRAY = re.compile(r"(^|_)(y|t|targets?|labels?|class(es)?)(_|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Declared:
    """What a file says of its own columns, by their places."""

    targets: tuple[int, ...] = ()
    categories: frozenset[int] = frozenset()
    ignored: frozenset[int] = frozenset()
    test: Array | None = field(default=None, compare=False)  # the rows that it sets aside
    all_used: bool = False  # no column is an identifier or the like


@dataclass(frozen=True, eq=False)
class Listing:
    names: list[str]
    columns: list[Array]  # of text
    declared: Declared
    format: str


def listing_in(text: str) -> Listing | None:
    """None for plain delimited text."""
    if _ARFF_START.match(text):
        return _arff(text)
    lines = [line.strip() for line in text[:20_000].splitlines()[:-1] or [text] if line.strip() and line[0] != "#"]
    is_libsvm = any(re.search(r"\s[1-9]\d*:\S+\s+\d+:", line) for line in lines) and all(
        map(_LIBSVM_LINE.fullmatch, lines)
    )
    return _libsvm(text) if is_libsvm else None


def _arff(text: str) -> Listing:
    import arff

    kinds: list[str] = []

    def as_string(match: re.Match[str]) -> str:
        """The values are read as those of any table are, whatever Weka would allow of them."""
        kinds.append(match[2].lower())
        return f"@attribute {match[1]} string"

    head, body = [*re.split(r"(?im)^\s*@data\b.*$", text.replace("\r\n", "\n").replace("\r", "\n"), maxsplit=1), ""][:2]
    head = re.sub(r"(?im)^\s*@relation.*$", "@relation table", _ARFF_TYPE.sub(as_string, head))
    if "relational" in kinds:
        raise NnsimError("It is an ARFF file with a relational attribute, which is no table.")
    check_extent(len(re.findall(r"(?m)^\s*[^%\s]", body)), len(kinds))
    sparse = bool(re.search(r"(?m)^\s*\{", body))
    try:
        found = arff.loads(f"{head}\n@data{body}", return_type=arff.LOD if sparse else arff.DENSE)
    except (arff.ArffException, ValueError, IndexError) as error:
        raise NnsimError(f"It is an ARFF file that cannot be read: {str(error)[:200]}") from None
    if sparse:  # what is left out is 0, or a nominal attribute's first value
        usual = [kind.strip("{}").split(",")[0].strip(" '\"") if kind[0] == "{" else "0" for kind in _types(text)]
        found["data"] = [[row.get(place, value) for place, value in enumerate(usual)] for row in found["data"]]
    cells = np.array([[cell or "" for cell in row] for row in found["data"]], StringDType()).reshape(-1, len(kinds))
    names = [name for name, _ in found["attributes"]]
    nominal = frozenset(place for place, kind in enumerate(kinds) if kind[0] == "{")
    return Listing(
        names,
        list(np.strings.strip(cells).T),
        Declared((len(names) - 1,) if len(names) - 1 in nominal else (), nominal),
        "ARFF",
    )


def _types(text: str) -> list[str]:
    return [match[2] for match in _ARFF_TYPE.finditer(text)]


def _libsvm(text: str) -> Listing:
    labels, cells = list[str](), list[tuple[int, int, str]]()
    for number, line in enumerate(text.splitlines(), start=1):
        if line := line.partition("#")[0].strip():
            if not _LIBSVM_LINE.fullmatch(line):
                raise NnsimError(f"line {number}: In a LIBSVM file, a label is followed by pairs such as 3:0.5.")
            cells += [(len(labels), int(place[:9]), value) for place, value in re.findall(r"\s(\d+):(\S+)", line)]
            labels.append(line.split()[0])
    rows, places, values = zip(*cells, strict=True)
    numbers = range(min(1, *places), max(places) + 1)
    try:
        check_extent(len(labels), len(numbers) + 1)
    except NnsimError as error:
        raise NnsimError(f"It is a LIBSVM file too wide to spread out. {error}") from None
    columns = np.full((len(numbers), len(labels)), "0", StringDType())
    columns[np.array(places) - numbers[0], rows] = values
    names = [*(f"feature {number}" for number in numbers), "label"]
    return Listing(names, [*columns, np.array(labels, StringDType())], Declared((len(numbers),)), "LIBSVM")


def arrays_in(content: bytes) -> dict[str, Array]:
    with unpacking():
        if content.startswith(b"PK"):
            size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
            if size > limits.WORKBOOK_BYTES:
                raise NnsimError(f"Its arrays unpack to more than {limits.WORKBOOK_BYTES // 10**6:,} MB.")
        try:
            loaded = np.load(io.BytesIO(content), allow_pickle=False)
            arrays = {"array": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except (ValueError, MemoryError, SyntaxError, TypeError, TokenError) as error:
            cause = "Python objects, which nnsim never opens" if "pickle" in str(error) else "a damaged array"
            raise NnsimError(f"It is a NumPy file that holds {cause}.") from None
    return {name: each for name, each in arrays.items() if each.ndim and each.size and each.dtype.kind in "biufUS"}


def examples_in(arrays: dict[str, Array]) -> tuple[dict[str, Array], str | None, Array | None]:
    """The arrays that have a row for each example, with their parts joined; the targets' name; and the test rows."""
    parts: dict[str, dict[str, Array]] = {}
    for name, array in arrays.items():
        part = re.search(r"train(ing)?|test|val(id(ation)?)?(?![a-z])", name, re.IGNORECASE)
        rest = (name.replace(part[0], "").strip("_") or "x") if part else name
        parts.setdefault(part[0].lower() if part else "", {})[rest] = array
    if len(parts) > 1:
        parts.pop("", None)
    if not parts:
        raise NnsimError("It is a NumPy file with no array of numbers.")
    rows = {part: len(max(each.values(), key=lambda array: array.size)) for part, each in parts.items()}
    names = [
        name
        for name in next(iter(parts.values()))
        if all(len(each.get(name, ())) == rows[part] for part, each in parts.items())
    ]
    try:
        joined = {name: np.concatenate([each[name] for each in parts.values()]) for name in names}
    except ValueError:
        joined = {}
    if not joined:
        raise NnsimError(f"Its arrays ({listed(list(arrays))}) do not make one table: their shapes differ.")
    unnamed = list(joined)[-1] if len(joined) == 2 and max(each.ndim for each in joined.values()) > 1 else None
    target = next((name for name in joined if _TARGET_ARRAY.search(name)), unnamed)
    held = "test" if "test" in parts else next((part for part in parts if part.startswith("val")), None)
    test = np.concatenate([np.full(count, part == held) for part, count in rows.items()])
    return joined, target, test if test.any() and not test.all() else None


def listing_of(arrays: dict[str, Array]) -> Listing:
    joined, target, test = examples_in(arrays)
    joined = dict(sorted(joined.items(), key=lambda item: item[0] == target))
    check_extent(len(next(iter(joined.values()))), sum(math.prod(each.shape[1:]) for each in joined.values()))
    names, columns = list[str](), list[Array]()
    for name, array in joined.items():
        flat = array.reshape(len(array), -1)
        given = arrays.get("feature_names", np.zeros(0)).astype(str).tolist() if name != target else []
        numbered = [name] if flat.shape[1] == 1 else [f"{name}{n + 1}" for n in range(flat.shape[1])]
        names += given if len(given) == flat.shape[1] else numbered
        columns += list((flat.astype(str) if flat.dtype.kind == "S" else flat).astype(StringDType()).T)
    width = joined[target].size // len(joined[target]) if target else 0
    return Listing(names, columns, Declared(tuple(range(len(names) - width, len(names))), test=test), "NumPy")
