"""Newton's method takes over from SMO: on all variables if it can, else on large working sets."""

from collections.abc import Callable
from functools import partial

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.gram.matrices import ComputedGram, DenseGram
from kernelflow_ml.smo import newton
from kernelflow_ml.smo.problem import State, Survey, rounding_noise

_LARGEST_INDEFINITE_BLOCK = 800  # Its eigenvalues are needed, and cannot be cancelled halfway.


def in_blocks(
    state: State,
    gram: ComputedGram,
    diagonal: Floats,
    goal: float,
    report: Callable[[float], None],
    *,
    size: int,
    convex: bool,
) -> None:
    """A few rounds of the two-level scheme, with Newton's method in the place of SMO."""
    size = size if convex else min(size, _LARGEST_INDEFINITE_BLOCK)
    whole = convex and len(state) <= size
    for _ in range(1 if whole else 4 + len(state) // size):
        survey = Survey(state)
        gap = survey.gap_beyond(rounding_noise(state.beta, diagonal))
        if gap <= goal:
            return
        chosen = _choose(state, size)
        part, block = state.subset(chosen), gram.block(chosen)
        matrix = DenseGram(block if convex else _convex_part(block))
        if whole:
            newton.improve(part, matrix, diagonal, goal, report)
        else:
            hold = partial(_report_instead, report, survey.gap)
            newton.improve(part, matrix, matrix.values.diagonal(), max(goal, gap / 100), hold)
        state.move(chosen, part.beta, gram)


def _report_instead(report: Callable[[float], None], whole_gap: float, block_gap: float) -> None:
    report(whole_gap)


def _choose(state: State, size: int) -> Indices:
    """The free variables, or as many as fit, and violators to fill the set."""
    if len(state) <= size:
        return np.arange(len(state))
    from kernelflow_ml.smo.working_set import WorkingSet

    kept = np.flatnonzero(state.free())
    if len(kept) > 0.9 * size:
        # Those left out last time have strayed furthest from their level, so they come first.
        residuals = state.residual[kept]
        kept = np.sort(
            kept[np.argsort(-np.abs(residuals - np.median(residuals)))[: int(0.9 * size)]]
        )
    working = WorkingSet(state)
    working.renew(kept, size - len(kept))
    return working.members


def _convex_part(block: Floats) -> Floats:
    """The block without its negative curvature. What gains under this gains under the block too."""
    block = block - block.mean(axis=0)  # Steps sum to zero, so centring changes nothing for them.
    values, vectors = np.linalg.eigh(block - block.mean(axis=1, keepdims=True))
    factor: Floats = vectors * np.sqrt(values.clip(0))
    return factor @ factor.T
