"""An input that takes a list of links, as Test & Score's does."""

import pytest
from PyQt6.QtWidgets import QApplication

from kernelflow.errors import NodeError
from kernelflow.planning.planner import make_plan
from kernelflow.workflow.examples import examples_folder
from kernelflow.workflow_file import parse_workflow, workflow_text
from kernelflow_gui.canvas.hit_testing import tooltip_at
from kernelflow_gui.document.status import Tone
from kernelflow_gui.editing.collapsing import collapse
from kernelflow_gui.editing.expanding import expand
from kernelflow_gui.editing.selection import Selection
from tests.gui.user import SHIFT

THREE = """\
format: 1
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv}, position: [0, 0]}
  a: {type: svm_learner, inputs: {table: read}, position: [140, 0]}
  b: {type: svm_learner, inputs: {table: read}, position: [140, 160]}
  c: {type: kernel_nearest_neighbours, inputs: {table: read}, position: [140, 320]}
  first: {type: test_and_score, inputs: {models: [a, b, c]}, position: [420, 0]}
  second: {type: test_and_score, position: [420, 320]}
"""


@pytest.fixture
def three(user):
    user.open_text(THREE)
    return user


def models(user, node="first"):
    """As they are saved. The file must read back as the workflow that is shown."""
    assert parse_workflow(user.text).nodes == user.workflow.nodes
    return list(user.inputs(node).values())


def test_links_are_added_from_either_end_and_only_once(three):
    assert three.status("second").caption == "Connect a learner's model"
    three.drag("b>model", "second")
    three.drag("second<models", "a")
    three.drag("c>model", "second<models")
    three.drag("b>model", "second")
    assert "models: [b, a, c]" in three.text
    assert three.editor.document.history.count() == 3
    told = tooltip_at(three.editor.scene, three.view.mapToScene(three.at("second<models")))
    assert "any number of links" in told


def test_some_links_are_deleted_and_come_back(three):
    three.click(three.link_into("first", "models", 0))
    three.click(three.link_into("first", "models", 2), SHIFT)
    three.press("Del")
    assert models(three) == ["b"]
    three.press("Ctrl+Z")
    three.click("b")
    three.press("Del")
    assert models(three) == ["a", "c"]
    three.press("Ctrl+Z")
    assert three.text == THREE


def test_the_selected_link_is_picked_up_from_the_port(three):
    three.click(three.link_into("first", "models", 1))
    three.drag("first<models", "second")
    assert (models(three), models(three, "second")) == (["a", "c"], ["b"])
    three.click(three.link_into("first", "models", 0))
    three.drag("first<models", (420, 160))
    assert models(three) == ["c"]


def test_a_node_goes_into_one_link_which_keeps_its_place(three):
    three.drop_from_library("tuner", three.link_into("first", "models", 1))
    assert models(three) == ["a", "tuner", "c"]
    assert three.inputs("tuner") == {"model": "b.model"}
    three.drop_from_library("tuner", three.link_into("a", "table"))
    assert three.inputs("tuner_2") == {}


def test_a_copy_keeps_the_links_within_it_and_a_duplicate_all(three):
    three.click("c")
    three.click("first", SHIFT)
    three.press("Ctrl+C")
    assert "models: [c]" in QApplication.clipboard().text()
    three.press("Ctrl+D")
    assert models(three, "first_2") == ["a", "b", "c_2"]
    three.press("Ctrl+V")
    assert models(three, "first_3") == ["c_3"]


def test_of_a_link_that_is_listed_twice_one_is_deleted(user):
    user.open_text(THREE.replace("[a, b, c]", "[a, b, a.model]"))
    assert user.status("first").tone is Tone.ERROR
    user.click(user.link_into("first", "models"))
    user.press("Del")
    assert models(user) == ["a", "b"]


@pytest.mark.parametrize("names", [["first"], ["b"], ["a", "c"], ["b", "first"], ["t", "c"]])
def test_collapsing_and_expanding_keep_the_list(names):
    text = THREE.replace("[a, b, c]", "[a, b, t, c]").replace(
        "second: {type: test_and_score,", "t: {type: tuner, inputs: {model: c},"
    )
    workflow = parse_workflow(text, examples_folder() / "mine.yaml")
    smaller = collapse(workflow, Selection.of(*names), "part")
    saved = parse_workflow(workflow_text(smaller), workflow.path)
    plan = make_plan(saved)
    assert plan.problems == ()
    chains = plan.steps["part/first" if "first" in names else "first"].chains
    assert [one.model.node.removeprefix("part/") for one in chains] == ["a", "b", "t", "c"]
    assert expand(saved, "part").nodes["first"].inputs == workflow.nodes["first"].inputs
    with pytest.raises(NodeError, match="varies settings of 'c'"):
        collapse(workflow, Selection.of("t"), "part")
