import threading
from importlib.metadata import EntryPoint

import pandas as pd
import pytest

import kernelflow
from kernelflow import registry
from kernelflow.caching.cache import Cache
from kernelflow.caching.product import Product
from kernelflow.extend import TABLE, Node, NodeInfo, Port, Table
from kernelflow.planning.planner import make_plan
from kernelflow.running.events import Finished, Started
from kernelflow.running.runner import run_plan
from kernelflow.workflow_file import parse_workflow, read_workflow
from tests.support import IRIS_WORKFLOW, edited_iris

ACTIONS = {}


class Source(Node):
    """Does what the test has put under its name."""

    info = NodeInfo("Source")
    outputs = {"table": Port(TABLE, "One row.")}
    action: str = ""

    def execute(self, context, **inputs):
        ACTIONS.get(self.action, lambda _: None)(context)
        return {"table": Table(pd.DataFrame({"x": [1]}))}


class Relay(Source):
    inputs = {"table": Port(TABLE, "Ignored.")}


@pytest.fixture
def run(monkeypatch):
    known = dict(registry._entry_points())
    for name in ("Source", "Relay"):
        known[name.lower()] = EntryPoint(name.lower(), f"{__name__}:{name}", registry.NODE_GROUP)
    monkeypatch.setattr(registry, "_entry_points", lambda: known)
    branches = parse_workflow("""
        nodes:
          a: {type: source, settings: {action: a}}
          after_a: {type: relay, inputs: {table: a}}
          last: {type: relay, inputs: {table: after_a}}
          b: {type: source, settings: {action: b}}
    """)
    yield lambda **options: run_plan(make_plan(branches), **options)
    ACTIONS.clear()


def states(result):
    return {node_id: node.state for node_id, node in result.items()}


def executed_by(workflow, cache, overrides=None):
    events = []
    assert run_plan(make_plan(workflow, overrides), cache=cache, listener=events.append).ok
    return {event.step.id for event in events if isinstance(event, Started)}


def test_independent_branches_run_at_the_same_time(run):
    meeting = threading.Barrier(2, timeout=20)
    ACTIONS.update(a=lambda _: meeting.wait(), b=lambda _: meeting.wait())
    assert run().ok


def test_a_failure_stops_only_its_descendants(run):
    ACTIONS["a"] = lambda context: (context.warn("Odd."), 1 / 0)
    events = []
    result = run(listener=events.append)
    assert states(result) == {
        "a": "failed",
        "after_a": "skipped",
        "last": "skipped",
        "b": "executed",
    }
    assert not result.ok
    assert result["a"].warnings == ["Odd."]
    assert "because 'a' failed" in result["last"].error
    assert sorted(e.step.id for e in events if isinstance(e, Finished)) == sorted(result)
    with pytest.raises(kernelflow.NodeError, match="node 'a': Unexpected ZeroDivisionError"):
        _ = result["a"].outputs


def test_cancel_stops_a_node_at_its_next_report(run):
    cancel, cache, reached = threading.Event(), Cache(), []
    ACTIONS["a"] = lambda context: (cancel.set(), context.progress(0.5), reached.append(True))
    result = run(cancel=cancel, cache=cache, targets=["last"])
    assert states(result) == dict.fromkeys(["a", "after_a", "last"], "cancelled")
    assert not reached


def test_cancel_does_not_wait_for_a_node_that_never_reports(run):
    cancel, release = threading.Event(), threading.Event()
    ACTIONS["a"] = lambda _: (cancel.set(), release.wait(60))
    assert run(cancel=cancel)["a"].state == "cancelled"
    release.set()


def test_a_change_reruns_just_what_depends_on_it():
    iris, cache = read_workflow(IRIS_WORKFLOW), Cache()
    assert executed_by(iris, cache) == set(iris.nodes)
    assert executed_by(iris, cache, {"penalty": 10}) == {"learn", "predict", "score"}
    assert executed_by(iris, cache) == set()
    assert executed_by(iris, cache, {"learn.overlap_penalty": 1, "learn.tolerance": 1e-3}) == set()


def test_a_changed_file_is_read_again_and_a_touched_one_is_not(examples):
    iris, cache = read_workflow(examples / "iris_svm.yaml"), Cache()
    file = examples / "data" / "iris.csv"
    executed_by(iris, cache)
    file.touch()
    assert executed_by(iris, cache) == set()
    file.write_text(file.read_text().replace("5.1", "5.2"))
    assert executed_by(iris, cache) == set(iris.nodes)


def test_a_file_that_changes_after_planning_leaves_no_stale_result(examples):
    plan, cache = make_plan(read_workflow(examples / "iris_svm.yaml")), Cache()
    (examples / "data" / "iris.csv").write_text("a,species\n1,x\n")
    assert "changed during the run" in run_plan(plan, cache=cache)["read"].error
    assert cache.get(plan.steps["read"].key) is None


def test_writers_always_run(examples):
    writer = "  write: {type: csv_writer, inputs: {table: read}, settings: {path: out.csv}}\n"
    workflow, cache = (
        read_workflow(edited_iris(examples, ("  score:", writer + "  score:"))),
        Cache(),
    )
    executed_by(workflow, cache)
    assert executed_by(workflow, cache) == {"write"}


def test_the_cache_drops_the_longest_unused_but_nothing_pinned():
    product = Product({"table": Table(pd.DataFrame({"x": range(100_000)}))}, {}, (), 0)
    cache = Cache(budget=int(3.5 * product.nbytes))
    cache.pin(["a"])
    for key in "abc":
        cache.put(key, product)
    cache.get("b")
    cache.put("d", product)
    assert [key for key in "abcd" if cache.get(key)] == ["a", "b", "d"]


def test_a_callers_changes_reach_no_later_run():
    workflow = kernelflow.load(IRIS_WORKFLOW)
    frame = workflow.run(only="read")["read"].outputs["table"].to_pandas()
    frame.iloc[:, 0] = 0.0
    again = workflow.run(only=["read"])
    assert list(again) == ["read"]
    assert again["read"].outputs["table"].to_pandas().iloc[0, 0] == 5.1
