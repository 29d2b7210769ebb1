"""The Matérn kernel, for any smoothness."""

import math
from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Kernel, squared_distances

# From here on K_ν overflows where it matters, and its expansion for large ν is good to 1e-8.
_LARGE_NU = 50


@dataclass(frozen=True)
class Matern(Kernel):
    """variance · 2^(1−ν) / Γ(ν) · t^ν K_ν(t), where t = √(2ν) ‖x − z‖ / rho."""

    nu: float
    rho: float
    variance: float

    def __call__(self, x: Floats, z: Floats) -> Floats:
        distances = np.sqrt(squared_distances(x, z))
        with np.errstate(all="ignore"):
            # Beyond this every correlation is 0, and SciPy's Bessel function gives up.
            t = np.minimum(math.sqrt(2 * self.nu) * (distances / self.rho), 1e8)
            return self.variance * _correlation(self.nu, t)

    def diagonal(self, x: Floats) -> Floats:
        return np.full(len(x), self.variance)


def _correlation(nu: float, t: Floats) -> Floats:
    if nu in (0.5, 1.5, 2.5):
        return np.exp(-t) * (1 + (nu > 1) * t + (nu > 2) * t**2 / 3)
    if nu >= _LARGE_NU:
        return _debye_expansion(nu, t)
    from scipy.special import kve

    logs = (1 - nu) * math.log(2) - math.lgamma(nu) + nu * np.log(t) + np.log(kve(nu, t)) - t
    # At and very near t = 0 that is 0 · ∞, and the limit is 1.
    return np.where(np.isfinite(logs), np.exp(logs), 1.0)


def _debye_expansion(nu: float, t: Floats) -> Floats:
    """The expansion of K_ν(νz) for large ν, divided by its own limit at z = 0."""

    def series(p: Floats | float) -> Floats | float:
        first = (3 * p - 5 * p**3) / 24
        second = (81 * p**2 - 462 * p**4 + 385 * p**6) / 1152
        third = (30375 * p**3 - 369603 * p**5 + 765765 * p**7 - 425425 * p**9) / 414720
        return 1 - (first - (second - third / nu) / nu) / nu

    root = np.hypot(1, t / nu)
    excess = (t / nu) ** 2 / (1 + root)
    values: Floats = np.exp(nu * (np.log1p(excess / 2) - excess)) / np.sqrt(root)
    return values * (series(1 / root) / series(1.0))
