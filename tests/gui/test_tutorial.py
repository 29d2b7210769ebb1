"""The manual's first tutorial, step by step. The words to type are read from the page itself."""

import json
import re
import shlex
from pathlib import Path

from PyQt6.QtTest import QTest

from kernelflow_gui.document.status import Light
from tests.gui.user import LEFT, press
from tests.support import blocks, command

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"^\| (.+?) \| `(\w+)` \| (.+?) \|", PAGE, re.MULTILINE)


def title_of_selected(user):
    return user.editor.scene.nodes[user.editor.selection.only_node].look.title


def build(user, folder):
    user.click_button("New workflow")
    user.drop_file(folder / "data/iris.csv", (-300, -80))
    user.settle()
    assert user.window.bench.settings.page.preview.facts.facts["Delimiter"] == "comma"
    assert user.status("csv_reader").light is Light.READY
    user.press("F7")
    user.settle()
    assert user.window.bench.outputs.page.browser.extent.text() == "150 rows, 5 columns"
    for selected, word, added in STEPS:
        assert title_of_selected(user) == selected
        user.enter(word, after="Ctrl+.")
        assert title_of_selected(user) == added
    user.click_button("Execute All")
    user.settle()


def test_the_tutorial_builds_the_iris_workflow_in_few_gestures(user, tmp_path):
    build(user, tmp_path)
    with user.answering("first.yaml"):
        user.press("Ctrl+S")
    assert user.gestures == 11  # The aim is at most 18.
    assert {name: user.inputs(name) for name in user.workflow.nodes} == {
        "csv_reader": {},
        "partitioner": {"table": "csv_reader"},
        "normalizer": {"table": "partitioner.train"},
        "svm_learner": {"table": "normalizer.table"},
        "pipeline": {"model": "svm_learner.model"},
        "predictor": {"model": "pipeline", "table": "partitioner.test"},
        "scorer": {"table": "predictor"},
    }
    assert "path: data/iris.csv" in (tmp_path / "first.yaml").read_text()
    assert f"You get {user.status('scorer').caption}" in PAGE

    def tune(dialog):
        assert f"cross-validates {dialog.summary.text().split()[0]} combinations" in PAGE
        press(dialog, "Add")

    user.select("svm_learner")
    user.in_dialog("Ctrl+U", tune)
    assert user.inputs("predictor") == {"model": "tuner.model", "table": "partitioner.test"}
    assert "pipeline" not in user.workflow.nodes


def test_the_tutorial_changes_a_setting_and_gets_the_same_without_the_window(user, tmp_path):
    def metrics():
        return {name: user.editor.execution.product(name).metrics for name in user.workflow.nodes}

    build(user, tmp_path)
    first, matrix = metrics(), user.window.bench.outputs.page
    cell = matrix.grid.visualRect(matrix.grid.matrix.index(0, 0)).center()
    QTest.mouseClick(matrix.grid.viewport(), LEFT, pos=cell)
    user.settle()
    assert set(matrix.browser.grid.cells.table.column("species")) == {"setosa"}

    user.select("svm_learner")
    user.type_in(user.setting("overlap_penalty").input, "100")
    user.settle()
    assert user.lights(Light.READY) == {"svm_learner", "pipeline", "predictor", "scorer"}
    user.execute_all()
    second = metrics()
    counts = [one["svm_learner"]["support_vectors"] for one in (first, second)]
    assert 0.4 < counts[1] / counts[0] < 0.6
    user.press("Ctrl+Z")
    user.settle()
    assert metrics() == first

    with user.answering("first.yaml"):
        user.press("Ctrl+S")
    lines = blocks("docs/tutorial.md", "sh")[-1].splitlines()
    for line, shown in zip(lines, (first, second), strict=True):
        headless = json.loads(command(*shlex.split(line)[1:], "--json").stdout)["nodes"]
        assert all(headless[name]["metrics"] == shown[name] for name in ("svm_learner", "scorer"))
