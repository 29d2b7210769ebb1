"""Kernels: similarities K(x, z) between the rows of two arrays."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Rows, as_sparse, spans, without_empty_columns
from kernelflow_ml.errors import FitError

_DIAGONAL_BLOCK = 64
_PAIRS_AT_ONCE = 4096


class Kernel(ABC):
    """A kernel. A subclass needs only `__call__` to work with every learner."""

    @abstractmethod
    def __call__(self, x: Floats, z: Floats) -> Floats:
        """The float64 matrix of K(x[i], z[j])."""

    def diagonal(self, x: Floats) -> Floats:
        """K(x[i], x[i]) for every row."""
        diagonal = np.empty(len(x))
        for span in spans(len(x), _DIAGONAL_BLOCK):
            diagonal[span] = self(x[span], x[span]).diagonal()
        return diagonal

    @property
    def is_positive_semidefinite(self) -> bool:
        """Whether every Gram matrix is positive semi-definite, as Mercer's condition asks."""
        return True


class Decaying(Kernel):
    """K(x, x) is the same for all rows, and K(x, z) falls from there as their separation grows.

    Both of its ends are lost in float64: far rows are all 0, and close ones all K(x, x). The
    separation and the decay keep them apart.
    """

    @abstractmethod
    def separations(self, x: Floats, z: Floats) -> Floats:
        """The squared distances that the kernel is a function of."""

    @abstractmethod
    def decay(self, separations: Floats) -> Floats:
        """−log(K(x, z) / K(x, x))"""


@dataclass(frozen=True)
class Linear(Kernel):
    """x·z"""

    def __call__(self, x: Rows, z: Rows) -> Floats:
        return inner_products(x, z)

    def diagonal(self, x: Rows) -> Floats:
        return squared_norms(x)


@dataclass(frozen=True)
class Polynomial(Kernel):
    """(gamma x·z + bias)^power, for any real power."""

    power: float
    bias: float
    gamma: float

    def __call__(self, x: Rows, z: Rows) -> Floats:
        return self._of_products(inner_products(x, z))

    def diagonal(self, x: Rows) -> Floats:
        return self._of_products(squared_norms(x))

    @property
    def is_positive_semidefinite(self) -> bool:
        return self.power >= 0 and self.power % 1 == 0 and self.bias >= 0 and self.gamma >= 0

    def _of_products(self, products: Floats) -> Floats:
        with np.errstate(all="ignore"):
            bases = self.gamma * products + self.bias
            # NumPy is quick to square, and slow to cube.
            values: Floats = bases * bases * bases if self.power == 3 else bases**self.power
        if np.isfinite(values).all():
            return values
        if np.isnan(values).any():
            raise FitError(
                f"The polynomial kernel is undefined here: gamma x·z + bias is negative for some "
                f"rows, and the power {self.power:g} is not a whole number. "
                "Use a whole power or a larger bias, or normalize the columns to 0..1."
            )
        raise FitError(
            f"The polynomial kernel with power {self.power:g} is infinite for some rows. "
            "Normalize the columns, or use a small positive power."
        )


@dataclass(frozen=True)
class Rbf(Decaying):
    """exp(−gamma ‖x − z‖²), where gamma = 1 / (2 sigma²)."""

    gamma: float

    def __call__(self, x: Rows, z: Rows) -> Floats:
        exponents = squared_distances(x, z, resolution=1e-13 / self.gamma if self.gamma else 1.0)
        with np.errstate(over="ignore"):  # The value is then 0, as it should be.
            exponents *= -self.gamma
        return np.exp(exponents, out=exponents)

    def diagonal(self, x: Rows) -> Floats:
        return np.ones(x.shape[0])

    def separations(self, x: Floats, z: Floats) -> Floats:
        return squared_distances(x, z)

    def decay(self, separations: Floats) -> Floats:
        return self.gamma * separations


@dataclass(frozen=True)
class Hypertangent(Kernel):
    """tanh(kappa x·z + delta). Not positive semi-definite in general."""

    kappa: float
    delta: float

    def __call__(self, x: Rows, z: Rows) -> Floats:
        return self._of_products(inner_products(x, z))

    def diagonal(self, x: Rows) -> Floats:
        return self._of_products(squared_norms(x))

    @property
    def is_positive_semidefinite(self) -> bool:
        return False

    def _of_products(self, products: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.tanh(self.kappa * products + self.delta)


def takes_sparse_rows(kernel: Kernel) -> bool:
    """Whether it is one of the four above. A subclass may compute something else."""
    return type(kernel) in (Linear, Polynomial, Rbf, Hypertangent)


def check_kernel_takes(kernel: Kernel, x: Rows) -> None:
    """Refuse sparse rows for a kernel that needs dense ones."""
    if not isinstance(x, np.ndarray) and not takes_sparse_rows(kernel):
        raise FitError(
            "This kernel cannot take sparse rows. "
            "Use the linear, polynomial, RBF or hypertangent kernel."
        )


def default_gamma(x: Rows, weights: Floats | None = None) -> float:
    """1 / (features × the variance of all values): 1 / features on z-scored data."""
    if not isinstance(x, np.ndarray):
        x = as_sparse(x)
        mean = np.average(x.sum(axis=1), weights=weights) / x.shape[1]
        square = np.average(squared_norms(x), weights=weights) / x.shape[1]
        spread = x.shape[1] * float(square - mean**2) if mean**2 < (1 - 1e-14) * square else 0.0
        return 1 / spread if spread > 1e-300 else 1.0
    if weights is None:
        variance = x.var()
    else:
        shares = weights / weights.sum()
        variance = shares @ ((x - shares @ x.mean(axis=1)) ** 2).mean(axis=1)
    # Equal values have a variance of rounding errors.
    spread = x.shape[1] * float(variance) if np.ptp(x) else 0.0
    return 1 / spread if spread > 1e-300 else 1.0


def inner_products(x: Rows, z: Rows) -> Floats:
    """The matrix of x[i]·z[j]."""
    if isinstance(x, np.ndarray) or isinstance(z, np.ndarray):
        return np.asarray(x @ z.T)
    x, z = without_empty_columns(x, z)
    return (x @ z.T).toarray()


def squared_norms(x: Rows) -> Floats:
    """‖x[i]‖² for every row."""
    norms: Floats = np.einsum("ij,ij->i", x, x) if isinstance(x, np.ndarray) else (x * x).sum(1)
    return norms


def squared_distances(x: Rows, z: Rows, resolution: float = 0.0) -> Floats:
    """The matrix of ‖x[i] − z[j]‖², each good to about 12 digits or to within `resolution`."""
    if isinstance(x, np.ndarray) and isinstance(z, np.ndarray):
        centre = z.mean(axis=0) if len(z) else 0.0
        centred_x, centred_z = x - centre, z - centre
        norms_x, norms_z = squared_norms(centred_x), squared_norms(centred_z)
        left = np.column_stack([centred_x, norms_x, np.ones(len(x))])
        right = np.column_stack([-2 * centred_z, np.ones(len(z)), norms_z])
        distances: Floats = left @ right.T
    else:  # Centring would fill them.
        norms_z = squared_norms(z)
        distances = squared_norms(x)[:, None] + norms_z - 2 * inner_products(x, z)
    if norms_z.max(initial=0) * np.finfo(float).eps > resolution:
        # Between close rows far from the centre, ‖x‖² + ‖z‖² − 2 x·z cancels to noise.
        i, j = np.nonzero(distances < 1e-4 * norms_z)
        for span in spans(len(i), _PAIRS_AT_ONCE):
            differences: Any = x[i[span]] - z[j[span]]
            distances[i[span], j[span]] = squared_norms(differences)
    return np.maximum(distances, 0, out=distances)
