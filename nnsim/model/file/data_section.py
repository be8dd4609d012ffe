"""The file's "data", in both directions."""

from dataclasses import asdict, replace

import numpy as np

from nnsim.data.points import LARGEST_VALUE
from nnsim.data.sets import NamedSet, named_set
from nnsim.data.source import Data, features_for
from nnsim.data.table import Scaling, Table, plain_table
from nnsim.model.file.checks import matrix, one_each
from nnsim.model.file.schema import DataEntry, ScalingEntry
from nnsim.model.settings import require, require_known

_SET_KEYS = ("size", "noise", "test_share", "seed")
_TABLE_KEYS = tuple(key for key in DataEntry.__struct_fields__ if key not in (*_SET_KEYS, "name", "features"))


def read_data(entry: DataEntry | None, inputs: int, outputs: int) -> Data:
    """With no rows to measure, the data is as wide as the network's `inputs` and `outputs`."""
    entry = entry or DataEntry(inputs=[], targets=[])
    for key in _TABLE_KEYS if entry.name else _SET_KEYS:
        require(getattr(entry, key) is None, f"“{key}” {'cannot go with' if entry.name else 'needs'} “name”.")
    source = _read_set(entry.name, entry) if entry.name else _read_table(entry, inputs, outputs)
    data = Data(source, tuple(entry.features))
    for feature in data.features:
        require_known(feature, features_for(data.table), "feature")
    require(len(set(data.features)) == len(data.features), "A feature is listed twice.")
    return data


def _read_set(name: str, entry: DataEntry) -> NamedSet:
    usual = named_set(name)
    source = replace(usual, **{key: value for key in _SET_KEYS if (value := getattr(entry, key)) is not None})
    unchanged = (source.size, source.noise) == (usual.size, usual.noise)
    require(unchanged or not usual.kind.measured, f"“{name}” is measured, so it has no size or noise to set.")
    return source


def _read_table(entry: DataEntry, inputs: int, outputs: int) -> Table:
    rows, answers = entry.inputs or [], entry.targets or []
    inputs = len(rows[0]) if rows else len(entry.input_names or []) or inputs or 2
    outputs = len(answers[0]) if answers else len(entry.target_names or []) or outputs or 1
    require(inputs and outputs, "The first row of “inputs” or “targets” is empty.")
    table = plain_table(
        matrix(rows, (len(rows), inputs), "inputs"),
        matrix(answers, (len(rows), outputs), "targets"),
        tuple(entry.classes or ()),
    )
    if entry.classes is not None:
        require(len(entry.classes) >= 2, "“classes” must list at least two.")
        numbered = outputs == 1 and np.isin(table.targets, range(len(entry.classes))).all()
        require(numbered, f"With “classes”, each target is one number from 0 to {len(entry.classes) - 1}.")
    require(max(entry.test_rows or [-1]) < len(rows), "“test_rows” names a row past the last. They count from 0.")
    scaling = None
    if entry.scaling:
        centre = one_each(entry.scaling.centre, inputs, "centre")
        scaling = Scaling(np.array(centre), np.array(one_each(entry.scaling.spread, inputs, "spread")))
    ranges = None if entry.ranges is None else matrix(entry.ranges, (inputs + outputs, 2), "ranges")
    require(ranges is None or (ranges[:, 0] < ranges[:, 1]).all(), "Each of “ranges” goes from low to high.")
    for values in (table.inputs, table.targets, np.zeros(0) if ranges is None else ranges):
        require((np.abs(values) <= LARGEST_VALUE).all(), f"A number is larger than {LARGEST_VALUE:g}.")
    return replace(
        table,
        test=np.isin(np.arange(len(rows)), entry.test_rows or []),
        input_names=tuple(one_each(entry.input_names or list(table.input_names), inputs, "input_names")),
        target_names=tuple(one_each(entry.target_names or list(table.target_names), outputs, "target_names")),
        scaling=scaling,
        ranges=ranges,
    )


def write_data(data: Data) -> DataEntry:
    features = list(data.features)
    if isinstance(data.source, NamedSet):
        return DataEntry(**asdict(data.source), features=features)
    table = data.table
    return DataEntry(
        inputs=table.inputs.tolist(),
        targets=table.targets.tolist(),
        test_rows=np.flatnonzero(table.test).tolist() or None,
        input_names=list(table.input_names),
        target_names=list(table.target_names),
        classes=list(table.classes) or None,
        scaling=ScalingEntry(table.scaling.centre.tolist(), table.scaling.spread.tolist()) if table.scaling else None,
        ranges=None if table.ranges is None else table.ranges.tolist(),
        features=features,
    )
