"""Linear machines, collapsed to their weight vectors."""

from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Rows, Sparse, as_dense, spans
from kernelflow_ml.sparse import SparseRows

_VALUES_IN_CACHE = 2**16


class Planes:
    """Decision values for the kernel slope x·z + offset, measured from the vectors' centre."""

    def __init__(
        self, vectors: Floats, coefficients: SparseRows, biases: Floats, slope: float, offset: float
    ) -> None:
        self._centre = vectors.mean(axis=0)
        self._normals = np.zeros((len(biases), len(self._centre)))
        self._at_centre = biases.astype(float)
        for machine, normal in enumerate(self._normals):
            columns, weights = coefficients.row(machine)
            for some in spans(len(columns), 4096):
                normal += slope * self._weighted_sum(vectors, columns[some], weights[some])
            # Most machines' coefficients sum to zero but for rounding, which must not be magnified.
            total = weights.sum()
            if abs(total) > 1e-9 * np.abs(weights).sum():
                normal += slope * total * self._centre
                self._at_centre[machine] += offset * total
        self._at_centre += (self._normals * self._centre).sum(axis=1)

    def _weighted_sum(self, vectors: Floats, which: Indices, weights: Floats) -> Floats:
        """Row after row, and not by BLAS.

        A huge offset magnifies the last bits, so every computer must get those that the bias was
        fitted to.
        """
        total = np.zeros(len(self._centre))
        for few in spans(len(which), 1 + _VALUES_IN_CACHE // len(total)):
            terms = vectors.take(which[few], axis=0)
            terms -= self._centre
            terms *= weights[few, None]
            terms[0] += total
            total = terms.sum(axis=0)
        return total

    def decide(self, x: Rows) -> Floats:
        """A row for each machine, a column for each row of x."""
        values: Floats = self._normals @ (as_dense(x) - self._centre).T + self._at_centre[:, None]
        return values


class SparsePlanes:
    """The same for sparse vectors, which centring would fill."""

    def __init__(
        self, vectors: Sparse, coefficients: SparseRows, biases: Floats, slope: float, offset: float
    ) -> None:
        weights = coefficients.to_scipy(vectors.shape[0])
        self._biases = biases + offset * weights.sum(axis=1)
        normals = (slope * weights @ vectors).T.tocsr()
        is_full = 8 * normals.nnz > normals.shape[0] * normals.shape[1]
        self._normals: Any = normals.toarray() if is_full else normals

    def decide(self, x: Rows) -> Floats:
        """A row for each machine, a column for each row of x."""
        values: Floats = (as_dense(x @ self._normals) + self._biases).T
        return values
