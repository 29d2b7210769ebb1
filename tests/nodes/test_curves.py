"""Curves and residuals of several models at once, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from kernelflow.extend import NodeError
from tests.modelling.studies import blobs, frame_of, ran
from tests.support import data, run_node

ROWS = blobs(60)
NEAR = ("kernel_nearest_neighbours", "read", {"target": "y", "features": ["x"]})
# Each model's column of scores. The neighbours' have ties, and the SVM has its classes reversed.
SCORES = {"near": "P (y=yes) [near]", "svm": "Decision (y=yes) [svm]"}
GIVEN = {"actual": "y", "score": "s"}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    nodes = {
        "near": NEAR,
        "svm": ("svm_learner", "read", NEAR[2] | {"class_order": "first_appearance"}),
        "compare": ("test_and_score", {"models": list(SCORES)}, {"folds": 2}),
        "roc": ("roc_curve", "compare.predictions"),
        "report": ("row_filter", "roc.areas", {"column": "Model", "value": "svm"}),
    }
    rows = ROWS.sort_values("y", ascending=False)
    return ran(tmp_path_factory.mktemp("curves"), nodes, read=rows)


def curves(compared, node, **settings):
    found = run_node(node, settings, table=compared["compare"].outputs["predictions"])
    rows, figures = frame_of(compared, "compare", "predictions"), [*found.outputs.values()][-1]
    for _, own in figures.to_pandas().iterrows():
        assert own["Class"] == "yes"
        points = found.points[found.points["Model"] == own["Model"]]
        yield rows["y"] == "yes", rows[SCORES[own["Model"]]], points, own


def test_a_roc_curve_shows_each_model_of_test_and_score(compared):
    for truth, scores, points, own in curves(compared, "roc_curve"):
        theirs = metrics.roc_curve(truth, scores, drop_intermediate=False)
        np.testing.assert_allclose(points.iloc[:, -2:].T, theirs[:2])
        assert own["AUC"] == pytest.approx(metrics.roc_auc_score(truth, scores))
    areas = frame_of(compared, "roc", "areas").set_index("Model")["AUC"]
    assert set(areas.index) == set(SCORES)
    assert compared["roc"].metrics["auc"] == areas[compared["compare"].metrics["best"]]


def test_of_several_predictors_a_roc_curve_shows_the_last_or_those_named():
    table = ROWS
    for feature in ("x", "z"):
        model = run_node(NEAR[0], NEAR[2] | {"features": [feature]}, table=ROWS).model
        options = {"probabilities": True, "prediction_column": f"by {feature}"}
        table = run_node("predictor", options, model=model, table=table).outputs["table"]
    last = run_node("roc_curve", table=table).areas
    both = run_node("roc_curve", {"predicted": ["by x", "by z"]}, table=table).areas
    assert list(last) == ["Class", "AUC"]
    assert list(both["Model"]) == ["by x", "by z"]
    assert both["AUC"][0] != both["AUC"][1] == last["AUC"][0]


def test_precision_and_recall(compared):
    for truth, scores, points, own in curves(compared, "precision_recall_curve"):
        precisions, recalls, thresholds = metrics.precision_recall_curve(truth, scores)
        expected = np.c_[thresholds, recalls[:-1], precisions[:-1]][::-1]
        np.testing.assert_allclose(points[["Threshold", "Recall", "Precision"]], expected)
        assert own.iloc[-1] == pytest.approx(metrics.average_precision_score(truth, scores))


def test_lift_is_the_precision_over_the_share_of_the_class(compared):
    for truth, scores, points, _ in curves(compared, "lift_chart"):
        taken = [truth[scores >= threshold] for threshold in points["Threshold"]]
        expected = [(len(t) / 60, t.sum() / truth.sum(), t.mean() / truth.mean()) for t in taken]
        np.testing.assert_allclose(points[["Share of rows", "Gain", "Lift"]], expected)


def test_the_top_rows_get_their_even_share_of_a_tie():
    rows = pd.DataFrame({"y": [1, 1, 0, 0, 0], "s": [9, 5, 5, 1, 1]})
    found = run_node("lift_chart", GIVEN | {"top": 0.4}, table=rows).metrics
    assert (found["gain"], found["lift"]) == pytest.approx((0.75, 1.875))


@pytest.mark.parametrize(
    ("binning", "strategy"), [("equal_width", "uniform"), ("equal_frequency", "quantile")]
)
def test_calibration(compared, binning, strategy):
    ((truth, scores, points, own),) = curves(compared, "calibration_curve", bins=5, binning=binning)
    shares, means = calibration_curve(truth, scores, n_bins=5, strategy=strategy)
    np.testing.assert_allclose(points[["Share positive", "Mean probability"]].T, [shares, means])
    assert own["Brier score"] == pytest.approx(metrics.brier_score_loss(truth, scores))
    error = np.average(abs(shares - means), weights=points["Rows"])
    assert own["Calibration error"] == pytest.approx(error)


def test_what_is_no_probability_gets_no_calibration_curve(compared):
    found = run_node("calibration_curve", table=compared["compare"].outputs["predictions"])
    assert "No curve for 'Prediction (y) [svm]', for lack of probabilities" in found.warnings
    with pytest.raises(NodeError, match="no probabilities"):
        run_node("calibration_curve", GIVEN | {"score": "x"}, table=ROWS)


def test_of_three_classes_each_is_held_against_the_rest():
    iris = data("iris")
    model = run_node(NEAR[0], {"features": ["sepal_width"]}, table=iris).model
    found = run_node("predictor", {"probabilities": True}, model=model, table=iris)
    truth, scores = pd.get_dummies(iris["species"]), found.table.filter(like="P (")
    curve = run_node("precision_recall_curve", table=found.outputs["table"])
    expected = metrics.average_precision_score(truth, scores, average=None)
    np.testing.assert_allclose(curve.scores["Average precision"], expected)
    assert curve.metrics["average_precision"] == pytest.approx(expected.mean())


def test_models_are_compared_on_the_rows_that_all_have_scored(compared):
    table = compared["compare"].outputs["predictions"]
    gappy = table.with_columns({"P (y=yes) [near]": np.nan, "P (y=no) [near]": np.nan})
    with pytest.raises(NodeError, match="No row has a value"):
        run_node("lift_chart", table=gappy)
    frame = table.to_pandas()
    frame.loc[frame.index[:3], frame.filter(regex=r"\[near").columns] = None
    found = run_node("precision_recall_curve", table=table.with_frame(frame))
    assert (found.metrics["rows"], found.metrics["missing"]) == (57, 3)
    assert "3 rows could not be scored" in found.warnings
    expected = metrics.average_precision_score(frame["y"][3:] == "yes", frame[SCORES["svm"]][3:])
    assert found.scores.set_index("Model").iloc[:, -1]["svm"] == pytest.approx(expected)


def test_residuals_of_each_model(tmp_path, compared):
    own = {"target": "price", "features": ["x"]}
    nodes = {
        "ridge": ("kernel_ridge_regression", "read", own),
        "svr": ("svr_learner", "read", own),
        "compare": ("test_and_score", {"models": ["ridge", "svr"]}, {"folds": 2}),
        "errors": ("residual_plot", "compare.predictions"),
    }
    run = ran(tmp_path, nodes, read=ROWS)
    points, scores = (
        frame_of(run, "errors", port).set_index("Model") for port in ("points", "scores")
    )
    for name in ("ridge", "svr"):
        guess = frame_of(run, "compare", "predictions")[f"Prediction (price) [{name}]"]
        np.testing.assert_allclose(points["Residual"][name], ROWS["price"] - guess)
        theirs = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
        assert list(scores.loc[name]) == pytest.approx([f(ROWS["price"], guess) for f in theirs])
    with pytest.raises(NodeError, match="holds classes"):
        run_node("residual_plot", table=compared["compare"].outputs["predictions"])
