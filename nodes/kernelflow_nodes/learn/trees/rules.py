"""A decision tree in words: the conditions of its branches, and a rule for each leaf."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from kernelflow.extend import Table
from kernelflow.extend.provisional import label_array
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_nodes.learn.trees.tree_model import TreeModel

MOST_RULES = 1000


class Condition(NamedTuple):
    """On one feature: a number is above `low` and at most `high`; a category is among `values`."""

    low: float = -np.inf
    high: float = np.inf
    values: tuple[str, ...] | None = None

    def within(self, other: "Condition") -> "Condition":
        values = self.values
        if values is not None and other.values is not None:
            values = tuple(filter(set(other.values).__contains__, values))
        return Condition(max(self.low, other.low), min(self.high, other.high), values)

    def about(self, name: str, digits: int = 15) -> str:
        if self.values is not None:
            listed = ", ".join(self.values)
            return f"{name} = {listed}" if len(self.values) == 1 else f"{name} in {{{listed}}}"
        low, high = (f"{bound:.{digits}g}" for bound in (self.low, self.high))
        if self.high == np.inf:
            return f"{name} > {low}"
        return f"{name} ≤ {high}" if self.low == -np.inf else f"{low} < {name} ≤ {high}"


@dataclass(frozen=True)
class Wording:
    """A model of one tree, with each node's rows and class."""

    model: TreeModel
    rows: Floats
    classes: Indices

    def children(self, node: int) -> list[int]:
        """Those that training rows reached."""
        return [child for child in self.model.trees.children(node) if self.rows[child]]

    def feature(self, node: int) -> str:
        return self.model.spec.features[int(self.model.trees.features[node])]

    def condition(self, node: int, child: int) -> Condition:
        trees = self.model.trees
        branch, start = child - trees.first_children[node], trees.table_starts[node]
        if not start:
            threshold = float(trees.thresholds[node])
            return Condition(low=threshold) if branch else Condition(high=threshold)
        names = self.model.categories.get(self.feature(node), ("false", "true"))
        codes = np.flatnonzero(trees.tables[start : start + len(names)] == branch)
        return Condition(values=tuple(names[code] for code in codes))

    @cached_property
    def parents(self) -> list[int]:
        parents = [0] * len(self.rows)
        for node in np.flatnonzero(self.model.trees.child_counts).tolist():
            for child in self.model.trees.children(node):
                parents[child] = node
        return parents

    @cached_property
    def leaf_counts(self) -> list[int]:
        """At and below each node."""
        is_leaf = (self.model.trees.child_counts == 0) & (self.rows > 0)
        counts: list[int] = is_leaf.astype(int).tolist()
        for node in range(len(counts) - 1, 0, -1):
            counts[self.parents[node]] += counts[node]
        return counts

    @property
    def depth(self) -> int:
        depths = [0]
        for parent in self.parents[1:]:
            depths.append(depths[parent] + 1)
        return max(depths)


def rules_table(tree: Wording) -> Table:
    """A row for each leaf, those with most training rows first."""
    model = tree.model
    leaves = np.flatnonzero((model.trees.child_counts == 0) & (tree.rows > 0))
    leaves = leaves[np.argsort(-tree.rows[leaves], kind="stable")[:MOST_RULES]]
    known: dict[int, dict[str, Condition]] = {0: {}}

    def rule(leaf: int) -> str:
        path = [leaf]
        while path[-1] not in known:
            path.append(tree.parents[path[-1]])
        for node in reversed(path[:-1]):
            parent = tree.parents[node]
            name, above = tree.feature(parent), known[parent]
            condition = tree.condition(parent, node).within(above.get(name, Condition()))
            known[node] = above | {name: condition}
        return " and ".join(one.about(name) for name, one in known[leaf].items()) or "always"

    frame = pd.DataFrame({"rule": [rule(leaf) for leaf in leaves.tolist()]})
    values = model.trees.values[leaves, tree.classes[leaves]]
    if model.classes:
        frame["prediction"] = label_array(model.classes).take(tree.classes[leaves])
    frame["probability" if model.classes else "prediction"] = values
    rows = tree.rows[leaves]  # With weights or missing cells, rows count in part.
    return Table(frame.assign(rows=rows.astype(np.int64) if (rows % 1 == 0).all() else rows))
