"""Kernels for histograms and images: rows of numbers that are never negative."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Decaying, Kernel


@dataclass(frozen=True)
class HistogramIntersection(Kernel):
    """Σ min(xᵢ, zᵢ)"""

    def __call__(self, x: Floats, z: Floats) -> Floats:
        total = np.zeros((len(x), len(z)))
        for left, right in zip(x.T, np.ascontiguousarray(z.T), strict=True):
            total += np.minimum.outer(left, right)
        return total

    def diagonal(self, x: Floats) -> Floats:
        sums: Floats = x.sum(axis=1)
        return sums


@dataclass(frozen=True)
class ChiSquared(Decaying):
    """exp(−gamma Σ (xᵢ − zᵢ)² / (xᵢ + zᵢ)), where a bin that is empty in both adds nothing."""

    gamma: float

    def __call__(self, x: Floats, z: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(-self.decay(self.separations(x, z)))

    def diagonal(self, x: Floats) -> Floats:
        return np.ones(len(x))

    def separations(self, x: Floats, z: Floats) -> Floats:
        total = np.zeros((len(x), len(z)))
        for left, right in zip(x.T, np.ascontiguousarray(z.T), strict=True):
            sums = np.add.outer(left + np.finfo(float).tiny, right)
            total += np.subtract.outer(left, right) ** 2 / sums
        return total

    def decay(self, separations: Floats) -> Floats:
        return self.gamma * separations
