import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler

from kernelflow import NodeError
from tests.support import data, run_node


def normalized(values, **settings):
    return list(run_node("normalizer", settings, table=pd.DataFrame({"x": values})).table["x"])


def applied(fitted_on, table):
    model = run_node("normalizer", table=pd.DataFrame(fitted_on)).model
    return run_node("normalizer_apply", model=model, table=pd.DataFrame(table))


def test_min_max_agrees_with_scikit_learn_and_stays_in_range():
    table = data("concrete")
    found = run_node("normalizer", {"new_min": -1, "new_max": 2}, table=table).table
    np.testing.assert_allclose(found, MinMaxScaler((-1, 2)).fit_transform(table), atol=1e-14)
    assert (found.min().min(), found.max().max()) == (-1, 2)


def test_z_scores_use_the_sample_deviation_and_skip_missing_cells():
    np.testing.assert_allclose(normalized([1, 2, None, 3], method="z_score"), [-1, 0, np.nan, 1])


@pytest.mark.parametrize(("values", "scale"), [([100, 5], 100), ([-101, 5], 1000), ([0.01], 1)])
def test_decimal_scaling_is_by_the_least_power_of_ten(values, scale):
    assert normalized(values, method="decimal_scaling") == pytest.approx(np.divide(values, scale))


@pytest.mark.parametrize("method", ["min_max", "z_score"])
def test_a_constant_column_becomes_zero(method):
    assert normalized([0.1] * 7, method=method) == [0] * 7


def test_only_the_chosen_columns_change():
    iris = data("iris")
    settings = {"columns": ["sepal_length", "petal_width"], "exclude": "petal_width"}
    found = run_node("normalizer", settings, table=iris).table
    assert [name for name in iris if not found[name].equals(iris[name])] == ["sepal_length"]


def test_values_far_outside_and_absent_columns_are_named():
    found = applied({"x": [0, 10], "y": [0, 1]}, {"x": [5000]})
    assert "'x': some values lie outside" in found.warnings
    assert "lacks 'y'" in found.warnings


def test_text_and_infinity_are_refused_by_name():
    with pytest.raises(NodeError, match="Column 'x' is of type text"):
        applied({"x": [0, 10]}, {"x": ["a"]})
    with pytest.raises(NodeError, match="Column 'x' is infinite in row 1"):
        normalized([0, np.inf])


@pytest.mark.parametrize("method", ["min_max", "z_score", "decimal_scaling"])
def test_the_denormalizer_undoes_it(method):
    table = data("concrete")
    fitted = run_node("normalizer", {"method": method}, table=table)
    restored = run_node("denormalizer", **fitted.outputs).table
    np.testing.assert_allclose(restored, table, atol=1e-10)


def test_the_denormalizer_turns_predictions_back_too():
    table = pd.DataFrame({"x": np.arange(20.0), "y": 100 + 50 * np.arange(20.0)})
    fitted = run_node("normalizer", table=table).outputs
    settings = {"kernel": "linear", "epsilon": 0, "overlap_penalty": 100}
    learnt = run_node("svr_learner", settings, table=fitted["table"])
    assert "target 'y' went through a normalizer" in learnt.warnings
    predicted = run_node("predictor", model=learnt.model, table=fitted["table"]).outputs["table"]
    restored = run_node("denormalizer", model=fitted["model"], table=predicted).table
    np.testing.assert_allclose(restored["Prediction (y)"], table["y"], atol=2)
