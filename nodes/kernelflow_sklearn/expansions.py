"""For each kind of X and `kernel`: what the solver is given, and what a fitted model keeps of it.

A model is an expansion, Σ coefficient · K(x, support vector).
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from sklearn import get_config
from sklearn.utils import check_array

from kernelflow_ml.arrays import Floats, Indices, Rows, is_sparse, spans
from kernelflow_ml.kernel_families.composed import Bound
from kernelflow_ml.kernel_families.indexed import Lookup, numbered_rows
from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Machines, SparseRows
from kernelflow_sklearn import columns, kernels
from kernelflow_sklearn.columns import is_better_dense

Formula: TypeAlias = Linear | Polynomial | Rbf | Hypertangent

_VALUES_AT_ONCE = 2**22
_ASYMMETRY = 1e-5  # Of the largest value. It allows for two halves that were rounded apart.
_TILE = 256


class Expansion(ABC):
    """Call `training` and then `keep`, once each. After that, `decide` changes nothing."""

    vectors: Any  # As `support_vectors_` shows them.
    coefficients: SparseRows  # A row for each machine, a column for each support vector.
    biases: Floats

    @abstractmethod
    def training(self, x: Any, resources: Resources) -> tuple[Kernel, Rows]:
        """The solver's kernel, and the rows of x in its terms."""

    def keep(self, x: Any, support: Indices, coefficients: SparseRows, biases: Floats) -> None:
        """Hold on to what `decide` needs."""
        self.coefficients, self.biases = coefficients, biases
        self._keep_rows(x, support)

    @abstractmethod
    def _keep_rows(self, x: Any, support: Indices) -> None: ...

    @abstractmethod
    def decide(self, x: Any, resources: Resources) -> Iterator[Floats]:
        """Decision values with a column for each machine, for one span of rows after another."""

    def _spans(self, count: int, width: int) -> list[slice]:
        """Spans of rows, each of which holds `width` values besides its decisions."""
        return spans(count, max(_VALUES_AT_ONCE // (width + len(self.biases)), 1))

    def _decide_bound(self, bound: Bound, resources: Resources) -> Floats:
        machines = Machines(bound.kernel, bound.known, self.coefficients, self.biases)
        return machines.decide(bound.new, resources)


class OfDenseRows(Expansion):
    """One of scikit-learn's four named kernels, on an array."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula

    def training(self, x: Floats, resources: Resources) -> tuple[Kernel, Floats]:
        return self._formula, x

    def _keep_rows(self, x: Floats, support: Indices) -> None:
        self.vectors = x[support]

    def decide(self, x: Floats, resources: Resources) -> Iterator[Floats]:
        for span in self._spans(len(x), 0):
            yield self._decide_bound(Bound(self._formula, self.vectors, x[span]), resources)


class OfSparseRows(Expansion):
    """The same on a sparse matrix, which is made dense only if that is cheap."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula

    def training(self, x: csr_array, resources: Resources) -> tuple[Kernel, Rows]:
        self._is_dense = is_better_dense(x, resources.memory_bytes)
        return self._formula, x.toarray() if self._is_dense else x

    def _keep_rows(self, x: csr_array, support: Indices) -> None:
        self.vectors = as_configured(x[support])

    def decide(self, x: csr_array, resources: Resources) -> Iterator[Floats]:
        vectors = self.vectors.toarray() if self._is_dense else csr_array(self.vectors)
        machines = Machines(self._formula, vectors, self.coefficients, self.biases)
        for span in self._spans(x.shape[0], 0):
            yield machines.decide(x[span], resources)


class OfTable(Expansion):
    """One of our own kernels, on numbers and texts."""

    def __init__(self, kernel: kernels.Kernel) -> None:
        self._kernel = kernel

    def training(self, x: columns.Table, resources: Resources) -> tuple[Kernel, Floats]:
        return self._kernel.bind(x, x[:0], resources)[:2]

    def _keep_rows(self, x: columns.Table, support: Indices) -> None:
        self._rows = columns.take(x, support)
        self.vectors = np.asarray(self._rows)

    def decide(self, x: columns.Table, resources: Resources) -> Iterator[Floats]:
        for span in self._spans(len(x), 256):  # For what a text's kernel holds.
            new = columns.take(x, np.arange(span.start, span.stop))
            yield self._decide_bound(self._kernel.bind(self._rows, new, resources), resources)


class OfMatrix(Expansion):
    """A precomputed kernel: x has each row's likeness to every training row."""

    def training(self, x: Floats, resources: Resources) -> tuple[Kernel, Floats]:
        if x.shape[0] != x.shape[1]:
            raise ValueError(
                f"A precomputed kernel must be a square matrix, with a column for each row, but "
                f"this is {x.shape[0]} by {x.shape[1]}."
            )
        if not _is_symmetric(x):
            warnings.warn(
                "The kernel matrix is not symmetric, so the mean of it and its transpose is "
                "fitted. Check that its columns are in the order of its rows.",
                stacklevel=2,
            )
            x = x / 2 + x.T / 2
        return Lookup(x, x.diagonal()), numbered_rows(0, len(x))

    def _keep_rows(self, x: Any, support: Indices) -> None:
        self._support, self.vectors = support, np.empty((0, 0))

    def decide(self, x: Floats, resources: Resources) -> Iterator[Floats]:
        coefficients = self.coefficients.to_scipy(len(self._support)).T
        for span in self._spans(*x.shape):
            yield x[span, self._support] @ coefficients + self.biases


class OfFunction(OfMatrix):
    """A callable kernel. As in scikit-learn it gets X as it came, whatever that is, and whole."""

    def __init__(self, function: Callable[[Any, Any], Any]) -> None:
        self._function = function

    def training(self, x: Any, resources: Resources) -> tuple[Kernel, Floats]:
        self._known = x
        return super().training(self._matrix(x), resources)

    def decide(self, x: Any, resources: Resources) -> Iterator[Floats]:
        return super().decide(self._matrix(x), resources)

    def _matrix(self, x: Any) -> Floats:
        values = self._function(x, self._known)
        values = values.toarray() if is_sparse(values) else values
        matrix: Floats = check_array(values, dtype=np.float64, input_name="kernel(X, Z)")
        if matrix.shape != (wanted := (row_count(x), row_count(self._known))):
            raise ValueError(
                f"kernel(X, Z) must give a row for each of X and a column for each of Z: the shape "
                f"{wanted}, not {matrix.shape}."
            )
        return matrix


def row_count(x: Any) -> int:
    return int(x.shape[0]) if hasattr(x, "shape") else len(x)


def as_configured(matrix: csr_array) -> Any:
    """A sparse matrix or a sparse array, whichever scikit-learn is set to return."""
    return matrix if get_config().get("sparse_interface") == "sparray" else csr_matrix(matrix)


def _is_symmetric(x: Floats) -> bool:
    limit, tiles = _ASYMMETRY * max(x.max(), -x.min()), spans(len(x), _TILE)
    pairs = ((one, other) for number, one in enumerate(tiles) for other in tiles[number:])
    return all(np.abs(x[one, other] - x[other, one].T).max() <= limit for one, other in pairs)
