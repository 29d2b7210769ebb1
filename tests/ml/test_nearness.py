"""Nearness, against the kernel's distance worked out with hundreds of digits."""

from decimal import Decimal, localcontext
from functools import reduce

import numpy as np
import pytest

from kernelflow_ml.kernel_families.composed import Combination, Multiple
from kernelflow_ml.kernel_families.histograms import ChiSquared, HistogramIntersection
from kernelflow_ml.kernel_families.matern import Matern
from kernelflow_ml.kernels import Linear, Polynomial, Rbf
from kernelflow_ml.methods.neighbours import neighbour_votes


def exact(kernel, x, z):
    square = sum((x - z) ** 2)
    match kernel:
        case Combination(operation, parts):
            return reduce(operation, (exact(part, x[own], z[own]) for part, own in parts))
        case Multiple(factor, part):
            return Decimal(factor) * exact(part, x, z)
        case Rbf(gamma):
            return (-Decimal(gamma) * square).exp()
        case ChiSquared(gamma):
            return (-Decimal(gamma) * sum((x - z) ** 2 / (x + z))).exp()
        case Matern(1.5, rho, 1):
            t = (3 * square).sqrt() / Decimal(rho)
            return (1 + t) * (-t).exp()
        case Polynomial(power, bias, 1):
            return (x @ z + bias) ** power
        case HistogramIntersection():
            return sum(map(min, x, z))
    assert kernel == Linear()
    return x @ z


def joined(operation, first, second):
    return Combination(operation, ((first, slice(0, 2)), (second, slice(1, 3))))


def ranking(kernel, x, new):
    codes = np.arange(len(x))
    votes = sum(neighbour_votes(x, codes, new, kernel, count) for count in range(1, len(x)))
    assert all(len(set(row)) == len(x) for row in votes), "Some rows tie."
    return (-votes).argsort(axis=1).tolist()


NARROW, WIDE = Rbf(400), Rbf(1e-20)
X, NEW = np.split(np.random.default_rng(0).random((10, 3)), [8])


@pytest.mark.parametrize(
    ("kernel", "offset"),
    [
        *((kernel, 0) for kernel in (NARROW, WIDE, ChiSquared(400), Matern(1.5, 0.005, 1))),
        *((kernel, 1e9) for kernel in (Linear(), Polynomial(3, 1, 1), HistogramIntersection())),
        (Multiple(3, NARROW), 0),
        (joined(np.add, NARROW, ChiSquared(900)), 0),
        (joined(np.add, WIDE, Matern(1.5, 1e10, 1)), 0),
        (joined(np.multiply, NARROW, Matern(1.5, 0.01, 1)), 0),
        (joined(np.multiply, WIDE, Linear()), 1e9),
        (joined(np.add, NARROW, Linear()), 1e9),
    ],
    ids=lambda value: type(value).__name__,
)
def test_rounding_never_decides_which_row_is_nearer(kernel, offset):
    x, new = X + offset, NEW + offset
    rows, probes = (np.vectorize(Decimal)(values) for values in (x, new))
    with localcontext(prec=400):
        squares = [[exact(kernel, z, z) - 2 * exact(kernel, p, z) for z in rows] for p in probes]
    assert ranking(kernel, x, new) == np.argsort(squares, axis=1).tolist()


@pytest.mark.parametrize("rho", [1e-12, 1e-3, 1e4, 1e12])
@pytest.mark.parametrize("nu", [0.3, 1, 3.2, 80])
def test_any_matern_kernel_ranks_as_the_plain_distance_does(nu, rho):
    assert ranking(Multiple(2, Matern(nu, rho, 1)), X, NEW) == ranking(Linear(), X, NEW)
