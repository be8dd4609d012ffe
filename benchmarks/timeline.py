"""The timeline's memory over a million updates of 2-8-8-1, and the time that a scrub takes."""

import time

import contests
import numpy as np
from memory import peak_megabytes
from threadpoolctl import threadpool_limits

from nnsim.engine.scores import finish
from nnsim.engine.timeline import Timeline
from nnsim.engine.trainer import Trainer

UPDATES, EACH_FRAME = 1_000_000, 1000


def main():
    threadpool_limits(1, "blas")
    document = contests.small()
    trainer, timeline, start = Trainer(document), Timeline.starting_at(document), peak_megabytes()
    while trainer.updates < UPDATES:
        trainer.run(EACH_FRAME)
        timeline = timeline.trained(trainer.document())
        if trainer.updates % (UPDATES // 4) == 0:
            grown = peak_megabytes() - start
            print(f"{trainer.updates:,} updates: {len(timeline.checkpoints)} checkpoints, {grown:.0f} MB more")
    seconds = []
    for update in np.random.default_rng(0).integers(UPDATES, size=40):
        began = time.perf_counter()
        finish(timeline.document_at(update))
        seconds.append(time.perf_counter() - began)
    print(f"A scrub: median {1000 * np.median(seconds):.0f} ms, longest {1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main()
