import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelflow
from kernelflow.planning.planner import make_plan
from kernelflow.workflow.variables import escape, substitute
from kernelflow.workflow_file import read_workflow
from tests.support import IRIS_WORKFLOW, edited_iris


def node_with(overrides, node_id="learn", path=IRIS_WORKFLOW):
    plan = make_plan(read_workflow(path), overrides)
    plan.require_valid()
    return plan.steps[node_id].node


def test_a_whole_reference_keeps_its_type_and_a_part_becomes_text():
    settings = {"a": "${n}", "b": ["run_${n}.csv"], "c": "$${n}", "d": "$5"}
    assert substitute(settings, {"n": 3}) == {"a": 3, "b": ["run_3.csv"], "c": "${n}", "d": "$5"}


def test_variables_are_replaced_only_once():
    assert substitute(["${a}", "x${a}"], {"a": "${b}", "b": 1}) == ["${b}", "x${b}"]


@given(st.text("${}ab", max_size=10))
def test_escaped_text_means_itself(text):
    assert substitute(escape(text), {"a": 1}) == text


def test_an_override_sets_a_variable_or_a_setting_at_any_depth():
    assert node_with({"penalty": 10}).overlap_penalty == 10
    assert node_with({"penalty": 10, "learn.overlap_penalty": 3}).overlap_penalty == 3
    assert node_with({"learn.kernel.sigma": 2}).kernel.sigma == 2
    assert node_with({"learn.kernel": {"type": "linear"}}).kernel.type == "linear"


def test_an_override_displaces_what_cannot_stand_beside_it():
    kernel = node_with({"learn.kernel.gamma": 2}).kernel
    assert (kernel.sigma, kernel.gamma) == (None, 2)
    assert node_with({"learn.kernel.type": "polynomial"}).kernel.power == 2
    assert node_with({"split.rows": 100}, "split").rows == 100


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"penality": 1}, "Did you mean 'penalty'"),
        ({"lern.nu": 1}, "Did you mean 'learn'"),
        ({"learn.overlap_penalty": 0}, "more than 0, not 0. .Set for this run"),
        ({"learn.kernel.sigma.x": 1}, "'kernel.sigma' must be a number"),
        ({"learn.nuu": None}, "Did you mean 'nu'"),
        ({"learn.nu": 0.5, "learn.overlap_penalty": 2}, "not both"),
    ],
)
def test_an_override_is_validated(overrides, words):
    with pytest.raises(kernelflow.WorkflowError, match=words):
        node_with(overrides)


def test_paths_are_relative_to_the_file_unless_the_caller_gives_them(examples, monkeypatch):
    variable = ("penalty: 1.0", "penalty: 1.0\n  folder: data")
    path = edited_iris(examples, variable, ("data/iris.csv", "'${folder}/iris.csv'"))
    monkeypatch.chdir(examples / "data")
    for overrides in ({}, {"folder": "."}, {"read.path": "iris.csv"}):
        assert node_with(overrides, "read", path).path == examples / "data" / "iris.csv"


@pytest.mark.parametrize("penalty", [np.float64(10), np.float32(10), np.int64(10), "10"])
def test_overrides_may_be_numpys_numbers_and_paths(penalty):
    workflow = kernelflow.load(IRIS_WORKFLOW)
    given = {
        "penalty": penalty,
        "split.seed": np.int64(42),
        "read.path": IRIS_WORKFLOW.parent / "data" / "iris.csv",
        "learn.features": pd.Index(["sepal_length", "sepal_width", "petal_length", "petal_width"]),
        "learn.kernel": {"type": "rbf", "sigma": np.float64(0.5)},
    }
    assert workflow.run(given)["learn"].metrics == workflow.run({"penalty": 10})["learn"].metrics
