"""The kernel's distance, d² = K(x, x) + K(z, z) − 2 K(x, z), without that formula's rounding.

Between close rows it cancels to noise, so each kind of kernel has a form that subtracts nothing.
Between far rows K(x, z) vanishes beside the rest and all are equally far, so such faint values
are kept apart, as logarithms, to settle the ties.
"""

from dataclasses import dataclass
from functools import partial, reduce
from operator import add, mul

import numpy as np

from kernelflow_ml.arrays import TIE, Floats, Mask
from kernelflow_ml.kernel_families.composed import Combination, Multiple
from kernelflow_ml.kernel_families.histograms import HistogramIntersection
from kernelflow_ml.kernels import Decaying, Kernel, Linear, Polynomial, squared_distances
from kernelflow_ml.methods.whole_gram import kernel_values
from kernelflow_ml.team import Team

_FAINT = 1e-6  # Of K(z, z).
_LOG_OF_ZERO = -1e300
_UNLIKE = 27.0  # The remoteness of rows with no likeness at all: that of the least float64.


def nearest(kernel: Kernel, x: Floats, z: Floats, count: int, team: Team) -> Floats:
    """For each row of x, a 1 at its `count` nearest rows of z. Equally near ones share a place."""
    if isinstance(kernel, Decaying):
        nearer, level = _up_to(kernel_values(kernel.separations, x, z, team), count)
    else:
        squares = kernel_values(partial(squared_kernel_distances, kernel), x, z, team)
        nearer, level = _up_to(squares, count)
        (tied,) = np.nonzero((nearer | level).sum(axis=1) > count)
        if len(tied) and not isinstance(kernel, Linear | Polynomial | HistogramIntersection):
            keys = -kernel_values(partial(_faint_likeness, kernel), x[tied], z, team)
            keys[~level[tied]], keys[nearer[tied]] = np.inf, -np.inf
            nearer[tied], level[tied] = _up_to(keys, count)
    places = count - nearer.sum(axis=1, keepdims=True)
    shares: Floats = nearer + level * (places / level.sum(axis=1, keepdims=True))
    return shares


def squared_kernel_distances(kernel: Kernel, x: Floats, z: Floats) -> Floats:
    """The matrix of d². Where K(x, x) is not known, a row of it is only in the right order."""
    with np.errstate(over="ignore", invalid="ignore"):  # Whoever uses them checks the values.
        return _apart(kernel, x, z).squares


def remoteness(kernel: Kernel, x: Floats, z: Floats) -> Floats:
    """A distance that never levels off: √−log of the kernel's cosine. The RBF's is Euclid's."""
    with np.errstate(all="ignore"):
        plain, faint = _split(kernel, x, z)
        whole = plain + faint
        logs = (
            whole.log() - np.add.outer(np.log(kernel.diagonal(x)), np.log(kernel.diagonal(z))) / 2
        )
        roots: Floats = np.sqrt(np.maximum(-logs, 0))
        return np.where((whole.factors > 0) & np.isfinite(roots), roots, _UNLIKE)


def _up_to(keys: Floats, count: int) -> tuple[Mask, Mask]:
    """In each row, the keys below the `count`-th least, and those that are level with it."""
    limit = np.partition(keys, count - 1, axis=1)[:, count - 1, None]
    nearer = keys < limit - TIE * np.abs(limit)
    return nearer, ~nearer & (keys <= limit + TIE * np.abs(limit))


@dataclass(frozen=True, eq=False)
class _Apart:
    """d², with K(x, x) as a column and K(z, z) as a row. The operators are those of the kernels."""

    squares: Floats
    left: Floats
    right: Floats

    def __add__(self, other: "_Apart") -> "_Apart":
        return _Apart(
            self.squares + other.squares, self.left + other.left, self.right + other.right
        )

    def __mul__(self, other: "_Apart") -> "_Apart":
        twice = (
            (self.left - self.right) * (other.left - other.right)
            + self.squares * (other.left + other.right - other.squares / 2)
            + other.squares * (self.left + self.right - self.squares / 2)
        )
        return _Apart(twice / 2, self.left * other.left, self.right * other.right)

    def __pow__(self, power: int) -> "_Apart":
        if power == 1:
            return self
        even = (self * self) ** (power // 2)
        return even * self if power % 2 else even

    def times(self, factor: float, plus: float = 0.0) -> "_Apart":
        return _Apart(factor * self.squares, factor * self.left + plus, factor * self.right + plus)


def _apart(kernel: Kernel, x: Floats, z: Floats) -> _Apart:
    match kernel:
        case Combination():
            parts = (_apart(part, x[:, own], z[:, own]) for part, own in kernel.parts)
            return reduce(add if kernel.operation is np.add else mul, parts)
        case Multiple():
            return _apart(kernel.kernel, x, z).times(kernel.factor)
        case Polynomial() if kernel.is_positive_semidefinite and kernel.power:
            return _apart(Linear(), x, z).times(kernel.gamma, kernel.bias) ** int(kernel.power)
    left, right = kernel.diagonal(x)[:, None], kernel.diagonal(z)
    match kernel:
        case Linear():
            squares = squared_distances(x, z)
        case Decaying():
            squares = -2 * right * np.expm1(-kernel.decay(kernel.separations(x, z)))
        case HistogramIntersection():
            from scipy.spatial.distance import cdist

            squares = cdist(x, z, "cityblock")
        case _:
            # Any K(x, x) gives the same order, so long as it is the same for every z.
            left = np.where(np.isnan(left), 0.0, left)
            squares = left + right - 2 * kernel(x, z)
            # What is left between equal rows is rounding.
            squares[np.abs(squares) <= 1e-15 * (left + right)] = 0
    return _Apart(squares, left, right)


@dataclass(frozen=True, eq=False)
class _Wide:
    """factors · exp(exponents): numbers that never round to 0."""

    factors: Floats
    exponents: Floats

    def __add__(self, other: "_Wide") -> "_Wide":
        own, others = (np.where(one.factors, one.exponents, _LOG_OF_ZERO) for one in (self, other))
        top = np.maximum(own, others)
        return _Wide(self.factors * np.exp(own - top) + other.factors * np.exp(others - top), top)

    def __mul__(self, other: "_Wide") -> "_Wide":
        return _Wide(self.factors * other.factors, self.exponents + other.exponents)

    def only(self, where: Mask) -> "_Wide":
        return _Wide(self.factors * where, self.exponents)

    def log(self) -> Floats:
        """Of the size."""
        return np.maximum(np.log(np.abs(self.factors)) + self.exponents, _LOG_OF_ZERO)


def _faint_likeness(kernel: Kernel, x: Floats, z: Floats) -> Floats:
    """Rises with the faint terms of K(x, z), but so slowly that float64 holds it."""
    with np.errstate(all="ignore"):
        _, faint = _split(kernel, x, z)
        keys: Floats = np.sign(faint.factors) * np.exp(np.arcsinh(faint.log()))
    return keys


def _split(kernel: Kernel, x: Floats, z: Floats) -> tuple[_Wide, _Wide]:
    """K(x, z) as the sum of its plain terms and of its faint ones."""
    match kernel:
        case Combination():
            (plain, faint), *others = (_split(k, x[:, s], z[:, s]) for k, s in kernel.parts)
            for more, fainter in others:
                if kernel.operation is np.add:
                    plain, faint = plain + more, faint + fainter
                else:
                    plain, faint = plain * more, plain * fainter + faint * (more + fainter)
            return plain, faint
        case Multiple():
            factor = _Wide(np.ones(1), np.log([kernel.factor]))
            plain, faint = _split(kernel.kernel, x, z)
            return plain * factor, faint * factor
        case Decaying():
            decays = np.minimum(kernel.decay(kernel.separations(x, z)), 1e290)
            values = _Wide(np.ones_like(decays), np.log(kernel.diagonal(z)) - decays)
        case _:
            values = _Wide(kernel(x, z), np.zeros(1))
    is_faint = values.log() < np.log(_FAINT * kernel.diagonal(z))
    return values.only(~is_faint), values.only(is_faint)
