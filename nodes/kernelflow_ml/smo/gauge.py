"""Turn the violation of the KKT conditions into a fraction of the work done."""

import math
import time
from collections.abc import Callable

import numpy as np

from kernelflow_ml.smo.problem import SolverState, Survey

_SECONDS_BETWEEN_SURVEYS = 0.1


class Gauge:
    """Half of the way is the sum of all violations, and half the largest one: the KKT gap.

    The sum falls steadily while most variables find their bounds, and the gap hardly moves. After
    that the gap falls by a steady factor, so it counts on a logarithmic scale.
    """

    def __init__(self, state: SolverState, goal: float, progress: Callable[[float], None]) -> None:
        self._state, self._goal, self._progress = state, goal, progress
        self._widest_gap, self._largest_sum, self._sum_done = 2 * goal, 0.0, 0.0
        self._next_survey = time.monotonic() + _SECONDS_BETWEEN_SURVEYS

    def __call__(self, gap: float) -> None:
        widest = self._widest_gap = max(self._widest_gap, gap)
        gap_done = math.log(widest / max(gap, self._goal)) / math.log(widest / self._goal)
        if time.monotonic() >= self._next_survey:
            total = self._sum_of_violations()
            self._largest_sum = max(self._largest_sum, total)
            self._sum_done = 1 - total / self._largest_sum if total else 1.0
            self._next_survey = time.monotonic() + _SECONDS_BETWEEN_SURVEYS
        self._progress((max(self._sum_done, gap_done) + gap_done) / 2)

    def _sum_of_violations(self) -> float:
        survey = Survey(self._state)
        levels = survey.by_variable(survey.levels())
        return float(np.maximum(survey.rising - levels, levels - survey.falling).clip(0).sum())
