"""Solve one problem: SMO first, Newton's method if that crawls, and a float64 check at the end.

A linear kernel on wide rows opens with coordinate descent, which mostly needs neither.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernelflow_ml.gram.matrices import ComputedGram, DenseGram, LinearGram
from kernelflow_ml.gram.source import GramSource
from kernelflow_ml.smo import pairs_plain
from kernelflow_ml.smo.audit import Audit
from kernelflow_ml.smo.gauge import Gauge
from kernelflow_ml.smo.problem import GOAL, Aim, Problem, Solution, Survey

_CHECKS = 3
_ATTEMPTS = 30
_FRUITLESS_ATTEMPTS = 2
_WIDE = 100  # With fewer features, Newton's method beats coordinate descent.
_MANY_VALUES = 2**21  # On fewer dense values, SMO with its matrix products does.


@dataclass(frozen=True)
class Allowance:
    """The memory that one machine may spend on speed, and the steps that it may take."""

    cache_bytes: int
    newton_rows: int
    steps: float = math.inf  # Of SMO, where a sweep or a turn of Newton's method counts as one.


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
        self._tolerance = tolerance
        self.steps = 0
        self._state = problem.first_state()
        self._audit = Audit(problem, self._state, source, tolerance)
        self._lost_in_rounding = False
        self._audit.begin()
        goal = GOAL * tolerance
        first_gap = max(Survey(self._state).gap, tolerance)
        self._aim = Aim(goal, first_gap, Gauge(self._state, goal, progress))

    @cached_property
    def _gram(self) -> ComputedGram:
        """Made when it is first needed, since it may copy the rows."""
        return self._source.for_rows(self._problem.rows, rough=self._audit.rough)

    def solve(self) -> Solution:
        """Work until the gap is within the tolerance, or nothing more can be gained."""
        state, survey = self._state, self._opening()
        # If the kernel values themselves are too coarse, only a linear kernel's features can help.
        if not self._is_settled(survey) and (not self._lost_in_rounding or self._rank() < math.inf):
            survey = self._alternate()
        gap = survey.gap
        largest = float(np.abs(self._source.diagonal).max())
        state.snap(1e-4 * self._tolerance / max(largest, 1e-100))
        if not self._audit.rough:  # A gap that is smaller than the rounding in it proves nothing.
            gap = max(gap, float(self._audit.noise()[state.free()].max(initial=0)) / 2)
        return Solution(state, Survey(state).levels(), np.array([gap]), np.array([self.steps]))

    def _is_settled(self, survey: Survey) -> bool:
        if survey.gap <= self._tolerance or self.steps >= self._allowance.steps:
            return True
        return self._objective() > self._problem.ceiling

    def _allowed(self, steps: int) -> int:
        return int(max(min(steps, self._allowance.steps - self.steps), 0))

    def _objective(self) -> float:
        return self._state.objective(self._problem.target)

    def _opening(self) -> Survey:
        """Try the method that is fastest if all goes well."""
        state, linear = self._state, self._source.exact
        if isinstance(linear, LinearGram) and self._suits_coordinate_descent(linear):
            survey = self._coordinate_descent(linear.subset(self._problem.rows))
            # Where it crawls SMO would too, so Newton's method comes next if it has room.
            needs_smo = not self._is_settled(survey) and self._rank() == math.inf
            return self._smo_alone() if needs_smo else survey
        # Many rows of low rank: Newton's time grows with the rows, and SMO's with their square.
        return Survey(state) if len(state) > max(4000, 50 * self._rank()) else self._smo_alone()

    def _suits_coordinate_descent(self, linear: LinearGram) -> bool:
        if self._source.small or len(self._state.groups()) > 1 or linear.features < _WIDE:
            return False
        is_dense = isinstance(linear.operands.x, np.ndarray)
        return not is_dense or len(self._state) * linear.features >= _MANY_VALUES

    def _coordinate_descent(self, gram: LinearGram) -> Survey:
        from kernelflow_ml.smo.coordinates import CoordinateDescent

        diagonal = self._source.diagonal[self._problem.rows]
        descent = CoordinateDescent(self._state, gram, diagonal, self._aim)
        # The more features, the dearer are the methods that would take over.
        descent.run(min(gram.features / 20, 200), self._allowance.steps)
        self.steps += descent.sweeps
        return self._audit.check()

    def _smo_alone(self) -> Survey:
        """SMO, continued if the check finds that rounding hid a violation."""
        for _ in range(_CHECKS):
            if not self._smo():
                break
            if (survey := self._audit.check()).gap <= self._tolerance:
                return survey
        if self._audit.rough:  # Newton's method comes next, and needs all the digits.
            self._gram = self._source.for_rows(self._problem.rows, rough=False)
        return self._audit.check_all()

    def _alternate(self) -> Survey:
        """Newton's method and SMO in turns, for as long as that bears fruit."""
        best_gap, best_objective, fruitless = math.inf, -math.inf, 0
        for _ in range(_ATTEMPTS):
            hopeful = self._newton()
            gap = Survey(self._state).gap_beyond(self._audit.noise() / 4)
            if hopeful and not self._lost_in_rounding and gap > self._aim.goal:
                self._smo()
            survey, objective = self._audit.check_all(), self._objective()
            rounding = float(np.abs(self._state.beta) @ self._audit.noise())
            has_gained = objective - best_objective > max(1e-6 * abs(objective), rounding)
            fruitless = 0 if has_gained or survey.gap < best_gap / 2 else fruitless + 1
            best_gap, best_objective = min(best_gap, survey.gap), max(best_objective, objective)
            is_stuck = self._lost_in_rounding or not hopeful or fruitless == _FRUITLESS_ATTEMPTS
            if is_stuck or self._is_settled(survey):
                break
        return survey

    def _smo(self) -> bool:
        """Run SMO for about as long as Newton's method would take. Say whether that was enough."""
        state = self._state
        before = state.beta.copy(), state.residual.copy()
        finished = self._plain_smo() if self._source.small else self._two_level_smo()
        if not finished and np.median(self._audit.noise()) > self._aim.first_gap:
            state.beta[:], state.residual[:] = before
            self._lost_in_rounding = True
        return finished

    def _plain_smo(self) -> bool:
        state, everything = self._state, np.arange(len(self._state))
        self._aim.report(Survey(state).gap)
        part, block = state.subset(everything), self._gram.block(everything)
        steps = self._allowed(600 + 3 * len(state))
        taken = pairs_plain.optimise_pairs(part, block, self._aim.goal, steps)
        self.steps += taken
        state.move(everything, part.beta, DenseGram(block))
        return taken < steps

    def _two_level_smo(self) -> bool:
        from kernelflow_ml.smo.descent import Descent

        size = len(self._state)
        steps = self._allowed(10_000 + 5 * size if self._rank() < math.inf else 50_000 + 100 * size)
        descent = Descent(self._aim, steps, self._allowance.cache_bytes)
        descent.run(self._state, self._gram, np.empty(0, np.intp))
        self.steps += steps - descent.steps_left
        return descent.steps_left > 0

    def _newton(self) -> bool:
        from kernelflow_ml.smo import newton, takeover

        self.steps += 1
        diagonal = self._source.diagonal[self._problem.rows]
        arguments = self._state, self._gram, diagonal, self._aim
        if self._rank() < math.inf:
            return newton.improve(*arguments)
        convex = self._source.kernel.is_positive_semidefinite
        return takeover.in_blocks(*arguments, size=self._allowance.newton_rows, convex=convex)

    def _rank(self) -> float:
        """The number of a linear kernel's features, if Newton's method has room for them."""
        gram = self._source.exact
        rank = gram.features if isinstance(gram, LinearGram) else math.inf
        return rank if rank <= self._allowance.newton_rows else math.inf
