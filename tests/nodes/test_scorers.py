import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from kernelflow import NodeError
from tests.support import run_node

COLUMNS = {"actual": "y", "predicted": "p"}


def scored(truth, guess, node="scorer", **settings):
    return run_node(node, COLUMNS | settings, table=pd.DataFrame({"y": truth, "p": guess}))


def test_the_scorer_agrees_with_scikit_learn():
    truth, guess = np.random.default_rng(0).choice(list("abcd"), (2, 200))
    found = scored(truth, guess)
    by_class = found.statistics.iloc[:-1]
    np.testing.assert_equal(
        found.confusion_matrix.iloc[:, 1:].to_numpy(), metrics.confusion_matrix(truth, guess)
    )
    np.testing.assert_allclose(
        by_class[["Precision", "Recall", "F-measure"]].T,
        metrics.precision_recall_fscore_support(truth, guess, average=None)[:3],
    )
    assert found.metrics["accuracy"] == metrics.accuracy_score(truth, guess)
    assert found.metrics["cohens_kappa"] == pytest.approx(metrics.cohen_kappa_score(truth, guess))


def test_a_rate_of_nothing_is_missing():
    statistics = scored(["a", "b"], ["a", "a"]).statistics.set_index("Class")
    assert np.isnan(statistics.loc["b", "Precision"])
    assert statistics.loc["b", "Recall"] == 0


def test_rows_that_cannot_be_scored_are_counted_apart():
    found = scored(["a", "b", None, "b"], ["a", None, "a", "a"])
    assert [found.metrics[name] for name in ("rows", "missing", "correct")] == [2, 2, 1]
    assert "2 rows could not be scored" in found.warnings


def test_classes_are_sorted_by_value_or_kept_in_order():
    assert list(scored([10, 2, 1], [10.0, 1.0, 2.0]).confusion_matrix)[1:] == ["1", "2", "10"]
    in_order = scored(["b", "a"], ["c", "a"], class_order="first_appearance")
    assert list(in_order.confusion_matrix)[1:] == ["b", "a", "c"]


def test_each_scorer_points_to_the_other():
    with pytest.raises(NodeError, match="use the Numeric Scorer"):
        scored(np.linspace(0, 1, 50), np.linspace(0, 1, 50))
    with pytest.raises(NodeError, match="of type text"):
        scored(["a"], ["a"], "numeric_scorer")


def test_the_numeric_scorer_agrees_with_scikit_learn():
    truth, noise = np.random.default_rng(1).normal(5, 1, (2, 80))
    guess = truth + 0.1 * noise
    found = scored(truth, guess, "numeric_scorer", predictors=3)
    r2 = metrics.r2_score(truth, guess)
    assert dict(found.statistics.to_numpy()) == pytest.approx(
        {
            "R^2": r2,
            "mean absolute error": metrics.mean_absolute_error(truth, guess),
            "mean squared error": metrics.mean_squared_error(truth, guess),
            "root mean squared error": metrics.root_mean_squared_error(truth, guess),
            "mean signed difference": 0.1 * noise.mean(),
            "mean absolute percentage error": metrics.mean_absolute_percentage_error(truth, guess),
            "adjusted R^2": 1 - (1 - r2) * 79 / 76,
        }
    )
    assert found.metrics["r2"] == pytest.approx(r2)


def test_r2_of_a_constant_is_undefined():
    assert np.isnan(scored([1, 1], [1, 2], "numeric_scorer").metrics["r2"])
