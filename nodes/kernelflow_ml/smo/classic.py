"""Classic SMO for an RBF kernel: all variables at once, and kernel values as they are needed.

While a machine's rows fit the processor's cache, that beats working sets. One compiled call solves
any number of machines, so that small ones cost no time in Python.
"""

import math

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask, aligned_rows
from kernelflow_ml.kernels import squared_norms
from kernelflow_ml.smo.pairs_compiled import FEATURES_AT_ONCE, MOST_VARIABLES, optimise_machines
from kernelflow_ml.smo.problem import GOAL, Problem, Solution, SolverState, Survey

_EPSILON = 2.0**-23
_MOST_VALUES = 200_000  # Of a machine's rows. Each row of K reads them all, so they must stay near.
_STEPS_PER_VARIABLE, _MOST_STEPS = 500, 100_000  # Beyond that, Newton's method is quicker.


class Classic:
    """The rows of one fit in float32, scaled so that the kernel is 2^−‖x − z‖²."""

    def __init__(self, x: Floats, gamma: float) -> None:
        count, features = x.shape
        scaled = x - np.einsum("ij->j", x) / count
        scaled *= math.sqrt(min(gamma, 1e100) / math.log(2))
        lengths = np.sqrt(squared_norms(scaled.clip(-1e15, 1e15, out=scaled)))
        # A kernel value is wrong by at most about this, times its own square root.
        self._rounding = _EPSILON * (1 + math.sqrt(features) / 16) * (1.5 + lengths)
        self._points = np.zeros((count, features + -features % FEATURES_AT_ONCE), np.float32)
        self._points[:, :features] = scaled

    def solve(
        self, problem: Problem, tolerance: float, step_limit: float
    ) -> tuple[Solution, Mask] | None:
        """Where it got to, and for which machines that is surely within the tolerance."""
        rounding = self._rounding[problem.rows]
        if not (rounding * (problem.upper - problem.lower)).max() < 0.1:
            return None  # Float32 might lead it astray.
        state, ends = problem.first_state(), problem.machine_edges()
        sizes = ends[1:] - ends[:-1]
        steps = np.minimum(_STEPS_PER_VARIABLE * sizes, int(min(step_limit, _MOST_STEPS)))
        spread = self._optimise(state, problem.rows, int(sizes.max()), GOAL * tolerance, steps)
        state.snap(1e-4 * tolerance)
        errors = rounding * np.sqrt(spread) + _EPSILON * np.abs(state.beta)
        survey = Survey(state)
        by_group = np.array([survey.gaps, survey.gaps_beyond(-errors)])
        gaps, widest = by_group.reshape(2, problem.machines, -1).max(axis=2)
        return Solution(state, survey.levels(), gaps, steps), widest <= tolerance

    def _optimise(
        self, state: SolverState, rows: Indices, size: int, goal: float, steps: Indices
    ) -> Floats:
        features = self._points.shape[1]
        room = aligned_rows(4 + features + size, size, np.float32)
        scratch, columns, lines = room[:4], room[4 : 4 + features], room[4 + features :]
        scratch[3] = 1
        counted, spread = np.zeros((2, len(state)))
        work = lines, np.empty(size + 1, np.intp), columns, scratch, counted, spread
        values = state.beta, state.residual, state.lower, state.upper, state.edges
        optimise_machines(*values, rows, self._points, *work, goal, steps)
        return spread


def most_variables(features: int, cache_bytes: int) -> int:
    """The size of the largest machine that classic SMO should take."""
    return min(MOST_VARIABLES, _MOST_VALUES // features, math.isqrt(cache_bytes // 4))
