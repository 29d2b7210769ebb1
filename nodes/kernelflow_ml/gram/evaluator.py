"""Ways to compute a kernel's values, and the one that suits every kernel."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Reals, spans
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf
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
    """Calls the kernel itself, so it works with any kernel and needs no compiler."""

    def __init__(self, kernel: Kernel, features: int) -> None:
        self._kernel = kernel
        self.dtype = np.dtype(np.float64)
        is_known = type(kernel) in (Linear, Polynomial, Rbf, Hypertangent)
        self.nanoseconds = 10 + features / 20 if is_known else 1000

    def prepare(self, x: Floats) -> Reals:
        return x

    def matrix(self, vectors: Reals, rows: Reals) -> Reals:
        values = np.ascontiguousarray(self._kernel(vectors, rows), dtype=np.float64)
        require_finite(values)
        return values

    def add_sums(self, vectors: Reals, weights: SparseRows, rows: Reals, sums: Floats) -> None:
        for some in spans(len(vectors), _PLAIN_TILE):
            part = weights.rows(some)
            dense = np.zeros((len(sums), some.stop - some.start))
            np.add.at(dense, (part.indices, part.row_numbers()), part.data)
            for span in spans(len(rows), _PLAIN_TILE**2 // dense.shape[1]):
                sums[:, span] += dense @ self.matrix(vectors[some], rows[span])


def require_finite(values: Reals) -> None:
    """Refuse kernel values, or sums of them, that have overflowed or are undefined."""
    if not np.isfinite(values).all():
        raise FitError(
            "The kernel is infinite or undefined for some rows. "
            "Normalize the columns, or change the kernel's settings."
        )
