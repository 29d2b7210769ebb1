"""Newton's method takes over from SMO: on all variables if it can, else on large working sets."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.gram.matrices import ComputedGram, DenseGram
from kernelflow_ml.smo import newton
from kernelflow_ml.smo.problem import Aim, SolverState, Survey, rounding_noise

_LARGEST_INDEFINITE_BLOCK = 800  # Its eigenvalues are needed, and cannot be cancelled halfway.


def in_blocks(
    state: SolverState, gram: ComputedGram, diagonal: Floats, aim: Aim, *, size: int, convex: bool
) -> bool:
    """A few rounds of the two-level scheme, with `newton.improve` in the place of SMO."""
    size = size if convex else min(size, _LARGEST_INDEFINITE_BLOCK)
    whole = convex and len(state) <= size
    for _ in range(1 if whole else 4 + len(state) // size):
        gap = Survey(state).gap_beyond(rounding_noise(state.beta, diagonal) / 4)
        if gap <= aim.goal:
            break
        chosen = _choose(state, size)
        part, block = state.subset(chosen), gram.block(chosen)
        block = block if convex else _convex_part(block)
        part_aim = aim if whole else _aim_for_part(aim, gap)
        hopeful = newton.improve(part, DenseGram(block), block.diagonal(), part_aim)
        state.move(chosen, part.beta, gram)
        if not hopeful:
            return False
    return True


def _aim_for_part(aim: Aim, gap: float) -> Aim:
    """A part need not be solved exactly, and its own gap is no measure of progress."""
    return Aim(max(aim.goal, gap / 100), aim.first_gap, lambda _: aim.report(gap))


def _choose(state: SolverState, size: int) -> Indices:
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
