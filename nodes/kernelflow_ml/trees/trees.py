"""Any number of trees in a few flat arrays, whichever learner grew them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.errors import FitError

Places: TypeAlias = NDArray[np.int32]
# In place of a branch: the row goes no further.
STOP = -1
# The threshold that all numbers are under, to part them from the missing cells.
ABOVE_ALL = float(np.finfo(np.float64).max)
MOST_TABLE_ENTRIES = 50_000_000


class TooManyCategories(FitError):
    """Each split of a feature has a table as long as its categories, and those add up."""


def require_small_tables(entries: int) -> None:
    if entries > MOST_TABLE_ENTRIES:
        raise TooManyCategories


class Tree(NamedTuple):
    """One tree as it is grown. The arrays are those of `Trees`, with places counted from 0."""

    features: NDArray[Any]
    thresholds: Floats
    first_children: NDArray[Any]
    child_counts: NDArray[Any]
    missing_branches: NDArray[Any]
    values: Floats
    # For a node that splits categories, where its table starts. Otherwise negative.
    table_starts: NDArray[Any]
    tables: NDArray[Any]


@dataclass(frozen=True, eq=False)
class Trees:
    """All arrays but `roots` and `tables` have an entry for each node.

    A node's children lie side by side, after it. A number takes the first branch if it is at most
    the threshold, and else the second. A category's code is first looked up in the node's table,
    which gives a number to compare likewise or, if the threshold is NaN, the branch itself.
    """

    roots: Places
    features: Places
    thresholds: Floats
    first_children: Places
    # 0 for a leaf.
    child_counts: Places
    missing_branches: Places
    # What a row that ends here gets: a row of numbers.
    values: Floats
    # 0 for a node without a table, so the first entry of `tables` is unused.
    table_starts: Places
    tables: Places

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "Trees":
        def joined(parts: Sequence[Any]) -> Places:
            return np.concatenate(parts, dtype=np.int32, casting="same_kind")

        roots = np.cumsum([0, *(len(tree.features) for tree in trees)])
        starts = np.cumsum([1, *(len(tree.tables) for tree in trees)])
        placed = list(zip(trees, roots.tolist(), starts.tolist(), strict=False))
        return cls(
            roots[:-1].astype(np.int32),
            joined([tree.features for tree in trees]),
            np.concatenate([tree.thresholds for tree in trees]),
            joined([tree.first_children + root for tree, root, _ in placed]),
            joined([tree.child_counts for tree in trees]),
            joined([tree.missing_branches for tree in trees]),
            np.concatenate([tree.values for tree in trees]),
            joined([(t.table_starts + start) * (t.table_starts >= 0) for t, _, start in placed]),
            joined([[STOP], *(tree.tables for tree in trees)]),
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {one.name: getattr(self, one.name) for one in fields(self)}

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.child_counts == 0))

    def children(self, node: int) -> range:
        first = int(self.first_children[node])
        return range(first, first + int(self.child_counts[node]))

    def are_sound(self, sizes: Indices) -> bool:
        """Whether they are trees, in which no row can leave the arrays.

        `sizes` has each feature's number of categories, or 0 for a numeric one.
        """
        count, splits = len(self.features), np.flatnonzero(self.child_counts)
        widths = self.child_counts[splits].astype(np.int64)
        firsts, starts = self.first_children[splits], self.table_starts[splits].astype(np.int64)
        if not (
            len(self.roots) > 0
            and ((self.features >= 0) & (self.features < len(sizes))).all()
            and ((widths > 1) & (firsts > splits)).all()
            and widths.sum() + len(self.roots) == count
        ):
            return False
        children = np.repeat(firsts - np.cumsum(widths) + widths, widths) + np.arange(widths.sum())
        lengths, missing = sizes[self.features[splits]], self.missing_branches[splits]
        return bool(
            np.array_equal(np.sort(np.concatenate([self.roots, children])), np.arange(count))
            and np.array_equal(np.sign(starts), np.sign(lengths))
            and (starts + lengths).max(initial=1) <= len(self.tables)
            and not (np.isnan(self.thresholds[splits]) & (lengths == 0)).any()
            and ((missing >= STOP) & (missing < widths)).all()
            and np.array_equal(self.tables[:1], [STOP])
        )
