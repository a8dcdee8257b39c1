"""The manual's commands and examples really give what it says."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

import bellman_tui as bt
from bellman_tui.teach.lesson import Playing, parse_lesson
from bellman_tui.teach.questions import FACTS

ROOT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(*languages):
    found = (re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL) for text in PAGES.values())
    return [(language, code) for page in found for language, code in page if language in languages]


EXAMPLES = [
    each
    for _, code in blocks("console")
    for each in re.findall(r"\$ bellman-tui (.*)\n([^$]*)", code)
]


@pytest.mark.parametrize(("command", "output"), EXAMPLES, ids=[command for command, _ in EXAMPLES])
def test_commands(cli, command, output):
    assert output.strip() in cli(*shlex.split(command)).stdout


def test_python_examples():
    failed, tried = doctest.testfile(
        str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8"
    )
    assert (failed, tried > 10) == (0, True)


@pytest.mark.parametrize(("language", "code"), blocks("toml", "csv"), ids=lambda text: text[:24])
def test_files(language, code):
    if "[[steps]]" in code:
        assert Playing(parse_lesson(code, "example")).mark("0.72")[0]
    else:
        Path(f"example.{language}").write_text(code, "utf-8")
        assert bt.solve(f"example.{language}").values.any()


def test_the_page_of_keys_is_current():
    assert (
        PAGES[ROOT / "docs/keys.md"]
        == runpy.run_path(str(ROOT / "scripts/make_docs.py"))["keys_page"]()
    )


def test_every_quantity_is_documented():
    assert all(f"`{name}" in PAGES[ROOT / "docs/lessons.md"] for name in FACTS)


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\(([\w./-]+)[#)]", text):
            assert (path.parent / target).exists(), (path, target)
