"""The kernel whose values are in the table."""

from typing import ClassVar, Literal

import numpy as np

from kernelflow.extend import NodeError, counted
from kernelflow.extend.provisional import SavedState
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.kernel_families.indexed import Lookup
from kernelflow_ml.resources import Resources
from kernelflow_nodes.kernels.base import Bound, Learnt
from kernelflow_nodes.kernels.numeric import OnNumbers
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.kernels.sequences import numbered

# Of the largest value. It allows for two halves that were rounded apart.
_ASYMMETRY = 1e-5
_CURE = (
    "A precomputed kernel needs a column for each row as it was read, in the same order, or "
    "columns named K(ROW ID). Leave any other numeric column out of 'features'."
)


def gram_column(row_id: int) -> str:
    """The name of the column that holds every row's likeness to this one."""
    return f"K({row_id})"


class Precomputed(OnNumbers):
    """K(row, training row i) is in the table: in the column K(i), or else in the i-th feature"""

    title: ClassVar[str] = "Precomputed"
    type: Literal["precomputed"] = "precomputed"

    def restore(self, saved: SavedState, known: FeatureRows) -> Learnt:
        _require_symmetry(known.numbers(self.columns)[:, self._own_columns(known)], known.ids)
        return {}

    def bind(
        self, learnt: Learnt, known: FeatureRows, new: FeatureRows, resources: Resources
    ) -> Bound:
        own = self._own_columns(known)
        square = known.numbers(self.columns)[:, own]
        _require_symmetry(square, known.ids)
        values = np.vstack([square / 2 + square.T / 2, new.numbers(self.columns)[:, own]])
        diagonal = np.append(square.diagonal(), np.full(len(new), np.nan))
        return numbered(Lookup(values, diagonal), known, new)

    def _own_columns(self, rows: FeatureRows) -> Indices:
        places = {name: place for place, name in enumerate(self.columns or rows.names)}
        if any(name.startswith("K(") for name in places):
            own = np.array([places.get(gram_column(row), -1) for row in rows.ids], np.intp)
        else:
            own = np.where(rows.ids < len(places), rows.ids, -1)
        for row in rows.ids[own < 0][:1]:
            raise NodeError(
                f"Row {row} has no column of its own among the matrix's "
                f"{counted(len(places), 'column')}. {_CURE}",
                "kernel",
            )
        return own


def _require_symmetry(square: Floats, ids: Indices) -> None:
    limit = _ASYMMETRY * np.abs(square).max(initial=0)
    for one, other in np.argwhere(np.abs(square - square.T) > limit)[:1]:
        raise NodeError(
            f"The matrix is not symmetric: K(row {ids[one]}, row {ids[other]}) is "
            f"{square[one, other]:.6g}, but the other way round {square[other, one]:.6g}. {_CURE}",
            "kernel",
        )
