"""The RBF, polynomial and hypertangent kernels as one matrix product and a link function."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np

from kernelflow_ml.arrays import VALUES_IN_CACHE, Floats, Reals, spans
from kernelflow_ml.blas import single_threaded_blas
from kernelflow_ml.gram import tiles
from kernelflow_ml.gram.evaluator import Evaluator
from kernelflow_ml.kernels import Hypertangent, Kernel, Polynomial, Rbf, squared_norms
from kernelflow_ml.sparse import SparseRows

_LARGEST_POWER = 32
_FAR = 1e15  # Beyond every vector, yet its square still fits a float32.


class FusedEvaluator(Evaluator):
    """K(z, x) = link(z' · x'), where z' and x' are the rows with a column or two added."""

    def __init__(self, link: int, features: int, dtype: type[np.floating[Any]]) -> None:
        self._link = link
        self.dtype = np.dtype(dtype)
        self.nanoseconds = (0.7 + features / 32) * self.dtype.itemsize / 4
        self._tile_shape = (256, 2048 // self.dtype.itemsize)
        # Rounding errors in a dot product add up like a random walk.
        self._unit = float(np.finfo(dtype).eps) * (1 + math.sqrt(features) / 16)

    @abstractmethod
    def rounding(self, rows: Reals) -> Floats:
        """For each prepared row, about how wrong its kernel values may be."""

    @abstractmethod
    def make_vectors(self, rows: Reals) -> Reals:
        """`as_vectors`, in place."""

    def as_vectors(self, rows: Reals) -> Reals:
        return self.make_vectors(rows.copy())

    def is_accurate(self, rounding: float) -> bool:
        """Whether, with this much rounding, calling the kernel itself would do no better."""
        return rounding < 1e12  # It computes the same way, but reports an overflow.

    def matrix(self, vectors: Reals, rows: Reals) -> Reals:
        tile = np.empty((len(vectors), len(rows)), self.dtype)
        tiles.fill_tile(vectors, rows, self._link, tile)
        return tile

    def add_sums(self, vectors: Reals, weights: SparseRows, rows: Reals, sums: Floats) -> None:
        scratch = np.empty(self._tile_shape, self.dtype)
        by_vector = weights.indptr, weights.indices, weights.data
        tiles.add_sums(vectors, rows, self._link, *by_vector, scratch, sums)


class _Gaussian(FusedEvaluator):
    """With h = −‖x‖² / 2, (z, 1, h(z)) · (x, h(x), 1) is −‖x − z‖² / 2."""

    def __init__(self, gamma: float, x: Floats, dtype: type[np.floating[Any]]) -> None:
        super().__init__(tiles.EXP2, x.shape[1], dtype)
        self._scale = math.sqrt(2 * gamma / math.log(2))
        self._centre = _sample(x).mean(axis=0)

    def prepare(self, x: Floats) -> Reals:
        rows = np.empty((len(x), x.shape[1] + 2), self.dtype)
        for few in spans(len(x), 1 + VALUES_IN_CACHE // x.shape[1]):
            scaled = x[few] - self._centre
            scaled *= self._scale
            norms = squared_norms(scaled)
            if norms.max() > _FAR**2:
                norms = squared_norms(scaled.clip(-_FAR, _FAR, out=scaled))
            rows[few, :-2], rows[few, -2] = scaled, norms / -2
        rows[:, -1] = 1
        return rows

    def make_vectors(self, rows: Reals) -> Reals:
        rows[:, -1] = rows[:, -2]
        rows[:, -2] = 1
        return rows

    def rounding(self, rows: Reals) -> Floats:
        # Only vectors near a row count for it, and those have about the row's own norm.
        return self._unit * (1 - 2 * rows[:, -2].astype(np.float64))

    def is_accurate(self, rounding: float) -> bool:
        return rounding < 1e-10


class _OfDotProduct(FusedEvaluator):
    """(slope z, offset) · (x, 1) is slope x·z + offset."""

    def __init__(
        self, link: int, slope: float, offset: float, x: Floats, dtype: type[np.floating[Any]]
    ) -> None:
        super().__init__(link, x.shape[1], dtype)
        with np.errstate(over="ignore"):  # `rounding` then rules this evaluator out.
            self._factors = np.append(np.full(x.shape[1], slope), offset).astype(dtype)
        self._reach = abs(slope) * math.sqrt(squared_norms(x).max())
        self._offset = abs(offset)

    def prepare(self, x: Floats) -> Reals:
        rows = np.ones((len(x), x.shape[1] + 1), self.dtype)
        with np.errstate(over="ignore"):  # `rounding` is then infinite.
            rows[:, :-1] = x
        return rows

    def make_vectors(self, rows: Reals) -> Reals:
        with np.errstate(over="ignore", invalid="ignore"):
            rows *= self._factors
        return rows

    def rounding(self, rows: Reals) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            lengths = np.sqrt(squared_norms(rows[:, :-1]), dtype=np.float64)
            largest: Floats = self._reach * lengths + self._offset
            if self._link == tiles.TANH:
                return self._unit * (1 + largest)
            return self._unit * self._link * largest**self._link


def fuse(kernel: Kernel, x: Floats, dtype: type[np.floating[Any]]) -> FusedEvaluator | None:
    """A fused evaluator for vectors taken from x, if the kernel has one."""
    single_threaded_blas.renew()
    # Exact types only, since a subclass may compute something else.
    if type(kernel) is Rbf and kernel.gamma >= 0:
        return _Gaussian(kernel.gamma, x, dtype)
    if type(kernel) is Hypertangent:
        return _OfDotProduct(tiles.TANH, kernel.kappa, kernel.delta, x, dtype)
    if type(kernel) is Polynomial and kernel.power in range(1, _LARGEST_POWER + 1):
        return _OfDotProduct(int(kernel.power), kernel.gamma, kernel.bias, x, dtype)
    return None


def _sample(x: Floats) -> Floats:
    return x[:: 1 + len(x) // 512]
