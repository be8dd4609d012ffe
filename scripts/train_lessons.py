"""Remakes the weights of the lessons that open trained, from the seeds in their files."""

import sys
from pathlib import Path

import nnsim

for name in sys.argv[1:] or ("lenet5", "next-word", "sentiment", "captions"):
    path = Path(__file__).parent.parent / "resources" / "lessons" / f"{name}.nnsim"
    document = nnsim.load(path)
    result = nnsim.train(document, seed=document.training.seed)
    nnsim.save(result.document, path)
    print(name, result.report())
