"""A decision tree as linked nodes: pruning it as KNIME does, and laying it out in arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.trees.trees import STOP, Tree

_NO_SUMS = np.zeros(0)


class Split(NamedTuple):
    feature: int
    # For numbers.
    threshold: float
    # For categories: the branch of each.
    branches: Indices | None
    # Each branch's share of the rows, which may be 0.
    shares: Floats | tuple[float, float]


@dataclass(eq=False, slots=True)
class Node:
    weight: float = 0.0
    # The weight of each class, or the weighted sum of the numbers.
    sums: Floats = field(default_factory=lambda: _NO_SUMS)
    split: Split | None = None
    # By their branches. One that no row took has no child.
    children: dict[int, "Node"] = field(default_factory=dict)

    @property
    def errors(self) -> float:
        """The weight of the rows that are not of its largest class."""
        sums = self.sums.tolist()
        return float(_in_turn(sums) - max(sums))

    def cut(self) -> None:
        self.split, self.children = None, {}


def _in_turn(numbers: Sequence[float], total: float = 0.0) -> float:
    """Their sum as KNIME rounds it. Python's own is more exact from 3.12 on."""
    for number in numbers:
        total += number
    return total


def prune_idle_splits(nodes: Sequence[Node]) -> None:
    """Cut where the leaves get no more training rows right. Parents come before their children."""
    errors: dict[Node, float] = {}
    for node in reversed(nodes):
        errors[node] = node.errors
        below = _in_turn([errors[child] for child in node.children.values()])
        if node.split and errors[node] - 0.001 > below:
            errors[node] = below
        else:
            node.cut()


def prune_by_description_length(nodes: Sequence[Node]) -> None:
    """A leaf costs 1 and its errors; a split costs 1, the bits of its width, and its branches."""
    costs: dict[Node | None, float] = {None: 1.0}
    for node in reversed(nodes):
        costs[node] = node.errors + 1.0
        if node.split:
            width = len(node.split.shares)
            branches = [costs[node.children.get(branch)] for branch in range(width)]
            cost = _in_turn(branches, 1.0 + math.log(width) / math.log(2))
            if cost < costs[node]:
                costs[node] = cost
            else:
                node.cut()


def laid_out(root: Node, codes: Sequence[Indices], keeps_empty: bool) -> tuple[Tree, Floats]:
    """The tree, whose values are each node's sums over its weight, and those weights.

    `codes` gives, for each feature, the codes that it was grown with in the order that is wanted.
    With `keeps_empty`, a node's branches that no row took all lead to one leaf of no weight.
    """
    nodes, records, tables, table_end = [root], [], [np.zeros(0, np.intp)], 0
    for node in nodes:  # The list grows meanwhile.
        if (split := node.split) is None:
            records.append((0, 0.0, 0, 0, -1))
            continue
        children, start = list(node.children.values()), -1
        if split.branches is not None:
            has_empty = keeps_empty and len(children) < len(split.shares)
            # The last entry serves `STOP`.
            places = np.full(len(split.shares) + 1, len(children) if has_empty else STOP)
            places[list(node.children)] = range(len(children))
            tables.append(places[split.branches][codes[split.feature]])
            start, table_end = table_end, table_end + len(split.branches)
            children += [Node(0.0, np.zeros_like(node.sums))] * has_empty
        records.append((split.feature, split.threshold, len(nodes), len(children), start))
        nodes += children
    features, thresholds, firsts, counts, starts = map(np.array, zip(*records, strict=True))
    weights = np.array([node.weight for node in nodes])
    values = np.array([node.sums for node in nodes]) / np.where(weights, weights, 1.0)[:, None]
    stops = np.full(len(nodes), STOP)
    tree = Tree(features, thresholds, firsts, counts, stops, values, starts, np.concatenate(tables))
    return tree, weights


def impurity_drops(tree: Tree, weights: Floats, feature_count: int) -> Floats:
    """By how much each feature's splits lower the weighted Gini index, or the squared error."""
    parents = np.repeat(np.arange(len(weights)), tree.child_counts)
    drops = weights[1:] * np.square(tree.values[1:] - tree.values[parents]).sum(axis=1)
    return np.bincount(tree.features[parents], drops, feature_count).astype(np.float64)
