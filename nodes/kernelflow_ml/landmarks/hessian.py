"""The Hessian I + Σ curvature · (φ − mean)(φ − mean)ᵀ, renewed only when that pays.

It guides the steps and does not define the optimum. So it may come from a sample of the band's
rows, and from an earlier step. Prices go by sizes, never by the clock.
"""

import math

import numpy as np
from scipy.linalg import cho_solve

from kernelflow_ml.arrays import Floats
from kernelflow_ml.landmarks.choice import sample
from kernelflow_ml.landmarks.factors import factorize
from kernelflow_ml.landmarks.features import Features

_LEAST_SAMPLE = 6  # Rows for each landmark.


class Hessian:
    """One machine's, for one stage."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._factor: Floats | None = None
        self._curvatures = np.zeros(len(features.rows))  # Those that the factor was made from.
        # Work is counted in the rows that a Hessian could take in meanwhile.
        size, value = len(features.landmarks), features.gram.nanoseconds
        step = 300_000 + len(features.rows) * (100 + size * value) + size**2
        self._step_work = step / (size**2 / 30 + size * (4 + value))
        self._spent, self._wasted = 0.0, math.inf

    def renew(self, curvatures: Floats, share: float) -> bool:
        """Whether it makes a new factor for the next step, which has this share of the rows."""
        size, band = len(self._features.landmarks), max(int(np.count_nonzero(curvatures)), 1)
        # The sample grows while the fit drags on: at a large C, single rows can matter.
        count = max(_LEAST_SAMPLE * size, self._spent / 4)
        # One sample is about as good as another, but the whole band gives Newton's own step.
        changed = np.count_nonzero(curvatures != self._curvatures) / band if band <= count else 0
        self._spent += share * self._step_work
        self._wasted += share * self._step_work * (1 / 8 + 8 * changed)
        if self._wasted < min(band, count) + size / 2:
            return False
        self._factor, self._curvatures, self._wasted = None, curvatures, 0.0
        self._factor = _factor(self._features, curvatures, count)
        return True

    def solve(self, vector: Floats) -> Floats:
        """Hessian⁻¹ vector"""
        assert self._factor is not None
        return cho_solve((self._factor.T, False), vector, check_finite=False)


def _factor(features: Features, curvatures: Floats, count: float) -> Floats:
    rows, factors = sample(curvatures, count, seed=2)
    # The diagonal is raised by this share, or rounding would make the matrix indefinite.
    noise = 8 * math.sqrt(len(features.landmarks)) * float(np.finfo(features.gram.dtype).eps)
    while True:
        matrix = features.scatter(rows, curvatures[rows] * factors)
        np.fill_diagonal(matrix, 1 + matrix.diagonal() * (1 + noise))
        try:
            return factorize(matrix, features.gram.team)
        except np.linalg.LinAlgError:
            if (noise := 100 * noise) > 100:
                raise
