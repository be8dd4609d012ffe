"""Each quirk is a small file of our own, made from one clean table, and must give that table."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workbooks import WRITERS, saved

from nnsim import NnsimError, limits
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare

HEADER = ["größe", "weight", "soil", "kind"]
ROWS = [
    ["1.5", "120", "clay", "rosé"],
    ["2.25", "-80", "sand", "fern"],
    ["0.5", "1500", "clay", "rosé"],
    ["3.75", "95", "loam", "fern"],
    ["2.5", "", "sand", "fern"],
    ["1.25", "60", "clay", "rosé"],
    ["4.5", "33", "sand", "fern"],
    ["0.75", "48", "loam", "rosé"],
]


def text(separator=",", header=HEADER, rows=ROWS, gap="", cell=lambda value: value, end="\n"):
    lines = [header] * bool(header) + [[cell(value or gap) for value in row] for row in rows]
    return "".join(separator.join(line) + end for line in lines)


def comma(value):
    return value.replace(".", ",")


def plan_of(content, **options):
    return read_plan(content.encode() if isinstance(content, str) else content, Options(**options))


def summary(plan):
    return prepare(plan, "name").summary()


def read(content, **options):
    table = prepare(plan_of(content, **options), "name").table
    return table.inputs.tolist(), table.targets.tolist(), table.classes, table.categories, table.input_names


CLEAN = (
    [[float(row[0]), float(row[1] or 60), ["clay", "loam", "sand"].index(row[2])] for row in ROWS],
    [[float(row[3] == "rosé")] for row in ROWS],
    ("fern", "rosé"),
    ((), (), ("clay", "loam", "sand")),
    tuple(HEADER[:3]),
)

QUIRKS = {
    "clean": text(),
    "semicolons": text(";"),
    "tabs": text("\t"),
    "bars": text("|"),
    "runs of blanks": text("   ", gap="NA"),
    "doubled tabs in an aligned file": text("\t", gap="?").replace("clay\t", "clay\t\t").replace("1.5\t", "1.5\t\t"),
    "spaces after commas": text(", "),
    "decimal commas": text(";", cell=comma),
    "decimal commas and tabs": text("\t", cell=comma),
    "decimal commas and blanks": text(" ", gap="NA", cell=comma),
    "decimal commas in quotes": text(cell=lambda value: f'"{comma(value)}"'),
    "thousands": text().replace("1500", '"1,500"'),
    "thousands with decimal commas": text(";", cell=comma).replace("1500", "1.500"),
    "exponents and true minus signs": text().replace("1500", "1.5E+03").replace("0.5,", "5e-1,").replace("-80", "−80"),
    "a unit in every cell": text(rows=[[f"{row[0]} cm", *row[1:]] for row in ROWS]),
    "an accountant's minus": text().replace("-80", "(80)"),
    "an accent typed as two characters": text().replace("48,loam,rosé", "48,loam,rose\u0301"),
    "Windows line ends": text(end="\r\n"),
    "old Mac line ends": text(end="\r"),
    "a byte-order mark": text().encode("utf-8-sig"),
    "Excel's Unicode text": text("\t", end="\r\n").encode("utf-16"),
    "Excel's western CSV": text(";", cell=comma).encode("cp1252"),
    "Excel's sep line": "sep=;\n" + text(";"),
    "a title": "My garden, as measured\n\n" + text(),
    "a title saved by a spreadsheet": "My garden,,,\nMade:,2020,,\n,,,\n" + text(),
    "comments": "# size, weight, and so on\n# 2020\n" + text().replace("\n2.5,", "\n# checked\n2.5,"),
    "a header in a comment": "# " + text(" ", gap="nan"),
    "a line of units": text().replace("kind\n", "kind\ncm,g,,\n"),
    "units for every column": text().replace("kind\n", "kind\ncm,g/m,-,n\n"),
    "a row of totals": text() + "Total,1776,,\n",
    "a footer": text() + "\nSource: my garden\n",
    "empty rows": text().replace("\n2.5,", "\n\n,,,\n  \n2.5,") + "\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},\n" for line in text().splitlines()),
    "trailing separators": text().replace("n\n", "n,\n").replace("é\n", "é,\n"),
    "R's short header": text(" ", rows=[[f'"{n + 1}"', *row] for n, row in enumerate(ROWS)], gap="NA"),
    "pandas' index": text(header=["", *HEADER], rows=[[str(n), *row] for n, row in enumerate(ROWS)]),
    "case and spaces in labels": text().replace("95,loam,fern", "95,loam, FERN ").replace("60,clay", "60,Clay"),
    **{f"a gap as {gap}": text(gap=gap) for gap in ("NA", "?", "n/a", "N/A", "NaN", "null", "-", "#N/A")},
}


@pytest.mark.parametrize("name", QUIRKS)
def test_a_file_as_people_save_it_gives_the_clean_table(name):
    assert read(QUIRKS[name]) == CLEAN


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_with_no_header_the_first_row_is_data(separator):
    assert read(text(separator, header=None)) == (*CLEAN[:4], ("column 1", "column 2", "column 3"))


def test_a_few_symbols_do_not_make_utf_8_look_like_another_encoding():
    assert read("t,mood\n−4.5,good\n−2.5,bad\n1.5,good\n")[0] == [[-4.5], [-2.5], [1.5]]


def test_what_is_worked_out_can_be_overruled():
    assert summary(plan_of(text(header=None), header=True))["rows"] == 7
    assert read(text().encode(), encoding="cp1252")[2] == ("fern", "rosÃ©")
    with pytest.raises(NnsimError, match="only one column"):
        read(text(), separator="semicolon")


@pytest.mark.parametrize("kind", WRITERS)
def test_workbooks_and_their_sheets(kind):
    rows = [[float(row[0]), int(row[1]) if row[1] else None, *row[2:]] for row in ROWS]
    other = [["a", "b"], [1.234, "x"], [2, "y"], [3.5, "x"]]
    content = WRITERS[kind]({"Read me": [["Notes"]], "Plants": [["My garden"], [], HEADER, *rows], "Other": other})
    assert (read(content), plan_of(content).grid.sheets) == (CLEAN, ["Read me", "Plants", "Other"])
    assert read(content, sheet="Other", decimal="comma")[0] == [[1.234], [2], [3.5]]


def test_sentences_with_odd_quotes_are_all_read():
    lines = ['"Dull from start to end.\t0', 'A so-called "classic", I hear\x85 not so.\t0', 'Warm, witty and "wise\t1']
    content = "".join(f"{line.replace(chr(9), f' Take {n}.' + chr(9))}\n" for n in range(5) for line in lines)
    found = summary(plan_of(content))
    assert (found["rows"], found["classes"], found["inputs"]) == (15, {"0": 10, "1": 5}, ["column 1"])


def test_a_stray_word_is_reported_with_its_row_and_is_a_gap_only_on_request():

    plan = plan_of("Title\n" + text().replace("95,", "lost,"))
    with pytest.raises(NnsimError, match=r"line 6 \(row 4\), column “weight”: “lost” is not a number"):
        summary(plan)
    assert summary(replace(plan, words_are_gaps=True))["missing"] == {"weight": 2}


def test_a_stray_word_in_the_first_row_is_not_taken_for_the_header():
    with pytest.raises(NnsimError, match="row 1"):
        read("x,kind\noops,a\n2.5,b\n3.5,a\n4.5,b\n5.5,a\n")


def test_a_comma_that_could_be_either_is_asked_about():
    content = "mass;kind\n1,250;a\n2,500;b\n3,125;a\n"
    with pytest.raises(NnsimError, match=r"line 2, column “mass”: “1,250” could be 1\.25 or 1250"):
        read(content)
    assert [read(content, decimal=mark)[0][0] for mark in ("comma", "point")] == [[1.25], [1250]]


def wide_file(**extra):
    random = np.random.default_rng(0)
    columns = {**extra, "size": random.normal(size=40).round(2), "kind": ["a"] * 20 + ["b"] * 20}
    return text(
        header=list(columns), rows=[[str(value) for value in row] for row in zip(*columns.values(), strict=True)]
    )


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Id", range(1, 41), "row numbers"),
        ("case", np.random.default_rng(1).permutation(40), "row numbers"),
        ("PatientID", np.random.default_rng(1).permutation(900)[:40], "an identifier"),
        ("sample", range(1000, 1120, 3), "an identifier"),
        ("name", [f"P{n}x" for n in range(40)], "an identifier"),
        ("remark", [f"seen on day {n} of the trip" for n in range(40)], "free text"),
        ("cabin", ["", "", "", "7"] * 10, "mostly empty (75%)"),
        ("age", np.random.default_rng(1).integers(18, 80, 40), None),
        ("width", [3] * 40, None),
    ],
)
def test_columns_that_could_give_the_class_away_are_left_out(name, values, reason):
    assert summary(plan_of(wide_file(**{name: values})))["ignored"].get(name) == reason


def test_the_x_of_a_curve_is_not_taken_for_row_numbers():
    found = summary(plan_of(text(header=["x", "height"], rows=[[str(n), str(n * n / 7)] for n in range(30)])))
    assert (found["inputs"], found["task"]) == (["x"], "regression")


def test_a_year_at_the_end_is_not_guessed_to_be_the_target():
    rows = [[kind, str(n / 7), str(2007 + n % 3)] for n, kind in enumerate("ab" * 12)]
    plan = plan_of(text(header=["bird", "size", "year"], rows=rows))
    assert (*plan.targets, plan.guessed, plan.with_role(plan.find("SIZE"), "target").guessed) == (0, True, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (bytes(range(256)) * 20, "neither text nor a workbook"),
        (b"PK\x03\x04 and then nothing", "not a workbook"),
        ("a\nb\nc\nd\n", "only one column"),
        ("a,b\n", "no rows"),
        ("x,y\n3,7,5,3\n1,2,4,4\n2,5,0,1\n", "decimal marks too"),
        ("a,b\n1.5,x\n2.5,x\n3.5,x\n", "at least two different values"),
        ("a,b\nred fox ran far,one big dog sat\nblue jay flew by,two old cats lay\n", "No column can be the target"),
        (text().replace("3.75,95,", "3.75,"), "line 5: It has 3 fields, where the others have 4"),
        (text().replace("3.75,95,", "3.75,95,7,"), "line 5: It has 5 fields"),
        (",".join(["1"] * 5000) + "\n", "limit is 4,096"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 32 and "\n" not in value else "",
)
def test_an_unusable_file_is_refused_with_the_cause(content, message):
    with pytest.raises(NnsimError, match=message):
        read(content)


def test_too_many_rows_and_a_workbook_that_inflates_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "DATA_ROWS", 5)
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 10**6)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", "0" * 2 * 10**6)
    for content, message in ((text(), "limit of 5 rows"), (packed.getvalue(), "unpacks to more than 1 MB")):
        with pytest.raises(NnsimError, match=message):
            read(content)


@settings(max_examples=400)
@given(
    st.lists(
        st.lists(st.sampled_from(["1", "2,5", "0.5", "a", "B", "", "NA", '"', "#", " ", "1e999", "-"]), max_size=4),
        max_size=7,
    ),
    st.sampled_from(",;\t "),
)
def test_any_scrap_of_text_gives_a_table_or_our_own_error(rows, separator):
    try:
        table = prepare(plan_of(text(separator, None, rows)), "name").table
    except NnsimError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(table.encoded(table.inputs)).all()


def test_a_stray_cell_in_a_workbooks_far_corner_is_refused_but_an_empty_one_is_not():
    book = openpyxl.Workbook()
    for row in [["a", "b"], [1, 0], [2, 1], [3, 0]]:
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.00"
    assert len(read_plan(saved(book), Options()).grid.lines) == 3
    book.active["XFD1048576"] = 1
    with pytest.raises(NnsimError, match="row 1,048,576 and column 16,384"):
        read_plan(saved(book), Options())
