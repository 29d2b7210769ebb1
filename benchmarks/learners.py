"""The other learners beside their counterparts in scikit-learn, on 100,000 rows of 20 columns.

    python benchmarks/learners.py [NAME ...]

Both get the same DataFrame, with classes as text, and all cores. Ours is the whole node: its
checks, the fit and its outputs.
"""

import statistics
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import cluster, decomposition, dummy, ensemble, linear_model, naive_bayes, tree
from sklearn.datasets import make_classification
from sklearn.neural_network import MLPClassifier

from kernelflow.extend import Context, Table
from kernelflow.registry import node_class
from kernelflow.running.threads import usable_cores

CLASSES, NUMBERS = {"target": "class"}, {"target": "amount"}
# Our node, its settings, and scikit-learn's estimator with the like ones.
RACES: dict[str, tuple[str, dict[str, Any], Any]] = {
    "decision tree": (
        "decision_tree_learner",
        CLASSES,
        tree.DecisionTreeClassifier(min_samples_leaf=2),
    ),
    "random forest": ("random_forest_learner", CLASSES, ensemble.RandomForestClassifier(n_jobs=-1)),
    "gradient boosting": (
        "gradient_boosting_learner",
        CLASSES,
        ensemble.HistGradientBoostingClassifier(early_stopping=False, l2_regularization=1),
    ),
    "naive Bayes": ("naive_bayes_learner", CLASSES, naive_bayes.GaussianNB()),
    "logistic regression": (
        "logistic_regression_learner",
        CLASSES,
        linear_model.LogisticRegression(C=np.inf),
    ),
    "linear regression": ("linear_regression_learner", NUMBERS, linear_model.LinearRegression()),
    "neural network, 5 epochs": (
        "mlp_learner",
        CLASSES | {"max_epochs": 5},
        MLPClassifier(max_iter=5, alpha=0.01, learning_rate_init=0.01),
    ),
    "baseline": ("baseline_learner", CLASSES, dummy.DummyClassifier()),
    "k-means": ("k_means", {"clusters": 8}, cluster.KMeans(8, n_init=10, random_state=0)),
    "PCA": ("pca", {}, decomposition.PCA(2)),
}
# A short job is repeated for about this long.
SECONDS = 4


def rows() -> tuple[pd.DataFrame, pd.DataFrame]:
    x, codes = make_classification(
        100_000, 20, n_informative=10, n_redundant=0, flip_y=0.05, random_state=1
    )
    amount = x[:, :5].sum(axis=1) + np.random.default_rng(1).normal(size=len(x))
    targets = pd.DataFrame({"class": np.array(["no", "yes"])[codes], "amount": amount})
    return pd.DataFrame(x).add_prefix("x"), targets


def timed(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def race(name: str, features: pd.DataFrame, targets: pd.DataFrame) -> None:
    kind, settings, peer = RACES[name]
    node, target = node_class(kind).model_validate(settings), settings.get("target")
    frame = features.join(targets[target]) if target else features

    def ours() -> object:
        return node.execute(Context(usable_cores()), table=Table(frame))

    def theirs() -> object:
        return peer.fit(features, targets[target]) if target else peer.fit_transform(features)

    # The first turn loads and compiles. Then they take turns, so that both meet the same machine.
    repeats = max(int(SECONDS / (timed(ours) + timed(theirs))), 3)
    runs = [(timed(ours), timed(theirs)) for _ in range(repeats)]
    we, they = map(statistics.median, zip(*runs, strict=True))
    print(
        f"| {name} | `{type(peer).__name__}` | {we:.3g} / {they:.3g} | {we / they:.2f} |",
        flush=True,
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # Five epochs do not converge.
    print("| learner | counterpart | s (ours / theirs) | our time ÷ theirs |\n|---|---|---|---|")
    data = rows()
    for name in sys.argv[1:] or RACES:
        race(name, *data)
