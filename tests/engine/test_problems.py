"""Each mistake gets one message, with its file, line and node."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kernelflow
from kernelflow.planning.planner import make_plan
from kernelflow.workflow.format import to_data
from kernelflow.workflow_file import parse_workflow, workflow_text
from kernelflow.yaml_text.patching import same
from kernelflow.yaml_text.reading import read_yaml
from kernelflow.yaml_text.writing import write_yaml
from tests.support import IRIS_WORKFLOW, edited_iris

MISTAKES = [
    ("type: svm_learner", "type: svm_lerner", "learn", "Did you mean 'svm_learner'?"),
    ("overlap_penalty:", "overlap_penality:", "learn", "Did you mean 'overlap_penalty'?"),
    ("sigma: 0.5", "sigm: 0.5", "learn", "Unknown setting 'kernel.sigm'. Did you mean 'sigma'?"),
    ("type: rbf", "type: rfb", "learn", "Unknown kernel 'rfb'. Did you mean 'rbf'?"),
    ("sigma: 0.5", "sigma: 0.5, gamma: 2", "learn", "Give 'sigma' or 'gamma', not both."),
    ("${penalty}", "-1", "learn", "'overlap_penalty' must be more than 0, not -1."),
    ("${penalty}", ".nan", "learn", "'overlap_penalty' must be more than 0, not .nan."),
    ("${penalty}", "0,5", "learn", "'overlap_penalty' must be a number, not '0,5'. Write it like"),
    ("sigma: 0.5", "sigma: 0,5", "learn", "Write 'sigma' with a decimal point: 0.5."),
    ("data/iris.csv", r'"data\train.csv"', "read", "Write the path with / or in 'single quotes'."),
    ("data/iris.csv", "data", "read", "It is a folder, not a file."),
    ("${penalty}", "true", "learn", "must be a number, not 'true'."),
    ("${penalty}", "${penality}", "learn", "Unknown variable 'penality'. Did you mean 'penalty'?"),
    ("target: species", "target: Specis", "learn", "no column 'Specis'. Did you mean 'species'?"),
    ("target: species", "features: [species]", "learn", "of type text, but number is needed"),
    ("target: species", "class_weights: even", "learn", "must be balanced, or positive numbers"),
    ("one_vs_rest", "one_vs_all", "learn", "'multiclass' cannot be 'one_vs_all'. Did you mean"),
    ("fraction: 0.7", "fraction: 70", "split", "'fraction' must be at most 1, not 70."),
    ("fraction: 0.7", "fraction: 0.7, rows: 9", "split", "Give 'fraction' or 'rows', not both."),
    ("seed: 42", "seed: 4.5", "split", "'seed' must be a whole number, not 4.5."),
    ("split.train", "split.trian", "normalize", "no output 'trian'. Did you mean 'train'?"),
    ("split.train", "spilt.train", "normalize", "no node 'spilt'. Did you mean 'split'?"),
    ("{table: predict}", "{tabel: predict}", "score", "no input 'tabel'. Did you mean 'table'?"),
    ("{table: predict}", "{}", "score", "Input 'table' is not connected."),
    ("{table: predict}", "predict", "score", "'inputs' must be 'input: node'"),
    ("normalize.model", "normalize", "normalize_test", "Did you mean 'normalize.model'?"),
    ("model: learn", "model: normalize.model", "predict", "gives a normalizer model"),
    (
        "settings: {path",
        "setings: {path",
        "read",
        "Unknown key 'setings'. Did you mean 'settings'?",
    ),
    ("{path: data/iris.csv}", "{}", "read", "Set 'path'."),
    ("{path:", "{pth:", "read", "Did you mean 'path'?"),
    ("data/iris.csv", "data/irsi.csv", "read", "does not exist. Did you mean 'iris.csv'?"),
    ("{table: read}", "{table: predict}", "split", "cycle: split → "),
    ("variables:", "position: 1\nvariables:", None, "Unknown key 'position'."),
]


@pytest.mark.parametrize(("old", "new", "node", "words"), MISTAKES, ids=[m[1] for m in MISTAKES])
def test_a_mistake_gets_one_message_with_file_line_and_node(examples, old, new, node, words):
    text = (examples / "iris_svm.yaml").read_text()
    line = text[: text.index(old)].count("\n") + 1
    path = edited_iris(examples, (old, new))
    (problem,) = kernelflow.load(path).validate()
    assert words in problem.message
    assert (problem.file, problem.line, problem.node) == (path, line, node)
    assert str(problem).startswith(f"{path}:{line}: " + (f"node '{node}': " if node else ""))


def test_a_setting_that_is_not_written_is_reported_at_its_node(examples):
    path = edited_iris(examples, ("{table: predict}", "{table: read}"))
    (problem,) = kernelflow.load(path).validate()
    assert "The table has no predictions." in problem.message
    assert path.read_text().splitlines()[problem.line - 1] == "  score:"


def test_all_independent_mistakes_are_reported_together(examples):
    path = edited_iris(examples, ("min_max", "minimax"), ("sigma", "width"), ("scorer", "scor"))
    with pytest.raises(kernelflow.WorkflowError) as caught:
        kernelflow.load(path).run()
    assert [problem.node for problem in caught.value.problems] == ["normalize", "learn", "score"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"a,b\n1,2\n", "not a workflow"),
        (b"format: 2\nnodes: {}", "Upgrade Kernelflow"),
        (b"nodes:\n  - type: scorer", "give each node an id"),
        (b"nodes:\n  read: csv_reader", "A node is a mapping"),
        (b"PK\x03\x04\x00\x00\xff\xfe\x00", "not a text file"),
    ],
)
def test_a_file_that_is_no_workflow_is_refused(tmp_path, content, words):
    (tmp_path / "w.yaml").write_bytes(content)
    with pytest.raises(kernelflow.WorkflowError, match=words):
        kernelflow.load(tmp_path / "w.yaml")


def test_keywords_may_be_typed_in_any_case(examples):
    spellings = [("min_max", "Min-Max"), ("type: rbf", "type: RBF"), ("svm_learner", "SVM Learner")]
    assert (
        kernelflow.load(edited_iris(examples, *spellings)).run()["score"].metrics["correct"] == 42
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("{path: data/../data/iris.csv}", "iris.csv is read by 'read'"),
        ("{path: iris_svm.yaml}", "is the workflow itself"),
        ("{path: data/iris.csv, overwrite_input: true}", None),
    ],
)
def test_a_writer_does_not_overwrite_an_input_unasked(examples, settings, words):
    writer = f"  write: {{type: csv_writer, inputs: {{table: read}}, settings: {settings}}}\n"
    problems = kernelflow.load(edited_iris(examples, ("  score:", writer + "  score:"))).validate()
    assert [words in problem.message for problem in problems] == ([True] if words else [])


PARTS = ["type", "inputs", "settings", "workflow", "nodes", "kernel", "parts", "path", "table", "0"]
WORDS = [
    "component",
    "placeholder",
    "svm_learner",
    "x_partitioner",
    "sum",
    "read",
    "split.",
    "${x}",
]
WORDS += ["${score.rows}", "iris_svm.yaml", "", "\0", "/"]
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(PARTS), inner),
    max_leaves=4,
)


def slots(value):
    """Every place in nested mappings where something stands, or could."""
    for key in dict.fromkeys([*value, "settings", "workflow"]):
        yield value, key
        if isinstance(value.get(key), dict):
            yield from slots(value[key])


@settings(max_examples=300)
@given(st.data())
def test_any_value_in_any_place_is_a_problem_or_a_plan_and_saves_whole(data):
    written = read_yaml(IRIS_WORKFLOW.read_text())
    for _ in range(2):
        mapping, key = data.draw(st.sampled_from(list(slots(written))))
        mapping[key] = data.draw(values)
    text = write_yaml(written, lambda _: True)
    try:
        workflow = parse_workflow(text, IRIS_WORKFLOW)
    except kernelflow.WorkflowError as error:
        problems = error.problems
    else:
        problems = make_plan(workflow).problems
        renamed = replace(workflow, description="Changed")
        assert same(to_data(parse_workflow(workflow_text(renamed))), to_data(renamed))
    assert all(problem.line and "Unexpected" not in problem.message for problem in problems)
