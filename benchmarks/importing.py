"""Time and memory to read, save, reopen and train on tables of growing length, each in its own process."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from memory import peak_megabytes

import nnsim
from nnsim.data.importing.containers import read_content
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.model.edits.fitting_network import network_for

SIZES, NUMBERS = (10_000, 100_000, 500_000), 26


def write_table(path, rows):
    random = np.random.default_rng(0)
    with path.open("w") as file:
        file.write(",".join(["id", *(f"x{n}" for n in range(NUMBERS)), "colour", "class"]) + "\n")
        for number in range(rows):
            values = random.normal(size=NUMBERS)
            cells = ["NA" if number % 50 == place else f"{value:.4f}" for place, value in enumerate(values)]
            file.write(",".join([str(number), *cells, "rgb"[number % 3], "yes" if values[0] > 0 else "no"]) + "\n")


def measure(path):
    before, start = peak_megabytes(), time.perf_counter()
    document = network_for(prepare(read_plan(read_content(path), Options()), path.name).table, path.stem)
    read, memory = time.perf_counter() - start, peak_megabytes() - before
    start = time.perf_counter()
    nnsim.save(document, path.with_suffix(".nnsim"))
    nnsim.load(path.with_suffix(".nnsim"))
    size = f"{len(document.data.table):,} rows, {path.stat().st_size / 1e6:.0f} MB"
    stored = time.perf_counter() - start
    epoch = nnsim.train(document, epochs=1).seconds
    print(f"{size}: ready in {read:.2f} s with {memory:.0f} MB more; saved and reopened in {stored:.2f} s", end="; ")
    print(f"an epoch in {epoch:.2f} s")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(Path(sys.argv[1]))
        sys.exit()
    with tempfile.TemporaryDirectory() as folder:
        for rows in SIZES:
            write_table(Path(folder, "table.csv"), rows)
            subprocess.run([sys.executable, __file__, Path(folder, "table.csv")], check=True)
