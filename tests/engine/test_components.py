import textwrap

import pytest

import kernelflow
from kernelflow.editing import edits
from kernelflow.workflow_file import parse_workflow, workflow_text
from tests.support import load_yaml, run_yaml

CLASSIFY = """\
name: Normalize and classify
variables: {penalty: 1, sigma: 0.5}
nodes:
  train: {type: component_input}
  test: {type: component_input}
  normalize: {type: normalizer, inputs: {table: train}}
  apply: {type: normalizer_apply, inputs: {model: normalize.model, table: test}}
  learn:
    type: svm_learner
    inputs: {table: normalize}
    settings:
      overlap_penalty: ${penalty}
      kernel: {sigma: "${sigma}"}
      multiclass: one_vs_rest
  predict: {type: predictor, inputs: {model: learn, table: apply}}
  predictions: {type: component_output, inputs: {value: predict}}
  model: {type: component_output, inputs: {value: learn}}
"""
OUTER = """\
format: 1
variables: {width: 0.5}
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv}}
  split: {type: partitioner, inputs: {table: read}, settings: {sampling: stratified}}
  score: {type: scorer, inputs: {table: classify.predictions}}
  classify:
    type: component
    inputs: {train: split.train, test: split.test}
    settings: {sigma: "${width}"}
    workflow: parts/classify.yaml
"""
INLINE = OUTER.replace(" parts/classify.yaml\n", "\n" + textwrap.indent(CLASSIFY, " " * 6))


@pytest.fixture
def folder(examples):
    (examples / "parts").mkdir()
    (examples / "parts" / "classify.yaml").write_text(CLASSIFY)
    return examples


@pytest.mark.parametrize("text", [OUTER, INLINE], ids=["in a file", "inline"])
def test_a_component_gives_what_its_nodes_would(folder, text):
    result = run_yaml(folder, text)
    plain = kernelflow.load(folder / "iris_svm.yaml").run()
    assert (result["score"].metrics, result["score"].warnings) == (plain["score"].metrics, [])
    assert result["classify/learn"].metrics == plain["learn"].metrics | {"target": "species"}


@pytest.mark.parametrize("name", ["width", "classify.sigma", "classify/learn.kernel.sigma"])
def test_its_variables_are_its_settings(folder, name):
    model = run_yaml(folder, OUTER, {name: 2})["classify"].outputs["model"]
    assert model.machines.kernel.gamma == 1 / 8


def test_a_changed_component_file_is_used(folder):
    workflow = load_yaml(folder, OUTER)
    before = workflow.run()["classify/learn"].metrics
    (folder / "parts" / "classify.yaml").write_text(CLASSIFY.replace("penalty: 1", "penalty: 90"))
    assert workflow.run()["classify/learn"].metrics != before


def test_a_path_is_relative_to_the_file_that_it_is_written_in(folder):
    (folder / "parts" / "load.yaml").write_text(
        "variables: {file: ../data/spam.csv}\nnodes:\n"
        "  read: {type: csv_reader, settings: {path: '${file}'}}\n"
        "  table: {type: component_output, inputs: {value: read}}\n"
    )
    result = run_yaml(
        folder,
        """
        nodes:
          own: {type: component, workflow: parts/load.yaml}
          given: {type: component, workflow: parts/load.yaml, settings: {file: data/iris.csv}}
        """,
    )
    assert [len(result[name].outputs["table"]) for name in ("own", "given")] == [4601, 150]


def test_leakage_is_seen_through_a_component(folder):
    result = run_yaml(folder, OUTER.replace("split.test", "split.train"))
    assert "'classify/learn' saw 105" in result["score"].warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "node", "words"),
    [
        ("{sigma: ", "{sigm: ", "classify", "Unknown setting 'sigm'. Did you mean 'sigma'?"),
        (", test: split.test", "", "classify", "Input 'test' is not connected. Connect a table"),
        ("test: split.test", "test: split.tset", "classify", "Did you mean 'test'?"),
        ("classify.predictions", "classify.model", "score", "gives a learner's model"),
        ("parts/classify", "parts/gone", "classify", "Cannot open the component"),
        ("parts/classify", "w", "classify", "w.yaml would include itself"),
        ("    workflow: parts/classify.yaml", "", "classify", "A component needs 'workflow'"),
        ("test: split.test", "test: classify.predictions", "classify/test", "form a cycle"),
    ],
)
def test_a_mistake_around_a_component_gets_a_message(folder, old, new, node, words):
    problems = load_yaml(folder, OUTER.replace(old, new)).validate()
    assert [words in problem.message for problem in problems] == [True]
    assert problems[0].node.startswith(node.partition("/")[0])


@pytest.mark.parametrize("text", [OUTER, INLINE], ids=["in a file", "inline"])
def test_a_mistake_inside_is_placed_in_the_file_that_has_it(folder, text):
    (problem,) = load_yaml(folder, text).validate({"classify.penalty": -1})
    assert problem.node == "classify/learn"
    assert "${penalty}" in problem.file.read_text().splitlines()[problem.line - 1]


def test_a_component_cannot_run_by_itself(folder):
    with pytest.raises(kernelflow.WorkflowError, match="This workflow is a component"):
        kernelflow.load(folder / "parts" / "classify.yaml").run()


def test_an_edit_inside_an_inline_component_changes_one_line():
    outer = parse_workflow(INLINE)
    inner = edits.set_setting(
        outer.nodes["classify"].workflow, "learn", ["multiclass"], "one_vs_one"
    )
    changed = edits.change_node(outer, "classify", workflow=inner)
    assert workflow_text(changed) == INLINE.replace("one_vs_rest", "one_vs_one")
