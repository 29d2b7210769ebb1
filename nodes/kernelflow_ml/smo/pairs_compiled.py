"""The SMO of `pairs_plain`, compiled. Its loops have no branches, so they vectorise."""

from typing import Any, NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Reals
from kernelflow_ml.compiling import compiled, helper
from kernelflow_ml.smo.problem import SolverState

_POSITION = 2**11 - 1  # The bits that hold a position, so a block has at most 2,048 rows.
_LOWEST = np.int32(-(2**31))


class Outcome(NamedTuple):
    """What SMO did to a working set."""

    steps: int
    moved: Indices
    changes: Floats  # Of the variables that moved.
    free: Indices


def optimise_pairs(
    state: SolverState, chosen: Indices, block: Reals, goal: float, step_limit: int
) -> Outcome:
    """Move pairs of the chosen variables until their gap is below `goal`. Changes only β."""
    size = len(chosen)
    scratch, changes = np.empty((4, size), block.dtype), np.empty(size)
    moved, free = np.empty(size, np.intp), np.empty(size, np.intp)
    values = state.residual, state.beta, state.lower, state.upper, chosen.searchsorted(state.edges)
    flat = 1e-7 if block.itemsize == 4 else 1e-15  # The least curvature, relative to K[i, i].
    steps, moved_count, free_count = _optimise(
        block, chosen, *values, goal, flat, step_limit, scratch, moved, changes, free
    )
    return Outcome(steps, moved[:moved_count], changes[:moved_count], free[:free_count])


@helper
def _ranked(score: Any, position: Any) -> Any:
    """An integer that sorts as the score does and ends in the position: max() is then argmax()."""
    bits = np.float32(score).view(np.int32)
    ordered = np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))
    return np.int32(ordered & ~_POSITION | np.int32(position))


@helper
def _best_pair(
    block: Reals, scratch: Reals, first: Any, last: Any, goal: float, flat: float
) -> tuple[int, int, float]:
    """The pair from `first:last` that gains most, and its best move: 0 if the goal is reached."""
    real = block.dtype.type
    residual, diagonal, no_rise, no_fall = scratch[0], scratch[1], scratch[2], scratch[3]
    highest = best = steepest = _LOWEST
    for k in range(first, last):
        highest = max(highest, _ranked(residual[k] - no_rise[k], k))
    i = highest & _POSITION
    top, own = residual[i] - no_rise[i], diagonal[i]
    least = real(flat * abs(own) + 1e-30)
    for k in range(first, last):
        slope = max(top - residual[k] - no_fall[k], real(0))
        curvature = max(own + diagonal[k] - real(2) * block[i, k], least)
        best = max(best, _ranked(slope * slope / curvature, k))
        steepest = max(steepest, _ranked(slope, k))
    j = steepest & _POSITION
    if first == last or top - residual[j] - no_fall[j] <= goal:
        return 0, 0, 0.0
    if best > _POSITION:  # Otherwise every gain was too small for a float32.
        j = best & _POSITION
    curvature = max(own + diagonal[j] - real(2) * block[i, j], least)
    return i, j, np.float64(top - residual[j]) / curvature  # type: ignore[return-value]


@compiled
def _optimise(
    block: Reals,
    chosen: Indices,
    start: Floats,
    beta: Floats,
    lower: Floats,
    upper: Floats,
    edges: Indices,
    goal: float,
    flat: float,
    step_limit: int,
    scratch: Reals,
    moved: Indices,
    changes: Floats,
    free: Indices,
) -> tuple[int, int, int]:
    """Positions i, j and k count within the block; u and v are the same variables in the state."""
    residual, diagonal, no_rise, no_fall = scratch[0], scratch[1], scratch[2], scratch[3]
    groups = len(edges) - 1
    for group in range(groups):
        for k in range(edges[group], edges[group + 1]):
            # Only differences count, and near zero float32 still resolves a small gap.
            v = chosen[k]
            residual[k], diagonal[k] = start[v] - start[chosen[edges[group]]], block[k, k]
            no_rise[k] = 0 if beta[v] < upper[v] else np.inf
            no_fall[k] = 0 if beta[v] > lower[v] else np.inf
            changes[k] = beta[v]
    steps = group = settled = 0
    while steps < step_limit and settled < groups:
        group = group + 1 if group + 1 < groups else 0
        first, last = np.uintp(edges[group]), np.uintp(edges[group + 1])
        i, j, move = _best_pair(block, scratch, first, last, goal, flat)
        if move == 0:
            settled += 1
            continue
        u, v = chosen[i], chosen[j]
        rise, fall = upper[u] - beta[u], beta[v] - lower[v]
        move = min(move, min(rise, fall))
        beta[u] = upper[u] if move == rise else beta[u] + move
        beta[v] = lower[v] if move == fall else beta[v] - move
        no_rise[i], no_fall[i] = 0 if beta[u] < upper[u] else np.inf, 0
        no_rise[j], no_fall[j] = 0, 0 if beta[v] > lower[v] else np.inf
        for k in range(len(chosen)):
            residual[k] -= block.dtype.type(move) * (block[i, k] - block[j, k])
        steps, settled = steps + 1, 0
    moved_count = free_count = 0
    for k in range(len(chosen)):
        v = chosen[k]
        moved[moved_count], changes[moved_count], free[free_count] = v, beta[v] - changes[k], v
        moved_count += changes[moved_count] != 0
        free_count += lower[v] < beta[v] < upper[v]
    return steps, moved_count, free_count
