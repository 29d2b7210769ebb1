"""An independent validator accepts our workflows by the schema, and finds the usual slips."""

import json

import pytest
from jsonschema import Draft7Validator

from kernelflow.yaml_text.reading import read_yaml
from tests.support import IRIS_WORKFLOW, ROOT, WORKFLOWS, command

SCHEMA = json.loads((ROOT / "docs" / "workflow.schema.json").read_text(encoding="utf-8"))
FILES = sorted([*WORKFLOWS.rglob("*.yaml"), *(ROOT / "tests" / "nodes").glob("*.yaml")])


def faults(text, schema=SCHEMA):
    return [fault.json_path for fault in Draft7Validator(schema).iter_errors(read_yaml(text))]


def test_it_is_a_json_schema():
    Draft7Validator.check_schema(SCHEMA)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_every_workflow_of_ours_fits_it(path):
    assert faults(path.read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("old", "new", "where"),
    [
        ("format: 1", "format: 2", "$.format"),
        ("variables:", "variabels:", "$"),
        ("type: scorer", "type: scoring", "$.nodes.score.type"),
        ("{table: predict}", "{tabel: predict}", "$.nodes.score.inputs"),
        ("overlap_penalty:", "penalty:", "$.nodes.learn.settings"),
        ("${penalty}", "0", "$.nodes.learn.settings.overlap_penalty"),
        ("${penalty}", "high", "$.nodes.learn.settings.overlap_penalty"),
        ("one_vs_rest", "all", "$.nodes.learn.settings.multiclass"),
        ("sigma: 0.5", "power: 2", "$.nodes.learn.settings.kernel"),
        (
            "type: rbf, sigma: 0.5",
            "type: sum, parts: [rbf, cubic]",
            "$.nodes.learn.settings.kernel",
        ),
        ("seed: 42", "seed: 4.5", "$.nodes.split.settings.seed"),
        ("{type: rbf, sigma: 0.5}", "linear", None),
        ("{type: rbf, sigma: 0.5}", "{sigma: '${penalty}'}", None),
        ("one_vs_rest", "", None),
    ],
)
def test_it_finds_a_slip_but_allows_the_short_forms(old, new, where):
    assert faults(IRIS_WORKFLOW.read_text().replace(old, new)) == [where] * bool(where)


def test_the_command_writes_one_that_knows_other_packages(third_party_node, tmp_path):
    assert command("schema", "-o", tmp_path / "schema.json").exit_code == 0
    schema = json.loads((tmp_path / "schema.json").read_text())
    assert json.loads(command("schema").stdout) == schema
    text = "nodes: {clip: {type: clipper, settings: {ceiling: high}}}"
    assert faults(text, schema) == ["$.nodes.clip.settings.ceiling"]


def test_components_and_variables_fit_it():
    text = (ROOT / "tests" / "frozen" / "release_1" / "every_spelling.yaml").read_text("utf-8")
    usual = {"CSV Reader": "csv_reader", "RBF": "rbf", "One-vs-Rest": "one_vs_rest"}
    for spelling, name in usual.items():
        text = text.replace(spelling, name)
    assert faults(text) == []
