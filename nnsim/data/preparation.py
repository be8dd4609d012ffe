"""Words for how a table was prepared, and for its cells in their original terms."""

import numpy as np

from nnsim.data.importing.columns import label_key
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
    if text.strip() in labels:
        return labels.index(text.strip())
    keys, numbers = [label_key(label) for label in labels], [readings(label).get("point") for label in labels]
    if (number := readings(text.strip()).get("point")) is not None and number in numbers:  # 2.0 is the label 2
        return numbers.index(number)
    if label_key(text) not in keys:
        raise NnsimError(f"“{text.strip()}” is not a known {what}. There are: {listed(list(labels), 12)}.")
    return keys.index(label_key(text))


def parse_input(table: Table, column: int, text: str) -> float:
    """One typed input in its own units, or by its category's name. A gap is filled as those in the data were."""
    labels = table.labels_of(column)
    if table.origin and is_gap(text.strip()) and label_key(text) not in map(label_key, labels):
        return float(table.origin.fills[column])
    if labels:
        return choose_label(text, labels, table.input_names[column])
    return parse_value(text)


def parse_value(text: str) -> float:
    """Data is often in the thousands, so a comma that could mark either them or decimals is not guessed at."""
    if "," in text and len(set(readings(text.strip()).values())) > 1:
        raise NnsimError(f"“{text.strip()}” could be read two ways. Leave out the comma, or use a point.")
    if abs(value := parse_number(text)) > LARGEST_VALUE:
        raise NnsimError(f"Data can be at most {LARGEST_VALUE:g}.")
    return value
