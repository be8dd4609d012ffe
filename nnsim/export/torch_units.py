"""The parts of a PyTorch script that go between the data's own units and the network's."""

from nnsim.data.importing.numerals import GAPS_AMONG_NUMBERS
from nnsim.data.table import Table
from nnsim.data.words import END, SPACE, START, UNKNOWN, WORD, Vocabulary
from nnsim.engine.examples import Answers
from nnsim.engine.reading import LONGEST_CAPTION
from nnsim.export.exportable import class_names, fills_gaps, input_shape, output_scaling
from nnsim.export.python_text import block, docstring, literal
from nnsim.model.document import Document

_FEATURES = {
    "x1^2": "x[:, 0] ** 2",
    "x2^2": "x[:, 1] ** 2",
    "x1*x2": "x[:, 0] * x[:, 1]",
    "sin(x1)": "x[:, 0].sin()",
    "sin(x2)": "x[:, 1].sin()",
}
FLAT = """def flat(values):
    values = values.tolist() if hasattr(values, "tolist") else values
    return [each for part in values for each in flat(part)] if isinstance(values, list | tuple) else [values]"""
PLACE_OF = '''def place_of(value, labels):
    """A label's place. Where no label is a number, a whole number is taken as the place itself."""

    def key(label):
        try:
            return float(label)
        except ValueError:
            return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).removesuffix(".")

    keys = [key(label) for label in labels]
    if isinstance(value, str) and value in labels:
        return labels.index(value)
    if key(value) in keys:
        return keys.index(key(value))
    if all(isinstance(each, str) for each in keys) and not isinstance(value, str) and key(value) in range(len(labels)):
        return int(value)
    raise ValueError(f"{value!r} is not one of {labels}")'''
_IS_GAP = """def is_gap(value, labels=()):
    known = str(value).strip().casefold() in [label.casefold() for label in labels]
    return value != value or (str(value).strip().casefold() in GAPS and not known)"""
_SCALED = "({} - tensor(TARGET_CENTRE)) / tensor(TARGET_SPREAD)"


def constants(document: Document) -> list[str]:
    """The names, labels and scalings that the functions below refer to."""
    table = document.data.table
    sequences, values = table.sequences, dict[str, object](TITLE=document.title)
    if sequences and sequences.vocabulary:
        values["VOCABULARY"] = list(sequences.vocabulary.words)
    elif len(input_shape(document)) == 1:
        values["INPUT_NAMES"] = list(sequences.names if sequences else table.input_names)
    if not table.speaks:
        values["OUTPUT_NAMES"] = [neuron.name for neuron in document.neurons("output")]
        if classes := class_names(document):
            values["CLASS_NAMES"] = classes
    if table.categories:
        values["CATEGORIES"] = {column: list(labels) for column, labels in enumerate(table.categories) if labels}
    if table.origin and fills_gaps(table):
        values |= {"GAPS": sorted(GAPS_AMONG_NUMBERS), "FILLS": table.origin.fills.tolist()}
    for prefix, scaling in (("", table.scaling), ("TARGET_", table.target_scaling)):
        if scaling:
            values |= {f"{prefix}CENTRE": scaling.centre.tolist(), f"{prefix}SPREAD": scaling.spread.tolist()}
    return [f"{name} = {literal(value)}" for name, value in values.items()]


def encode(document: Document) -> list[str]:
    table = document.data.table
    sequences = table.sequences
    if sequences is None:
        return [*_as_numbers(table), _encode_rows(document)]
    if sequences.vocabulary:
        return [_encode_words(sequences.vocabulary), *[_encode_rows(document, "encode_picture")] * bool(table.image)]
    scaled = sequences.kind == "series" and table.target_scaling
    return [
        block(
            "def encode(sequence):",
            docstring("What the input neurons get, with a row for each step."),
            f"x = tensor(sequence).reshape(-1, {len(sequences.names)})",
            *(
                ["x = torch.cat([tensor([TARGET_CENTRE]), x.diff(dim=0)])  # each change"]
                if sequences.by_changes
                else []
            ),
            f"return {_SCALED.format('x') if scaled else 'x'}",
        )
    ]


def _as_numbers(table: Table) -> list[str]:
    if not (table.categories or fills_gaps(table)):
        return []
    labels = "CATEGORIES.get(column, ())" if table.categories else "()"
    return [
        *([_IS_GAP] if table.origin else []),
        block(
            "def as_number(column, value):",
            *([block(f"if is_gap(value, {labels}):", "return FILLS[column]")] if table.origin else []),
            "return place_of(value, CATEGORIES[column]) if column in CATEGORIES else float(value)"
            if table.categories
            else "return float(value)",
        ),
    ]


def _encode_rows(document: Document, name: str = "encode") -> str:
    table = document.data.table
    lines = [f"x = {'given = ' * bool(table.categories)}tensor(examples).reshape(-1, {len(table.input_names)})"]
    if table.categories or fills_gaps(table):
        lines.insert(0, "examples = [[as_number(*cell) for cell in enumerate(row)] for row in examples]")
    if table.in_bytes:
        lines.append("x = x / 255")
    elif table.scaling:
        lines.append("x = (x - tensor(CENTRE)) / tensor(SPREAD)")
    if table.categories:
        lines += [
            "columns = list(x.split(1, dim=1))",
            "for column, labels in CATEGORIES.items():",
            "    columns[column] = F.one_hot(given[:, column].long(), len(labels)).double()",
            "x = torch.cat(columns, dim=1)",
        ]
    if features := [_FEATURES[feature] for feature in document.data.features]:
        lines.append(f"x = torch.column_stack([x, {', '.join(features)}])")
    summary = docstring("What the input neurons get, for examples in the data's own units.")
    return block(f"def {name}(examples):", summary, *lines, "return x")


def _encode_words(vocabulary: Vocabulary) -> str:
    if vocabulary.unit == "word":
        split = [f"pattern = {WORD.pattern!r}", "words = re.findall(pattern, text)"]
    else:
        split = [f'words = re.sub(r"\\s+", {SPACE!r}, text.lstrip())']
    return block(
        "def encode(words):",
        docstring(f"A 1 among 0s for each {vocabulary.unit} of a text or a list. Unknown ones count as the first."),
        block(
            "if isinstance(words, str):",
            """text = unicodedata.normalize("NFC", words).lower().replace("’", "'").replace("‘", "'")""",
            *split,
        ),
        "numbers = [VOCABULARY.index(word) if word in VOCABULARY else 0 for word in words]",
        "return F.one_hot(torch.tensor(numbers), len(VOCABULARY)).double()",
    )


def encode_targets(document: Document) -> str:
    """As `Answers.targets`."""
    table, count = document.data.table, len(document.neurons("output"))
    lows = (2 * Answers(document).halfway - 1).tolist()
    no = repr(lows[0]) if len(set(lows)) == 1 else f"tensor({lows})"
    if table.target_scaling:
        wanted = _SCALED.format("t")
    elif table.classes:
        wanted = f"torch.where(t == {1 if count == 1 else f'torch.arange({count})'}, tensor(1), {no})"
    else:
        wanted = "t" if not document.training.kind.counts_mistakes else f"torch.where(t > 0, tensor(1), {no})"
    labels = "VOCABULARY" if table.speaks else "CLASS_NAMES"
    given = "the classes' labels" if table.classes else "targets in the data's own units"
    return block(
        "def encode_targets(targets):",
        docstring(f"What the outputs should be, for {given}."),
        *([f"targets = [place_of(label, {labels}) for label in flat(targets)]"] if table.classes else []),
        f"t = tensor(targets).reshape(-1, {table.targets.shape[1]})",
        f"return {wanted}",
    )


def predict(document: Document) -> list[str]:
    table = document.data.table
    summary, a = "The outputs for one example, in the data's own units.", "model(encode([flat(example)]))"
    if document.has_sequences:
        summary = "The outputs at the last step of one sequence, in the data's own units."
        a = "model(encode(example))"
        if table.image:
            summary = "The outputs at the last word of one picture's caption."
            a = "model(encode_picture(example), encode(caption(example)))"
    y = "(y * tensor(TARGET_SPREAD) + tensor(TARGET_CENTRE))" if output_scaling(document) else "y"
    y = f"({y} + flat(example)[-1])" if table.sequences and table.sequences.by_changes else y
    function = block(
        "@torch.no_grad()\ndef predict(example):",
        docstring(summary),
        f"y = activate({a})[{-1 if document.has_sequences else 0}]",
        f"return {y}.tolist()",
    )
    return [_CAPTION, function] if document.has_sequences and table.image else [function]


_CAPTION = f'''@torch.no_grad()
def caption(picture):
    """Feeds the likeliest word back in, until the network says that it has ended."""
    words = [{START!r}]
    while len(words) <= {LONGEST_CAPTION}:
        scores = model(encode_picture(picture), encode(words))[-1]
        ranked = [VOCABULARY[number] for number in scores.argsort(descending=True)]
        word = next(word for word in ranked if word not in {(UNKNOWN, START)!r})
        if word == {END!r}:
            break
        words.append(word)
    return words'''
