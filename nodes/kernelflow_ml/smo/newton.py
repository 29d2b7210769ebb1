"""Newton's method, for the problems on which SMO crawls.

It solves a series of easier problems, the stages. Each has a smaller ridge than the last, which
pulls β towards that stage's solution: the proximal point method. A stage's optimum is

    β = clip(anchor + (residual − level) / ridge, lower, upper)

so a guess of which variables are clipped leaves linear equations for the rest. A step solves
those, and a line search improves the guess. Bad scaling slows none of this down.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.blas import single_threaded_blas
from kernelflow_ml.gram.matrices import Gram
from kernelflow_ml.smo.line_search import crossing
from kernelflow_ml.smo.newton_equations import Equations
from kernelflow_ml.smo.problem import Aim, SolverState, Survey, rounding_noise

_STAGES = 60
_STEPS_PER_STAGE = 50
_FAILED_STAGES = 3
_SMALLEST_RIDGE = 1e-14  # Relative to K[i, i], beside which anything less would be lost.


def improve(state: SolverState, gram: Gram, diagonal: Floats, aim: Aim) -> bool:
    """Bring the state's gap down to the goal. Return False if rounding forbids going further."""
    single_threaded_blas.renew()
    survey, failures = Survey(state), 0
    ridge = _first_ridge(survey, diagonal)
    for _ in range(_STAGES):
        noise = rounding_noise(state.beta, diagonal)
        gap = survey.gap_beyond(noise / 4)
        if gap <= aim.goal or failures > _FAILED_STAGES:
            break
        if ridge < 1e-8 * _SMALLEST_RIDGE * np.median(diagonal):
            return False  # Stage after stage has been held at the smallest ridge.
        stage = _Stage(survey, gram, np.maximum(ridge, _SMALLEST_RIDGE * diagonal))
        steps = stage.solve(noise + max(aim.goal, gap / 100) / 4, partial(aim.report, survey.gap))
        if steps is None:
            failures, ridge = failures + 1, ridge * 10
            continue
        # Larger coefficients mean more rounding. A model drowned in it is worse than this one.
        bearable = max(aim.goal, min(gap, aim.first_gap) / 8, 1.1 * float(np.median(noise)))
        if np.median(rounding_noise(stage.beta, diagonal)) > bearable:
            return False
        state.move(np.arange(len(state)), stage.beta, gram)
        survey, ridge = Survey(state), ridge * (0.1 if steps <= 8 else 0.3)
    return True


def _first_ridge(survey: Survey, diagonal: Floats) -> float:
    """A ridge under which the coefficients may change by about their own size."""
    state = survey.state
    if state.beta.any():
        return survey.gap / float(np.abs(state.beta).max())
    return survey.gap * max(float(diagonal.mean()), 1 / float((state.upper - state.lower).max()))


class _Stage:
    """The problem with one ridge, anchored at a state."""

    def __init__(self, survey: Survey, gram: Gram, ridge: Floats) -> None:
        self._anchor, self._groups = survey.state, survey.state.groups()
        self._gram, self._ridge = gram, ridge
        self.beta = survey.state.beta.copy()
        self._excess = survey.state.residual - survey.by_variable(survey.levels())

    def solve(self, slack: Floats, checkpoint: Callable[[], None]) -> int | None:
        """Step until every residual is right to within `slack`. Count the steps; None if lost."""
        bounds = lower, upper = self._anchor.lower, self._anchor.upper
        for steps in range(1, _STEPS_PER_STAGE + 1):
            checkpoint()
            wish = self._wish()
            landing = wish.clip(lower, upper)
            free = np.flatnonzero(landing == wish)
            step, response = self._step(landing, free)
            landing[free] = self.beta[free] + step[free]
            drift = response / self._ridge
            urge = (wish - drift - landing) * self._ridge
            would_move = ((urge > slack) & (landing < upper)) | (
                (urge < -slack) & (landing > lower)
            )
            if not would_move.any() and self._is_feasible(landing):
                self.beta = landing
                return steps
            offset, rate = float(response @ self.beta), float(response @ step)
            length = crossing(offset, rate, response, wish, drift, bounds)
            self.beta += length * step
            self._excess -= length * response
        return None

    def _is_feasible(self, beta: Floats) -> bool:
        anchor = self._anchor
        inside = (anchor.lower <= beta).all() and (beta <= anchor.upper).all()
        return bool(inside) and not any(self._surplus(beta[g], g) for g in self._groups)

    def _surplus(self, beta: Floats, group: slice) -> float:
        """By how much a group's values exceed its fixed sum, or 0 if that is mere rounding."""
        surplus = float(beta.sum() - self._anchor.beta[group].sum())
        return surplus if abs(surplus) > 1e-13 * np.abs(beta).sum() else 0.0

    def _wish(self) -> Floats:
        """Where each variable would go if it had no bounds."""
        anchor = self._anchor
        wish = anchor.beta + self._excess / self._ridge
        for group in self._groups:
            if not (
                wish[group].clip(anchor.lower[group], anchor.upper[group]) == wish[group]
            ).any():
                shift = self._balancing_shift(wish[group], group)
                self._excess[group] -= shift
                wish[group] -= shift / self._ridge[group]
        return wish

    def _balancing_shift(self, wish: Floats, group: slice) -> float:
        """The change of level that restores the sum of a group in which no variable is free."""
        bounds = lower, upper = self._anchor.lower[group], self._anchor.upper[group]
        ridge, total = self._ridge[group], self._anchor.beta[group].sum()
        surplus = self._surplus(wish.clip(lower, upper), group)
        if not surplus:
            return 0.0
        reach = np.sign(surplus) * ((np.abs(wish) + upper - lower) * ridge).max()
        pushes = np.full(len(wish), reach)
        return float(reach * crossing(reach * total, 0.0, pushes, wish, pushes / ridge, bounds))

    def _step(self, clipped: Floats, free: Indices) -> tuple[Floats, Floats]:
        """The Newton step in β, and by how much it lowers the excess."""
        step, response = clipped - self.beta, np.zeros(len(clipped))
        if len(free):
            ridge = self._ridge[free]
            pull, step[free] = ridge * step[free], 0
            members = [
                (group, (group.start <= free) & (free < group.stop)) for group in self._groups
            ]
            groups = [group for group, member in members if member.any()]
            member = np.array([member for _, member in members if member.any()], float)
            owed = np.array([(self._anchor.beta[g] - self.beta[g] - step[g]).sum() for g in groups])
            step[free], shifts = Equations(step, free, ridge, pull, member, owed).solve(self._gram)
            for group, shift in zip(groups, shifts, strict=True):
                response[group] = shift
        moved = np.flatnonzero(step)
        return step, response + self._gram.product(moved, step[moved])
