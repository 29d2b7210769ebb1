"""The one quadratic program behind every support vector machine.

    maximise  targetᵀβ − ½ βᵀKβ   with  lower ≤ β ≤ upper,  and a fixed sum of β in each group

β is the signed coefficient, α·y. The gradient, target − Kβ, is called the residual. At the optimum
each group has a level (for most machines, the bias): no variable that can rise has a residual
above it, and none that can fall has one below. The KKT gap is how far that is from true.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask
from kernelflow_ml.gram.matrices import Gram

GOAL = 0.6  # The share of the tolerance that is aimed at. The rest is for rounding.


@dataclass(frozen=True, eq=False)
class Problem:
    """Variable i belongs to row `rows[i]` of the data. `start` is feasible, and so gives the sums.

    Group g is the variables from `edges[g]` up to `edges[g + 1]`. The solver stops early if the
    objective passes `ceiling`. Several `machines` are problems of their own, laid end to end, with
    equally many groups.
    """

    rows: Indices
    target: Floats
    lower: Floats
    upper: Floats
    start: Floats
    edges: Indices
    ceiling: float = np.inf
    machines: int = 1

    def machine_edges(self) -> Indices:
        """Like `edges`, for the machines."""
        return self.edges[:: (len(self.edges) - 1) // self.machines]

    def part(self, machine: int) -> "Problem":
        """The problem of one machine."""
        groups = (len(self.edges) - 1) // self.machines
        edges = self.edges[machine * groups : (machine + 1) * groups + 1]
        span = slice(edges[0], edges[-1])
        values = self.target[span], self.lower[span], self.upper[span], self.start[span]
        return Problem(self.rows[span], *values, edges - edges[0], self.ceiling)

    def first_state(self) -> "SolverState":
        """The start, with residuals that do not count it yet."""
        bounds = self.lower, self.upper
        return SolverState(self.start.copy(), self.target.copy(), *bounds, self.edges)


@dataclass(frozen=True, eq=False)
class SolverState:
    """Where the solver stands. It changes `beta` and `residual` in place."""

    beta: Floats
    residual: Floats
    lower: Floats
    upper: Floats
    edges: Indices

    def __len__(self) -> int:
        return len(self.beta)

    def groups(self) -> list[slice]:
        """The variables of each group that has any."""
        return [slice(*ends) for ends in pairwise(self.edges.tolist()) if ends[0] < ends[1]]

    def free(self) -> Mask:
        """Which variables are at neither bound."""
        return (self.lower < self.beta) & (self.beta < self.upper)

    def subset(self, which: Indices) -> "SolverState":
        """A copy of some variables, named in ascending order: a problem of the same kind."""
        values = self.beta[which], self.residual[which], self.lower[which], self.upper[which]
        return SolverState(*values, which.searchsorted(self.edges))

    def move(self, which: Indices, beta: Floats, gram: Gram) -> None:
        """Give some variables new values, and update every residual."""
        change = beta - self.beta[which]
        (moved,) = change.nonzero()
        self.beta[which] = beta
        gram.add_product(self.residual, which[moved], -change[moved])

    def snap(self, reach: float) -> None:
        """Put on its bound each variable that misses it by the rounding of the fixed sums alone.

        It would pass for free, and pin the level to one end of the interval of optimal ones. No
        variable moves further than `reach`, which must be too little to change a residual.
        """
        (free,) = self.free().nonzero()
        beta, lower, upper = self.beta[free], self.lower[free], self.upper[free]
        bounds = np.where(beta - lower < upper - beta, lower, upper)
        is_close = np.abs(beta - bounds) <= min(1e-12 * float(np.abs(self.beta).sum()), reach)
        self.beta[free[is_close]] = bounds[is_close]

    def objective(self, target: Floats) -> float:
        """targetᵀβ − ½ βᵀKβ"""
        return float(self.beta @ (target + self.residual)) / 2


@dataclass(frozen=True)
class Aim:
    """The gap to reach, the gap at the start, and where to report the present one."""

    goal: float
    first_gap: float
    report: Callable[[float], None]


class Survey:
    """Which variables of a state violate the optimality conditions, and by how much."""

    def __init__(self, state: SolverState) -> None:
        self.state = state
        sizes = state.edges[1:] - state.edges[:-1]
        self._starts, self._sizes = state.edges[:-1][sizes > 0], sizes[sizes > 0]
        self.rising = np.where(state.beta < state.upper, state.residual, -np.inf)
        self.falling = np.where(state.beta > state.lower, state.residual, np.inf)
        self._tops, self._bottoms = self._extremes(self.rising, self.falling)
        self.gaps = np.maximum(self._tops - self._bottoms, 0)  # Each group's.
        self.gap = float(self.gaps.max())

    def gaps_beyond(self, noise: Floats) -> Floats:
        """The part of each group's gap that the residuals' rounding errors cannot explain."""
        tops, bottoms = self._extremes(self.rising - noise, self.falling + noise)
        return np.maximum(tops - bottoms, 0)

    def gap_beyond(self, noise: Floats) -> float:
        """The largest of those."""
        return float(self.gaps_beyond(noise).max())

    def violations(self) -> Floats:
        """For each variable, the gap of the worst pair that it is in: negative if it is settled."""
        tops, bottoms = map(self.by_variable, self._finite_extremes())
        return np.maximum(self.rising - bottoms, tops - self.falling)

    def levels(self) -> Floats:
        """Each group's level: the mean residual of its free variables, if it has any."""
        free = self.rising == self.falling
        counts = np.add.reduceat(free, self._starts)
        means = np.add.reduceat(self.state.residual * free, self._starts) / np.maximum(counts, 1)
        return means if counts.all() else np.where(counts, means, sum(self._finite_extremes()) / 2)

    def by_variable(self, values: Floats) -> Floats:
        """Each group's value, for every one of its variables."""
        return values.repeat(self._sizes)

    def _extremes(self, rising: Floats, falling: Floats) -> tuple[Floats, Floats]:
        return np.maximum.reduceat(rising, self._starts), np.minimum.reduceat(falling, self._starts)

    def _finite_extremes(self) -> tuple[Floats, Floats]:
        tops, bottoms = self._tops, self._bottoms
        return np.where(tops > -np.inf, tops, bottoms), np.where(bottoms < np.inf, bottoms, tops)


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimum or, for a machine whose gap exceeds the tolerance, the best that was found."""

    state: SolverState
    levels: Floats  # Each group's.
    gaps: Floats  # Each machine's.
    steps: Indices  # Likewise.

    @property
    def gap(self) -> float:
        """The widest gap."""
        return float(self.gaps.max())

    @classmethod
    def blank(cls, problem: Problem) -> "Solution":
        """One that stands at the start, for each machine's own to be put in."""
        levels, gaps = np.zeros(len(problem.edges) - 1), np.full(problem.machines, np.inf)
        return cls(problem.first_state(), levels, gaps, np.zeros(problem.machines, np.intp))

    def take(self, machine: int, own: "Solution") -> None:
        """Put in the solution of one machine's `part`."""
        first, last = machine * len(own.levels), (machine + 1) * len(own.levels)
        span = slice(self.state.edges[first], self.state.edges[last])
        self.state.beta[span], self.state.residual[span] = own.state.beta, own.state.residual
        self.levels[first:last], self.gaps[machine] = own.levels, own.gap
        self.steps[machine] += own.steps[0]


def rounding_noise(beta: Floats, diagonal: Floats) -> Floats:
    """About how wrong each residual is even in float64, given that |K[i, j]|² ≤ K[i, i] K[j, j]."""
    lengths: Floats = np.sqrt(np.abs(diagonal))
    return lengths * (4e-16 * float(np.linalg.norm(lengths * beta)))
