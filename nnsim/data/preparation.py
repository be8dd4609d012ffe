"""Words for how a table was prepared, and for its cells in their original terms."""

import csv
from collections.abc import Sequence

import numpy as np

from nnsim.data.as_trained import places_among
from nnsim.data.importing import dates
from nnsim.data.importing.labels import label_key
from nnsim.data.importing.numerals import is_gap, readings
from nnsim.data.points import LARGEST_VALUE
from nnsim.data.table import Table
from nnsim.errors import NnsimError
from nnsim.text import counted, listed, parse_number, percent


def preparation(table: Table) -> list[str]:
    """Each thing that was done to the rows on their way to the network."""
    done = []
    if table.sequences and table.sequences.vocabulary and table.label:
        unknown = percent(float((table.sequences.values == 0).mean()))
        done.append(f"a vocabulary of {len(table.sequences.names):,}, which leaves {unknown} of the text unknown")
    if table.sequences and table.sequences.kind == "series":
        done.append(f"each value predicted from the {table.sequences.lengths[0]:,} before, with the latest held out")
    if table.sequences and table.sequences.by_changes:
        done.append("taken by its changes, since it drifts")
    if table.origin and table.origin.by_date:
        done.append("the latest rows held out")
    if table.scaling:
        done.append(f"numbers{' and the target' if table.target_scaling else ''} standardised")
    elif table.target_scaling:
        done.append("the target standardised")
    if spread := [name for name, labels in zip(table.input_names, table.categories, strict=False) if labels]:
        done.append(f"{listed(spread)} made one-hot")
    if table.origin and (filled := int(np.count_nonzero(table.origin.gaps))):
        done.append(f"{counted(filled, 'gap')} filled")
    if table.origin and table.origin.dropped:
        done.append(f"{counted(table.origin.dropped, 'row')} with gaps dropped")
    if table.origin and table.origin.ignored:
        done.append(f"{listed(list(table.origin.ignored))} left out")
    return done


def choose_label(text: str, labels: tuple[str, ...], what: str) -> int:
    if np.isnan(place := places_among((text.strip(),), labels)[0]):
        raise NnsimError(f"“{text.strip()}” is not a known {what}. There are: {listed(list(labels), 12)}.")
    return int(place)


def parse_input(table: Table, column: int, text: str) -> float:
    """One typed input in its own units, or by its category's name. A gap is filled as those in the data were."""
    labels = table.labels_of(column)
    if (
        table.origin
        and len(table.origin.fills)
        and is_gap(text.strip())
        and label_key(text) not in map(label_key, labels)
    ):
        return float(table.origin.fills[column])
    if labels:
        return choose_label(text, labels, table.input_names[column])
    if table.origin and column in table.origin.dates and dates.is_date(text := text.strip()):
        if dates.day_comes_first([text]) is None:
            raise NnsimError(f"“{text}” could be read two ways. Write the year first, as in 2024-03-31.")
        if not np.isnan(
            years := dates.in_years(dates.moments_of([text], day_first=bool(dates.day_comes_first([text]))))[0]
        ):
            return float(years)
    value = parse_value(text)
    return float(table.origin.fills[column]) if table.origin and table.origin.gap_codes.get(column) == value else value


def parse_inputs(table: Table, example: str | Sequence[float | str]) -> list[float]:
    line = " ".join(example.splitlines()) if isinstance(example, str) else None
    parts = list(map(str, example)) if line is None else next(csv.reader([line], skipinitialspace=True))
    if len(parts) != len(table.input_names):
        wanted = counted(len(table.input_names), "value" if table.categories else "number")
        names = "or the path of an image" if table.image else listed(list(table.input_names), 12)
        raise NnsimError(f"The input should be {wanted} ({names}) with commas between, but has {len(parts)}.")
    return [parse_input(table, column, part) for column, part in enumerate(parts)]


def input_text(table: Table, column: int, value: float) -> str | None:
    """A category's label, or a date. None for a number."""
    if labels := table.labels_of(column):
        return labels[int(value)]
    return dates.as_written(value) if table.origin and column in table.origin.dates else None


def parse_value(text: str) -> float:
    """Data is often in the thousands, so a comma that could mark either them or decimals is not guessed at."""
    values = list(readings(text.strip()).values())
    if "," in text and len(set(values)) > 1:
        raise NnsimError(f"“{text.strip()}” could be read two ways. Leave out the comma, or use a point.")
    if abs(value := values[0] if values else parse_number(text)) > LARGEST_VALUE:
        raise NnsimError(f"Data can be at most {LARGEST_VALUE:g}.")
    return value
