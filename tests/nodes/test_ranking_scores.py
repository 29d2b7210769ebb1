"""The ROC Curve, and the Scorer's figures for uneven classes and probabilities."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from kernelflow.extend import NodeError
from tests.support import data, run_node

IRIS = data("iris")[["sepal_length", "sepal_width", "species"]][20:]


def predicted(rows, **settings):
    model = run_node("svm_learner", {"probabilities": True}, table=rows).model
    return run_node("predictor", settings, model=model, table=rows).outputs["table"]


def test_two_classes_give_the_curve_of_scikit_learn():
    table = predicted(IRIS[30:], decision_values=True)
    result = run_node("roc_curve", table=table)
    truth, scores = (
        table.column("species") == "virginica",
        table.column("Decision (species=virginica)"),
    )
    false, true, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    np.testing.assert_allclose(result.points.iloc[:, 2:].T, [false, true])
    assert result.metrics["auc"] == pytest.approx(metrics.roc_auc_score(truth, scores))


def test_three_classes_are_scored_also_when_renamed_or_saved():
    table = predicted(IRIS, probabilities=True)
    frame = table.to_pandas()
    truth, guess, chances = (
        frame["species"],
        frame["Prediction (species)"],
        frame.filter(like="P ("),
    )
    names = {name: f"c{place}" for place, name in enumerate(frame)}
    renamed = run_node("column_renamer", {"names": names}, table=table).outputs["table"]
    for rows, settings in [(renamed, {}), (frame, {"actual": "species"})]:
        auc = run_node("roc_curve", settings, table=rows).metrics["auc"]
        assert auc == pytest.approx(metrics.roc_auc_score(truth, chances, multi_class="ovr"))
    found = run_node("scorer", table=renamed).metrics
    assert found["log_loss"] == pytest.approx(metrics.log_loss(truth, chances))
    assert found["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(truth, guess)
    )


def test_macro_f1_counts_classes_that_are_never_hit():
    rows = pd.DataFrame({"y": [*"aaabbc"], "p": [*"aadbab"]})
    found = run_node("scorer", {"actual": "y", "predicted": "p"}, table=rows).metrics
    assert found["macro_f1"] == pytest.approx(metrics.f1_score(rows.y, rows.p, average="macro"))
    assert found["balanced_accuracy"] == pytest.approx((2 / 3 + 1 / 2 + 0) / 3)
    assert "log_loss" not in found


def test_any_column_can_be_the_score():
    rows = pd.DataFrame({"y": [0, 0, 1, 1, 1], "s": [1, 2, 2, 3, np.nan]})
    found = run_node("roc_curve", {"actual": "y", "score": "s"}, table=rows).metrics
    assert found == {"auc": 0.875, "rows": 4, "missing": 1}


def test_without_scores_the_cure_is_named():
    with pytest.raises(NodeError, match="Turn on 'decision_values'"):
        run_node("roc_curve", table=predicted(IRIS))
