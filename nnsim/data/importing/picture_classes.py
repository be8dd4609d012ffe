"""Which class each picture of a folder or a zip is of, and whether it is for testing, going by its path."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from nnsim.data.importing.options import Guess, Options
from nnsim.text import counted, listed

_PART = re.compile(
    r"(?:.*[\W_])?(?:(train|test|val)(?:ing|id|idation)?)(?:[\W_]?(?:set|data|images|\d))?", re.IGNORECASE
)
_FROM_NAMES: tuple[Callable[[str], str], ...] = (
    lambda stem: re.sub(r"[\W_]*\(?\d.*", "", stem),  # cat.12, golden_retriever_3
    lambda stem: re.split(r"[\W_]+", stem)[0],  # 7_0012
    lambda stem: re.split(r"[\W_]+", stem)[-1],  # 0012_cat
)


@dataclass(frozen=True)
class Sorting:
    classes: list[str]  # for each picture; empty if it has none
    test: list[bool] | None
    guesses: list[Guess]


def sort_pictures(paths: list[PurePosixPath], options: Options) -> Sorting:
    parts, folders = _parts(paths)
    classes, guesses = _by_folder(folders, options)
    if len(set(classes) - {""}) < 2 and (named := _by_name(paths)):
        classes, guesses = named, [Guess(f"the class is in each file's name: {paths[0].name} is of “{named[0]}”")]
    labelled = {part for part, name in zip(parts, classes, strict=True) if name}
    held = next((part for part in ("test", "val") if part in labelled), None)
    if held is None or len(labelled) < 2:
        return Sorting(classes, None, guesses)
    if "split" in options.overruled:
        return Sorting(
            classes, None, [*guesses, Guess("the test pictures are drawn at random", "split", "Go by the folders")]
        )
    text = f"the pictures of the {'test' if held == 'test' else 'validation'} folder are the test pictures"
    text += ", and those for validation are trained on" if labelled >= {"test", "val"} else ""
    return Sorting(classes, [part == held for part in parts], [*guesses, Guess(text, "split", "Draw them at random")])


def _parts(paths: list[PurePosixPath]) -> tuple[list[str], list[list[str]]]:
    """For each, train, test, val or nothing, and its other folders. A lone folder called train holds trains."""
    kinds = {
        name: match[1].lower()
        for name in {n for path in paths for n in path.parts[:-1]}
        if (match := _PART.fullmatch(name))
    }
    depths = {len(path.parts) for path in paths}
    if len(set(kinds.values())) < 2 and depths <= {2}:
        kinds = {}
    parts = [next((kinds[name] for name in reversed(path.parts[:-1]) if name in kinds), "") for path in paths]
    if len(set(parts) - {""}) < 2 and "" in parts:
        kinds, parts = {}, [""] * len(paths)
    return parts, [[name.strip() for name in path.parts[:-1] if name not in kinds] for path in paths]


def _by_folder(folders: list[list[str]], options: Options) -> tuple[list[str], list[Guess]]:
    """The first depth at which the folders differ, unless those are only numbered batches of the same classes."""
    levels = [[each[depth] if depth < len(each) else "" for each in folders] for depth in range(max(map(len, folders)))]
    varying = [names for names in levels if len({name.casefold() for name in names} - {""}) > 1]
    if len(varying) < 2:
        return varying[0] if varying else [""] * len(folders), []
    outer, inner = varying[0], varying[-1]
    are_batches = len({re.sub(r"\d+", "", name) for name in outer if name}) == 1
    recur = len(set(zip(outer, inner, strict=True))) > 1.5 * len(set(inner))
    chosen, other = (inner, outer) if options.turns("depth", are_batches and recur) else (outer, inner)
    text, otherwise = (listed(sorted(set(names) - {""}), 3) for names in (chosen, other))
    return chosen, [Guess(f"the classes are the folders {text}", "depth", f"They are {otherwise}")]


def _by_name(paths: list[PurePosixPath]) -> list[str] | None:
    for label in _FROM_NAMES:
        names = [label(path.stem) for path in paths]
        counts = Counter(name.casefold() for name in names)
        if "" not in counts and 2 <= len(counts) <= len(names) / 2:
            return names
    return None


def left_out(why: str, paths: list[PurePosixPath]) -> list[Guess]:
    return (
        [Guess(f"{counted(len(paths), 'file')} left out {why}: {listed([str(p) for p in paths], 3)}")] if paths else []
    )
