"""Dual coordinate descent with shrinking (Hsieh et al. 2008), for a linear kernel on wide rows.

A step moves one variable, and reads its residual off the weight vector: it costs one row, where
a step of SMO changes every residual. One variable cannot move and keep the sum of β, so the sum is
held by an augmented Lagrangian: a surplus raises the level, which pushes all variables back.
"""

import math

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, row_width, spans
from kernelflow_ml.gram.matrices import LinearGram
from kernelflow_ml.smo.problem import Aim, SolverState, Survey
from kernelflow_ml.smo.sweeps import row_arrays, sweep

_STIFFNESS = 0.01  # Relative to K[i, i]. More would damp every step.
_KEPT_WITHIN = 0.1  # Of the worst violation. Variables that rest more firmly leave the round.
_FALL_IN_A_ROUND = 0.1
_PASSES_IN_A_ROUND = 5
_LEAST_CHARGE = 256  # A sweep over fewer variables takes no less time.
_VALUES_BETWEEN_REPORTS = 2**22


class CoordinateDescent:
    """Improves a state that has one group. Its work is counted in passes over all variables."""

    def __init__(self, state: SolverState, gram: LinearGram, diagonal: Floats, aim: Aim) -> None:
        self._state, self._gram, self._aim = state, gram, aim
        self._arrays = row_arrays(gram.operands.x, gram.origin)
        self._at_once = 1 + _VALUES_BETWEEN_REPORTS // row_width(gram.operands.x)
        # Side by side, since they are visited at random.
        self._variables = np.column_stack(
            [state.beta, state.lower, state.upper, state.residual, diagonal]
        )
        self._normal = np.zeros(gram.features)  # Its change since the state was last updated.
        # In a small box all variables end on a bound, and the level must still get on.
        box = float((state.upper - state.lower).mean())
        self._stiffness = _STIFFNESS * (float(diagonal.mean()) + 0.1 / box)
        self._level, self._push = Survey(state).levels()[0], 0.0
        self._random = np.random.RandomState(0)  # NumPy promises that its stream will never change.
        self._gap, self._passes = aim.first_gap, 0.0
        self.sweeps = 0

    def run(self, patience: float, sweep_limit: float) -> None:
        """Reach the goal, or give up after `patience` passes that fail to halve the gap."""
        goal, best, deadline = self._aim.goal, math.inf, patience
        while self._passes < deadline and self.sweeps < sweep_limit:
            left = self._round(goal, sweep_limit)
            if self._gap < best / 2:
                best, deadline = self._gap, self._passes + patience
            if left <= goal and self._gap <= 10 * goal:
                self._update_state()
                if Survey(self._state).gap <= self._aim.goal:
                    return
                goal /= 2
        self._update_state()

    def _round(self, goal: float, sweep_limit: float) -> float:
        """Sweep all variables, which shows the gap, and then ever fewer. Return their gap."""
        end = self._passes + _PASSES_IN_A_ROUND
        active, self._gap = self._sweep(np.arange(len(self._state)))
        left, goal = self._gap, max(goal, _FALL_IN_A_ROUND * self._gap)
        while left > goal and self._passes < end and self.sweeps < sweep_limit:
            active, left = self._sweep(active)
            if left == 2 * abs(self._push):  # Too few are left to restore the sum.
                break
        return left

    def _sweep(self, active: Indices) -> tuple[Indices, float]:
        """Move these variables in a random order. Return those to keep, and the gap."""
        order, violations = self._random.permutation(active), np.empty(len(active))
        level = self._level + self._push
        for span in spans(len(order), self._at_once):
            self._aim.report(self._gap)
            level = sweep(
                *self._arrays,
                order[span],
                self._gram.operands.rows[order[span]],
                self._variables,
                self._gram.slope,
                self._normal,
                level,
                self._stiffness,
                violations[span],
            )
        # The push is the stiffness times the surplus. Each sweep makes it part of the level.
        self._level, self._push = level, level - self._level
        if len(order) == len(self._state) and self._push:
            self._skip_idle_levels(order, violations)
        self._passes += max(len(order), _LEAST_CHARGE) / len(self._state)
        self.sweeps += 1
        worst = float(violations.max(initial=abs(self._push)))
        return order[violations > -_KEPT_WITHIN * worst], 2 * worst

    def _skip_idle_levels(self, order: Indices, violations: Floats) -> None:
        """Move the level on to where the push first moves a variable, if it moves none yet."""
        beta, lower, upper = self._variables.T[:3]
        can_yield = (beta > lower if self._push > 0 else beta < upper)[order]
        if can_yield.any():
            self._level += math.copysign(max(-violations[can_yield].max(), 0), self._push)

    def _update_state(self) -> None:
        """Give the state our β, less its surplus, and go on from the residuals that it computes."""
        state = self._state
        beta = _with_sum(self._variables[:, 0], state)
        state.move(np.arange(len(state)), beta, self._gram)
        self._variables[:, 0], self._variables[:, 3] = state.beta, state.residual
        self._normal[:], self._push = 0, 0.0
        self._passes += 1


def _with_sum(beta: Floats, state: SolverState) -> Floats:
    """β with the sum of the state's own. If they can, the free variables alone share the change."""
    surplus = float(beta.sum() - state.beta.sum())
    room = np.minimum(beta - state.lower, state.upper - beta)
    if room.sum() < abs(surplus):  # Go back towards the state.
        room = (np.sign(surplus) * (beta - state.beta)).clip(0)
    shares = room / (room.sum() or 1.0)
    balanced: Floats = (beta - surplus * shares).clip(state.lower, state.upper)
    return balanced
