"""Keep rounding in check: say when float32 will do, and verify its results in float64."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.gram.matrices import ComputedGram
from kernelflow_ml.gram.source import GramSource
from kernelflow_ml.smo.problem import Problem, SolverState, Survey, rounding_noise


class Audit:
    """Watches over the residuals of a state. While `rough`, they come from float32 values."""

    def __init__(
        self, problem: Problem, state: SolverState, source: GramSource, tolerance: float
    ) -> None:
        self._problem, self._state, self._source = problem, state, source
        self._tolerance = tolerance
        self._rounding = source.rounding[problem.rows]
        # What a variable can do to a residual by crossing its whole range must be easy to mend.
        errors = self._rounding * (problem.upper - problem.lower)
        self.rough = source.rough is not None and bool(
            errors.mean() < tolerance and errors.max() < 100 * tolerance
        )

    def begin(self) -> None:
        """Compute the residuals of the starting point."""
        if self._state.beta.any():
            gram = self._source.rough if self.rough else None
            self._recompute(np.arange(len(self._state)), gram or self._source.exact)

    def check(self) -> Survey:
        """A survey, after recomputing each residual that rounding may have misjudged."""
        survey, beta = Survey(self._state), self._state.beta
        errors = self._rounding * np.linalg.norm(beta) if self.rough else 1e4 * self.noise()
        doubtful = np.zeros(len(beta), bool)
        if survey.gap_beyond(-errors) > self._tolerance:
            doubtful = survey.violations() >= -self._tolerance - 10 * errors
        if np.linalg.norm(beta * errors) > 5e-5 * abs(self._state.objective(self._problem.target)):
            doubtful |= beta != 0  # The objective is computed from these residuals.
        if not doubtful.any():
            return survey
        self._recompute(np.flatnonzero(doubtful), self._source.exact)
        return Survey(self._state)

    def check_all(self) -> Survey:
        """A survey, after recomputing every residual. From here on, only float64 is to be used."""
        self.rough = False
        self._recompute(np.arange(len(self._state)), self._source.exact)
        return Survey(self._state)

    def noise(self) -> Floats:
        """About how wrong each residual is even in float64."""
        rows = self._problem.rows
        return rounding_noise(self._coefficients()[rows], self._source.diagonal[rows])

    def _coefficients(self) -> Floats:
        """By row of the data, which in regression has two variables."""
        return np.bincount(self._problem.rows, self._state.beta).astype(float, copy=False)

    def _recompute(self, which: Indices, all_rows: ComputedGram) -> None:
        coefficients = self._coefficients()
        support = np.flatnonzero(coefficients)
        sums = all_rows.product(support, coefficients[support], self._problem.rows[which])
        self._state.residual[which] = self._problem.target[which] - sums
