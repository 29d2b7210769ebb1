"""The two-level scheme: rounds of SMO on working sets, among ever fewer variables."""

import math
from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Indices
from kernelflow_ml.gram.cache import CachedGram, is_worth_caching
from kernelflow_ml.gram.matrices import ComputedGram, Gram
from kernelflow_ml.smo.pairs_compiled import optimise_pairs
from kernelflow_ml.smo.problem import Aim, SolverState, Survey
from kernelflow_ml.smo.working_set import WorkingSet

_MOST_KEPT = 640
_STEPS_PER_MEMBER = 10
_GAP_LEFT_BY_A_ROUND = 0.1  # More would be wasted, since the other variables have yet to move.
_WORTH_SHRINKING = 1500


@dataclass
class Descent:
    """One run of SMO, which ends at its goal or when `steps_left` are used up."""

    aim: Aim
    steps_left: int
    cache_bytes: int

    def run(self, state: SolverState, gram: Gram, kept: Indices) -> Indices:
        """Improve the state. `kept` are free variables to start from; so are those returned."""
        if isinstance(gram, ComputedGram) and is_worth_caching(gram):
            gram = CachedGram(gram, self.cache_bytes)
        working = WorkingSet(state)
        while self.steps_left > 0:
            working.renew(kept, _newcomers(len(state), len(kept)))
            if working.gap <= self.aim.goal:
                break
            if working.gap > 1e12 * self.aim.first_gap:  # Only rounding errors can do that.
                self.steps_left = 0
                break
            self.aim.report(working.gap)
            mostly_settled = len(state) > max(2 * working.violators, _WORTH_SHRINKING)
            if mostly_settled and isinstance(gram, ComputedGram):
                kept = self._shrink(state, gram, kept)
            else:
                kept = self._round(state, gram, working)
        return kept

    def _round(self, state: SolverState, gram: Gram, working: WorkingSet) -> Indices:
        """Optimise one working set, and say which of its variables the next should keep."""
        chosen = working.members
        goal = max(0.9 * self.aim.goal, _GAP_LEFT_BY_A_ROUND * working.gap)
        limit = _STEPS_PER_MEMBER * len(chosen)
        part = state.subset(chosen)
        steps = optimise_pairs(part, gram.block(chosen), goal, limit)
        moves = np.abs(part.beta - state.beta[chosen])
        state.move(chosen, part.beta, gram)
        # A round is charged for its block too, so that rounds that achieve little run out.
        self.steps_left -= max(steps, len(chosen) // 2) if moves.any() else self.steps_left
        (free,) = part.free().nonzero()
        if len(free) > _MOST_KEPT:  # Keep those that are still on the move.
            free = free[moves[free].argsort(kind="stable")[-_MOST_KEPT:]]
        return chosen[free]

    def _shrink(self, state: SolverState, gram: ComputedGram, kept: Indices) -> Indices:
        """Work on the violators alone, then bring the other residuals up to date."""
        is_active = Survey(state).violations() > 0
        is_active[kept] = True
        active, resting = np.flatnonzero(is_active), np.flatnonzero(~is_active)
        part = state.subset(active)
        kept = self.run(part, gram.subset(active), active.searchsorted(kept))
        change = part.beta - state.beta[active]
        moved = np.flatnonzero(change)
        state.beta[active], state.residual[active] = part.beta, part.residual
        state.residual[resting] -= gram.product(active[moved], change[moved], resting)
        return active[kept]


def _newcomers(variables: int, kept: int) -> int:
    """How many violators join a working set: more as a round's passes over all variables grow."""
    # With those kept, that stays within the `MOST_VARIABLES` that `optimise_pairs` can take.
    return min(round(4 * math.sqrt(variables)), 1024) + kept // 2
