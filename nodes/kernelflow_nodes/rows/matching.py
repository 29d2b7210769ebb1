"""Finding the pairs of rows that have the same keys."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import NodeError
from kernelflow_nodes.cells_by_type import Cells

# Keys that repeat on both sides multiply the rows. A join may add this many to those it is given.
MAX_ADDED_ROWS = 20_000_000


def matching_rows(keys: Sequence[tuple[Cells, Cells]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The positions on either side of each match, ordered by the left and then the right one."""
    both = pd.DataFrame(dict(enumerate(pd.concat(pair, ignore_index=True) for pair in keys)))
    groups = both.groupby(list(both), sort=False).ngroup().fillna(-1).to_numpy(np.intp)
    left, right = (
        pd.DataFrame({"key": side, "row": np.arange(len(side))})[side >= 0]
        for side in np.split(groups, [len(keys[0][0])])
    )
    count = int(np.bincount(right["key"], minlength=len(both))[left["key"]].sum())
    if count > len(both) + MAX_ADDED_ROWS:
        raise NodeError(
            f"The keys repeat in both tables, so that the join would have {count:,} rows. Add a "
            "key that tells the rows apart.",
            "keys",
        )
    matches = left.merge(right, on="key").sort_values(["row_x", "row_y"])
    return matches["row_x"].to_numpy(np.intp), matches["row_y"].to_numpy(np.intp)
