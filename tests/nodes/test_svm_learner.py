import json

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from kernelflow import NodeError
from tests.support import data, knime_reference, run_node

IRIS = data("iris")
OVERLAPPING = IRIS[50:]


def learn(table, **settings):
    return run_node("svm_learner", settings, table=table)


def predict(learnt, table, **settings):
    return run_node("predictor", settings, model=learnt.model, table=pd.DataFrame(table))


def test_one_vs_rest_gives_knimes_predictions():
    folder = knime_reference("workflows/iris-fusion")
    train, test = (
        pd.read_csv(folder / "stored" / name).drop(columns="row ID")
        for name in ("svm_train_5.csv", "svm_predicted_6.csv")
    )
    kernel = {"type": "polynomial", "power": 1, "bias": 1, "gamma": 1}
    learnt = learn(train, kernel=kernel, multiclass="one_vs_rest", class_order="first_appearance")
    knimes = test.pop("Prediction (Species_name)")
    assert len(knimes) == 30
    assert list(predict(learnt, test).table["Prediction (Species_name)"]) == list(knimes)
    stored = json.loads((folder / "expected.json").read_text())["svm_learners"]["5"]["machines"]
    biases = [-machine["absoluteValue"] for machine in stored]
    np.testing.assert_allclose(learnt.model.machines.biases, biases, atol=0.03)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"kernel": {"sigma": 0.5}, "overlap_penalty": 5}, {"gamma": 2, "C": 5}),
        ({"kernel": "polynomial"}, {"kernel": "poly", "degree": 2, "gamma": 1, "coef0": 1}),
        ({"class_weights": "balanced"}, {"class_weight": "balanced"}),
        ({"class_weights": {"virginica": 7}}, {"class_weight": {"virginica": 7}}),
    ],
)
def test_settings_mean_what_they_do_in_scikit_learn(ours, theirs):
    table = IRIS[50:120]
    x = table.iloc[:, :4]
    found = predict(learn(table, tolerance=1e-6, **ours), x, decision_values=True).table
    expected = SVC(tol=1e-6, **theirs).fit(x, table["species"]).decision_function(x)
    np.testing.assert_allclose(found["Decision (species=virginica)"], expected, atol=0.02)


def test_a_weight_of_two_is_the_row_twice():
    settings = {"kernel": {"gamma": 1}, "tolerance": 1e-6}
    weighted = learn(OVERLAPPING.assign(w=[2, 1] * 50), weight_column="w", **settings)
    repeated = learn(pd.concat([OVERLAPPING, OVERLAPPING[::2]], ignore_index=True), **settings)
    assert weighted.metrics["objective"] == pytest.approx(repeated.metrics["objective"], rel=1e-6)


def test_the_support_vector_table_agrees_with_scikit_learn():
    x, y = OVERLAPPING.iloc[:, :4], OVERLAPPING["species"]
    oracle = SVC(tol=1e-8).fit(x, y)
    order = np.argsort(oracle.support_)
    rows, coefficients = oracle.support_[order], oracle.dual_coef_[0, order]
    margins = np.sign(coefficients) * oracle.decision_function(x.iloc[rows])
    learnt = learn(OVERLAPPING, tolerance=1e-8)
    found = learnt.support_vectors.sort_values("Row ID")
    assert list(found["Row ID"]) == list(rows + 50)
    assert learnt.metrics["support_vectors"] == len(rows)
    np.testing.assert_allclose(found["Coefficient"], coefficients, atol=1e-3)
    np.testing.assert_allclose(found["Margin"], margins, atol=1e-4)
    np.testing.assert_allclose(found["Slack"], np.maximum(1 - margins, 0), atol=1e-4)
    assert list(found["Status"] == "at bound") == list(np.abs(coefficients) == 1)


def test_a_hard_margin_needs_separable_classes():
    hard = {"kernel": "linear", "overlap_penalty": np.inf}
    assert not learn(IRIS[:100], **hard).support_vectors["Slack"].any()
    with pytest.raises(NodeError, match="No hard margin separates 'versicolor' and 'virginica'"):
        learn(IRIS, **hard)


@pytest.mark.parametrize(
    ("table", "settings", "words"),
    [
        (IRIS.assign(note="x"), {"target": "species"}, "not used as features: 'note'"),
        (IRIS.iloc[:50, :4], {"target": "petal_width"}, "holds decimals"),
        (IRIS, {"kernel": {"sigma": 0.01}}, "The kernel is so narrow"),
    ],
)
def test_doubtful_training_data_gets_a_warning(table, settings, words):
    assert words in learn(table, **settings).warnings


def test_forgetting_to_normalize_the_test_rows_gets_a_warning():
    learnt = learn(run_node("normalizer", table=IRIS).outputs["table"])
    assert "Take the model through a Pipeline, or put an Apply" in predict(learnt, IRIS).warnings


def test_a_second_predictor_keeps_the_first_ones_column():
    learnt = learn(IRIS)
    twice = run_node("predictor", model=learnt.model, table=predict(learnt, IRIS).outputs["table"])
    assert list(twice.table)[5:] == ["Prediction (species)", "Prediction (species) (#1)"]


def test_boolean_classes_take_weights_as_yaml_spells_them():
    rows = pd.DataFrame({"x": [0, 1, 2, 3], "y": [False, True, False, True]})
    settings = {"target": "y", "kernel": "linear", "class_weights": {"true": 50}}
    model = run_node("svm_learner", settings, table=rows).model
    assert run_node("predictor", model=model, table=rows).table["Prediction (y)"][2]
