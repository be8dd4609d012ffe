"""Files as students bring them, through the commands: each is read rightly, or refused with the cause."""

import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from openpyxl import Workbook
from PIL import Image
from sklearn import metrics
from sklearn.datasets import dump_svmlight_file, load_digits

import nnsim
from nnsim.cli import main
from nnsim.model.edits.fitting_network import counts_words

RANDOM = np.random.default_rng(0)
A, B = RANDOM.uniform(1, 9, (2, 60)).round(2)
KIND = np.array(["ash", "elm", "oak"])[np.arange(60) % 3]
THIRDS = {"ash": 20, "elm": 20, "oak": 20}
DAYS = np.datetime64("2021-02-20") + np.arange(60)
RISING = np.arange(60) + 0.5


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lines(*columns, header=None, between=","):
    return (
        "\n".join([*filter(None, [header]), *(between.join(map(str, row)) for row in zip(*columns, strict=True))])
        + "\n"
    )


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def written(content, name="file.csv"):
    if not isinstance(content, Path):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return content if isinstance(content, Path) else name


def described(content, *options, name="file.csv"):
    result = run("data", written(content, name), "--json", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def table_of(content, *options, name="file.csv"):
    result = run("train", "--data", written(content, name), "--updates", 0, "-o", "out.nnsim", *options)
    assert result.exit_code == 0, result.stderr
    return nnsim.load("out.nnsim").data.table


def refusal(content, name="file.csv"):
    result = run("data", written(content, name))
    assert result.exit_code == 2
    return result.stderr


def workbook(sheets, change=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


def packed(save, *arguments, **keywords):
    save(content := io.BytesIO(), *arguments, **keywords)
    return content.getvalue()


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, inside in files.items():
            archive.writestr(name, inside)
    return content.getvalue()


def merge_kinds(book):
    for first in (4, 24, 44):
        book["Trees"].merge_cells(f"D{first}:D{first + 19}")


PLAIN = lines(A, B, KIND, header="a,b,kind")
ROWS = [["a", "b", "kind"], *zip(A.tolist(), B.tolist(), KIND.tolist(), strict=True)]
ARFF = "% note\n" * 300 + "@RELATION 'some trees'\n@attribute a REAL\n@attribute 'b' integer [1,9]\n"
ARFF += "@attribute kind { ash, elm, oak}\n@DATA\n"
THE_SAME = {
    "padded quotes": lines(A, B, [f'"{each}"   ' for each in KIND], header='"a" ,b,"kind"  '),
    "orange": lines(A, B, KIND, header="a\tb\tkind\nc\tcontinuous\td\n\t\tclass", between="\t"),
    "numbers above": "1,2,3\n" + PLAIN,
    "notes first": workbook({"About": [["Column", "Meaning"], ["a", "girth"], ["b", "height"]], "Trees": ROWS}),
    "hidden first": workbook(
        {"Old": [["p", "q"], *[[n, n % 2] for n in range(99)]], "Trees": ROWS},
        lambda book: setattr(book["Old"], "sheet_state", "hidden"),
    ),
    "merged": workbook(
        {"Trees": [[], [], *([None, *row] for row in [ROWS[0], *sorted(ROWS[1:], key=lambda row: row[2])])]},
        merge_kinds,
    ),
    "arff": ARFF + lines(A, B, [f"'{each}'" for each in KIND], between=", "),
    "sparse arff": ARFF + "".join(f"{{0 {a}, 1 {b}{'' if k == 'ash' else f', 2 {k}'}}}\n" for a, b, k in ROWS[1:]),
    "npz": packed(np.savez, a=A, b=B, kind=KIND),
    "gzip": gzip.compress(PLAIN.encode()),
    "zip": zipped({"README.txt": "Trees", "__MACOSX/._trees.csv": "", "trees.csv": PLAIN}),
}


@pytest.mark.parametrize("form", THE_SAME)
def test_it_reads_as_the_plain_file_does(form):
    table = table_of(THE_SAME[form], name="file.dat")
    assert (table.input_names, table.target_names) == (("a", "b"), ("kind",))
    assert sorted(
        (*row, table.classes[n]) for row, n in zip(table.inputs.tolist(), table.labels(), strict=True)
    ) == sorted(ROWS[1:])


def test_a_header_with_tickers():
    one = described(lines(DAYS, A, B, header="Price,Close,Open\nTicker,ABC,ABC\nDate,,"))
    two = described(lines(DAYS, A, B, B, A, header="Price,Close,Close,Open,Open\nTicker,ABC,XYZ,ABC,XYZ\nDate,,,,"))
    assert (one["columns"], one["rows"], two["columns"][:3]) == (
        ["Date", "Close", "Open"],
        60,
        ["Date", "Close ABC", "Close XYZ"],
    )


def test_gaps_of_many_kinds():
    broken = np.where(np.arange(60) % 10, A.astype(str), "#DIV/0!")
    assert described(lines(broken, B, KIND, header="a,b,kind"))["missing"] == {"a": 6}
    holes = [np.where(np.arange(60) % 3 == n, "", each.astype(str)) for n, each in enumerate((A, B, A))]
    found = described(lines(*holes, KIND, between="\t"), name="file.txt")
    assert (found["rows"], found["classes"], list(found["missing"].values())) == (60, THIRDS, [20] * 3)


@pytest.mark.parametrize(
    ("code", "spread", "gaps"), [(-999, 1, 6), (-200, 1, 6), (9999, 1, 6), (-99.9, 1, 6), (-200, -30, 0), (999, 100, 0)]
)
def test_a_number_far_outside_the_others_stands_for_a_gap(code, spread, gaps):
    content = lines(np.where(np.arange(60) % 10, (A * spread).round(2), code), B, KIND, header="a,b,kind")
    assert sum(described(content)["missing"].values()) == gaps
    assert not gaps or described(content, "--overrule", "gap:a")["missing"] == {}


def test_a_very_long_field():
    reviews = ["word " * 40_000, *(f"a review of tree number {n}" for n in range(59))]
    assert described(lines(reviews, KIND, header="review,kind"))["classes"] == THIRDS


def test_libsvm_and_arrays_with_their_own_split():
    inputs, labels = np.column_stack([A * (A > 3), B, A]), np.arange(60) % 2
    dump_svmlight_file(inputs, labels, "file.libsvm", zero_based=False)
    assert table_of(Path("file.libsvm")).inputs == pytest.approx(inputs)
    parts = {
        "x_train": inputs[:50],
        "y_train": np.eye(2)[labels[:50]],
        "x_test": inputs[50:],
        "y_test": np.eye(2)[labels[50:]],
    }
    table = table_of(packed(np.savez, **parts), name="file.npz")
    assert (table.labels().tolist(), np.flatnonzero(table.test).tolist()) == (labels.tolist(), list(range(50, 60)))
    digits = load_digits()
    assert table_of(packed(np.savez, images=digits.images[:50], y=digits.target[:50]), name="file.npz").image == (
        1,
        8,
        8,
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"MATLAB 5.0 MAT-file" + bytes(200), "MATLAB"),
        (b"PAR1" + bytes(9), "Parquet"),
        ('[{"a": 1, "b": 2},\n {"a": 3, "b": 4}]', "JSON"),
        (packed(np.savez, x=np.array([{}, {}])), "Python objects"),
        (zipped({"train.csv": PLAIN, "test.csv": PLAIN}), "train.csv and test.csv"),
        (lines([f"{a}²" if n == 3 else a for n, a in enumerate(A)], KIND), "²” is not a number"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_is_not_read_is_named(content, cause):
    assert cause in refusal(content)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "długość,szerokość,żółć"),
        ("cp1251", "длина,ширина,порода"),
        ("gb18030", "长度,颜色,类别"),
        ("cp932", "花びらの長さ,がく片の幅,アヤメの種類"),
    ],
)
def test_other_code_pages(encoding, names):
    content = lines(A, B, np.resize(names.split(","), 60), header=names).encode(encoding)
    assert described(content)["columns"] == described(content, "--encoding", encoding)["columns"] == names.split(",")


@pytest.mark.parametrize(
    ("between", "cells", "values"),
    [
        (",", ['"$379,872"', '"$1,200"', '"($85,000)"'], [379_872, 1200, -85_000]),
        (";", ["1.727", "730", "12.500"], [1727, 730, 12_500]),
        (";", ["1.727", "3", "2.500"], [1.727, 3, 2.5]),
        (",", ["1.727", "730", "12.500"], [1.727, 730, 12.5]),
        (",", ["10²", "1.5×10⁻³", "10^4"], [100, 0.0015, 10_000]),
    ],
)
def test_numbers_as_people_write_them(between, cells, values):
    assert table_of(lines(cells * 20, KIND, between=between)).inputs[:3, 0].tolist() == values


@pytest.mark.parametrize(
    ("labels", "count"),
    [
        ("AA Aa aa", 3),
        ("A a B b", 4),
        ("AaBb aabb Ccdd", 3),
        ("Yes yes No no", 2),
        ("M m F f", 2),
        ("EU NA AS", 3),
        ("yes NA no", 2),
    ],
)
def test_which_spellings_are_labels_of_their_own(labels, count):
    assert len(described(lines(A, np.resize(labels.split(), 60), header="a,class"))["classes"]) == count


def test_a_date_is_an_input_on_request():
    written(lines([day.item().strftime("%d.%m.%Y") for day in DAYS], A, RISING, header="sold,a,price"))
    assert run("train", "--data", "file.csv", "--use", "sold", "-o", "out.nnsim").exit_code == 0
    assert nnsim.predict("out.nnsim", ["2021-03-12", 5]).outputs == pytest.approx([20.5], abs=1.5)


SORTED, MEASURES = (
    np.arange(60) // 20 + 1,
    [(RANDOM.normal(size=60) + 3 * (np.arange(60) // 20)).round(2) for _ in range(3)],
)
ONE_HOT, HUNDRED = np.eye(3, dtype=int)[np.arange(60) % 3].T, np.arange(400) % 100
TARGETS = {
    "one-hot": (lines(A, B, *ONE_HOT), 2, 3),
    "named one-hot": (lines(A, *ONE_HOT, header="a,kind_ash,kind_elm,kind_oak"), 1, 3),
    "class first": (lines(SORTED, *MEASURES), 3, 3),
    "a word first": (lines(KIND, A, B, (10 * A + B).astype(int)), 3, 0),
    "a hundred words": (lines(*RANDOM.random((2, 400)).round(3), [f"plant{n}" for n in HUNDRED]), 2, 100),
    "a hundred codes": (lines(*RANDOM.random((2, 400)).round(3), HUNDRED), 2, 100),
    "two numbers": (lines(A, B, A * B, A / B, header="a,b,Y1,Y2"), 2, 0),
    "its code beside it": (lines(A, B, np.arange(60) % 3, KIND, header="a,b,code,species"), 2, 3),
    "in other units": (lines(A, B, KIND, 1.8 * A * B + 32, A * B, header="a,b,k,fahrenheit,heat"), 3, 0),
    "in bands": (lines(B, np.where(A > 5, "dear", "cheap"), A, header="b,price band,price"), 1, 0),
    "its parts": (lines(A, KIND, B, B * A, B + B * A, header="a,k,casual,members,riders"), 2, 0),
    "a true cause": (lines(A, B, np.where(A > 5, "high", "low"), header="a,b,class"), 2, 2),
}


@pytest.mark.parametrize("case", TARGETS)
def test_the_target_is_found_and_nothing_gives_it_away(case):
    content, inputs, classes = TARGETS[case]
    found = described(content)
    assert (len(found["inputs"]), len(found["classes"] or ())) == (inputs, classes)


def test_one_of_several_targets_leaves_the_others_out():
    assert described(TARGETS["two numbers"][0], "--target", "Y1")["inputs"] == ["a", "b"]
    assert described(TARGETS["named one-hot"][0], "--target", "kind_elm")["inputs"] == ["a"]
    flags = table_of(lines(A, A > 3, B > 5, header="a,wet,cold"), "--target", "wet", "--target", "cold")
    assert (flags.task, flags.targets[:, 1].tolist()) == ("flags", (B > 5).tolist())


@pytest.mark.parametrize("label_first", [True, False])
def test_a_label_with_784_pixels_is_a_picture(label_first):
    mnist = nnsim.load("lenet5").data.table
    pixels, labels = mnist.inputs[::100].reshape(-1, 32, 32)[:, 2:30, 2:30].reshape(-1, 784), mnist.labels()[::100]
    table = table_of(lines(*([labels, *pixels.T] if label_first else [*pixels.T, labels])))
    assert (table.image, table.labels().tolist(), table.inputs.tolist()) == (
        (1, 28, 28),
        labels.tolist(),
        pixels.tolist(),
    )
    run("predict", "lenet5", "--data", "file.csv", "-o", "said.csv")
    assert (
        np.mean([row["predicted"] == str(label) for row, label in zip(rows_of("said.csv"), labels, strict=True)]) > 0.95
    )


def moments(form, seconds):
    return [(np.datetime64("2023-03-01", "ms") + int(1000 * seconds * n)).item().strftime(form) for n in range(60)]


ORDERS = {
    "am and pm": lines(moments("%m/%d/%Y %I:%M %p", 3600), RISING, header="when,load"),
    "fractions": lines(
        [each.rstrip("0").rstrip(".") for each in moments("%F %T.%f", 0.25)], RISING, header="when,load"
    ),
    "day and hour": lines(np.arange(60) // 12, np.arange(60) % 12, RISING, header="day,time,load"),
    "date and time": lines(
        moments("%d/%m/%Y", 7200)[::-1], moments("%H.%M.%S", 7200)[::-1], RISING[::-1], header="Date,Time,load"
    ),
    "times alone": lines(moments("%H:%M", 7200), RISING, header="time,load"),
    "a missing date": lines(np.where(np.arange(60) == 9, "", DAYS.astype(str))[::-1], RISING[::-1], header="date,load"),
    "months": lines(moments("%b-%y", 2_640_000)[::-1], RISING[::-1], header="Month,load"),
    "lap time": lines(A, RISING, header="lap time,load"),
}


@pytest.mark.parametrize("case", ORDERS)
def test_a_series_is_put_in_order_and_that_is_said(case):
    options = ORDERS[case], "--series", "--target", "load"
    assert table_of(*options).sequences.values[:, 0].tolist() == RISING.tolist()
    assert any("turned round" in each for each in described(*options)["guesses"]) == ORDERS[case].endswith(",0.5\n")


def test_a_rising_series_is_predicted_as_well_as_by_its_last_value():
    level = (100 * np.exp(np.random.default_rng(0).normal(0.01, 0.02, 300).cumsum())).round(2)
    written(lines(level, header="level"))
    report = json.loads(run("train", "--data", "file.csv", "-o", "out.nnsim", "--json").stdout)
    assert report["test_rmse"] < 1.02 * np.sqrt(np.mean(np.diff(level)[-report["test_examples"] :] ** 2))
    run("predict", "out.nnsim", "--data", "file.csv", "-o", "said.csv")
    said = [float(row["predicted"]) for row in rows_of("said.csv")[-report["test_examples"] :]]
    peers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert [report[f"test_{name}"] for name in ("rmse", "mae", "r2")] == pytest.approx(
        [peer(level[-len(said) :], said) for peer in peers]
    )
    assert nnsim.predict("out.nnsim", level[-17:-1]).outputs == pytest.approx(said[-1:])


def test_names_are_learned_by_character_and_a_licence_is_no_part_of_a_book():
    names = ["".join(RANDOM.choice(list("aeiklmnor"), 6)) for _ in range(80)]
    for content, name in (("\n".join(names), "names.csv"), (lines(names, names[::-1], between=" "), "names.txt")):
        assert table_of(content, name=name).sequences.vocabulary.unit == "character"
    book = "Header.\n*** START OF THIS PROJECT GUTENBERG EBOOK X ***\n"
    book += "The hare ran.\nEnd of Project Gutenberg's X\nNo warranty."
    assert table_of(book, name="book.txt").sequences.texts == ("The hare ran.",)


def picture(kind, number, form="png"):
    pixels = np.random.default_rng(number).integers(0, 60, (12, 12), np.uint8) + np.uint8(150 * (kind == "light"))
    return packed(Image.fromarray(pixels).save, form)


LAYOUTS = {
    "wrapped": "set/all/{kind}/{n}.png",
    "deeper": "{kind}/batch {half}/{n}.png",
    "batches": "batch{half}/{kind}/{n}.png",
    "in the name": "{kind}.{n}.png",
    "after a number": "pictures/{n}_{kind}.png",
    "bmp": "{kind}/{n}.BMP",
    "webp": "{kind}/{n}.webp",
    "own split": "data/{part}/{kind}/{n}.tiff",
}


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_pictures_however_they_are_filed(layout, as_zip):
    files = {}
    for n, kind in enumerate(["dark", "light"] * 10):
        name = Path(LAYOUTS[layout].format(kind=kind, n=n, half=n // 10, part="Test" if n < 6 else "training"))
        files |= {
            name.as_posix(): picture(kind, n, name.suffix[1:]),
            name.with_name(f"._{name.name}").as_posix(): b"\0",
        }
    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall("folder")
    table = table_of(zipped(files) if as_zip else Path("folder"), name="set.zip")
    assert (table.classes, len(table), table.test.sum()) == (("dark", "light"), 20, 6 if layout == "own split" else 4)
    assert (table.inputs.mean(axis=1) > 100).tolist() == table.labels().tolist()


def test_no_class_vanishes_unmentioned_and_a_folder_is_predicted():
    files = {f"{kind}/{n}.png": picture(kind, n) for kind in ("dark", "light") for n in range(10)}
    assert (
        "no picture could be read in grey"
        in described(zipped(files | {"grey/1.heic": b"?"}), name="set.zip")["guesses"]
    )
    run("train", "--data", "set.zip", "-o", "out.nnsim")
    written(zipped({"b.png": picture("light", 77), "a.jpg": picture("dark", 78, "jpeg")}), "new.zip")
    run("predict", "out.nnsim", "--data", "new.zip", "-o", "said.csv")
    assert [(row["file"], row["predicted"]) for row in rows_of("said.csv")] == [("a.jpg", "dark"), ("b.png", "light")]


def rows_of(name):
    with Path(name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_second_file_is_matched_by_name_and_read_as_the_first_was():
    written(lines(np.where(A > 8, -999, A), KIND, np.where(B > 5, "=big", "small"), header="a,kind,class"))
    run("train", "--data", "file.csv", "-o", "out.nnsim")
    written("Who;KIND;A\n=me;Oak;2,5\nyou;fir;-999\n", "new.csv")
    result = run("predict", "out.nnsim", "--data", "new.csv", "-o", "said.csv", "--json")
    assert (json.loads(result.stdout)["rows"], "“fir” never came up" in result.stderr) == (2, True)
    said = rows_of("said.csv")
    assert (list(said[0]), said[0]["Who"]) == (["Who", "KIND", "A", "predicted", "p(=big)", "p(small)"], "'=me")
    for row, example in zip(said, ([2.5, "oak"], ["NA", "NA"]), strict=True):
        expected = nnsim.predict("out.nnsim", example)
        assert (row["predicted"].lstrip("'"), [float(row["p(small)"])]) == (
            expected.label,
            pytest.approx(expected.outputs),
        )
    written("Who,a\nme,2\n", "new.csv")
    assert "lacks “kind”" in run("predict", "out.nnsim", "--data", "new.csv").stderr
    assert "overwrite" in run("predict", "out.nnsim", "--data", "new.csv", "-o", "new.csv").stderr


def test_few_sentences_are_counted_numbered_as_in_the_file_and_predicted():
    sentences = [f"the {each} tree number {n} is {'fine' if n % 2 else 'rotten'}" for n, each in enumerate(KIND)]
    content = lines(sentences, ["", *(n % 2 for n in range(1, 60))], header="review,label")
    assert table_of(content, "--network", "recurrent").row_number(0) == 2
    assert not counts_words(nnsim.load("out.nnsim"))
    assert json.loads(run("train", "--data", "file.csv", "-o", "out.nnsim", "--json").stdout)["test_accuracy"] == 1
    assert counts_words(nnsim.load("out.nnsim"))
    written("a fine tree\nrotten, sadly\n", "new.txt")
    run("predict", "out.nnsim", "--data", "new.txt", "-o", "said.csv")
    assert [row["predicted"] for row in rows_of("said.csv")] == ["1", "0"]
