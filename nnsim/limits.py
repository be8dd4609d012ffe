"""The largest things that nnsim accepts, from a file or from the editor."""

LAYERS = 200
NEURONS_IN_LAYER = 4096
NEURONS = 20_000
WEIGHTS = 5_000_000
TRACED_WEIGHTS = 200_000  # in the worked table
GENERATED_POINTS = 100_000
FILE_BYTES = 800_000_000  # of a document
DATA_BYTES = 200_000_000  # of a file to import
WORKBOOK_BYTES = 1_500_000_000  # once unpacked
DATA_ROWS = 1_100_000
DATA_COLUMNS = 4096
DATA_CELLS = 60_000_000
SEED = 2**32 - 1
COUNT = 10**15  # of epochs and updates
COORDINATE = 1e7  # on the canvas
PIXELS_IN_LAYER = 150_000  # over all its feature maps
WINDOW = 32  # a kernel's size, stride or padding
PICTURES = 80_000  # in a folder
PICTURE_CELLS = PICTURES * 3 * 32 * 32
PICTURE_BYTES = 100_000_000  # in an IDX file
VOCABULARY = 2000  # rarer words count as unknown
TEXT = 10_000_000  # characters of a text to continue
SENTENCE_TEXT = 80_000_000  # characters of all labelled sentences
STEPS = 10_000  # of one sequence
POSITIONS = 512  # the most steps that attention sees together
MOVES = 100  # on one page
PAGES = 200  # of a lesson
LESSON_BYTES = 1_000_000_000  # of the weights and data of all its pages, in memory
PAGE_TEXT = 20_000  # characters

CAPTION = 300  # characters
PAGE_PICTURES = 8
PAGE_PICTURE_BYTES = 20_000_000
RUNS = 200  # kept to compare with
RUN_WEIGHTS = 20_000_000  # of all those together
SWEEP = 10_000  # runs

NARROWEST = 1e-9  # a radial unit's width

SIMULATED_MS, SPIKES = 10_000_000, 30_000_000  # in one run without a window

TYPED = 200  # characters of a name, an id or an answer
QUESTIONS, ASKED_UPDATE = 12, 1000  # on one page
VARIANT_WEIGHTS = 10_000
HAND_IN_BYTES, HAND_IN_MEMORY = 20_000_000, 100_000_000  # beyond what the teacher's copy takes
HAND_INS, HAND_INS_BYTES = 5000, 4_000_000_000  # in one marking, unpacked
