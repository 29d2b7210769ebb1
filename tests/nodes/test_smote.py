"""SMOTE, against scikit-learn's neighbours and a walk through KNIME's steps."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestNeighbors

from kernelflow.extend import NodeError
from kernelflow_nodes.prepare.java_random import JavaRandom
from tests.modelling.studies import blobs, frame_of, ran, warnings_of
from tests.support import run_node

ROWS = blobs(60).assign(y=["no", "no", "no", "yes", "no", "maybe"] * 10)[["x", "z", "y"]]


def test_each_new_row_lies_between_a_row_and_one_of_its_nearest():
    found = run_node("smote", {"neighbours": 3}, table=ROWS)
    assert found.table[:60].equals(ROWS)
    assert set(found.table["y"].value_counts()) == {40}
    assert found.metrics == {"rows": 120, "added": 60}
    for label, new in found.table[60:].groupby("y"):
        x = ROWS.loc[ROWS["y"] == label, ["x", "z"]].to_numpy()
        lengths, near = NearestNeighbors(n_neighbors=3).fit(x).kneighbors()
        for point in new[["x", "z"]].to_numpy():
            away = np.linalg.norm(x - point, axis=1)
            assert (away[:, None] + away[near] - lengths).min() < 1e-12


def as_knime(points, count, k, with_self):
    generator, order = JavaRandom(7), list(range(len(points)))
    for last in reversed(range(len(order))):
        other = generator.next_int(last + 1)
        order[last], order[other] = order[other], order[last]
    for first in sorted(order * (count // len(order)) + order[: count % len(order)]):
        kept = []
        for row, point in enumerate(points):
            if with_self or row != first:
                kept.append((math.dist(point, points[first]), row))
                kept[1:] = sorted(kept[1:])
                kept[k:] = [one for one in kept[k:] if one[0] <= kept[k - 1][0]]
        share, second = generator.next_double(), kept[generator.next_int(len(kept))][1]
        yield points[first] + share * (points[second] - points[first])


@pytest.mark.parametrize("search", ["knime", "knime_with_self"])
@pytest.mark.parametrize("k", [1, 3, 20])
def test_knimes_rows(search, k):
    points = np.random.default_rng(k).integers(0, 4, (14, 2)).astype(float)
    settings = {"neighbours": k, "rate": 2.5, "seed": 7, "search": search}
    found = run_node(
        "smote", settings, table=pd.DataFrame(points, columns=["a", "b"]).assign(y="c")
    )
    expected = list(as_knime(points, 35, k, search == "knime_with_self"))
    np.testing.assert_array_equal(found.table[14:][["a", "b"]], expected)


def test_the_draws_are_javas():
    assert JavaRandom(42).next_double() == 0.7275636800328681


def test_ids_and_classes_are_copied_and_doubts_are_told():
    rows = pd.DataFrame(
        {
            "id": 2**60 + np.arange(8),
            "x": [0, 1, 2, 3, 4, 5, None, 7],
            "y": [1, 1, 1, 1, 2, 2, 3, None],
        }
    )
    marked = run_node("column_roles", {"ids": ["id"]}, table=rows).outputs["table"]
    found = run_node("smote", {"column": "y"}, table=marked)
    assert (found.table["id"][8:] - 2**60).tolist() == [4, 5, 6, 6, 6]
    assert found.table["y"][8:].tolist() == [2, 2, 3, 3, 3]
    for doubt in ("missing cells in 'x'", "only one row of '3.0'", "'y' is missing in 1 row"):
        assert doubt in found.warnings
    assert "were rounded" in run_node("smote", {"column": "y"}, table=rows).warnings
    with pytest.raises(NodeError, match="holds no classes"):
        run_node("smote", {"column": "x"}, table=ROWS)
    with pytest.raises(NodeError, match="no numeric column"):
        run_node("smote", table=ROWS[["y"]])


def test_it_acts_in_fitting_only_and_is_leakage_before_a_split(tmp_path):
    nodes = {
        "smote": ("smote", "read"),
        "svm": ("svm_learner", "smote"),
        "tuned": ("tuner", {"model": "svm"}, {"folds": 2, "ranges": {"smote.neighbours": [1, 3]}}),
        "compare": ("test_and_score", {"models": ["svm"]}, {"folds": 2}),
        "split": ("partitioner", "smote"),
        "early": ("svm_learner", "split.train"),
        "predict": ("predictor", {"model": "early", "table": "split.test"}),
        "score": ("scorer", "predict"),
        "late": ("test_and_score", {"models": ["svm"], "table": "smote"}, {"folds": 2}),
    }
    run = ran(tmp_path, nodes, read=ROWS)
    assert frame_of(run, "compare", "predictions")[ROWS.columns].equals(ROWS)
    assert "Leakage" not in warnings_of(run, "compare") + warnings_of(run, "tuned")
    assert "Move 'smote' behind the Partitioner's train output." in warnings_of(run, "score")
    assert "Leakage: 'smote' saw 120" in warnings_of(run, "late")
