"""Remakes the weights of the lessons that open trained, from the seeds in their files."""

import sys
from dataclasses import replace
from pathlib import Path

import nnsim
from nnsim.model.edits.pages import store_in_page

for name in sys.argv[1:] or ("lenet5", "next-word", "sentiment", "captions"):
    path = Path(__file__).parent.parent / "resources" / "lessons" / f"{name}.nnsim"
    document = nnsim.load(path)
    result = nnsim.train(document, seed=document.training.seed)
    trained = replace(result.document, pages=document.pages)
    nnsim.save(store_in_page(trained, document.pages[0].select), path)
    print(name, result.report())
