"""The regions of loops, and flow variables."""

import threading
from dataclasses import replace

from kernelflow.diagram.grid import ABOVE, BELOW, HALF_WIDTH
from kernelflow.diagram.layout import arrange
from kernelflow.diagram.regions import boxes_of, regions_of
from kernelflow.diagram.wires import Diagram
from kernelflow.editing import edits
from kernelflow.planning.planner import make_plan
from kernelflow.workflow.definition import Link, NodeEntry
from kernelflow.workflow_file import parse_workflow
from kernelflow_gui.canvas.loop_items import Control
from kernelflow_gui.document.status import Light
from kernelflow_gui.editing.clipboard import excerpt, merge
from kernelflow_gui.editing.selection import Selection
from kernelflow_nodes.learn.svm.svm_learner import SvmLearner
from tests.gui.user import search_loop


def covered_outsiders(workflow, at):
    return {
        name
        for region, box in boxes_of(regions_of(Diagram(workflow)), at).items()
        for name, (x, y) in at.items()
        if name not in region.members
        and box.left - HALF_WIDTH < x < box.right + HALF_WIDTH
        and box.top - BELOW < y < box.bottom + ABOVE
    }


def heading(user, start):
    return next(i.heading for r, i in user.editor.scene.loops.regions.items() if r.start == start)


def control(user, start, which):
    item = heading(user, start)
    centre = item.pos() + item.controls[which].center()
    return centre.x(), centre.y()


def test_the_layout_keeps_others_out_of_regions_and_follows_variables():
    workflow = search_loop()
    for source in ("grid", "folds", "normalize_fold", "pool", "split"):
        branch = NodeEntry("statistics", inputs={"table": Link(source)})
        workflow = edits.put_node(workflow, f"after_{source}", branch)
    at = arrange(workflow)
    titles = [(region.start, region.title) for region in regions_of(Diagram(workflow))]
    assert titles == [("folds", "Cross-validation"), ("grid", "Parameter search")]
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
    workflow = search_loop()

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
