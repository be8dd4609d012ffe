"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pytest
import torch
from arithmetic import check
from builders import document, garden, layered_keys
from click.testing import CliRunner
from runtimes import check_onnx_sequences

import nnsim
from nnsim.cli import main
from nnsim.engine.trainer import Trainer
from nnsim.explain.working import Working
from nnsim.parts import KINDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{language}")
    for page in PAGES
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    if language in ("json", "python") or re.search(r"^nnsim \w", code, re.MULTILINE)
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(language, code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("my-table.csv").write_text(garden(), "utf-8")
    Path("example").write_text(code, "utf-8")
    if language == "sh":
        for line in code.splitlines():
            result = CliRunner().invoke(main, shlex.split(line)[1:])
            assert (result.exit_code, bool(result.stdout)) == (0, True), line
    elif language == "json":
        assert nnsim.train("example").train_accuracy == 1
    else:
        runpy.run_path("example")
        assert capsys.readouterr().out.splitlines()[-1] == "Gentoo"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor


def test_the_part_in_the_architecture_page_is_pytorchs_lstm(tmp_path, monkeypatch):
    (code,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.DOTALL)
    (tmp_path / "part.py").write_text(code, "utf-8")
    monkeypatch.setitem(KINDS, "lstm", runpy.run_path(tmp_path / "part.py")["LSTM"]())
    steps = np.random.default_rng(0).normal(size=(4, 2))
    keys = layered_keys(
        [2, 3, 1], "linear", "linear", {"sequences": [steps.tolist()], "targets": [[1]]}, learning_rate=1
    )
    keys["layers"][1]["kind"] = "lstm"
    trace = Trainer(doc := document(**keys)).traced_update()

    def by_port(each, ends):
        return torch.tensor(np.vstack(each.connection_by_ends[ends].weights["value"].T))

    cell = torch.nn.LSTM(2, 3).double()
    given = {"weight_ih_l0": by_port(doc, ("x", "h1")), "weight_hh_l0": by_port(doc, ("h1", "h1"))}
    cell.load_state_dict(given | {"bias_ih_l0": torch.eye(4)[1].repeat_interleave(3), "bias_hh_l0": torch.zeros(12)})
    y = cell(torch.tensor(steps))[0][-1] @ torch.tensor(doc.connection_by_ends["h1", "y"].weights["value"].copy())
    ((y - 1) ** 2 / 2).sum().backward()
    torch.testing.assert_close(given["weight_hh_l0"] - by_port(trace.after, ("h1", "h1")), cell.weight_hh_l0.grad)
    check([equation for step in Working.of_update(trace, doc).steps for equation in step.equations])
    check_onnx_sequences(doc)
