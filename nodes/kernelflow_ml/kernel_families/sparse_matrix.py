"""The kernels of x·z and of ‖x − z‖, on the rows of a sparse matrix that is never made dense."""

import numpy as np
from scipy.sparse import csr_array

from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernel_families.indexed import numbers_of
from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf

_SMALL_VALUES = 2**22  # 32 MB
_LEAST_DENSITY = 1 / 16  # From about here on, dense products are the faster ones.


def is_better_dense(x: csr_array, memory_bytes: int) -> bool:
    """Whether x is small, or else so full that a dense copy is faster, and fits half the budget."""
    values = x.shape[0] * x.shape[1]
    return values <= max(_SMALL_VALUES, min(x.nnz / _LEAST_DENSITY, memory_bytes / 16))


def sparse_default_gamma(x: csr_array, weights: Floats | None = None) -> float:
    """What `default_gamma` gives for the same rows, dense."""
    shares = np.full(x.shape[0], 1 / x.shape[0]) if weights is None else weights / weights.sum()
    mean, mean_square = (float(shares @ v.sum(axis=1)) / x.shape[1] for v in (x, x * x))
    variance = mean_square - mean * mean
    return 1 / (x.shape[1] * variance) if variance > 1e-14 * mean_square else 1.0


class SparseKernel(Kernel):
    """`kernel` on the rows of `matrix`. A row of data holds a row's number: see `numbered_rows`."""

    def __init__(self, kernel: Linear | Polynomial | Rbf | Hypertangent, matrix: csr_array) -> None:
        self._kernel = kernel
        # Every product takes time for each column, and of hashed features most are empty.
        used, columns = np.unique(matrix.indices, return_inverse=True)
        self._matrix = csr_array(
            (matrix.data, columns.astype(matrix.indptr.dtype), matrix.indptr),
            shape=(matrix.shape[0], max(len(used), 1)),
        )
        self._squares = (self._matrix * self._matrix).sum(axis=1).astype(np.float64)

    def __call__(self, x: Floats, z: Floats) -> Floats:
        left, right = numbers_of(x), numbers_of(z)
        products = (self._matrix[left] @ self._matrix[right].T).toarray()
        return self._values(products, self._squares[left, None], self._squares[right])

    def diagonal(self, x: Floats) -> Floats:
        squares = self._squares[numbers_of(x)]
        return self._values(squares, squares, squares)

    @property
    def is_positive_semidefinite(self) -> bool:
        return self._kernel.is_positive_semidefinite

    def _values(self, products: Floats, left_squares: Floats, right_squares: Floats) -> Floats:
        if isinstance(self._kernel, Rbf):
            distances = np.maximum(left_squares + right_squares - 2 * products, 0)
            return np.exp(-self._kernel.decay(distances))
        # The others see only x·z, which is also the product of the short rows (x·z) and (1).
        return self._kernel(products.reshape(-1, 1), np.ones((1, 1))).reshape(products.shape)
