"""Collapsing, opening, expanding and reusing components."""

from dataclasses import replace
from pathlib import Path

import pytest

from kernelflow.editing import edits
from kernelflow.errors import NodeError
from kernelflow.planning.planner import make_plan
from kernelflow.running.runner import run_plan
from kernelflow.workflow_file import parse_workflow, read_workflow, workflow_text
from kernelflow_gui.document.status import Light, Tone
from kernelflow_gui.editing.collapsing import collapse
from kernelflow_gui.editing.expanding import expand
from kernelflow_gui.editing.selection import Selection
from tests.gui.user import SHIFT, search_loop

FOLD = ["normalize_fold", "normalize_fold_test", "learn_fold", "predict_fold"]


def meaning(workflow):
    return workflow.variables, {n: replace(e, position=None) for n, e in workflow.nodes.items()}


def score(user):
    user.press("Shift+F7")
    user.wait()
    return user.editor.execution.product("score").metrics


def set_penalty(user, value):
    def change(workflow):
        return edits.set_setting(workflow, "learn", ["overlap_penalty"], value)

    user.window.bench.settings.edited.emit(change, "Set penalty")
    user.wait()


@pytest.fixture
def collapsed(iris):
    iris.click("normalize")
    for name in ("normalize_test", "learn", "predict"):
        iris.click(name, SHIFT)
    iris.press("Ctrl+G")
    iris.wait()
    return iris


@pytest.mark.parametrize(
    "names",
    [
        FOLD,
        ["folds", *FOLD, "pool"],
        ["grid", "folds", *FOLD, "pool", "search"],
        ["learn", "predict"],
        ["read", "split"],
    ],
)
def test_collapsing_keeps_the_results_and_expanding_undoes_it(names):
    workflow = search_loop()
    smaller = collapse(workflow, Selection.of(*names), "part")
    saved = parse_workflow(workflow_text(smaller), workflow.path)
    before, after = run_plan(make_plan(workflow)), run_plan(make_plan(saved))
    assert after.ok, after
    for name in ("score", "learn", "pool"):
        same = after[f"part/{name}" if name in names else name]
        assert (same.metrics, same.warnings) == (before[name].metrics, before[name].warnings)
    assert meaning(expand(saved, "part")) == meaning(workflow)


@pytest.mark.parametrize(
    ("names", "reason"),
    [(["split", "normalize", "predict"], "would feed itself"), (["grid", "folds"], "cuts through")],
)
def test_what_cannot_be_collapsed_is_told_why(names, reason):
    with pytest.raises(NodeError, match=reason):
        collapse(search_loop(), Selection.of(*names), "part")


def test_a_refusal_changes_nothing(iris):
    iris.click("read")
    iris.click("normalize", SHIFT)
    iris.press("Ctrl+G")
    assert "'split'" in iris.editor.notices.texts["component"]
    assert not iris.editor.document.modified


def test_working_inside_a_component(collapsed):
    user, entry = collapsed, collapsed.workflow.nodes["component"]
    assert entry.settings == {"penalty": "${penalty}"}
    assert user.inputs("component") == {"train": "split.train", "test": "split.test"}
    assert score(user) == run_plan(make_plan(read_workflow(Path("iris_svm.yaml"))))["score"].metrics
    user.double_click("component")
    assert user.editor.breadcrumb.isVisible()
    user.click("learn")
    user.window.bench.refresh()
    assert user.status("learn").light is Light.DONE
    assert user.window.bench.settings.page.title.text() == "SVM Learner"
    assert user.window.bench.outputs.tabs.tabText(0) == "Model"
    user.click("train")
    user.enter("rows", after="Shift+F2")
    assert user.inputs("component")["rows"] == "split.train"
    set_penalty(user, -1)
    user.press("Ctrl+Up")
    status = user.status("component")
    assert (status.light, status.tone) == (Light.NOT_CONFIGURED, Tone.ERROR)
    assert status.detail.startswith("'learn': ")
    user.press("Ctrl+Z")
    assert user.editor.document.scope == "component"
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert user.editor.document.scope == ""
    assert not user.editor.document.modified


def test_a_default_that_the_component_overrides_is_pointed_out(collapsed):
    collapsed.double_click("component")
    collapsed.window.bench.settings.edited.emit(
        lambda inner: replace(inner, variables={"penalty": 5}), "Set penalty"
    )
    assert "only the default of 'penalty'" in collapsed.editor.notices.texts["component"]


def test_a_component_shows_the_warnings_inside(iris):
    iris.drag("normalize>table", "predict<table")
    iris.click("predict")
    iris.click("score", SHIFT)
    iris.press("Ctrl+G")
    iris.press("Shift+F7")
    iris.wait()
    status = iris.status("component")
    assert (status.light, status.tone) == (Light.DONE, Tone.WARNING)
    assert "'score': " in status.detail


def test_a_component_in_a_file_of_its_own(collapsed, tmp_path):
    user, file = collapsed, tmp_path / "data" / "fit.yaml"
    first = score(user)
    with user.answering(file):
        user.window.menus.actions["save_component"].trigger()
    assert user.workflow.nodes["component"].workflow == "data/fit.yaml"
    assert read_workflow(file).variables == {"penalty": 1.0}
    assert score(user) == first

    user.double_click("component")
    user.click("learn")
    user.press("Del")
    assert "fit.yaml" in user.editor.notices.texts["component"]
    file.write_text(file.read_text().replace("sigma: 0.5", "sigma: 0.25"))
    user.qtbot.waitUntil(lambda: user.status("learn").light is Light.READY)
    assert user.editor.document.shown.nodes["learn"].settings["kernel"]["sigma"] == 0.25
    user.click_button("Embed a Copy")
    assert user.editor.document.outside_file is None

    user.press("Ctrl+Up")
    user.drop_file(file, (280, 320))
    assert list(user.editor.scene.diagram.ports["fit"].inputs) == ["train", "test"]
    for name in ("component", "fit"):
        user.click(name)
        user.press("Ctrl+Shift+G")
    assert user.inputs("predict_2") == {"model": "learn_2", "table": "normalize_test_2"}
    assert user.workflow.nodes["learn_2"].settings["overlap_penalty"] == "${penalty_2}"
