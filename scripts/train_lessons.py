"""Remakes the weights of the lessons that open trained, from the seeds in their files."""

from pathlib import Path

import nnsim

for name in ("lenet5",):
    path = Path(__file__).parent.parent / "resources" / "lessons" / f"{name}.nnsim"
    document = nnsim.load(path)
    result = nnsim.train(document, seed=document.training.seed)
    nnsim.save(result.document, path)
    print(f"{name}: {result.test_accuracy:.1%} of the test examples right after {result.epochs} epochs")
