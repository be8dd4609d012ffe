"""The largest things that nnsim accepts, from a file or from the editor."""

LAYERS = 200
NEURONS_IN_LAYER = 4096
NEURONS = 20_000
WEIGHTS = 5_000_000
GENERATED_POINTS = 100_000
FILE_BYTES = 400_000_000
SEED = 2**32 - 1
COUNT = 10**15  # of epochs and updates
COORDINATE = 1e7  # on the canvas
