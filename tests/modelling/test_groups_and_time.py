"""Grouped and time-ordered folds and splits, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, cross_val_score

from kernelflow.extend import Context, NodeError, Table
from kernelflow_nodes.evaluation.folds import deal_folds, training_rows
from tests.modelling.studies import frame_of, ran, study, warnings_of
from tests.support import run_node

RANDOM = np.random.default_rng(0)
WALK = pd.DataFrame(
    {
        "day": pd.date_range("2024-01-01", periods=103),
        "x": np.linspace(0, 10, 103),
        "shop": RANDOM.choice(list("abcdefghijkl"), 103),
        "y": RANDOM.normal(size=103).cumsum(),
    }
)
SHUFFLED = WALK.sample(frac=1, random_state=1).reset_index(drop=True)
RIDGE = {"target": "y", "features": ["x"], "kernel": {"gamma": 1}, "regularization": 0.1}


def dealt(rows, count, sampling, column, seed=42):
    return deal_folds(Context(), Table(rows), count, sampling, column, seed)


def test_time_folds_are_scikit_learns_in_all_three_nodes_whatever_the_order_of_rows(tmp_path):
    dealing = {"folds": 4, "sampling": "time", "column": "day"}
    nodes = {
        "ridge": ("kernel_ridge_regression", "read", RIDGE),
        "compare": ("test_and_score", {"models": ["ridge"]}, dealing),
        "random": ("test_and_score", {"models": ["ridge"]}, {"folds": 4}),
        "tuned": (
            "tuner",
            {"model": "ridge"},
            dealing | {"ranges": {"ridge.regularization": [0.1]}},
        ),
        "folds": ("x_partitioner", "read", dealing),
        "learn": ("kernel_ridge_regression", "folds.train", RIDGE),
        "predict": ("predictor", {"model": "learn", "table": "folds.test"}),
        "pool": ("x_aggregator", "predict"),
    }
    run = ran(tmp_path, nodes, read=SHUFFLED)
    peer, scoring = KernelRidge(0.1, kernel="rbf", gamma=1), "neg_root_mean_squared_error"
    expected = -cross_val_score(
        peer, WALK[["x"]], WALK["y"], cv=TimeSeriesSplit(4), scoring=scoring
    )
    found = [run[name].metrics["best_score"] for name in ("compare", "tuned")]
    assert [*found, run["pool"].metrics["rmse"]] == pytest.approx([expected.mean()] * 3)
    assert len(frame_of(run, "compare", "predictions")) == len(frame_of(run, "pool")) == 80
    assert run["random"].metrics["best_score"] < expected.mean() / 2


@pytest.mark.parametrize("seed", range(20))
def test_no_fold_is_empty_or_trained_on_its_own_moment_or_a_later_one(seed):
    random = np.random.default_rng(seed)
    times = np.repeat(np.arange(6), random.choice([1, 2, 40], 6))
    rows, count = pd.DataFrame({"t": random.permutation(times)}), random.integers(2, 6)
    folds = dealt(rows, count, "time", "t")
    assert set(folds) == set(range(-1, count))
    for fold in range(count):
        assert rows["t"][training_rows(folds, fold)].max() < rows["t"][folds == fold].min()


def test_groups_stay_together_in_folds_as_even_as_scikit_learns():
    folds = dealt(WALK, 4, "grouped", "shop")
    assert pd.Series(folds).groupby(WALK["shop"]).nunique().eq(1).all()
    sizes = [len(test) for _, test in GroupKFold(4).split(WALK, groups=WALK["shop"])]
    assert sorted(np.bincount(folds)) == sorted(sizes)
    again = pd.Series(dealt(SHUFFLED, 4, "grouped", "shop"), SHUFFLED["day"]).sort_index()
    assert again.tolist() == folds.tolist()


def test_a_split_keeps_groups_whole_or_the_past_before_the_future():
    grouped = run_node("partitioner", {"sampling": "grouped", "column": "shop"}, table=WALK)
    assert set(grouped.train["shop"]).isdisjoint(grouped.test["shop"])
    assert abs(len(grouped.train) - 72) <= WALK["shop"].value_counts().max() / 2
    timed = run_node("partitioner", {"sampling": "time", "column": "day"}, table=SHUFFLED)
    assert sorted(timed.train["day"]) == list(WALK["day"][:72])
    lumpy = pd.DataFrame({"year": [2020] * 2 + [2021] * 8})
    found = run_node("partitioner", {"sampling": "time", "column": "year"}, table=lumpy)
    assert "has 2 rows, not 7" in found.warnings


@pytest.mark.parametrize(
    ("settings", "rows", "words"),
    [
        ({"sampling": "time"}, WALK, "Set 'column'"),
        ({"sampling": "grouped"}, WALK, "Set 'column'"),
        ({"sampling": "time", "column": "shop"}, WALK, "no order in time"),
        ({"sampling": "grouped", "column": "shop"}, WALK.assign(shop="a"), "1 distinct value"),
        ({"sampling": "time", "column": "x"}, WALK.mask(WALK == 0), r"missing in 1 row \(row 0"),
    ],
)
def test_a_column_that_cannot_settle_it_is_an_error(settings, rows, words):
    with pytest.raises(NodeError, match=words):
        run_node("partitioner", settings, table=rows)


def test_too_few_groups_and_random_folds_over_repeated_ids_are_named(tmp_path):
    nodes = {
        "roles": ("column_roles", "read", {"ids": ["shop"]}),
        "ridge": ("kernel_ridge_regression", "roles", RIDGE),
        "split": ("partitioner", "roles"),
        "compare": ("test_and_score", {"models": ["ridge"]}, {"folds": 2}),
        "many": (
            "test_and_score",
            {"models": ["ridge"]},
            {"folds": 13, "sampling": "grouped", "column": "shop"},
        ),
    }
    run = study(tmp_path, nodes, read=WALK).run()
    assert "12 groups in 'shop' cannot fill 13 folds" in run["many"].error
    for name in ("split", "compare"):
        assert "the same id in 'shop'" in warnings_of(run, name)
