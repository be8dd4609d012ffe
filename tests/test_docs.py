"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from builders import garden
from click.testing import CliRunner

import nnsim
from nnsim.cli import main
from nnsim.model.lessons import lesson_names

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


def test_every_lesson_has_a_chapter_of_the_course():
    named = re.findall(r"`([\w-]+)`", (ROOT / "docs/course.md").read_text("utf-8"))
    assert sorted(named) == sorted(lesson_names())
    assert f"Its {len(named)} lessons" in PAGES[0].read_text("utf-8")
