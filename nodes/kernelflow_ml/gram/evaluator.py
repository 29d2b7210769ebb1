"""Ways to compute a kernel's values, and the one that suits every kernel."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Reals, Rows, row_width, spans
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel, takes_sparse_rows
from kernelflow_ml.sparse import SparseRows

_PLAIN_TILE = 256


class Evaluator(ABC):
    """Computes kernel values between vectors and rows, both in its own prepared form."""

    dtype: np.dtype[Any]
    nanoseconds: float  # A rough price of one value. It sizes tasks, and says what to cache.

    @abstractmethod
    def prepare(self, x: Floats) -> Reals:
        """Rows of data in the form that the other methods take."""

    def as_vectors(self, rows: Reals) -> Reals:
        """Prepared rows, changed to stand on the other side of the kernel."""
        return rows

    @abstractmethod
    def matrix(self, vectors: Reals, rows: Reals) -> Reals:
        """K(vectors[v], rows[r])"""

    @abstractmethod
    def add_sums(self, vectors: Reals, weights: SparseRows, rows: Reals, sums: Floats) -> None:
        """sums[m, r] += Σ weights[v, m] · K(vectors[v], rows[r])"""


class PlainEvaluator(Evaluator):
    """Calls the kernel itself, so it works with any kernel and needs no compiler.

    It prepares nothing, so sparse rows reach the kernel as they are.
    """

    def __init__(self, kernel: Kernel, x: Rows) -> None:
        self._kernel = kernel
        self.dtype = np.dtype(np.float64)
        per_feature = 1 / 20 if isinstance(x, np.ndarray) else 1 / 2
        self.nanoseconds = 10 + row_width(x) * per_feature if takes_sparse_rows(kernel) else 1000

    def prepare(self, x: Floats) -> Reals:
        return x

    def matrix(self, vectors: Reals, rows: Reals) -> Reals:
        values = np.ascontiguousarray(self._kernel(vectors, rows), dtype=np.float64)
        require_finite(values)
        return values

    def add_sums(self, vectors: Reals, weights: SparseRows, rows: Reals, sums: Floats) -> None:
        for some in spans(vectors.shape[0], _PLAIN_TILE):
            height = some.stop - some.start
            by_machine = _by_machine(weights.rows(some), len(sums))
            for span in spans(rows.shape[0], _PLAIN_TILE**2 // height):
                sums[:, span] += by_machine @ self.matrix(vectors[some], rows[span])


def _by_machine(weights: SparseRows, machines: int) -> Any:
    """The weights with a row for each machine. Of many machines, few share any one vector."""
    if machines > _PLAIN_TILE:
        return weights.to_scipy(machines).T
    dense = np.zeros((machines, len(weights.indptr) - 1))
    np.add.at(dense, (weights.indices, weights.row_numbers()), weights.data)
    return dense


def require_finite(values: Reals) -> None:
    """Refuse kernel values, or sums of them, that have overflowed or are undefined."""
    if not np.isfinite(values).all():
        raise FitError(
            "The kernel is infinite or undefined for some rows. "
            "Normalize the columns, or change the kernel's settings."
        )
