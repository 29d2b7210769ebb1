"""Choose the variables that the next round works on."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask
from kernelflow_ml.compiling import compiled, helper
from kernelflow_ml.smo.problem import SolverState


class WorkingSet:
    """After `renew`, `members` are the variables to work on and `gap` is the state's KKT gap."""

    def __init__(self, state: SolverState) -> None:
        self._state = state
        self._taken = np.zeros(len(state), bool)
        self._list = np.empty(len(state), np.intp)
        self.members = self._list[:0]
        self.gap = np.inf
        self.violators = len(state)  # Free variables count twice, once for each direction.

    def renew(self, kept: Indices, count: int) -> None:
        """Take `kept`, and up to `count` violators from both sides of every group."""
        state = self._state
        values = state.residual, state.beta, state.lower, state.upper, state.edges
        runs = count // (4 * (len(state.edges) - 1))
        self.gap, self.violators, size = _choose(*values, kept, runs, self._taken, self._list)
        self.members = self._list[:size].copy()


@helper
def _take_from_runs(
    residual: Floats, sign: float, level: float, found: Indices, runs: int, taken: Mask
) -> None:
    """Cut `found` into runs, and take from each its worst violator and a typical one.

    The worst of all would lie close together, so that moving a few of them would cure the rest.
    """
    size = len(found)
    runs = size if size < runs else runs
    for turn in range(2 * runs):
        run, enough = turn >> 1, sign * level if turn & 1 else np.inf
        first, last = np.uintp(run * size // runs), np.uintp((run + 1) * size // runs)
        best, winner = -np.inf, np.uintp(found[first])
        for place in range(first, last):
            k = np.uintp(found[place])
            if sign * residual[k] > best and not taken[k]:
                best, winner = sign * residual[k], k
                if best > enough:
                    break
        taken[winner] = True


@compiled
def _choose(
    residual: Floats,
    beta: Floats,
    lower: Floats,
    upper: Floats,
    edges: Indices,
    kept: Indices,
    runs: int,
    taken: Mask,
    found: Indices,
) -> tuple[float, int, int]:
    gap, violators = 0.0, len(kept)
    for group in range(len(edges) - 1):
        first, last = np.uintp(edges[group]), np.uintp(edges[group + 1])
        top, bottom = -np.inf, np.inf
        for k in range(first, last):
            value = residual[k]
            top = max(top, value - (0.0 if beta[k] < upper[k] else np.inf))
            bottom = min(bottom, value + (0.0 if beta[k] > lower[k] else np.inf))
        if top <= bottom:
            continue
        gap, level = max(gap, top - bottom), (top + bottom) / 2
        for k in kept:
            taken[k] = True
            level = residual[k] if edges[group] <= k < edges[group + 1] else level
        for sign, bound, opposite in ((1.0, upper, bottom), (-1.0, lower, top)):
            size = 0
            for k in range(first, last):  # No branch: write always, and advance to keep.
                found[np.uintp(size)] = k
                size += (beta[k] != bound[k]) & (sign * (residual[k] - opposite) > 0) & ~taken[k]
            _take_from_runs(residual, sign, level, found[:size], runs, taken)
            violators += size
    size = 0
    for k in range(len(taken)):
        found[np.uintp(size)] = k
        size += taken[k]
        taken[k] = False
    return gap, violators, size
