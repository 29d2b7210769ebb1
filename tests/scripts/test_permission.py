"""No script runs unless it is allowed, wherever it is written."""

import json

import pytest

import kernelflow
from kernelflow.planning.planner import make_plan
from kernelflow.running.runner import run_plan
from kernelflow.workflow_file import read_workflow
from tests.scripts.scripting import LEAVES_A_MARK, node, script, write
from tests.support import command

INSIDE = {
    "nodes": {
        "rows": {"type": "component_input"},
        "own": script(LEAVES_A_MARK, "rows"),
        "result": {"type": "component_output", "inputs": {"value": "own"}},
    }
}
PLACES = {
    "own": {"own": script(LEAVES_A_MARK)},
    "box/own": {"box": {"type": "component", "workflow": INSIDE, "inputs": {"rows": "read"}}},
    "filed/own": {
        "filed": {"type": "component", "workflow": "parts/c.yaml", "inputs": {"rows": "read"}}
    },
    "looped": {
        "folds": node("x_partitioner", {"table": "read"}, folds=2),
        "looped": script(LEAVES_A_MARK, "folds.test"),
        "pool": node("x_aggregator", {"table": "looped"}),
    },
}


@pytest.fixture(autouse=True)
def nothing_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "c.yaml").write_text(json.dumps(INSIDE))
    yield
    assert not list(tmp_path.rglob("mark"))


@pytest.mark.parametrize("name", PLACES)
def test_python_and_the_runner_itself_refuse(tmp_path, name, executions):
    path = write(tmp_path, **PLACES[name])
    workflow = kernelflow.load(path)
    assert workflow.validate() == []
    with pytest.raises(kernelflow.WorkflowError, match=rf"node '{name}'.*allow_scripts=True"):
        workflow.run()
    assert not executions
    assert workflow.run(only="read").ok
    plan = make_plan(read_workflow(path))
    assert plan.steps[name].node.preview() is None
    assert plan.folder_of(name) == tmp_path / ("parts" if name == "filed/own" else "")
    assert "not been allowed" in run_plan(plan.allowing(["other code"]))[name].error


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "--json"],
        ["run", "--set", "own.code=open('mark', 'w')"],
        ["inspect", "own"],
        ["report", "-o", "r.html"],
    ],
)
def test_each_command_refuses_with_the_node_and_the_cure(tmp_path, arguments):
    done = command(arguments[0], write(tmp_path, **PLACES["own"]), *arguments[1:])
    assert done.exit_code == 2
    assert "node 'own'" in done.stderr
    assert "--allow-scripts" in done.stderr


def test_validate_tells_of_the_flag(tmp_path):
    done = command("validate", write(tmp_path, **PLACES["own"]))
    assert done.exit_code == 0
    assert "needs --allow-scripts, for the code of 'own'" in done.stdout


def test_no_variable_and_no_search_can_bring_other_code(tmp_path):
    path = write(tmp_path, variables={"x": LEAVES_A_MARK}, own=script("'${x}'"))
    assert make_plan(read_workflow(path)).scripts() == {"own": "'${x}'"}

    def problems(name, looping):
        ranges = {name: [LEAVES_A_MARK]}
        nodes = {
            "own": script("output = table", "grid" if looping else "read"),
            "learn": node("svm_learner", {"table": "own"}),
        }
        if looping:
            nodes |= {
                "grid": node("parameter_search_start", {"table": "read"}, ranges=ranges),
                "predict": node("predictor", {"model": "learn", "table": "own"}),
                "score": node("scorer", {"table": "predict"}),
                "end": node("parameter_search_end", {"scores": "score.statistics"}),
            }
        else:
            nodes["tune"] = node("tuner", {"model": "learn", "table": "own"}, ranges=ranges)
        return " ".join(one.message for one in kernelflow.load(write(tmp_path, **nodes)).validate())

    assert "cannot vary a script's code" in problems("own.code", looping=True)
    assert "not in the model's chain" in problems("own.code", looping=False)
    assert problems("own.variables.way", looping=True) == ""
