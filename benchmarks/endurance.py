"""The window's memory over 20 minutes of training a lesson at full speed."""

import sys

from memory import peak_megabytes
from windows import training, wait

import nnsim

if __name__ == "__main__":
    window = training(nnsim.load(sys.argv[1]))
    for minute in range(2, 21, 2):
        wait(120)
        assert window.controller.playing
        updates = window.workspace.document.progress.updates
        print(f"{minute} minutes, {updates:,} updates: at most {peak_megabytes():.0f} MB", flush=True)
    window.discard()
