"""Permutation importance and partial dependence, against scikit-learn's on the same pipeline."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

from kernelflow.extend import NodeError, Table
from kernelflow_nodes.explain import probe
from tests.modelling.studies import blobs, frame_of, ran, warnings_of
from tests.support import run_node

ROWS = blobs(100).assign(shop=np.resize(["north", "south", "west"], 100))
TRAIN, TEST = ROWS[:60], ROWS[60:].reset_index(drop=True)
RAW, PREPARED = ["x", "z", "shop"], ["x", "z", "shop=north", "shop=south", "shop=west"]
STEPS = {
    "encode": ("one_to_many", "read", {"columns": ["shop"]}),
    "scale": ("normalizer", "encode", {"columns": ["x", "z"]}),
}
CLASSES = {"target": "y", "features": PREPARED}
NUMBERS = {"target": "price", "features": PREPARED, "kernel": {"type": "rbf", "gamma": 1}}
LEARNERS = {
    "near": ("kernel_nearest_neighbours", "scale", CLASSES | {"neighbours": 5, "kernel": "linear"}),
    "ridge": ("kernel_ridge_regression", "scale", NUMBERS | {"regularization": 0.1}),
    "svm": ("svm_learner", "scale", CLASSES),
}
THEIRS = {
    "near": ("y", KNeighborsClassifier(5)),
    "ridge": ("price", KernelRidge(0.1, kernel="rbf", gamma=1)),
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    nodes = {f"whole_{name}": ("pipeline", {"model": name}) for name in LEARNERS}
    run = ran(tmp_path_factory.mktemp("explain"), STEPS | LEARNERS | nodes, read=TRAIN)
    return {name: run[f"whole_{name}"].outputs["model"] for name in LEARNERS}


def their_pipeline(name):
    target, learner = THEIRS[name]
    steps = make_column_transformer((MinMaxScaler(), ["x", "z"]), (OneHotEncoder(), ["shop"]))
    return make_pipeline(steps, learner).fit(TRAIN[RAW], TRAIN[target])


@pytest.mark.parametrize(
    ("name", "metric", "scoring"),
    [
        ("near", None, "accuracy"),
        ("near", "auc", "roc_auc"),
        ("ridge", None, "neg_root_mean_squared_error"),
    ],
)
def test_the_importances_of_the_raw_columns_are_scikit_learns(models, name, metric, scoring):
    settings = {"metric": metric, "repeats": 2}
    found = run_node("permutation_importance", settings, model=models[name], table=TEST).table
    options = {"scoring": scoring, "n_repeats": 2, "random_state": 42}
    theirs = permutation_importance(
        their_pipeline(name), TEST[RAW], TEST[THEIRS[name][0]], **options
    ).importances
    assert found["importance"].is_monotonic_decreasing
    expected = np.c_[theirs.mean(axis=1), theirs.std(axis=1, ddof=1)]
    np.testing.assert_allclose(found.set_index("feature").loc[RAW], expected, atol=1e-9)


@pytest.mark.parametrize("cells", [1, 500])
def test_it_does_not_count_how_many_copies_are_predicted_together(models, monkeypatch, cells):
    inputs = {"model": models["near"], "table": TEST}
    expected = run_node("permutation_importance", {"repeats": 1}, **inputs).table
    monkeypatch.setattr(probe, "_CELLS_AT_ONCE", cells)
    found = run_node("permutation_importance", {"repeats": 1}, **inputs).table
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("name", THEIRS)
def test_the_dependence_on_raw_columns_is_scikit_learns(models, name):
    found = run_node("partial_dependence", {"points": 4}, model=models[name], table=TEST[RAW]).table
    theirs = their_pipeline(name)
    for feature, column in (("z", "value"), ("shop", "category")):
        own = found[found["feature"] == feature]
        assert own[column].isin(TEST[feature]).all()
        grid = {feature: own[column].to_numpy(object)}
        expected = partial_dependence(theirs, TEST[RAW], [feature], custom_values=grid)
        np.testing.assert_allclose(own["prediction"], expected["average"][0])


def test_without_fitted_probabilities_it_is_the_share_of_the_rows(models):
    settings = {"features": ["x"], "positive_class": "no", "points": 3}
    found = run_node("partial_dependence", settings, model=models["svm"], table=TEST)
    for value, share in zip(found.table["value"], found.table["prediction"], strict=True):
        rows = run_node("predictor", model=models["svm"], table=TEST.assign(x=value)).table
        assert share == (rows["Prediction (y)"] == "no").mean()
    assert not found.warnings


def test_a_class_that_is_never_predicted_has_a_share_of_0(models):
    rows = TEST[TEST["x"] < -0.5]
    found = run_node("partial_dependence", {"features": ["z"]}, model=models["svm"], table=rows[:1])
    assert found.table[["class", "prediction"]].to_numpy().tolist() == [["yes", 0]]


def test_the_dependence_says_what_it_leaves_out(models):
    settings = {"features": ["shop"], "points": 2, "max_rows": 7}
    found = run_node("partial_dependence", settings, model=models["near"], table=TEST)
    assert "Only the 2 commonest of the 3 categories" in found.warnings
    assert found.metrics["rows"] == 7


def test_unasked_it_takes_the_four_features_that_move_the_predictions_most():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 6)), columns=list("abcdef"))
    rows = x.assign(y=x @ [0, 27, 0, 3, 81, 9])
    model = run_node("kernel_ridge_regression", {"kernel": "linear"}, table=rows).model
    found = run_node("partial_dependence", {"points": 2}, model=model, table=x).table
    assert list(found["feature"].unique()) == list("ebfd")


def test_any_replayers_model_is_explained_and_its_training_rows_are_pointed_out(tmp_path):
    folds = {"folds": 2}
    nodes = STEPS | {
        "svm": LEARNERS["svm"],
        "tuned": ("tuner", {"model": "svm"}, folds | {"ranges": {"svm.overlap_penalty": [1]}}),
        "best": ("test_and_score", {"models": ["svm"]}, folds),
        "cut": ("threshold", {"model": "svm"}, folds | {"threshold": 0}),
    }
    makers = ("tuned", "best", "cut")
    for name in makers:
        inputs, once = {"model": f"{name}.model", "table": "new"}, {"repeats": 1}
        nodes[f"{name}_new"] = ("permutation_importance", inputs, once)
        nodes[f"{name}_old"] = ("permutation_importance", inputs | {"table": "read"}, once)
        nodes[f"{name}_curve"] = ("partial_dependence", inputs, {"points": 3})
    run = ran(tmp_path, nodes, read=TRAIN, new=TEST)
    for name in makers:
        assert set(frame_of(run, f"{name}_new")["feature"]) == set(RAW)
        for part in ("new", "curve"):
            pd.testing.assert_frame_equal(*(frame_of(run, f"{n}_{part}") for n in (name, "best")))
        assert not warnings_of(run, f"{name}_new")
        assert f"'{name}' saw 60 of the 60 scored rows" in warnings_of(run, f"{name}_old")


def test_only_rows_that_pass_the_filters_count_and_a_made_target_is_not_shuffled(tmp_path):
    nodes = {
        "keep": ("row_filter", "read", {"column": "shop", "value": "north"}),
        "make": ("math_formula", "keep", {"formula": "2 * x"}),
        "learn": ("svr_learner", "make", {"target": "result", "features": ["x"]}),
        "whole": ("pipeline", {"model": "learn"}),
        "matter": ("permutation_importance", {"model": "whole", "table": "new"}),
    }
    run = ran(tmp_path, nodes, read=TRAIN, new=TEST)
    assert run["matter"].metrics["rows"] == (TEST["shop"] == "north").sum()
    assert frame_of(run, "matter")["importance"][0] > 1


def test_a_model_without_features_has_nothing_to_explain(models):
    with pytest.raises(NodeError, match="reads no column"):
        probe.explained_features(replace(models["svm"].spec, columns=()), Table(TEST).schema, None)


def test_rows_with_gaps_are_left_out_with_a_warning(models):
    rows = TEST.assign(x=TEST["x"].mask(TEST.index == 1), y=TEST["y"].mask(TEST.index == 2))
    found = run_node("permutation_importance", model=models["near"], table=rows)
    assert found.metrics["rows"] == len(TEST) - 2
    assert all(f"row {number}" in found.warnings for number in (1, 2))


@pytest.mark.parametrize(
    ("node", "settings", "rows", "message"),
    [
        ("permutation_importance", {}, TEST[RAW], "lacks 'price'"),
        ("permutation_importance", {}, TEST[:0], "no rows"),
        ("permutation_importance", {"metric": "auc"}, TEST, "have no 'auc'"),
        ("permutation_importance", {"metric": "r2"}, TEST.assign(price=1), "undefined"),
        ("partial_dependence", {"features": ["y"]}, TEST, "does not read 'y'"),
        ("partial_dependence", {"positive_class": "yes"}, TEST, "predicts numbers"),
        ("partial_dependence", {}, TEST.assign(x=np.nan), "can predict none"),
        ("partial_dependence", {}, TEST[["x"]], "lacks the model's features"),
    ],
)
def test_what_cannot_work_is_explained(models, node, settings, rows, message):
    with pytest.raises(NodeError, match=message):
        run_node(node, settings, model=models["ridge"], table=rows)
