"""A training run as an animated GIF."""

from __future__ import annotations

import io
import time

import numpy as np
from PySide6.QtGui import QImage

from nnsim.data.importing.options import Progress
from nnsim.engine.simulation import STEPS_PER_MS
from nnsim.engine.timeline import Timeline, runner_for
from nnsim.engine.trainer import updates_until
from nnsim.engine.trials import trial_epochs
from nnsim.model.document import Document
from nnsim.model.edits import layout, weights
from nnsim.model.problems import require_trainable

FRAMES = 40
_FRAME_MS, _LAST_FRAME_MS = 120, 2000
_SPIKING_MS = 120


def moments(document: Document, timeline: Timeline, progress: Progress) -> list[Document]:
    """Of the run so far or, if none has been made here, of one from the first weights. Early ones lie closer."""
    if timeline.last > timeline.first:
        counts = _spaced(timeline.first, timeline.last, document)
        return [layout.with_view_of(_worked(timeline, count, progress, counts), document) for count in counts]
    if not document.spiking:
        require_trainable(document)
    start = weights.replay(document)
    end = (
        _SPIKING_MS * STEPS_PER_MS
        if document.spiking
        else document.progress.updates or updates_until(start, trial_epochs(start))
    )
    runner, found = runner_for(start), [start]
    for count in _spaced(0, end, document)[1:]:
        ending = None
        while runner.updates < count and not ending:
            ending = runner.run(count - runner.updates, time.perf_counter() + 0.05)
            progress(runner.updates / end)
        found.append(runner.document())
        if ending:
            break
    return found


def _spaced(first: int, last: int, document: Document) -> list[int]:
    shares = np.linspace(0, 1, FRAMES) ** (1 if document.spiking or last - first <= FRAMES else 2)
    return sorted({first + round(share * (last - first)) for share in shares.tolist()})


def _worked(timeline: Timeline, count: int, progress: Progress, counts: list[int]) -> Document:
    work = timeline.document_at(count)
    while True:
        progress(counts.index(count) / len(counts))
        try:
            next(work)
        except StopIteration as done:
            document: Document = done.value
            return document


def gif(frames: list[QImage], progress: Progress) -> bytes:
    from PIL import Image

    plain = (frame.convertToFormat(QImage.Format.Format_RGBX8888) for frame in frames)
    full = [
        Image.frombytes("RGBX", (each.width(), each.height()), bytes(each.constBits())).convert("RGB") for each in plain
    ]
    # One palette for all, or the background would shimmer.
    sample = Image.fromarray(np.vstack([np.asarray(each) for each in (full[0], full[len(full) // 2], full[-1])]))
    palette, pictures = sample.quantize(method=Image.Quantize.MEDIANCUT), list[Image.Image]()
    for picture in full:
        progress(len(pictures) / len(full))
        pictures.append(picture.quantize(palette=palette, dither=Image.Dither.NONE))
    content, durations = io.BytesIO(), [_FRAME_MS] * (len(frames) - 1) + [_LAST_FRAME_MS]
    pictures[0].save(content, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0)
    return content.getvalue()
