"""The data as a hidden layer sees it."""

from dataclasses import dataclass

import numpy as np

from nnsim.engine.network import Network
from nnsim.engine.scores import Sliced, slices
from nnsim.engine.survey import network_inputs, plane_axes
from nnsim.engine.timeline import Timeline
from nnsim.maths import Array
from nnsim.model.document import Document
from nnsim.model.graph import neighbours

_MOST_POINTS = 1000
_GRID_LINES, _GRID_SAMPLES = 9, 33


@dataclass(frozen=True, eq=False)
class HiddenSpace:
    rows: Array  # of the data's table
    points: Array  # (rows, 2)
    grid: Array  # the input plane's grid lines, bent, as (points, 2) with NaN between lines
    line: Array | None  # w across, w up and b of the one output, if these two neurons are all that feed it


def hidden_space(document: Document, timeline: Timeline, across: int, up: int) -> Sliced[HiddenSpace]:
    """In the coordinates of the outputs of two neurons."""
    table, axes, network = document.data.table, list(plane_axes(document)), Network(document)
    rows = np.arange(0, len(table), 1 + len(table) // (_MOST_POINTS + 1))
    along, lines = np.meshgrid(np.linspace(0, 1, _GRID_SAMPLES), np.linspace(0, 1, _GRID_LINES))
    shares = np.vstack([np.stack([along, lines], axis=2), np.stack([lines, along], axis=2)]).reshape(-1, 2)
    low, high = table.plot_ranges[axes].T
    inputs = np.vstack([table.inputs[rows], np.tile(table.typical_input, (len(shares), 1))])
    inputs[len(rows) :, axes] = low + shares[:, : len(axes)] * (high - low)
    seen = np.empty((len(inputs), 2))
    for part in slices(len(inputs), network):
        outputs = network.forward(network_inputs(document, inputs[part])).outputs
        for axis, (layer, index) in enumerate(document.places[key] for key in (across, up)):
            seen[part, axis] = outputs[layer.id][:, index]
        yield
    grid = np.pad(seen[len(rows) :].reshape(-1, _GRID_SAMPLES, 2), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
    return HiddenSpace(rows, seen[: len(rows)], grid.reshape(-1, 2), _output_line(document, across, up))


def _output_line(document: Document, across: int, up: int) -> Array | None:
    outputs = document.neurons("output")
    if len(outputs) != 1 or not outputs[0].activation.kind.levels or document.data.table.task == "values":
        return None
    if set(neighbours(document, [outputs[0].key], backwards=True)) != {across, up}:
        return None
    records = (document.parameter(source, outputs[0].key) for source in (across, up, None))
    return np.array([record["value"] for record in records if record is not None])
