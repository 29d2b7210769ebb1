"""The Matérn kernel, for any smoothness."""

import math
from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Decaying, squared_distances

# From here on K_ν overflows where it matters, and its expansion for large ν is good to 1e-8.
_LARGE_NU = 50
# Beyond this t every correlation is 0, and SciPy's Bessel function gives up.
_FARTHEST = 1e8
_CLOSED_FORMS = (0.5, 1.5, 2.5)


@dataclass(frozen=True)
class Matern(Decaying):
    """variance · 2^(1−ν) / Γ(ν) · t^ν K_ν(t), where t = √(2ν) ‖x − z‖ / rho."""

    nu: float
    rho: float
    variance: float

    def __call__(self, x: Floats, z: Floats) -> Floats:
        with np.errstate(all="ignore"):
            t = np.minimum(self._t(self.separations(x, z)), _FARTHEST)
            if self.nu in _CLOSED_FORMS:
                return self.variance * (np.exp(-t) * (1 + _polynomial(self.nu, t)))
            return self.variance * np.exp(_log_correlation(self.nu, t))

    def diagonal(self, x: Floats) -> Floats:
        return np.full(len(x), self.variance)

    def separations(self, x: Floats, z: Floats) -> Floats:
        return squared_distances(x, z)

    def decay(self, separations: Floats) -> Floats:
        with np.errstate(all="ignore"):
            t = self._t(separations)
            decays = np.maximum(t - _FARTHEST, 0)
            decays -= _log_correlation(self.nu, np.minimum(t, _FARTHEST))
            is_close = (t > 0) & (t * t < 1e-8 * max(self.nu, 1))
            decays[is_close] = -np.log1p(-_first_terms(self.nu, t[is_close]))
        return decays

    def _t(self, separations: Floats) -> Floats:
        return math.sqrt(2 * self.nu) * (np.sqrt(separations) / self.rho)


def _polynomial(nu: float, t: Floats) -> Floats:
    return (nu > 1) * t + (nu > 2) * t**2 / 3


def _log_correlation(nu: float, t: Floats) -> Floats:
    if nu in _CLOSED_FORMS:
        return np.log1p(_polynomial(nu, t)) - t
    if nu >= _LARGE_NU:
        return _debye_expansion(nu, t)
    from scipy.special import kve

    logs = (1 - nu) * math.log(2) - math.lgamma(nu) + nu * np.log(t) + np.log(kve(nu, t)) - t
    # At and very near t = 0 that is ∞ − ∞, and the limit is 0.
    return np.where(np.isfinite(logs), logs, 0.0)


def _first_terms(nu: float, t: Floats) -> Floats:
    """1 − the correlation near t = 0, where subtracting would leave only rounding."""
    square = t * t / 4
    if nu == 1:
        return square * (1 - 2 * np.euler_gamma - np.log(square))
    rough = math.gamma(1 - nu) / math.gamma(1 + nu) * square**nu if nu < 1.9 else 0.0
    return square / (nu - 1) + rough


def _debye_expansion(nu: float, t: Floats) -> Floats:
    """The log of the expansion of K_ν(νz) for large ν, divided by its own limit at z = 0."""

    def series(p: Floats | float) -> Floats | float:
        first = (3 * p - 5 * p**3) / 24
        second = (81 * p**2 - 462 * p**4 + 385 * p**6) / 1152
        third = (30375 * p**3 - 369603 * p**5 + 765765 * p**7 - 425425 * p**9) / 414720
        return 1 - (first - (second - third / nu) / nu) / nu

    root = np.hypot(1, t / nu)
    excess = (t / nu) ** 2 / (1 + root)
    logs: Floats = nu * (np.log1p(excess / 2) - excess) - np.log(root) / 2
    return logs + np.log(series(1 / root) / series(1.0))
