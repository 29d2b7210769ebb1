"""Solve one problem: SMO first, Newton's method if that crawls, and a float64 check at the end."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.gram.matrices import ComputedGram, LinearGram
from kernelflow_ml.gram.source import GramSource
from kernelflow_ml.smo import pairs_plain
from kernelflow_ml.smo.problem import Problem, State, Survey, rounding_noise

_ATTEMPTS = 30
_FRUITLESS_ATTEMPTS = 2


@dataclass(frozen=True)
class Allowance:
    """The memory that one machine may spend on speed."""

    cache_bytes: int
    newton_rows: int


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimum or, if `gap` exceeds the tolerance, the best point that was found."""

    state: State
    levels: list[float]
    gap: float


class Solver:
    """Decides what to try next. Steps are counted, never timed, so that every run is the same."""

    def __init__(
        self,
        problem: Problem,
        source: GramSource,
        allowance: Allowance,
        tolerance: float,
        progress: Callable[[float], None],
    ) -> None:
        self._problem, self._source, self._allowance = problem, source, allowance
        self._tolerance, self._progress = tolerance, progress
        self._goal = 0.6 * tolerance  # The rest is for rounding.
        self._widest_gap = tolerance
        self._diagonal = source.diagonal[problem.rows]
        self._rough = self._float32_will_do()
        self._gram = source.for_rows(problem.rows, rough=self._rough)
        bounds = problem.lower, problem.upper
        self._state = State(problem.start.copy(), problem.target.copy(), *bounds, problem.edges)

    def solve(self) -> Solution:
        """Work until the gap is within the tolerance, or nothing more can be gained."""
        problem, state, source = self._problem, self._state, self._source
        if state.beta.any():
            start = source.rough if self._rough and source.rough else source.exact
            self._recompute(np.arange(len(state)), start)
        # Many rows of low rank: Newton's time grows with the rows, and SMO's with their square.
        crawling = len(state) > max(4000, 50 * self._rank())
        best_gap, best_objective, fruitless = math.inf, -math.inf, 0
        for _ in range(_ATTEMPTS):
            crawling = self._attempt(crawling)
            survey, objective = self._checked(everything=crawling), state.objective(problem.target)
            if survey.gap <= self._tolerance or objective > problem.ceiling:
                break
            gain, noise = objective - best_objective, self._noise()
            worthwhile = max(1e-6 * abs(objective), float(np.abs(state.beta) @ noise))
            fruitless = 0 if survey.gap < best_gap / 2 or gain > worthwhile else fruitless + 1
            if fruitless == _FRUITLESS_ATTEMPTS:
                break
            best_gap, best_objective = min(best_gap, survey.gap), max(best_objective, objective)
        # A gap that is smaller than the rounding in it proves nothing.
        gap = max(survey.gap, float(self._noise()[state.free()].max(initial=0)))
        return Solution(state, survey.levels(), gap)

    def _attempt(self, crawling: bool) -> bool:
        """Work for a while, and say whether SMO has crawled."""
        if crawling:
            self._newton()
            if Survey(self._state).gap <= self._goal:
                return False
        finished = self._plain_smo() if self._source.small else self._two_level_smo()
        return not finished

    # SMO gets about as many steps as Newton's method would cost, so the wrong guess costs little.

    def _plain_smo(self) -> bool:
        state, everything = self._state, np.arange(len(self._state))
        self._report(Survey(state).gap)
        part, block, limit = (
            state.subset(everything),
            self._gram.block(everything),
            600 + 3 * len(state),
        )
        steps = pairs_plain.optimise_pairs(part, block, self._goal, limit)
        state.residual[:] -= block @ (part.beta - state.beta)
        state.beta[:] = part.beta
        return steps < limit

    def _two_level_smo(self) -> bool:
        from kernelflow_ml.smo.descent import Descent

        size = len(self._state)
        steps = 10_000 + 5 * size if self._rank() < math.inf else 50_000 + 100 * size
        descent = Descent(self._goal, steps, self._allowance.cache_bytes, self._report)
        descent.run(self._state, self._gram, np.empty(0, np.intp))
        return descent.steps_left > 0

    def _newton(self) -> None:
        from kernelflow_ml.smo import newton, takeover

        arguments = self._state, self._gram, self._diagonal, self._goal, self._report
        if self._rank() < math.inf:
            newton.improve(*arguments)
        else:
            convex = (
                isinstance(self._gram, LinearGram) or self._source.kernel.is_positive_semidefinite
            )
            takeover.in_blocks(*arguments, size=self._allowance.newton_rows, convex=convex)

    def _rank(self) -> float:
        """The number of a linear kernel's features, if Newton's method has room for them."""
        rank = self._gram.features if isinstance(self._gram, LinearGram) else math.inf
        return rank if rank <= self._allowance.newton_rows else math.inf

    def _noise(self) -> Floats:
        return rounding_noise(self._state.beta, self._diagonal)

    def _float32_will_do(self) -> bool:
        """Whether a variable's whole range, times its rounding, is small enough to be mended."""
        if self._source.rough is None:
            return False
        problem = self._problem
        errors = self._source.rounding[problem.rows] * (problem.upper - problem.lower)
        return bool(errors.mean() < self._tolerance and errors.max() < 100 * self._tolerance)

    def _checked(self, *, everything: bool) -> Survey:
        """A survey, after recomputing in float64 each residual that rounding may have misjudged."""
        state, rows = self._state, self._problem.rows
        if everything:
            doubtful = np.arange(len(state))
            if self._rough:  # Newton's method comes next, and needs all the digits.
                self._rough, self._gram = False, self._source.for_rows(rows, rough=False)
        else:
            survey, errors = Survey(state), self._errors()
            if survey.gap_beyond(-errors) <= self._tolerance:
                return survey
            doubtful = np.flatnonzero(survey.violations() >= -self._tolerance - 10 * errors)
        self._recompute(doubtful, self._source.exact)
        return Survey(state)

    def _errors(self) -> Floats:
        """A generous estimate of the rounding that the residuals have gathered."""
        if self._rough:
            return self._source.rounding[self._problem.rows] * np.linalg.norm(self._state.beta)
        return 1e4 * self._noise()

    def _recompute(self, which: Indices, all_rows: ComputedGram) -> None:
        problem = self._problem
        coefficients = np.bincount(problem.rows, self._state.beta).astype(float)
        support = np.flatnonzero(coefficients)
        sums = all_rows.product(support, coefficients[support], problem.rows[which])
        self._state.residual[which] = problem.target[which] - sums

    def _report(self, gap: float) -> None:
        """Progress is how far the gap has come towards the goal, on a logarithmic scale."""
        widest = self._widest_gap = max(self._widest_gap, gap)
        self._progress(math.log(widest / max(gap, self._goal)) / math.log(widest / self._goal))
