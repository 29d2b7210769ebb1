"""The Binner and Category to Number, against scikit-learn and pandas."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import KBinsDiscretizer, OrdinalEncoder

from kernelflow.extend import NodeError
from kernelflow.model_file import read_model
from tests.modelling.studies import PENGUINS, blobs, ran
from tests.support import run_node


def binned(values, **settings):
    return run_node("binner", {"columns": "x", **settings}, table=pd.DataFrame({"x": values}))


@pytest.mark.parametrize(
    ("method", "strategy"), [("equal_width", "uniform"), ("quantiles", "quantile")]
)
def test_bins_are_scikit_learns_also_for_new_rows(method, strategy):
    train, test = blobs(61)[["x", "z"]], 3 * blobs(50, seed=1)[["x", "z"]]
    peer = KBinsDiscretizer(7, encode="ordinal", strategy=strategy, quantile_method="linear").fit(
        train
    )
    settings = {"columns": ["x", "z"], "method": method, "bins": 7, "naming": "numbers"}
    model = run_node("binner", settings | {"replace": True}, table=train).model
    for rows in (train, test):
        found = run_node("apply", model=model, table=rows).table
        np.testing.assert_array_equal(found, peer.transform(rows))


@pytest.mark.parametrize("closed", ["left", "right"])
def test_given_edges_cut_as_pandas_does(closed):
    ages, names = [-3, 17.9, 18, 40, None, 65, 200], ["child", "adult", "senior"]
    found = binned(ages, method="edges", edges=[18, 65], names=names, closed=closed).table
    edges = [-np.inf, 18, 65, np.inf]
    expected = pd.cut(pd.Series(ages), edges, right=closed == "right", labels=names)
    assert found["x (binned)"].equals(expected.astype("str"))


def test_a_decimal_on_an_edge_is_not_missed_by_rounding():
    found = binned(np.arange(11) / 10, bins=10, naming="numbers")
    assert found.table["x (binned)"].tolist() == [*range(10), 9]


def test_what_bins_are_called():
    found = binned([-np.inf, 1, np.inf], method="edges", edges=[1, 1.0000001], naming="ranges")
    assert found.table["x (binned)"].tolist() == ["(-inf, 1)", "[1, 1.0000001)", "[1.0000001, inf)"]
    found = binned(range(10), bins=10, method="quantiles", closed="right").table["x (binned)"]
    assert found.tolist() == [f"Bin {number:02}" for number in range(1, 11)]


@pytest.mark.parametrize(
    ("values", "count"), [([0] * 9 + [1, 2], 1), ([5], 1), ([0, 0, 1, 1, 1], 2)]
)
def test_equal_values_give_fewer_bins_and_a_warning(values, count):
    found = binned(values, method="quantiles", bins=4)
    assert found.table["x (binned)"].nunique() == count
    assert f"it has {count} bin" in found.warnings


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        ([1, 2], {"edges": [1]}, "with 'method: edges'"),
        ([1, 2], {"method": "edges", "edges": [2, 1]}, "larger than the one before"),
        (
            [1, 2],
            {"method": "edges", "edges": [0, 1, 2], "names": ["a", "b"]},
            "4 bins but 2 names",
        ),
        ([1, 1], {"bins": 2, "names": ["a", "b"]}, "it has 1 bin"),
        ([1, np.inf], {}, "infinite in row 1"),
        ([np.nan], {}, "no value"),
    ],
)
def test_bins_that_cannot_be_made(values, settings, message):
    with pytest.raises(NodeError, match=message):
        binned(values, **settings)


def test_categories_get_scikit_learns_numbers():
    names = ["island", "sex"]
    train, test = PENGUINS[names].query("island != 'Dream'"), PENGUINS[names]
    peer = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1).fit(train)
    settings = {"columns": names, "unseen": -1, "replace": True}
    model = run_node("category_to_number", settings, table=train).model
    found = run_node("apply", model=model, table=test)
    assert test["sex"].hasnans
    np.testing.assert_array_equal(found.table.astype(float), peer.transform(test))
    assert "'island' has 'Dream'" in found.warnings


def test_other_orders_and_booleans():
    rows = pd.DataFrame({"size": ["M", None, "S", "L"], "flag": [True, False, True, True]})

    def numbers(column, new=rows, **settings):
        model = run_node("category_to_number", {"columns": column, **settings}, table=rows).model
        return run_node("apply", model=model, table=new).table[f"{column} (to number)"].tolist()

    assert numbers("size", order="first_appearance", start=1) == [1, pd.NA, 2, 3]
    assert numbers("size", order="given", categories=["XS", "S", "M", "L"]) == [2, pd.NA, 1, 3]
    assert numbers("size", pd.DataFrame({"size": ["XL", "L"]})) == [pd.NA, 0]
    assert numbers("flag") == [1, 0, 1, 1]
    assert numbers("flag", order="given", categories=[True, False]) == [0, 1, 0, 0]
    with pytest.raises(NodeError, match="also has 'L'"):
        numbers("size", order="given", categories=["S", "M"])


def test_the_numbers_of_the_target_are_no_feature_and_the_bins_can_be_tuned(tmp_path):
    nodes = {
        "bins": ("binner", "read", {"columns": ["x"], "naming": "numbers", "replace": True}),
        "numbers": ("category_to_number", "bins", {"columns": ["y"]}),
        "svm": ("svm_learner", "numbers"),
        "tuned": ("tuner", {"model": "svm"}, {"folds": 2, "ranges": {"bins.bins": [2, 4]}}),
        "save": ("model_writer", {"model": "tuned"}, {"path": "m.kfmodel"}),
    }
    ran(tmp_path, nodes, read=blobs(30)[["x", "y"]])
    saved = read_model(tmp_path / "m.kfmodel")
    assert saved.spec.features == ("x",)
    assert len(saved.steps[0].bins[0].labels) == saved.tuned["bins.bins"]
