"""Finding the pairs of rows that have the same keys."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import NodeError
from kernelflow_nodes.cells_by_type import Cells, in_zone_of
from kernelflow_nodes.whole_numbers import in_one_type

Positions = NDArray[np.intp]
# Keys that repeat on both sides multiply the rows. Those that a join adds may hold this many cells.
MAX_ADDED_CELLS = 100_000_000


def stacked_keys(left: Cells, right: Cells) -> Cells:
    """One table's key column above the other's.

    Numbers that no one type holds stay Python's own, which compare exactly.
    """
    right = in_zone_of(right, left) if left.dtype.kind == "M" else right
    parts = in_one_type([left, right]) or [left.astype(object), right.astype(object)]
    return pd.concat(parts, ignore_index=True)


def matching_rows(keys: Sequence[tuple[Cells, Cells]], width: int) -> tuple[Positions, Positions]:
    """The positions on either side of each match, ordered by the left and then the right one.

    `width` is the number of columns in both tables together.
    """
    both = pd.DataFrame(dict(enumerate(stacked_keys(*pair).factorize()[0] for pair in keys)))
    groups = both.groupby(list(both), sort=False).ngroup().to_numpy(np.intp)
    groups = np.where((both < 0).any(axis=1), -1, groups)
    left, right = (
        pd.DataFrame({"key": side, "row": np.arange(len(side))})[side >= 0]
        for side in np.split(groups, [len(keys[0][0])])
    )
    count = int(np.bincount(right["key"], minlength=len(both))[left["key"]].sum())
    if (count - len(both)) * width > MAX_ADDED_CELLS:
        raise NodeError(
            f"The keys repeat in both tables, so that the join would have {count:,} rows. Add a "
            "key that tells the rows apart.",
            "keys",
        )
    matches = left.merge(right, on="key").sort_values(["row_x", "row_y"])
    return matches["row_x"].to_numpy(np.intp), matches["row_y"].to_numpy(np.intp)
