"""The SMO of `pairs_plain`, compiled. Its loops have no branches, so they vectorise.

A *line* is a row of the kernel matrix. SMO either gets them all, as a block, or computes those of
an RBF kernel as it needs them. Then `columns[f, k]` is feature f of variable k, and `slots[k]` says
which of `lines` is k's: −1 if none yet. The last slot counts the lines in use.
"""

from functools import partial
from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Reals
from kernelflow_ml.compiling import compiled, helper
from kernelflow_ml.gram.exponential import exp2
from kernelflow_ml.smo.problem import SolverState

MOST_VARIABLES = 2**12
FEATURES_AT_ONCE = 4
_POSITION = MOST_VARIABLES - 1  # The bits that hold a position.
_LOWEST = np.int32(-(2**31))

# These loops allocate nothing, and counting references would double the time of a small machine.
_compiled, _helper = partial(compiled, _nrt=False), partial(helper, _nrt=False)


def optimise_pairs(state: SolverState, block: Reals, goal: float, step_limit: int) -> int:
    """Move pairs of variables until the gap is below `goal`, and count the steps.

    Only `state.beta` is changed.
    """
    scratch = np.empty((4, len(state)), block.dtype)
    scratch[3] = block.diagonal()
    values = state.beta, state.residual, state.lower, state.upper, state.edges
    return _optimise(*values, block, None, None, scratch, goal, step_limit)


@_helper
def _ranked(score: Any, position: Any) -> Any:
    """An integer that sorts as the score does and ends in the position: max() is then argmax()."""
    return np.int32(np.float32(score).view(np.int32) & ~_POSITION | np.int32(position))


@_helper
def _ranked_signed(score: Any, position: Any) -> Any:
    """The same for a score that may be negative, whose bits then count the other way."""
    bits = np.float32(score).view(np.int32)
    ordered = np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))
    return np.int32(ordered & ~_POSITION | np.int32(position))


@_helper
def _compute_line(k: Any, size: int, lines: Reals, slots: Indices, columns: Reals) -> None:
    slot = slots[k] = slots[-1]
    slots[-1] += 1
    for m in range(size):
        lines[slot, m] = 0
    for f in range(0, len(columns), FEATURES_AT_ONCE):
        a, b, c, d = columns[f, k], columns[f + 1, k], columns[f + 2, k], columns[f + 3, k]
        for m in range(size):
            p, q = columns[f, m] - a, columns[f + 1, m] - b
            r, s = columns[f + 2, m] - c, columns[f + 3, m] - d
            lines[slot, m] -= p * p + q * q + r * r + s * s
    for m in range(size):
        lines[slot, m] = exp2(lines[slot, m])


@_helper
def _slot(k: Any, size: int, lines: Reals, slots: Any, columns: Any) -> Any:
    """Where variable k's line is, after computing it if need be."""
    if columns is None:
        return np.uintp(k)
    if slots[k] < 0:
        _compute_line(k, size, lines, slots, columns)
    return np.uintp(slots[k])


@_helper
def _load(
    beta: Floats, exact: Floats, lower: Floats, upper: Floats, edges: Indices, scratch: Reals
) -> None:
    """Fill in the residuals, and the infinite price of leaving the box upwards and downwards."""
    for group in range(len(edges) - 1):
        # Only differences count, and near zero float32 still resolves a small gap.
        level = -np.inf
        for v in range(edges[group], edges[group + 1]):
            level = max(level, exact[v] if beta[v] < upper[v] else -np.inf)
        for v in range(edges[group], edges[group + 1]):
            scratch[0, v - edges[0]] = exact[v] - level if level > -np.inf else 0
            scratch[1, v - edges[0]] = 0 if beta[v] < upper[v] else np.inf
            scratch[2, v - edges[0]] = 0 if beta[v] > lower[v] else np.inf


@_compiled
def _optimise(
    beta: Floats,
    exact: Floats,
    lower: Floats,
    upper: Floats,
    edges: Indices,
    lines: Reals,
    slots: Any,
    columns: Any,
    scratch: Reals,
    goal: float,
    step_limit: int,
) -> int:
    """SMO on the variables within the edges. Positions i, j and k count from the first."""
    real = lines.dtype.type
    flat = 1e-7 if lines.itemsize == 4 else 1e-15  # The least curvature, relative to K[i, i].
    residual, no_rise, no_fall, diagonal = scratch[0], scratch[1], scratch[2], scratch[3]
    groups, origin, size = len(edges) - 1, edges[0], edges[-1] - edges[0]
    _load(beta, exact, lower, upper, edges, scratch)
    steps = turn = settled = 0
    one = other = _slot(size - 1, size, lines, slots, columns)
    last_move = last_level = real(0)
    while steps < step_limit and settled < groups:
        # One pass brings the residuals up to date, and finds the variable that most wants to rise.
        moved, turn, highest = turn, turn + 1 if turn + 1 < groups else 0, _LOWEST
        for group in range(groups):
            shift, own_highest = last_level if group == moved else real(0), _LOWEST
            for k in range(np.uintp(edges[group] - origin), np.uintp(edges[group + 1] - origin)):
                residual[k] -= last_move * (lines[one, k] - lines[other, k]) + shift
                own_highest = max(own_highest, _ranked_signed(residual[k] - no_rise[k], k))
            highest = own_highest if group == turn else highest
        last_move, last_level, settled = real(0), real(0), settled + 1
        if highest == _LOWEST:  # The group is empty.
            continue

        # Another finds the one whose fall then gains most.
        i = np.intp(highest & _POSITION)
        one, top, own = _slot(i, size, lines, slots, columns), residual[i] - no_rise[i], diagonal[i]
        least, best, steepest = real(flat * abs(own) + 1e-30), _LOWEST, _LOWEST
        for k in range(np.uintp(edges[turn] - origin), np.uintp(edges[turn + 1] - origin)):
            slope = max(top - residual[k] - no_fall[k], real(0))
            curvature = max(own + diagonal[k] - real(2) * lines[one, k], least)
            best = max(best, _ranked(slope * slope / curvature, k))
            steepest = max(steepest, _ranked(slope, k))
        j = np.intp(steepest & _POSITION)
        if top - residual[j] - no_fall[j] <= goal:
            continue
        if best > _POSITION:  # Otherwise every gain was too small for a float32.
            j = np.intp(best & _POSITION)

        u, v = origin + i, origin + j
        curvature = max(own + diagonal[j] - real(2) * lines[one, j], least)
        rise, fall = upper[u] - beta[u], beta[v] - lower[v]
        move = min(np.float64(top - residual[j]) / curvature, min(rise, fall))
        beta[u] = upper[u] if move == rise else beta[u] + move
        beta[v] = lower[v] if move == fall else beta[v] - move
        no_rise[i], no_fall[i] = 0 if beta[u] < upper[u] else np.inf, 0
        no_rise[j], no_fall[j] = 0, 0 if beta[v] > lower[v] else np.inf
        other = _slot(j, size, lines, slots, columns)
        last_move, last_level = real(move), (top + residual[j]) / real(2)
        steps, settled = steps + 1, 0
    return steps


@_compiled
def optimise_machines(
    beta: Floats,
    residual: Floats,
    lower: Floats,
    upper: Floats,
    edges: Indices,
    rows: Indices,
    points: Reals,
    lines: Reals,
    slots: Indices,
    columns: Reals,
    scratch: Reals,
    counted: Floats,
    spread: Floats,
    goal: float,
    steps: Indices,
) -> None:
    """Solve each machine for K = 2^−‖x − z‖², where x and z are among `points`.

    `residual` is that of the coefficients `counted`. `spread` gets Σ change² · K over the other
    variables, by which its rounding goes. `steps` has each machine's limit, and gets its steps.
    """
    groups = (len(edges) - 1) // len(steps)
    for machine in range(len(steps)):
        own = edges[machine * groups : (machine + 1) * groups + 1]
        origin, size = own[0], own[-1] - own[0]
        for k in range(size):
            slots[k] = -1
            for f in range(len(columns)):
                columns[f, k] = points[rows[origin + k], f]
        limit, taken, slots[-1], steps[machine] = steps[machine], 1, 0, 0
        own_residual, own_spread = residual[origin:], spread[origin:]
        while taken:  # SMO's own residuals drift, so it goes on from these until it has no step.
            for k in range(size):
                change = beta[origin + k] - counted[origin + k]
                if change != 0:
                    slot = _slot(k, size, lines, slots, columns)
                    counted[origin + k] = beta[origin + k]
                    before = own_spread[k]
                    for m in range(size):
                        own_residual[m] -= change * lines[slot, m]
                        own_spread[m] += change * change * lines[slot, m]
                    own_spread[k] = before
            left = limit - steps[machine]
            taken = _optimise(
                beta, residual, lower, upper, own, lines, slots, columns, scratch, goal, left
            )
            steps[machine] += taken
