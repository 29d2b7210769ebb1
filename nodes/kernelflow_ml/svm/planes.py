"""Linear machines, collapsed to their weight vectors."""

from typing import Any

import numpy as np

from kernelflow_ml.arrays import VALUES_IN_CACHE, Floats, Indices, Rows, Sparse, as_dense, spans
from kernelflow_ml.kernels import inner_products
from kernelflow_ml.sparse import SparseRows

_MANY_MACHINES = 2000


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
            if total := _net(weights.sum(), np.abs(weights).sum()):
                normal += slope * total * self._centre
                self._at_centre[machine] += offset * total
        self._at_centre += (self._normals * self._centre).sum(axis=1)

    def _weighted_sum(self, vectors: Floats, which: Indices, weights: Floats) -> Floats:
        """Row after row, and not by BLAS.

        A huge offset magnifies the last bits, so every computer must get those that the bias was
        fitted to.
        """
        total = np.zeros(len(self._centre))
        for few in spans(len(which), 1 + VALUES_IN_CACHE // len(total)):
            terms = vectors.take(which[few], axis=0)
            terms -= self._centre
            terms *= weights[few, None]
            terms[0] += total
            total = terms.sum(axis=0)
        return total

    def decide(self, x: Floats) -> Floats:
        """A row for each machine, a column for each row of x."""
        values: Floats = self._normals @ (x - self._centre).T + self._at_centre[:, None]
        return values


class SparsePlanes:
    """The same for sparse vectors, which centring would fill."""

    def __init__(
        self, vectors: Sparse, coefficients: SparseRows, biases: Floats, slope: float, offset: float
    ) -> None:
        weights = coefficients.to_scipy(vectors.shape[0])
        self._biases = biases + offset * weights.sum(axis=1)
        # A few machines at a time, since turning their weight vectors takes a second copy.
        self._normals = [_turned(slope * weights[few] @ vectors) for few in spans(len(biases), 32)]

    def decide(self, x: Rows) -> Floats:
        """A row for each machine, a column for each row of x."""
        products = np.hstack([as_dense(x @ normals) for normals in self._normals])
        values: Floats = (products + self._biases).T
        return values


def _turned(normals: Sparse) -> Any:
    """With a row for each feature: dense if that takes at most about twice the room."""
    machines, features = normals.shape
    is_full = machines * features <= 3 * normals.nnz + features
    return normals.T.toarray(order="C") if is_full else normals.T.tocsr()


class ManyPlanes:
    """The same for so many machines that their weight vectors are better left as sums.

    With the centre m, x·z is (x − m)·(z − m) + m·(z − m) + x·m. Sparse rows have m = 0.
    """

    def __init__(
        self, vectors: Rows, coefficients: SparseRows, biases: Floats, slope: float, offset: float
    ) -> None:
        weights = coefficients.to_scipy(vectors.shape[0])
        self._totals = _net(weights.sum(axis=1), abs(weights).sum(axis=1))
        self._vectors: Rows = vectors
        self._weights: Sparse = weights
        self._slope = slope
        self._biases, self._centre = biases + offset * self._totals, None
        if isinstance(vectors, np.ndarray):
            self._centre = centre = np.mean(vectors, axis=0)
            self._vectors = centred = np.subtract(vectors, centre)
            self._biases += slope * (weights @ (centred * centre).sum(axis=1))

    def decide(self, x: Any) -> Floats:
        """A row for each machine, a column for each row of x."""
        centred: Any = x if self._centre is None else x - self._centre
        values = np.asarray(self._weights @ (self._slope * inner_products(self._vectors, centred)))
        if self._centre is not None and self._totals.any():
            values += np.outer(self._slope * self._totals, x @ self._centre)
        values += self._biases[:, None]
        return values


def planes_of(
    vectors: Rows, coefficients: SparseRows, biases: Floats, slope: float, offset: float
) -> Planes | SparsePlanes | ManyPlanes:
    """The form that suits these machines. It depends on them alone, as their biases rely on it."""
    rest = coefficients, biases, slope, offset
    if len(biases) > _MANY_MACHINES:
        return ManyPlanes(vectors, *rest)
    if isinstance(vectors, np.ndarray):
        return Planes(vectors, *rest)
    return SparsePlanes(vectors, *rest)


def _net(totals: Any, masses: Any) -> Any:
    """Most machines' coefficients sum to zero but for rounding, which must not be magnified."""
    return totals * (abs(totals) > 1e-9 * masses)
