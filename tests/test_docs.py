"""The manual is true: its workflows, commands and code run."""

import re
import runpy
import subprocess
import sys
import textwrap

import pytest

from tests.support import ROOT, run_yaml

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


WHOLE_WORKFLOWS = [
    text for page in PAGES for text in blocks(page, "yaml") if text.startswith("format")
]


def test_the_node_reference_is_current():
    script = runpy.run_path(ROOT / "docs" / "make_node_reference.py")
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "Run that script."


@pytest.mark.parametrize("text", WHOLE_WORKFLOWS, ids=range(len(WHOLE_WORKFLOWS)))
def test_a_whole_workflow_in_the_manual_runs(examples, text):
    result = run_yaml(examples, text)
    assert result.ok, result


def test_the_python_example_runs(examples, monkeypatch, capsys):
    monkeypatch.chdir(examples)
    exec(blocks(ROOT / "docs" / "command-line.md", "python")[0], {})
    assert 0.9 < float(capsys.readouterr().out) <= 1


def test_the_manuals_node_works_from_a_package_of_its_own(examples):
    (examples / "my_package.py").write_text(blocks(ROOT / "docs" / "architecture.md", "python")[0])
    (metadata := examples / "my_package-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: my-package\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[kernelflow.nodes]\nclipper = my_package:Clipper\n")
    workflow = """
        nodes:
          read: {type: csv_reader, settings: {path: data/iris.csv}}
          clip: {type: clipper, inputs: {table: read}, settings: {column: sepal_length}}
    """
    (examples / "w.yaml").write_text(textwrap.dedent(workflow))
    command = [sys.executable, "-m", "kernelflow", "inspect", "w.yaml", "clip"]
    command += ["--set", "clip.ceiling=4.25"]
    done = subprocess.run(command, cwd=examples, capture_output=True, text=True, check=True)
    assert done.stdout.count("4.25") == 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
