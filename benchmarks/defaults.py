"""The network that nnsim suggests, beside a baseline on the same split. Name more files to add them."""

import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from threadpoolctl import threadpool_limits

import nnsim
from nnsim.data.importing.containers import read_content
from nnsim.data.importing.options import Options
from nnsim.data.importing.plan import read_plan
from nnsim.data.importing.prepare import prepare
from nnsim.model.edits.fitting_network import network_for

SEEDS = 3


def table_text(inputs, targets):
    header = ",".join([*(f"f{n}" for n in range(inputs.shape[1])), "target"])
    return "\n".join(
        [header, *(",".join([*(f"{x:.6g}" for x in row), str(t)]) for row, t in zip(inputs, targets, strict=True))]
    )


def series_text(values):
    return "\n".join(["level", *(f"{value:.4f}" for value in values)])


def letters(random, rows=20_000):
    """26 classes from 16 measurements, each class in four overlapping clusters."""
    centres, which = random.normal(size=(26 * 4, 16)), random.integers(26 * 4, size=rows)
    return centres[which] + random.normal(0, 0.8, (rows, 16)), [chr(65 + each % 26) for each in which]


def made_up():
    random, time = np.random.default_rng(1), np.arange(600)
    for name in ("iris", "wine", "breast_cancer", "diabetes"):
        yield name, table_text(*getattr(datasets, f"load_{name}")(return_X_y=True))
    digits, labels = datasets.load_digits(return_X_y=True)
    yield "digits, shuffled columns", table_text(random.permutation(digits.T).T, labels)
    yield "26 letters", table_text(*letters(random))
    yield "26 letters, few rows", table_text(*letters(random, 1200))
    for rows in (300, 1000, 5000):
        yield f"friedman {rows}", table_text(*datasets.make_friedman1(rows, noise=1, random_state=0))
        options = {"n_informative": 8, "n_classes": 4, "flip_y": 0.05, "random_state": 0}
        yield f"clusters {rows}", table_text(*datasets.make_classification(rows, **options))
    yield "moons", table_text(*datasets.make_moons(300, noise=0.25, random_state=0))
    yield "growing index", series_text(100 * np.exp(random.normal(0.006, 0.03, 600).cumsum()))
    yield "random walk", series_text(random.normal(size=300).cumsum())
    yield "short walk", series_text(random.normal(0.3, 1, size=80).cumsum())
    yield (
        "trend and seasons",
        series_text((100 + time[:150]) * (1 + 0.2 * np.sin(time[:150] * np.pi / 6)) + random.normal(0, 3, 150)),
    )
    yield "noisy wave", series_text(np.sin(time / 5) + random.normal(0, 0.2, 600))


def baseline(document, seed):
    """Its accuracy, or its root mean squared error."""
    table = document.data.table
    train, test, actual = ~table.test, table.test, table.targets[:, 0]
    if table.sequences and table.sequences.kind == "series":
        return np.sqrt(np.mean((np.diff(table.sequences.values[:, 0])[-test.sum() :]) ** 2))
    if table.sequences:
        texts = np.array(table.sequences.texts)
        inputs, peer = CountVectorizer().fit(texts[train]).transform(texts), LogisticRegression()
    else:
        inputs, peer = (
            document.data.encode(table.inputs),
            (MLPClassifier if table.classes else MLPRegressor)(random_state=seed),
        )
    if table.classes:
        return peer.fit(inputs[train], actual[train]).score(inputs[test], actual[test])
    centre, spread = actual[train].mean(), actual[train].std()
    predicted = peer.fit(inputs[train], (actual[train] - centre) / spread).predict(inputs[test]) * spread + centre
    return np.sqrt(np.mean((predicted - actual[test]) ** 2))


def compare(name, content):
    plan, ours, theirs = read_plan(content, Options()), [], []
    for seed in range(5 if plan.inputs and plan.uses[plan.inputs[0]].kind == "text" else SEEDS):
        document = network_for(prepare(plan, name, seed).table, name, seed)
        result = nnsim.train(document)
        ours.append(result.test_accuracy if result.test_rmse is None else result.test_rmse)
        theirs.append(baseline(document, seed))
    mean, peer = np.mean(ours), np.mean(theirs)
    if result.test_rmse is None:
        verdict = f"{mean:.1%} (least {min(ours):.1%}) against {peer:.1%}", mean >= peer - 0.02
    else:
        verdict = f"error {mean:.3g} against {peer:.3g}", mean <= 1.1 * peer
    print(f"{name:28} {verdict[0]:40} {result.seconds:5.1f} s {'' if verdict[1] else 'MISSED'}")


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for name, text in made_up():
            compare(name, text.encode())
        for path in map(Path, sys.argv[1:]):
            compare(path.name, read_content(path))
