"""How well the trained lessons learn from new weights. Name some lessons, or none for all."""

import sys

from memory import peak_megabytes

import nnsim

for name in sys.argv[1:] or ("next-word", "sentiment", "captions", "lenet5"):
    for seed in range(3):
        result = nnsim.train(name, seed=seed)
        if name == "next-word":
            outcome = f"“The cat chased the {nnsim.predict(result.document, 'The cat chased the').label}”"
        else:
            outcome = f"{result.test_accuracy:.1%} of the test examples"
        examples = result.epochs * int((~result.document.data.table.test).sum())
        print(
            f"{name}, seed {seed}: {outcome} after {examples:,} examples, "
            f"{result.seconds:.1f} s, {peak_megabytes():.0f} MB"
        )
