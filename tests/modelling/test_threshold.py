"""The Threshold node, against scikit-learn's curves of the same out-of-fold scores."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from kernelflow.model_file import read_model
from kernelflow_nodes.evaluation.folds import random_folds
from tests.modelling.studies import blobs, frame_of, ran, study, warnings_of
from tests.support import data, run_node

ROWS = blobs(240).query("y == 'no' or index < 60").reset_index(drop=True)
NEW, FEATURES = blobs(50, seed=1), ["x", "z"]
SVM = {"target": "y", "features": FEATURES, "kernel": {"gamma": 2}, "tolerance": 1e-8}
CHAIN = {"scale": ("normalizer", "read"), "svm": ("svm_learner", "scale", SVM)}


def deciding(model="svm", **settings):
    return {"decide": ("threshold", {"model": model}, {"folds": 3} | settings)}


def held_out(rows=ROWS, penalty=1):
    peer = make_pipeline(MinMaxScaler(), SVC(gamma=2, C=penalty, tol=1e-8))
    folds = PredefinedSplit(random_folds(len(rows), 3, 42))
    truth = rows["y"] == "yes"
    return truth, cross_val_predict(
        peer, rows[FEATURES], truth, cv=folds, method="decision_function"
    )


def best_f1(truth, scores):
    precision, recall, _ = metrics.precision_recall_curve(truth, scores)
    return (2 * precision * recall / (precision + recall + 1e-300)).max()


def test_the_best_f1_is_chosen_and_travels_in_the_model_file(tmp_path):
    save = ("model_writer", {"model": "decide"}, {"path": "m.kfmodel"})
    run = ran(tmp_path, CHAIN | deciding() | {"save": save}, read=ROWS)
    found = run["decide"].metrics
    assert found["f1"] == pytest.approx(best_f1(*held_out()))
    model = read_model(tmp_path / "m.kfmodel")
    table = run_node("predictor", {"decision_values": True}, model=model, table=NEW).table
    passes = table["Decision (y=yes)"] >= found["threshold"]
    assert table["Prediction (y)"].tolist() == np.where(passes, "yes", "no").tolist()
    assert not passes.equals(table["Decision (y=yes)"] >= 0)
    assert model.describe().facts["Threshold"] == found["rule"]
    assert not warnings_of(run, "decide")


def test_a_wanted_recall_is_reached_with_the_fewest_alarms(tmp_path):
    found = ran(tmp_path, CHAIN | deciding(goal="recall", recall=0.8), read=ROWS)["decide"].metrics
    precision, recall, _ = metrics.precision_recall_curve(*held_out())
    last = np.flatnonzero(recall >= 0.8)[-1]
    assert (found["recall"], found["precision"]) == pytest.approx((recall[last], precision[last]))


def test_the_least_cost(tmp_path):
    costs = {"false_negative_cost": 7, "true_positive_cost": -2, "true_negative_cost": 0.1}
    found = ran(tmp_path, CHAIN | deciding(goal="cost", **costs), read=ROWS)["decide"].metrics
    truth, scores = held_out()
    matrices = (metrics.confusion_matrix(truth, scores >= cut) for cut in scores[::1])
    least = min((matrix * [[0.1, 1], [7, -2]]).sum() for matrix in matrices)
    assert found["cost"] == pytest.approx(least / len(ROWS))


def test_of_a_comparison_and_a_tuner_it_refits_just_the_winner(tmp_path):
    nodes = CHAIN | {
        "noise": ("svm_learner", "scale", SVM | {"overlap_penalty": 1e-3}),
        "tuned": (
            "tuner",
            {"model": "svm"},
            {"folds": 2, "ranges": {"svm.overlap_penalty": [1e-3, 30]}},
        ),
        "compare": ("test_and_score", {"models": ["noise", "tuned"]}, {"folds": 2}),
    }
    run = ran(tmp_path, nodes | deciding("compare.model"), read=ROWS)
    assert run["decide"].outputs["model"].tuned == {"svm.overlap_penalty": 30}
    assert run["decide"].metrics["f1"] == pytest.approx(best_f1(*held_out(penalty=30)))
    assert "Leakage" not in warnings_of(run, "decide")


def test_inside_test_and_score_it_is_chosen_without_the_test_rows(tmp_path):
    compare = ("test_and_score", {"models": ["decide"]}, {"folds": 2})
    run = ran(tmp_path, CHAIN | deciding() | {"compare": compare}, read=ROWS)
    pooled = frame_of(run, "compare", "predictions")
    test = pooled["Fold"] == 1
    predict = ("predictor", {"model": "decide", "table": "new"})
    alone = ran(
        tmp_path, CHAIN | deciding() | {"predict": predict}, read=ROWS[~test], new=ROWS[test]
    )
    assert (
        pooled["Prediction (y) [decide]"][test].tolist()
        == frame_of(alone, "predict")["Prediction (y)"].tolist()
    )
    assert alone["decide"].metrics["threshold"] != run["decide"].metrics["threshold"]


def test_a_set_threshold_among_three_classes_that_a_step_has_scaled(tmp_path):
    rows = data("iris").assign(species=np.repeat([10, 20, 30], 50))
    nodes = {
        "scale": ("normalizer", "read"),
        "svm": ("kernel_nearest_neighbours", "scale", {"target": "species", "neighbours": 25}),
        **deciding(positive_class="20", threshold=0.9),
        "predict": ("predictor", {"model": "decide", "table": "read"}, {"probabilities": True}),
    }
    table = frame_of(ran(tmp_path, nodes, read=rows), "predict")
    others = np.where(table["P (species=10)"] >= table["P (species=30)"], 10, 30)
    expected = np.where(table["P (species=20)"] >= 0.9, 20, others)
    assert table["Prediction (species)"].tolist() == expected.tolist()
    assert 0 < (expected == 20).sum() < 40


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        (deciding(recall=0.5), "'recall' does not count unless 'goal' is recall"),
        (deciding(threshold=0.2), "is on the decision value"),
        (deciding(threshold=20), "calls no row positive"),
        (
            {"svm": ("svm_learner", "scale", SVM | {"probabilities": True})}
            | deciding(threshold=20),
            "from 0 to 1",
        ),
        (deciding(positive_class="Yes"), "There is no scored class 'Yes'"),
        (deciding(goal="cost", false_positive_cost=-1), "calling every row positive"),
        ({"svm": ("svm_learner", "scale", SVM | {"target": "sorted"})} | deciding(), "which 81%"),
        (
            {"svm": ("svm_learner", "scale", SVM | {"target": "three"})} | deciding(),
            "Set 'positive_class'",
        ),
    ],
)
def test_doubts_are_named(tmp_path, nodes, words):
    rows = ROWS.assign(sorted=np.where(ROWS.index < 29, "bad", "good"), three=ROWS.index % 3)
    result = study(tmp_path, CHAIN | nodes, read=rows).run()["decide"]
    assert words in " ".join([*result.warnings, result.error or ""])
