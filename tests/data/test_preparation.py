import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from builders import garden
from click.testing import CliRunner
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import nnsim
from nnsim.cli import main
from nnsim.data import points
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.data.source import Data
from nnsim.engine.scores import finish, outcomes
from nnsim.explain.predictions import confusion, prediction_rows
from nnsim.model.edits.data import change_points
from nnsim.model.edits.fitting_network import network_for
from nnsim.model.file.reading import decode
from nnsim.model.file.writing import encode


@pytest.fixture
def plan():
    return read_plan(garden().encode(), Options())


def test_preparation_is_that_of_scikit_learn_fitted_on_the_training_rows(plan):
    table = prepare(plan, "garden.csv").table
    rows = list(csv.reader(io.StringIO(garden().replace("NA", "nan"))))[1:]
    raw = np.array([[float(row[2]), row[3], *map(float, row[4:7])] for row in rows], object)

    def numbers(*columns):
        return make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), list(columns)

    peer = make_column_transformer(numbers(0), (OneHotEncoder(), [1]), numbers(2, 3, 4)).fit(raw[~table.test])
    assert Data(table).encode(table.inputs) == pytest.approx(peer.transform(raw))
    assert Data(table).input_names[:4] == ("height (cm)", "soil: clay", "soil: loam", "soil: sand")


def test_the_split_is_shuffled_and_stratified(plan):
    first, second = (prepare(plan, "garden.csv", seed).table for seed in (0, 1))
    assert np.bincount(first.labels()[first.test]).tolist() == [15, 5]
    assert not np.array_equal(first.test, second.test)


def test_rows_are_dropped_only_for_gaps_in_columns_that_are_used(plan):
    dropping = replace(plan, drop_gaps=True)
    table = prepare(dropping, "garden.csv").table
    assert (len(table), table.origin.dropped, table.row_number(4)) == (72, 8, 6)
    assert len(prepare(dropping.with_role(plan.find("leaves"), "ignored"), "garden.csv").table) == 80


def test_principal_components_are_those_of_scikit_learn(plan):
    data = Data(prepare(plan, "garden.csv").table)
    train = data.split[0][1]
    peer = PCA(2).fit(train)
    assert np.abs(data.principal.project(train)) == pytest.approx(np.abs(peer.transform(train)))
    assert data.principal.shares == pytest.approx(peer.explained_variance_ratio_)


def test_a_large_target_is_learned_and_predicted_in_its_own_units(plan):
    plan = plan.with_role(plan.find("price"), "target")
    trained = nnsim.train(network_for(prepare(plan, "garden.csv").table, "garden")).document
    assert nnsim.predict(trained, "45, LOAM, 1, NA, fern").outputs == pytest.approx([65_000], rel=0.05)
    assert finish(outcomes(trained)).y == pytest.approx(trained.data.table.targets, rel=0.15)


def test_the_confusion_matrix_and_the_export_agree_with_predict(plan):
    doc = nnsim.train(network_for(prepare(plan, "garden.csv").table, "garden"), updates=1).document
    table, found = doc.data.table, finish(outcomes(doc))
    header, *rows = prediction_rows(doc, found)
    predicted = [nnsim.predict(doc, row[2:7]).label for row in rows]
    assert (header[:3], [row[-2] for row in rows], rows[4][5]) == (["row", "set", "height (cm)"], predicted, "")
    expected = confusion_matrix([row[7] for row in rows], predicted)
    assert confusion(doc, found, np.arange(len(table))).tolist() == expected.tolist()


@pytest.mark.parametrize("rows", [80, 3000])
def test_a_saved_document_holds_its_data_whole_but_no_ignored_column(rows):
    doc = network_for(prepare(read_plan(garden(rows).encode(), Options()), "garden.csv").table, "garden")
    doc = change_points(doc, lambda table: points.erase_points(table, [0]))
    content = encode(doc)
    reopened = decode(content)
    assert (b"secret" in content, b"base64" in content, encode(reopened)) == (False, rows > 2000, content)
    assert np.array_equal(reopened.data.split[0][1], doc.data.split[0][1])
    assert reopened.data.table.origin.gaps[3].tolist() == [False, False, False, True, False]


def test_the_commands_read_train_and_predict_without_the_file(tmp_path):
    file, out = tmp_path / "garden.anything", tmp_path / "out.nnsim"
    file.write_text(garden())

    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    assert json.loads(run("data", file, "--json").stdout) == {
        "rows": 80,
        "columns": ["Id", "remark", "height (cm)", "soil", "pots", "leaves", "price", "species"],
        "target": "species",
        "targets": ["species"],
        "guesses": [],
        "inputs": ["height (cm)", "soil", "pots", "leaves", "price"],
        "ignored": {"Id": "row numbers", "remark": "free text"},
        "task": "classification",
        "classes": {"fern": 60, "oak": 20},
        "missing": {"leaves": 8},
    }
    assert "price, for regression" in run("data", file, "--target", 7).stdout
    refused = run("train", "--data", file, "--target", "colour")
    assert (refused.exit_code, "garden.anything: There is no column “colour”" in refused.stderr) == (2, True)
    assert "overwrite the data" in run("train", "--data", file, "-o", file).stderr
    trained = run("train", "--data", file, "-o", out, "--json")
    assert (json.loads(trained.stdout)["test_accuracy"], "a guess" in trained.stderr) == (1, True)
    file.unlink()
    assert json.loads(run("predict", out, "--input=95,sand,1,12,95000", "--json").stdout)["label"] == "oak"
    assert "not a known soil" in run("predict", out, "--input=95,peat,1,12,95000").stderr
