"""A loop's result is that of its iterations run by hand, whatever fails on the way."""

import itertools

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelflow_nodes.evaluation.folds import random_folds
from kernelflow_nodes.prepare.normalizer import Normalizer
from tests.modelling.studies import blobs, frame_of, ran, study
from tests.support import CROSS_VALIDATION, run_node, run_yaml

ROWS = blobs(24)
CLASSES = {"target": "y", "features": ["x", "z"]}


def fail_on(patch, calls):
    """The Normalizer runs out of memory on these calls, counted from 0."""
    counter, execute = itertools.count(), Normalizer.execute

    def failing(self, context, table):
        if next(counter) in calls:
            raise MemoryError
        return execute(self, context, table)

    patch.setattr(Normalizer, "execute", failing)


def test_a_fold_that_fails_only_once_does_not_become_the_whole_result(examples, monkeypatch):
    fail_on(monkeypatch, {1})
    result = run_yaml(examples, CROSS_VALIDATION + "  score: {type: scorer, inputs: {table: pool}}")
    assert (result.ok, result["pool"].state, result["score"].state) == (False, "failed", "skipped")
    assert "'normalize': There is not enough memory" in result["pool"].error


@settings(max_examples=10)
@given(
    folds=st.integers(2, 4),
    seed=st.integers(0, 9),
    show=st.sampled_from([None, 1]),
    failures=st.sets(st.integers(0, 9), max_size=2),
)
def test_whatever_ends_has_the_result_by_hand_and_a_rerun_mends_the_rest(
    tmp_path_factory, folds, seed, show, failures
):
    dealt, parts = random_folds(len(ROWS), folds, seed), []
    for fold in range(folds):
        fitted = run_node("normalizer", table=ROWS[dealt != fold])
        model = run_node("svm_learner", CLASSES, table=fitted.table).model
        test = run_node("apply", model=fitted.model, table=ROWS[dealt == fold]).table
        parts.append(
            run_node("predictor", {"decision_values": True}, model=model, table=test).table
        )
    expected = pd.concat(parts).sort_index()["Decision (y=yes)"].tolist()
    nodes = {
        "folds": ("x_partitioner", "read", {"folds": folds, "seed": seed, "show": show}),
        "scale": ("normalizer", "folds"),
        "svm": ("svm_learner", "scale", CLASSES),
        "test": ("apply", {"model": "scale.model", "table": "folds.test"}),
        "predict": ("predictor", {"model": "svm", "table": "test"}, {"decision_values": True}),
        "pool": ("x_aggregator", "predict"),
        "scale_2": ("normalizer", "read"),
        "svm_2": ("svm_learner", "scale_2", CLASSES),
        "compare": ("test_and_score", {"models": ["svm_2"]}, {"folds": folds, "seed": seed}),
    }
    workflow = study(tmp_path_factory.mktemp("loop"), nodes, read=ROWS)
    with pytest.MonkeyPatch.context() as patch:
        fail_on(patch, failures)
        first = workflow.run()
    second = workflow.run()
    assert second.ok
    for run, (name, port) in itertools.product(
        (first, second), (("pool", "table"), ("compare", "predictions"))
    ):
        if run[name].state == "executed":
            found = frame_of(run, name, port).sort_index().filter(like="Decision (y=yes)")
            assert found.iloc[:, 0].tolist() == expected


@pytest.mark.parametrize(("show", "value"), [(None, 10), (1, 0.001), (3, 1)])
def test_a_branch_off_a_search_sees_the_variable_of_the_trial_that_it_shows(tmp_path, show, value):
    nodes = {
        "grid": ("parameter_search_start", "read", {"ranges": {"c": [0.001, 10]}, "show": show}),
        "svm": ("svm_learner", "grid", {"features": ["x"], "overlap_penalty": "${c}"}),
        "predict": ("predictor", {"model": "svm", "table": "grid"}),
        "score": ("scorer", "predict"),
        "search": ("parameter_search_end", {"scores": "score"}),
        "branch": ("math_formula", "predict", {"formula": "0 + ${c}"}),
        "further": ("math_formula", "branch", {"formula": "result + ${c}", "column": "twice"}),
        "after": ("math_formula", "search.best", {"formula": "0 + ${c}"}),
    }
    run = ran(tmp_path, nodes, read=blobs(25, apart=3), variables={"c": 1})
    assert frame_of(run, "further")[["result", "twice"]].iloc[0].tolist() == [value, 2 * value]
    assert frame_of(run, "after")["result"].tolist() == [1]
