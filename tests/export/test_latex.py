"""The worked table as LaTeX: its text, and what pdflatex makes of it."""

import shutil
import subprocess

import pytest

import nnsim
from nnsim.export.latex_table import latex_source

HOSTILE = [r"\input{x}", "$5 & 10% #_^~", 'a "b"\n\nc', "<b>x</b>", "=1+1", "神经元 🙂", "[*] é ß --", "W" * 400, "\0"]


def hostile_rows():
    return [["update", "epoch", "example", *HOSTILE], [1, 1, 1, *HOSTILE], [2, 1, 2, *[-1e-7] * len(HOSTILE)]]


def test_numbers_are_rounded_as_on_screen():
    source = latex_source([list("abcde"), [12, 0.125, -2.0, 3e-7, float("inf")]], "", 2)
    assert r"$12$ & $0.13$ & $-2$ & $3.00\times10^{-7}$ & overflow \\" in source


def test_symbols_are_typeset():
    source = latex_source([["δ(h₁₂)", "θ", "w(x → y)", "t − y"]], "", 4)
    assert r"$\delta$(h$_{12}$) & $\theta$ & w(x $\rightarrow$ y) & t $-$ y" in source


def test_names_stay_text():
    source = latex_source(hostile_rows(), HOSTILE[0], 4)
    assert source.isascii() and r"\input" not in source
    assert all(part in source for part in (r"\$5 \& 10\% \#\_", "U+795E", "U+1F642", "U+0000"))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("lesson", ["backpropagation", "perceptron", None])
def test_it_compiles_and_fits_the_page(lesson, tmp_path):
    rows = list(nnsim.trace(lesson, updates=70)) if lesson else hostile_rows()
    (tmp_path / "table.tex").write_text(latex_source(rows, lesson or " ".join(HOSTILE[:7]), 4))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "table.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    log = (tmp_path / "table.log").read_text(errors="replace")
    assert "Overfull" not in log and "Missing character" not in log
