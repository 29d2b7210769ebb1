import difflib
import json
import math
from dataclasses import replace

import pytest
import yaml

from kernelflow.editing import edits
from kernelflow.planning.planner import make_plan
from kernelflow.workflow.definition import Annotation, Link, NodeEntry, Workflow
from kernelflow.workflow_file import parse_workflow, read_workflow, workflow_text, write_workflow
from kernelflow.yaml_text.reading import read_yaml
from tests.support import IRIS_WORKFLOW, WORKFLOWS

COMMENTED = """\
# My first workflow
format: 1
nodes:
    # The data
    read:
        type: csv_reader   # detects the rest
        settings: {path: "iris.csv"}  # from the course

    learn:
        inputs: {table: read}
        type: svm_learner
        settings:
            overlap_penalty: 1e1  # tuned
            # kernel: linear
# The end
"""


def changed_lines(before, after):
    lines = difflib.ndiff(workflow_text(before).splitlines(), workflow_text(after).splitlines())
    return [line for line in lines if line[0] in "+-"]


@pytest.mark.parametrize("path", sorted(WORKFLOWS.rglob("*.yaml")), ids=lambda path: path.name)
def test_an_unchanged_workflow_saves_byte_for_byte(path, tmp_path):
    write_workflow(read_workflow(path), tmp_path / "copy.yaml")
    assert (tmp_path / "copy.yaml").read_bytes() == path.read_bytes()


def test_one_changed_setting_is_one_changed_line():
    iris = read_workflow(IRIS_WORKFLOW)
    changed = edits.set_setting(iris, "learn", ["kernel", "gamma"], read_yaml("1e-5"))
    assert changed_lines(iris, changed) == [
        "-       kernel: {type: rbf, sigma: 0.5}",
        "+       kernel: {type: rbf, gamma: 1e-5}",
    ]


def test_comments_order_and_indentation_survive_edits():
    workflow = parse_workflow(COMMENTED)
    workflow = edits.set_setting(workflow, "learn", ["overlap_penalty"], 5)
    workflow = edits.change_node(workflow, "read", position=(0, 40))
    expected = COMMENTED.replace("1e1", "5").replace(
        "course\n", "course\n        position: [0, 40]\n"
    )
    assert workflow_text(workflow) == expected


def test_a_new_workflow_has_a_line_for_each_setting():
    entry = NodeEntry(
        "svm_learner",
        inputs={"table": Link("split", "train")},
        settings={"overlap_penalty": "${c}", "kernel": {"type": "linear"}},
        position=(10, 20),
    )
    workflow = Workflow("no", variables={"c": 1}, nodes={"learn": entry})
    assert workflow_text(replace(workflow, annotations=(Annotation("a\nb"),))) == (
        "format: 1\nname: 'no'\nvariables:\n  c: 1\nnodes:\n  learn:\n    type: svm_learner\n"
        "    inputs: {table: split.train}\n    settings:\n      overlap_penalty: ${c}\n"
        "      kernel: {type: linear}\n    position: [10, 20]\nannotations:\n"
        "  - text: |-\n      a\n      b\n    position: [0, 0]\n    size: [240, 100]\n"
    )


def test_a_faulty_workflow_opens_and_saves_whole():
    text = (
        "format: 1\nauthor: me\nnodes:\n  a: {type: new_kind, setings: {x: 1}, position: up}\n"
        "  b:\n    type: scorer\n    inputs: {tabel: gone.port}\n    settings: {}\n"
    )
    renamed = replace(parse_workflow(text), name="Kept")
    assert yaml.safe_load(workflow_text(renamed)) == yaml.safe_load(text) | {"name": "Kept"}


def test_a_change_behind_an_anchor_does_not_reach_its_aliases():
    text = "nodes:\n  a:\n    settings: &s\n      seed: 1\n  b:\n    settings: *s\n"
    changed = edits.set_setting(parse_workflow(text), "a", ["seed"], 2)
    nodes = parse_workflow(workflow_text(changed)).nodes
    assert (nodes["a"].settings, nodes["b"].settings) == ({"seed": 2}, {"seed": 1})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows_editors_open_and_keep_their_line_ends(encoding, tmp_path):
    path = tmp_path / "w.yaml"
    path.write_bytes("format: 1\r\nname: Größe der Blüten\r\n".encode(encoding))
    write_workflow(replace(read_workflow(path), description="x"), path)
    assert path.read_bytes().decode() == "format: 1\r\nname: Größe der Blüten\r\ndescription: x\r\n"


def test_json_loads_and_stays_json(tmp_path):
    path = tmp_path / "w.json"
    path.write_text(json.dumps(yaml.safe_load(IRIS_WORKFLOW.read_text()), indent="\t"))
    workflow = read_workflow(path)
    assert workflow.nodes == read_workflow(IRIS_WORKFLOW).nodes
    write_workflow(replace(workflow, name="New"), path)
    assert json.loads(path.read_text())["name"] == "New"


def test_json_keeps_infinity_and_text_that_looks_like_it(tmp_path):
    path = tmp_path / "w.json"
    hard = edits.set_setting(read_workflow(IRIS_WORKFLOW), "learn", ["overlap_penalty"], math.inf)
    write_workflow(replace(hard, name="C: Infinity"), path)
    assert json.loads(path.read_text(), parse_constant=pytest.fail)["name"] == "C: Infinity"
    assert make_plan(read_workflow(path)).steps["learn"].node.overlap_penalty == math.inf
