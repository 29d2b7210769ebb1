"""Each value in corrections.json, worked out by other means than Kernelflow's."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import kernelflow
from tests.frozen import record

HERE = Path(__file__).parent
CORRECTIONS = json.loads((HERE / "corrections.json").read_text(encoding="utf-8"))


def pair_chances(x, is_first, weights, new):
    """Platt scaling as docs/methods.md has it, for rows that are sorted."""

    def decisions(train, rows):
        own = weights[train]
        for side in (True, False):  # Each side keeps its total weight.
            own[is_first[train] == side] /= train[is_first == side].mean()
        svm = SVC(kernel="poly", degree=3, gamma=1, coef0=1, tol=1e-8)
        return svm.fit(x[train], is_first[train], own).decision_function(rows)

    places = np.unique(x, axis=0, return_inverse=True)[1]
    order = np.random.RandomState(0).random_sample(len(x))[places].argsort(kind="stable")
    folds, held_out = np.empty(len(x)), np.empty(len(x))
    for side in (is_first, ~is_first):
        folds[order[side[order]]] = np.arange(side.sum()) % 5
    for fold in range(5):
        held_out[folds == fold] = decisions(folds != fold, x[folds == fold])
    soft = np.where(is_first, 1 - 1 / (is_first.sum() + 2), 1 / ((~is_first).sum() + 2))
    sigmoid = LogisticRegression(C=1e12, tol=1e-10).fit(
        np.tile(held_out, 2)[:, None],
        np.repeat([True, False], len(x)),
        np.concatenate([weights * soft, weights * (1 - soft)]),
    )
    return sigmoid.predict_proba(decisions(folds >= 0, new)[:, None])[:, 1]


def coupled(pairs, chances):
    def disagreement(p):
        return sum(
            ((1 - r) * p[i] - r * p[j]) ** 2 for (i, j), r in zip(pairs, chances, strict=True)
        )

    whole = {"type": "eq", "fun": lambda p: p.sum() - 1}
    found = minimize(disagreement, np.ones(3) / 3, constraints=whole, tol=1e-14).x.clip(1e-12)
    return found / found.sum()


def test_weighted_probabilities(tmp_path):
    run = kernelflow.load(record.unpack(HERE / "release_1", tmp_path) / "every_node.yaml").run()
    train, test = (run[name].outputs["table"].to_pandas() for name in ("normalize", "apply"))
    features = sorted(train.columns.drop("species"))
    train = train.sort_values(features)
    y, truth = (rows["species"].factorize(sort=True)[0] for rows in (train, test))
    x, new, weights = train[features].to_numpy(), test[features].to_numpy(), np.where(y, 1.0, 2.0)
    pairs, chances = list(combinations(range(3), 2)), []
    for pair in pairs:
        own = np.isin(y, pair)
        chances.append(pair_chances(x[own], y[own] == pair[0], weights[own], new))
    probabilities = np.array([coupled(pairs, row) for row in np.transpose(chances)])
    found = probabilities.argmax(axis=1)
    assert CORRECTIONS["release_1"]["every_node.yaml score metrics"]["now"] == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, found),
            "correct": (truth == found).sum(),
            "cohens_kappa": metrics.cohen_kappa_score(truth, found),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, found),
            "macro_f1": metrics.f1_score(truth, found, average="macro"),
            "log_loss": metrics.log_loss(truth, probabilities),
        },
        rel=0.002,
    )
