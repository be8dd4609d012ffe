"""Where two weights have been."""

import numpy as np

from nnsim.engine.scores import Sliced
from nnsim.engine.timeline import Timeline
from nnsim.maths import Array
from nnsim.maths.equations import Address
from nnsim.model.document import Document

_EXACT = 150  # the latest updates are replayed one by one; before them, the checkpoints stand for the rest


def weight_path(document: Document, timeline: Timeline, *axes: Address) -> Sliced[Array]:
    """(points, 2), ending at `document`."""
    now = document.progress.updates
    start = max(timeline.first, now - _EXACT)
    states = [checkpoint.document for checkpoint in timeline.checkpoints if checkpoint.updates < start]
    for trace in timeline.traces(start) if now > start else ():
        if trace:
            states += [trace.before, trace.after]
            if trace.after.progress.updates >= now:
                break
        yield
    keys = {key for address in axes for key in address if key is not None}
    points = []
    for state in dict.fromkeys([*states, document]):
        records = [state.parameter(*address) for address in axes] if keys <= state.places.keys() else [None]
        if all(record is not None for record in records):
            points.append([record["value"] for record in records if record is not None])
    return np.array(points).reshape(-1, 2)
