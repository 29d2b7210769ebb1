import json

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from kernelflow import NodeError
from tests.support import data, knime_reference, run_node

TRAIN = pd.DataFrame(
    [row for i in range(10) for row in [(i / 10, 10 + i / 10, "lo"), (10 + i / 10, i / 10, "hi")]],
    columns=["a", "b", "y"],
)
IRIS = data("iris")
OVERLAPPING = IRIS[50:]


def learn(table, **settings):
    return run_node("svm_learner", settings, table=table)


def predict(learnt, table, **settings):
    return run_node("predictor", settings, model=learnt.model, table=pd.DataFrame(table))


def test_one_vs_rest_gives_knimes_predictions():
    folder = knime_reference("workflows/iris-fusion")
    train, test = (
        run_node("csv_reader", {"path": folder / "stored" / name}).table.drop(columns="row ID")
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


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_the_sign_of_a_model_does_not_depend_on_the_rows_order(order):
    table = pd.DataFrame({"x": [0, 2], "y": ["neg", "pos"]}).iloc[order]
    learnt = learn(table, kernel="linear", overlap_penalty=1000)
    summary = learnt.model.describe()
    machine = summary.tables["Machines"].to_pandas().iloc[0]
    assert summary.facts["Positive class"] == "pos"
    assert summary.tables["Weights"].to_pandas()["x"].item() == pytest.approx(1)
    assert [machine["Bias"], machine["Margin width"]] == pytest.approx([-1, 2])
    assert list(learnt.support_vectors["Alpha"]) == pytest.approx([0.5, 0.5])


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


def test_features_are_matched_by_name_and_no_target_is_needed():
    learnt = learn(TRAIN)
    moved = {"b": [10.2, 0.2], "extra": [7.5, 7.5], "a": [0.2, 10.2]}
    predicted = predict(learnt, moved)
    assert list(predicted.table["Prediction (y)"]) == ["lo", "hi"]
    with pytest.raises(NodeError, match="no column 'b'"):
        predict(learnt, {"a": [0.2]})
    with pytest.raises(NodeError, match="no column 'y' with the true values"):
        run_node("scorer", table=predicted.outputs["table"])


def test_a_missing_cell_is_counted_at_every_step():
    learnt = learn(pd.concat([TRAIN, pd.DataFrame({"a": [1.0], "y": ["lo"]})], ignore_index=True))
    assert "Left out 1 row of 21 with a missing cell in 'b' (row 20)" in learnt.warnings
    rows = {"a": [None, 0.2], "b": [1, 10.2], "y": ["hi", "lo"]}
    predicted = predict(learnt, rows, decision_values=True)
    assert predicted.table.iloc[0, 3:].isna().all()
    assert predicted.table["Prediction (y)"][1] == "lo"
    scores = run_node("scorer", table=predicted.outputs["table"]).metrics
    assert (scores["rows"], scores["missing"]) == (1, 1)
    only_gaps = predict(learnt, {"a": [np.nan], "b": [1]}, probabilities=True).table
    assert only_gaps.iloc[0, 2:].isna().all()


@pytest.mark.parametrize("kind", [int, float])
def test_numbers_as_classes_stay_whole_and_in_order(kind):
    table = IRIS.assign(species=np.repeat([10, 1, 2], 50).astype(kind))
    predicted = predict(learn(table, target="species"), table)
    assert set(predicted.table["Prediction (species)"].astype(str)) == {"1", "2", "10"}
    matrix = run_node("scorer", table=predicted.outputs["table"]).confusion_matrix
    assert list(matrix)[1:] == ["1", "2", "10"]


def test_a_target_of_measurements_points_to_the_svr_learner():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["x", "y"])
    with pytest.raises(NodeError, match=r"500 distinct values.*SVR Learner"):
        learn(table, target="y")


@pytest.mark.parametrize("calibrated", [True, False])
def test_the_predicted_class_is_the_most_probable(calibrated):
    learnt = learn(IRIS.sample(30, random_state=0), probabilities=calibrated)
    predicted = predict(learnt, IRIS, probabilities=True)
    chances = predicted.table.filter(like="P (species=")
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    likeliest = chances.idxmax(axis=1)
    assert (likeliest == "P (species=" + predicted.table["Prediction (species)"] + ")").all()
    assert ("uncalibrated" in predicted.warnings) != calibrated


def test_an_infeasible_nu_is_refused_with_the_classes_and_the_bound():
    table = pd.DataFrame({"x": np.linspace(0, 1, 20), "y": ["A"] * 18 + ["B"] * 2})
    with pytest.raises(NodeError, match=r"'B' and 'A'.* below 0\.2,"):
        learn(table, nu=0.5)
    assert learn(table, nu=0.19).metrics["converged"]


def test_a_hard_margin_needs_separable_classes():
    hard = {"kernel": "linear", "overlap_penalty": np.inf}
    assert not learn(IRIS[:100], **hard).support_vectors["Slack"].any()
    with pytest.raises(NodeError, match="No hard margin separates 'versicolor' and 'virginica'"):
        learn(IRIS, **hard)


@pytest.mark.parametrize(
    ("table", "kernel", "column"),
    [
        (
            pd.DataFrame({"a": [1, 2], "b": [99999, 99999], "y": ["A", "B"]}),
            {"type": "polynomial", "power": 2, "gamma": 0.5, "bias": 0},
            "'b'",
        ),
        (
            OVERLAPPING.apply(lambda c: c if c.name == "species" else c * 10_000),
            "linear",
            "'petal_width'",
        ),
    ],
)
def test_unscaled_columns_are_named_and_the_fit_ends(table, kernel, column):
    learnt = learn(table, kernel=kernel)
    assert column in learnt.warnings
    assert "Put a Normalizer" in learnt.warnings
    assert ("did not converge" in learnt.warnings) != learnt.metrics["converged"]


@pytest.mark.parametrize(
    ("table", "settings", "words"),
    [
        (IRIS.assign(note="x"), {"target": "species"}, "not used as features: 'note'"),
        (IRIS.assign(Id=range(150)), {}, "looks like a row id: 'Id'"),
        (IRIS.replace({"species": {"virginica": "Setosa "}}), {}, "differ only in letter case"),
        (IRIS.iloc[:50, :4], {"target": "petal_width"}, "holds decimals"),
        (IRIS, {"kernel": {"sigma": 0.01}}, "The kernel is so narrow"),
    ],
)
def test_doubtful_training_data_gets_a_warning(table, settings, words):
    assert words in learn(table, **settings).warnings


def test_forgetting_to_normalize_the_test_rows_gets_a_warning():
    learnt = learn(run_node("normalizer", table=IRIS).outputs["table"])
    assert "Put a Normalizer (Apply) before" in predict(learnt, IRIS).warnings


def test_a_second_predictor_keeps_the_first_ones_column():
    learnt = learn(TRAIN)
    twice = run_node("predictor", model=learnt.model, table=predict(learnt, TRAIN).outputs["table"])
    assert list(twice.table)[3:] == ["Prediction (y)", "Prediction (y) (#1)"]


def test_boolean_classes_take_weights_as_yaml_spells_them():
    rows = pd.DataFrame({"x": [0, 1, 2, 3], "y": [False, True, False, True]})
    settings = {"target": "y", "kernel": "linear", "class_weights": {"true": 50}}
    model = run_node("svm_learner", settings, table=rows).model
    assert run_node("predictor", model=model, table=rows).table["Prediction (y)"][2]
