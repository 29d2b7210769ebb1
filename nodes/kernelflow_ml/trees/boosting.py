"""Gradient boosting by Newton's steps: on the squared error for numbers, the log loss for classes.

It is our own because scikit-learn keeps its boosted trees private, so that they cannot be saved,
and LightGBM needs an OpenMP library that pip does not install and macOS does not have.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.team import assemble
from kernelflow_ml.trees.binning import Binned, binned
from kernelflow_ml.trees.trees import ABOVE_ALL, Tree, Trees, require_small_tables

if TYPE_CHECKING:
    from kernelflow_ml.trees.histograms_compiled import Growth

_CATEGORY_ROWS = 10.0
# Below this many cells, threads would only wait for each other.
_WORTH_THREADS = 50_000


@dataclass(frozen=True)
class Boosting:
    rounds: int = 100
    learning_rate: float = 0.1
    max_leaves: int = 31
    max_depth: int | None = None
    min_rows: float = 20
    regularization: float = 1
    row_share: float = 1
    seed: int = 0


class Boosted(NamedTuple):
    """A row's scores are the baseline and the sum of the trees, which serve the scores in turn."""

    trees: Trees
    baseline: Floats
    # By how much each feature's splits lowered the loss.
    gains: Floats


def score_count(class_count: int) -> int:
    """Numbers need one score, and so do two classes: the second's log odds."""
    return class_count if class_count > 2 else 1


def probabilities_of(scores: Floats) -> Floats:
    """From a row per score to a row per class."""
    if len(scores) == 1:
        scores = np.concatenate([np.zeros_like(scores), scores])
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


def boost(
    x: Floats,
    sizes: Indices,
    y: Floats | Indices,
    class_count: int,
    weights: Floats,
    options: Boosting,
    resources: Resources = DEFAULT_RESOURCES,
) -> Boosted:
    """`x` has a row per feature, and `sizes` its number of categories, or 0.

    `y` holds numbers or, given `class_count`, codes.
    """
    from kernelflow_ml.trees import histograms_compiled as histograms

    leaves, min_rows = min(options.max_leaves, max(len(y), 2)), float(options.min_rows)
    category_rows = min(_CATEGORY_ROWS, min_rows)
    limits = histograms.Limits(
        leaves, options.max_depth or leaves, min_rows, float(options.regularization), category_rows
    )
    baseline = _baseline(y, class_count, weights)
    # Numbers are fitted about their mean, so that it drowns no digits.
    offset = 0.0 if class_count else baseline[0]
    scores = np.repeat(baseline[:, None] - offset, len(y), axis=1)
    truth = y == np.arange(class_count)[-len(scores) :, None] if class_count else y[None] - offset
    random, trees, gains = np.random.default_rng(options.seed), [], np.zeros(len(x))
    entries = 0
    with assemble(resources) as team:
        data = binned(x, sizes, weights, category_rows, team)
        by_row, is_categorical = np.ascontiguousarray(data.bins.T), sizes > 0

        def add_tree(score: int) -> tuple[Tree, Floats]:
            figures, own = np.empty((len(y), 3)), fitted[score]
            figures[:, histograms.GRADIENT] = (own - truth[score]) * drawn
            figures[:, histograms.CURVATURE] = own * (1 - own) * drawn if class_count else drawn
            figures[:, histograms.WEIGHT] = drawn
            growth = _room(data, leaves)
            count = histograms.grow(
                data.bins, by_row, data.starts, is_categorical, figures, limits, growth
            )
            gradients, curvatures, _ = growth.totals[:count].T
            curvatures = np.maximum(curvatures + limits.regularization, histograms.LEAST_CURVATURE)
            values = -options.learning_rate * gradients / curvatures
            histograms.add_values(scores[score], growth, values)
            team.advance(1 / (options.rounds * len(scores)))
            made = growth.gains * (growth.first_children > 0)
            by_feature = np.bincount(growth.features, made, len(x)).astype(np.float64)
            return _as_tree(growth, values, data, sizes), by_feature

        for _ in range(options.rounds):
            drawn = weights
            if options.row_share < 1:
                drawn = weights * (random.random(len(y)) < options.row_share)
            fitted = probabilities_of(scores)[-len(scores) :] if class_count else scores
            at_once = None if x.size > _WORTH_THREADS else 1
            for tree, own_gains in team.map(add_tree, range(len(scores)), at_once):
                trees.append(tree)
                gains += own_gains
                entries += len(tree.tables)
                require_small_tables(entries)
    return Boosted(Trees.of(trees), baseline, gains)


def _baseline(y: Floats | Indices, class_count: int, weights: Floats) -> Floats:
    if not class_count:
        return np.array([y[0] + np.average(y - y[0], weights=weights)])
    logs = np.log(np.bincount(y.astype(np.intp), weights, class_count))
    baseline: Floats = logs[1:] - logs[0] if class_count == 2 else logs - logs.mean()
    return baseline


def _room(data: Binned, leaves: int) -> "Growth":
    from kernelflow_ml.trees.histograms_compiled import Growth

    nodes, widest, rows = 2 * leaves - 1, np.diff(data.starts).max(), data.bins.shape[1]
    starts, ends, depths, first_children, features, slots = np.zeros((6, nodes), np.intp)
    return Growth(
        totals=np.zeros((nodes, 3)),
        starts=starts,
        ends=ends,
        depths=depths,
        first_children=first_children,
        gains=np.zeros(nodes),
        features=features,
        first_totals=np.zeros((nodes, 3)),
        sides=np.zeros((nodes, widest), np.uint8),
        slots=slots,
        histograms=np.empty((leaves, data.starts[-1], 3)),
        rows=np.empty(rows, np.uint32),
        spare_rows=np.empty(rows, np.uint32),
        sequence=np.empty(widest, np.intp),
        ranks=np.empty(widest),
    )


def _as_tree(growth: "Growth", values: Floats, data: Binned, sizes: Indices) -> Tree:
    """With its splits in terms of the cells, not of their bins."""
    count = len(values)
    firsts, features = growth.first_children[:count], growth.features[:count]
    thresholds, starts = np.zeros(count), np.full(count, -1)
    tables, table_end = [np.zeros(0, np.uint8)], 0
    for node in firsts.nonzero()[0].tolist():
        key, sides = data.keys[features[node]], growth.sides[node]
        if sizes[features[node]]:
            tables.append(sides[key.astype(np.intp)])
            thresholds[node], starts[node], table_end = np.nan, table_end, table_end + len(key)
        else:
            below = len(key) - np.count_nonzero(sides[1 : len(key) + 2])
            thresholds[node] = key[below] if below < len(key) else ABOVE_ALL
    missing = growth.sides[:count, 0].copy()
    widths, table = 2 * (firsts > 0), np.concatenate(tables)
    return Tree(features, thresholds, firsts, widths, missing, values[:, None], starts, table)
