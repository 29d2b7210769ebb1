"""k-Means and PCA, against scikit-learn, and as steps before a learner."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from kernelflow.extend import NodeError
from kernelflow.model_file import read_model
from tests.modelling.studies import blobs, frame_of, ran, warnings_of
from tests.support import data, run_node

IRIS = data("iris")
X = IRIS.drop(columns="species")
FIRST_ROWS = {"start": "first_rows"}


def noise(rows, columns):
    cells = np.random.default_rng(0).normal(size=(rows, columns)) * np.arange(1, columns + 1)
    return pd.DataFrame(cells).add_prefix("x")


def numbers_of(clusters):
    return [int(name.removeprefix("cluster_")) for name in clusters]


@pytest.mark.parametrize("rows", [noise(300, 4), noise(12_000, 3), noise(300, 2) + 1e9])
def test_from_the_first_rows_the_clusters_are_scikit_learns(rows):
    found = run_node("k_means", FIRST_ROWS | {"clusters": 5}, table=rows)
    theirs = KMeans(5, init=rows[:5], n_init=1, tol=0, max_iter=1000).fit(rows)
    assert numbers_of(found.table["Cluster"]) == list(theirs.labels_)
    np.testing.assert_allclose(found.centres[rows.columns], theirs.cluster_centers_, rtol=1e-10)
    assert list(found.centres["Size"]) == list(np.bincount(theirs.labels_))
    assert found.metrics["sum_of_squares"] == pytest.approx(theirs.inertia_)


def test_the_best_start_is_as_good_as_scikit_learns_and_the_largest_cluster_is_first():
    found, theirs = run_node("k_means", table=IRIS), KMeans(3, n_init=10, random_state=0).fit(X)
    assert adjusted_rand_score(found.table["Cluster"], theirs.labels_) == 1
    assert list(found.centres["Size"]) == [62, 50, 38]
    assert found.metrics["explained"] == pytest.approx(1 - theirs.inertia_ / (149 * X.var().sum()))
    assert not found.warnings


def test_as_in_knime_a_tie_goes_to_the_first_centre_and_an_empty_cluster_stays():
    tied = run_node("k_means", FIRST_ROWS | {"clusters": 2}, table=pd.DataFrame({"x": [0, 2, 1]}))
    assert numbers_of(tied.table["Cluster"]) == [0, 1, 0]
    empty = run_node("k_means", FIRST_ROWS, table=pd.DataFrame({"x": [4, 4, 9, 10]}))
    assert list(empty.centres["x"]) == [4, 4, 9.5]
    assert "No row belongs to 'cluster_1'" in empty.warnings


def test_too_few_iterations_or_distinct_rows_get_a_warning():
    hasty = run_node("k_means", FIRST_ROWS | {"max_iterations": 1}, table=X)
    assert "Raise 'max_iterations'" in hasty.warnings
    assert (
        "Lower 'clusters'"
        in run_node("k_means", table=X.iloc[[0] * 5].reset_index(drop=True)).warnings
    )


def test_a_predictor_gives_the_clusters_too():
    found = run_node("k_means", table=X)
    again = run_node("predictor", model=found.model, table=X).table
    assert list(again["Prediction (Cluster)"]) == list(found.table["Cluster"])


@pytest.mark.parametrize("rows", [X, noise(5, 9), noise(9000, 20), noise(200, 3) + 1e9])
def test_the_components_are_scikit_learns(rows):
    found, theirs = run_node("pca", {"components": 3}, table=rows), PCA(svd_solver="full").fit(rows)
    names = ["PC1", "PC2", "PC3"]
    np.testing.assert_allclose(found.loadings[names].T, theirs.components_[:3], atol=1e-9)
    np.testing.assert_allclose(found.table[names], theirs.transform(rows)[:, :3], atol=1e-6)
    np.testing.assert_allclose(found.variances["Variance"], theirs.explained_variance_, atol=1e-9)
    assert found.metrics["explained"] == pytest.approx(theirs.explained_variance_ratio_[:3].sum())


@pytest.mark.parametrize(("share", "count"), [(0.5, 1), (0.95, 2), (0.99, 3), (1, 4)])
def test_a_share_of_the_variance_settles_the_count(share, count):
    found = run_node("pca", {"variance": share, "remove_originals": True}, table=IRIS)
    assert list(found.table) == ["species", *(f"PC{n + 1}" for n in range(count))]


def test_a_component_can_be_flipped():
    plain, flipped = (run_node("pca", {"flip": own}, table=X).table for own in ([], ["PC2"]))
    pd.testing.assert_frame_equal(flipped, plain.assign(PC2=-plain["PC2"]))


def test_components_of_equal_variance_get_a_warning():
    square = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    assert "'PC1', 'PC2' is arbitrary" in run_node("pca", table=square).warnings


@pytest.mark.parametrize(("node", "column"), [("k_means", "Cluster"), ("pca", "PC2")])
class TestEither:
    def test_a_row_with_a_gap_stays_but_gets_nothing(self, node, column):
        rows = X.assign(constant=0.1).mask(
            lambda rows: np.outer(rows.index == 7, np.arange(5) == 4)
        )
        found = run_node(node, table=rows)
        again = run_node("apply", model=found.model, table=rows)
        assert list(found.table.index[found.table[column].isna()]) == [7]
        pd.testing.assert_frame_equal(again.table, found.table)
        assert found.warnings.count("row 7") == again.warnings.count("row 7") == 1

    @pytest.mark.parametrize(("cell", "message"), [(np.inf, "infinite"), (1e200, "too large")])
    def test_a_cell_beyond_computing_is_named(self, node, column, cell, message):
        rows = X.replace(7.9, cell)
        with pytest.raises(NodeError, match=f"{message}.* in row 131"):
            run_node(node, table=rows)
        with pytest.raises(NodeError, match=f"{message}.* in row 131"):
            run_node("apply", model=run_node(node, table=X).model, table=rows)

    def test_a_column_of_that_name_is_kept(self, node, column):
        rows = IRIS.rename(columns={"species": column})
        assert list(run_node(node, table=rows).table[column]) == list(IRIS["species"])
        with pytest.raises(NodeError, match=f"has '{column}' already"):
            run_node("apply", model=run_node(node, table=X).model, table=rows)

    def test_a_column_in_large_units_gets_a_warning(self, node, column):
        assert "'z' vary far more" in run_node(node, table=blobs()[["x", "z"]]).warnings


@pytest.mark.parametrize(
    ("node", "settings", "rows", "message"),
    [
        ("k_means", {}, X[:2], "2 rows cannot make 3 clusters"),
        ("k_means", {}, IRIS[["species"]], "no numeric column"),
        ("pca", {"components": 5}, X, "4 features cannot give 5"),
        ("pca", {"components": 3}, X[:2], "2 rows cannot give 3"),
        ("pca", {}, X[:1], "do not vary"),
        ("pca", {}, X * 0 + 0.1, "do not vary"),
        ("pca", {"flip": ["PC3"]}, X, "no component 'PC3'"),
    ],
)
def test_what_cannot_work_is_explained(node, settings, rows, message):
    with pytest.raises(NodeError, match=message):
        run_node(node, settings, table=rows)


def both_steps(**settings):
    return {
        "group": ("k_means", "read", {"attempts": 1} | settings),
        "encode": (
            "one_to_many",
            "group.table",
            {"columns": ["Cluster"], "remove_originals": True},
        ),
        "project": ("pca", "encode", {"variance": 0.99, "remove_originals": True} | settings),
        "learn": ("kernel_ridge_regression", "project.table", {"target": "petal_width"}),
    }


def test_both_travel_in_a_pipeline_and_are_fitted_anew_in_folds(tmp_path):
    nodes = both_steps(exclude=["petal_width"]) | {
        "compare": ("test_and_score", {"models": ["learn"]}, {"folds": 2}),
        "save": ("model_writer", {"model": "compare.model"}, {"path": "m.kfmodel"}),
        "direct": ("predictor", {"model": "learn", "table": "project.table"}),
    }
    run = ran(tmp_path, nodes, read=X)
    assert "Leakage" not in warnings_of(run, "learn") + warnings_of(run, "compare")
    found = run_node("predictor", model=read_model(tmp_path / "m.kfmodel"), table=X.iloc[:, :3])
    np.testing.assert_allclose(found.table.iloc[:, -1], frame_of(run, "direct").iloc[:, -1])


@pytest.mark.parametrize("careless", ["group", "project"])
def test_a_target_that_went_into_either_is_a_leak(tmp_path, careless):
    nodes = both_steps(exclude=["petal_width"])
    nodes["project"][2]["remove_originals"] = False
    del nodes[careless][2]["exclude"]
    assert "the target 'petal_width' went into" in warnings_of(
        ran(tmp_path, nodes, read=X), "learn"
    )
