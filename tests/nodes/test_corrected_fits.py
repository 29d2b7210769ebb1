"""Fits that other SVM tools get wrong too, and so are checked against closed forms."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.neighbors import KNeighborsClassifier

from kernelflow.extend import NodeError
from tests.support import run_node


def predict(model, rows, **settings):
    return run_node("predictor", settings, model=model, table=rows).table


def learn(rows, **settings):
    return run_node("svm_learner", {"target": "y", **settings}, table=rows)


def rbf(gamma):
    return {"type": "rbf", "gamma": gamma}


def test_far_neighbours_do_not_tie():
    x, y = load_digits(return_X_y=True)
    rows = pd.DataFrame(x).add_prefix("x").assign(y=y)
    settings = {"target": "y", "kernel": {"type": "chi_squared", "gamma": 1}}
    model = run_node("kernel_nearest_neighbours", settings, table=rows[:1200]).model
    found = predict(model, rows[1200:])["Prediction (y)"]
    distances = np.abs(additive_chi2_kernel(x, x[:1200]))
    peer = KNeighborsClassifier(metric="precomputed").fit(distances[:1200], y[:1200])
    assert list(found) == list(peer.predict(distances[1200:]))
    assert (found == y[1200:]).mean() == pytest.approx(0.956, abs=0.001)


@pytest.mark.parametrize("width", [1e-20, 1, 1e9])
@pytest.mark.parametrize("kind", ["rbf", "chi_squared", "matern"])
def test_medoids_find_plain_clusters_whatever_the_width(kind, width):
    groups = np.repeat([0, 1, 2], 10)
    rows = pd.DataFrame(np.eye(3)[groups] * 20 + np.random.default_rng(0).random((30, 3)))
    kernel = {"type": kind} | ({"rho": 1 / width} if kind == "matern" else {"gamma": width})
    found = run_node("kernel_k_medoids", {"kernel": kernel}, table=rows.add_prefix("x"))
    assert list(found.clusters["Cluster"]) == [f"cluster_{group}" for group in groups]


def test_equally_near_rows_share_a_vote():
    rows = pd.DataFrame({"x": [0, 1, 1, -1, -1, 5], "y": list("aabbba")})
    model = run_node("kernel_nearest_neighbours", {"neighbours": 2}, table=rows).model
    assert predict(model, rows[:1], probabilities=True)["P (y=b)"].item() == 0.75 / 2


@pytest.mark.parametrize("repeats", [1, 30])
def test_the_bias_when_every_row_is_at_its_bound(repeats):
    x = np.tile(np.append(np.linspace(1, 2, 9), np.linspace(-2, -1, 21)), repeats)
    rows, penalty = pd.DataFrame({"x": x, "y": np.where(x > 0, "rare", "usual")}), 0.001 / repeats
    model = learn(rows, kernel=rbf(1), overlap_penalty=penalty, class_weights="balanced").model
    assert list(predict(model, rows)["Prediction (y)"]) == list(rows.y)
    coefficients = penalty * np.where(x > 0, -30 / 18, 30 / 42)
    residuals = -np.sign(x) - np.exp(-(np.subtract.outer(x, x) ** 2)) @ coefficients
    middle = (residuals[x > 0].max() + residuals[x < 0].min()) / 2
    assert model.biases[0] == pytest.approx(middle, abs=1e-7)


def test_a_weight_counts_in_the_default_gamma():
    rows = pd.DataFrame({"x": [0, 1, 2, 10], "y": list("aabb"), "w": [5, 5, 5, 1]})
    found = predict(learn(rows, weight_column="w").model, rows, decision_values=True)
    assert list(found["Decision (y=b)"]) == pytest.approx([-1.403, -0.627, 1, 1], abs=0.002)


def test_a_class_without_weight_is_absent_with_a_warning():
    rows = pd.DataFrame({"x": range(6), "y": [1, 1, 2, 2, 3, 3], "w": [1, 1, 0, 0, 1, 0]})
    learnt = learn(rows, weight_column="w")
    assert learnt.model.classes == (1, 3)
    assert "Every row of '2' has weight 0" in learnt.warnings
    for weight, message in [(0, "Every weight in 'w' is 0"), (-1, "cannot be negative")]:
        with pytest.raises(NodeError, match=message):
            learn(rows.assign(w=weight), weight_column="w")


@pytest.mark.parametrize("weighing", [{"class_weights": "balanced"}, {"weight_column": "w"}])
def test_probabilities_keep_the_weights(weighing):
    is_rare = np.arange(2000) < 200
    x = np.random.default_rng(0).normal(size=(2000, 2)) + is_rare[:, None]
    rows = pd.DataFrame(x, columns=["a", "b"]).assign(y=is_rare, w=np.where(is_rare, 5, 5 / 9))
    model = learn(rows, features=["a", "b"], probabilities=True, **weighing).model
    found = predict(model, rows, probabilities=True)
    # With equal priors, Bayes' rule has the recall Φ(1/√2) = 0.76.
    assert found["Prediction (y)"][is_rare].mean() == pytest.approx(0.75, abs=0.05)
    assert np.average(found["P (y=True)"], weights=rows.w) == pytest.approx(0.5, abs=0.02)


def test_probabilities_keep_the_classes_and_warn_of_few_rows():
    rows = pd.DataFrame({"x": [0, 3, 4, 7], "y": list("aabb")})
    learnt = learn(rows, probabilities=True)
    assert list(predict(learnt.model, rows)["Prediction (y)"]) == list("aabb")
    assert "too few to calibrate" in learnt.warnings
    reversed_model = replace(learnt.model, platt=-learnt.model.platt)
    assert "reverses classes" in run_node("predictor", model=reversed_model, table=rows).warnings


def test_a_probability_never_falls_as_its_decision_value_rises():
    warnings = []
    for seed in range(8):
        x = np.random.default_rng(seed).normal(size=24)
        rows = pd.DataFrame({"x": x, "y": list("ab") * 12})
        learnt = learn(rows, probabilities=True)
        found = predict(learnt.model, rows, probabilities=True, decision_values=True)
        assert found.sort_values("Decision (y=b)")["P (y=b)"].is_monotonic_increasing
        warnings.append("say nothing about rows that were held out" in learnt.warnings)
    assert 0 < sum(warnings) < 8


@pytest.mark.parametrize(("features", "gamma", "nu"), [(10, 0.3, 0.01), (2, 0.5, 0.0001)])
def test_rows_on_the_margin_are_no_outliers(features, gamma, nu):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, features))).add_prefix("x")
    learnt = run_node("one_class_svm", {"kernel": rbf(gamma), "nu": nu}, table=rows)
    assert (predict(learnt.model, rows)["Prediction (novelty)"] == "outlier").mean() <= nu
    # The boundary is still tight: it runs through the free support vectors.
    vectors = learnt.support_vectors
    x = vectors[rows.columns]
    sums = np.exp(-gamma * cdist(x, x, "sqeuclidean")) @ vectors["Alpha"]
    assert sums[vectors["Status"] == "free"] == pytest.approx(-learnt.model.biases[0], rel=0.002)


@pytest.mark.parametrize("nu", [0.001, 0.02, 0.3])
def test_rows_on_the_tube_are_not_outside_it(nu):
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    rows = pd.DataFrame({"x": x, "y": np.sin(2 * x) + noise / 3})
    learnt = run_node("svr_learner", {"nu": nu, "overlap_penalty": 100}, table=rows)
    errors = (predict(learnt.model, rows)["Prediction (y)"] - rows.y).abs()
    assert (errors > learnt.model.epsilon).mean() <= nu
    assert (errors > learnt.model.epsilon - 0.002).mean() >= nu


def test_components_with_equal_eigenvalues_are_said_to_be_arbitrary():
    cross = pd.DataFrame(np.vstack([np.diag([3, 1, 1]), -np.diag([3, 1, 1])]), columns=list("abc"))
    one, two = (
        run_node("kernel_pca", {"kernel": "linear", "components": count}, table=cross).warnings
        for count in (1, 2)
    )
    assert not one
    assert "direction of 'PC2' is arbitrary" in two
