"""Tune…, the regions of loops, and flow variables."""

import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from PyQt6.QtCore import QTimer
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QPushButton

from kernelflow.diagram.grid import ABOVE, BELOW, HALF_WIDTH
from kernelflow.diagram.layout import arrange, positions_of
from kernelflow.diagram.regions import boxes_of, regions_of
from kernelflow.diagram.wires import Diagram, Flow
from kernelflow.planning.planner import make_plan
from kernelflow.running.runner import run_plan
from kernelflow.settings.tunables import tunables
from kernelflow.workflow import edits
from kernelflow.workflow.definition import Link, NodeEntry
from kernelflow.workflow.examples import examples_folder
from kernelflow.workflow_file import parse_workflow, read_workflow
from kernelflow_gui.canvas.loop_items import Control
from kernelflow_gui.document.status import Light
from kernelflow_gui.editing.clipboard import excerpt, merge
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.editing.tuning import Tuning, tune
from kernelflow_nodes.learn.svm.svm_learner import SvmLearner
from tests.gui.user import LEFT

SMALL = {"overlap_penalty": [0.1, 10], "kernel.gamma": [0.1, 1]}


def example(name):
    return read_workflow(examples_folder() / f"{name}.yaml")


def tuned(workflow, metric="accuracy"):
    spans = {name: {"from": a, "to": b, "steps": 2} for name, (a, b) in SMALL.items()}
    return tune(workflow, "learn", Tuning(spans, metric, folds=2))


def penguins_with_a_split():
    workflow = edits.remove_nodes(example("penguins"), ["pool"])
    workflow = edits.change_node(workflow, "folds", type="partitioner", settings={})
    return edits.connect(workflow, Link("predict"), "score", "table")


def covered_outsiders(workflow, at):
    return {
        name
        for region, box in boxes_of(regions_of(Diagram(workflow)), at).items()
        for name, (x, y) in at.items()
        if name not in region.members
        and box.left - HALF_WIDTH < x < box.right + HALF_WIDTH
        and box.top - BELOW < y < box.bottom + ABOVE
    }


@contextmanager
def in_the_dialog(user, act):
    def work():
        dialog = QApplication.activeModalWidget()
        try:
            act(dialog)
        finally:
            if dialog.isVisible():
                dialog.reject()

    QTimer.singleShot(0, work)
    yield
    user.activate()


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text + "\t")


def press(dialog, text):
    QTest.mouseClick(next(b for b in dialog.findChildren(QPushButton) if b.text() == text), LEFT)


def heading(user, start):
    return next(i.heading for r, i in user.editor.scene.loops.regions.items() if r.start == start)


def control(user, start, which):
    item = heading(user, start)
    centre = item.pos() + item.controls[which].center()
    return centre.x(), centre.y()


@pytest.fixture
def search(iris):
    iris.editor.document.edit(tuned, "Tune")
    iris.view.fit()
    iris.wait()
    return iris


def test_tune_builds_and_runs_the_search_as_one_step(iris):
    before, seen = iris.text, {}

    def fill(dialog):
        seen.update({name: (r.low.text(), r.high.text()) for name, r in dialog.rows.items()})
        type_into(dialog.rows["kernel.gamma"].high, "0")
        seen["error"] = dialog.error.text()
        type_into(dialog.rows["kernel.gamma"].high, "3")
        for one in dialog.rows.values():
            type_into(one.steps, "3")
        type_into(dialog.folds, "3")
        press(dialog, "Build and Execute")

    iris.click("learn")
    with in_the_dialog(iris, fill):
        iris.press("Ctrl+U")
    iris.wait()
    assert seen["overlap_penalty"] == ("0.002", "920.582")
    assert seen["kernel.gamma"] == ("0.003", "18.195")
    assert "above 'From'" in seen["error"]
    assert iris.lights(Light.DONE) == set(iris.workflow.nodes)
    assert iris.editor.execution.product("search").metrics["trials"] == 9
    assert iris.workflow.nodes["folds"].settings["column"] == "species"
    assert iris.editor.execution.product("score").metrics["accuracy"] > 0.9
    assert iris.editor.scene.loops.flows.keys() == {Flow("search", "learn")}
    iris.press("Ctrl+U")
    assert "being tuned already" in iris.editor.notices.texts["tune"]
    iris.press("Ctrl+Z")
    assert iris.text == before


def test_a_learner_without_a_target_is_refused(iris):
    iris.click("normalize")
    iris.enter("one-class", after="Ctrl+.")
    iris.wait()
    iris.press("Ctrl+U")
    assert "no target" in iris.editor.notices.texts["tune"]


@pytest.mark.parametrize(
    ("make", "metric"),
    [
        (lambda: example("concrete_svr"), "r2"),
        (penguins_with_a_split, "macro_f1"),
        (lambda: edits.set_setting(example("penguins"), "folds", ["folds"], 2), "accuracy"),
    ],
)
def test_tuning_leaks_nothing_and_covers_nothing(make, metric):
    workflow = tuned(make(), metric)
    results = run_plan(make_plan(workflow))
    assert results.ok
    warnings = [one for result in results.values() for one in result.warnings]
    assert [one for one in warnings if "edge of its range" not in one] == []
    assert results["search"].metrics["metric"] == metric
    assert not covered_outsiders(workflow, positions_of(workflow))
    assert not covered_outsiders(workflow, arrange(workflow))


@pytest.mark.parametrize(
    ("settings", "suggested"),
    [
        ({"kernel": "linear"}, ["overlap_penalty"]),
        ({"kernel": "polynomial"}, ["overlap_penalty", "kernel.power"]),
        ({"nu": 0.2, "kernel": {"type": "rbf", "sigma": 2}}, ["nu", "kernel.gamma"]),
    ],
)
def test_the_suggestions_follow_the_kernel(settings, suggested):
    offered = tunables(SvmLearner.model_validate(settings))
    assert [one.name for one in offered if one.by_default] == suggested


def test_the_layout_keeps_others_out_of_regions_and_follows_variables():
    workflow = example("spam_loops")
    for source in ("grid", "folds", "normalize_fold", "pool", "split"):
        branch = NodeEntry("statistics", inputs={"table": Link(source)})
        workflow = edits.put_node(workflow, f"after_{source}", branch)
    at = arrange(workflow)
    assert [region.start for region in regions_of(Diagram(workflow))] == ["folds", "grid"]
    assert not covered_outsiders(workflow, at)
    assert len(set(at.values())) == len(at)
    assert at["learn"][0] > at["search"][0]


def test_regions_follow_a_drag(search):
    regions = search.editor.scene.loops.regions.values()
    before = [item.box.bottom for item in regions]
    x, y = search.editor.document.positions["normalize_fold_test"]
    with search.dragging((x, y), (x, y + 60)):
        assert [item.box.bottom - 60 for item in regions] == before


def test_a_heading_drags_its_loop_and_escape_puts_it_back(search):
    def ends():
        links = search.editor.scene.links.values()
        return [link.mapToScene(link.path().currentPosition()) for link in links]

    before, (x, y) = ends(), control(search, "folds", Control.TITLE)
    with search.dragging((x, y), (x, y - 100)):
        during = ends()
        search.press("Esc")
    assert ends() == before != during
    search.drag((x, y), (x, y - 100))
    assert ends() == during


def test_the_heading_steps_through_folds_and_trials(search):
    def rows():
        return set(search.editor.execution.product("folds").outputs["test"].row_ids)

    search.press("Shift+F7")
    search.wait()
    assert heading(search, "folds").look.shown == "Fold 2 of 2"
    assert heading(search, "grid").look.shown.endswith("of 4, the best")
    last, best = rows(), search.editor.execution.product("learn_fold").metrics
    search.click(control(search, "folds", Control.PREVIOUS))
    search.wait()
    assert heading(search, "folds").look.shown == "Fold 1 of 2"
    assert rows().isdisjoint(last)
    search.click(control(search, "folds", Control.NEXT))
    search.press("]")
    search.wait()
    assert rows() == last
    assert search.editor.execution.product("learn_fold").metrics != best
    assert search.lights(Light.DONE) == set(search.workflow.nodes)


def test_a_loop_shows_progress_and_is_cancelled_whole(search, monkeypatch):
    def endless(self, context, table):
        while True:
            context.progress(0.5)
            threading.Event().wait(0.005)

    monkeypatch.setattr(SvmLearner, "execute", endless)
    for cancel in (
        lambda: search.click(control(search, "grid", Control.CANCEL)),
        lambda: (search.click("predict_fold"), search.press("F9")),
    ):
        search.press("Shift+F7")
        search.qtbot.waitUntil(lambda: heading(search, "grid").look.progress is not None)
        search.click("learn_fold")
        search.window.bench.refresh()
        assert not search.window.bench.outputs.page.execute_button.isVisible()
        cancel()
        search.wait()
        assert {"grid", "pool", "search", "learn"} <= search.lights(Light.READY)


def test_a_new_loop_leads_to_its_end(iris):
    iris.click("read")
    iris.enter("x-partitioner", after="Ctrl+.")
    assert "X-Aggregator" in iris.message
    iris.click(control(iris, "x_partitioner", Control.FINISH))
    assert [region.end for region in iris.editor.scene.loops.regions] == ["x_aggregator"]


def test_references_follow_a_new_id(search):
    for old, new in (("learn_fold", "svm"), ("search", "best")):
        search.click(old)
        search.enter(new, after="Shift+F2")
    search.wait()
    assert search.workflow.nodes["learn"].settings["overlap_penalty"] == (
        "${best.svm.overlap_penalty}"
    )
    assert search.editor.execution.planner.plan.problems == ()


def test_copies_refer_to_copies_and_otherwise_to_the_originals():
    workflow = example("spam_loops")

    def copied(*names):
        return merge(workflow, excerpt(workflow, Selection.of(*names)), (0, 900)).nodes

    whole = copied(*workflow.nodes)
    assert whole["learn_2"].settings["kernel"]["gamma"] == "${search_2.learn_fold_2.kernel.gamma}"
    assert make_plan(replace(workflow, nodes=whole)).problems == ()
    assert copied("learn", "learn_fold")["learn_2"].settings == workflow.nodes["learn"].settings


def test_a_search_follows_a_variable_that_is_renamed():
    workflow = parse_workflow(
        """
        variables: {c: 1}
        nodes:
          grid: {type: parameter_search_start, settings: {ranges: {c: [1, 2]}}}
          search: {type: parameter_search_end}
          learn: {type: svm_learner, settings: {overlap_penalty: "${search.c}"}}
        """
    )
    nodes = edits.rename_variable(workflow, "c", "cost").nodes
    assert nodes["grid"].settings == {"ranges": {"cost": [1, 2]}}
    assert nodes["learn"].settings == {"overlap_penalty": "${search.cost}"}
