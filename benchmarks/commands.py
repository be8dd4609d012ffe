"""Each command on a small and a large input: its seconds as a process, and of those, its seconds in Python."""

import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import importing
import large
from click.testing import CliRunner

import nnsim
from nnsim.cli import main

COMMANDS = """
    lessons
    train penguins --epochs 20
    train million.nnsim --epochs 1
    train scattered.nnsim --epochs 1
    train --data table.csv --epochs 1 -o table.nnsim
    data table.csv
    predict penguins --input=48,15,220,5400
    predict table.nnsim --data table.csv -o predicted.csv
    trace backpropagation
    trace million.nnsim
    trace sequence.nnsim --updates 2
    sweep penguins --vary h.size=2,6 --seeds 5 --epochs 50
    simulate hodgkin-huxley --ms 1000
    export penguins -o made.onnx
    export million.nnsim -o made.onnx
    export million.nnsim -o made.py
    export transformer -o made.py
    export penguins -o made.svg
    export backpropagation -o made.pdf --what slides
    export backpropagation -o made.pdf --what worksheet
    export circle -o made.gif --epochs 60
    render lenet5 -o made.png
    render scattered.nnsim -o made.png
"""

with TemporaryDirectory() as folder, chdir(folder):
    importing.write_table(Path("table.csv"), 100_000)
    for name in ("million", "scattered", "sequence"):
        nnsim.save(getattr(large, name)(), f"{name}.nnsim")
    for line in map(str.strip, COMMANDS.strip().splitlines()):
        started = time.perf_counter()
        status = subprocess.run([sys.executable, "-m", "nnsim", *line.split()], capture_output=True).returncode
        between = time.perf_counter()
        CliRunner().invoke(main, line.split())
        print(f"{line}: {between - started:.2f}, {time.perf_counter() - between:.2f}{' (refused)' * bool(status)}")
