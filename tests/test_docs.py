"""The manual is true: its workflows, commands and code run."""

import re
import runpy

import pytest

from tests.support import ROOT, blocks, run_yaml

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


WHOLE_WORKFLOWS = [
    text for page in PAGES for text in blocks(page, "yaml") if text.startswith("format")
]


def test_the_node_reference_and_the_schema_are_current():
    script = runpy.run_path(ROOT / "docs" / "make_node_reference.py")
    generated = script["generated"]().items()
    stale = [path.name for path, text in generated if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run that script."


@pytest.mark.parametrize("text", WHOLE_WORKFLOWS, ids=range(len(WHOLE_WORKFLOWS)))
def test_a_whole_workflow_in_the_manual_runs(examples, text):
    result = run_yaml(examples, text)
    assert result.ok, result


def test_the_python_example_runs(examples, monkeypatch, capsys):
    monkeypatch.chdir(examples)
    exec(blocks(ROOT / "docs" / "command-line.md", "python")[0], {})
    assert 0.9 < float(capsys.readouterr().out) <= 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
