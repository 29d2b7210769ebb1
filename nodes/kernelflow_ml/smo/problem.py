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


@dataclass(frozen=True, eq=False)
class Problem:
    """Variable i belongs to row `rows[i]` of the data. `start` is feasible, and so gives the sums.

    Group g is the variables from `edges[g]` up to `edges[g + 1]`. The solver stops early if the
    objective passes `ceiling`.
    """

    rows: Indices
    target: Floats
    lower: Floats
    upper: Floats
    start: Floats
    edges: Indices
    ceiling: float = np.inf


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
        self.groups = state.groups()
        self.rising = np.where(state.beta < state.upper, state.residual, -np.inf)
        self.falling = np.where(state.beta > state.lower, state.residual, np.inf)
        self.tops = [float(self.rising[group].max()) for group in self.groups]
        self.bottoms = [float(self.falling[group].min()) for group in self.groups]
        self.gap = max(0.0, *(t - b for t, b in zip(self.tops, self.bottoms, strict=True)))

    def gap_beyond(self, noise: Floats) -> float:
        """The part of the gap that the residuals' rounding errors cannot explain."""
        rising, falling = self.rising - noise, self.falling + noise
        return max(0.0, *(rising[group].max() - falling[group].min() for group in self.groups))

    def violations(self) -> Floats:
        """For each variable, the gap of the worst pair that it is in: negative if it is settled."""
        violations = np.empty(len(self.state))
        for group, top, bottom in zip(self.groups, self.tops, self.bottoms, strict=True):
            top, bottom = _finite(top, bottom), _finite(bottom, top)
            violations[group] = np.maximum(self.rising[group] - bottom, top - self.falling[group])
        return violations

    def levels(self) -> list[float]:
        """Each group's level: the mean residual of its free variables, if it has any."""
        free, levels = self.state.free(), []
        for group, top, bottom in zip(self.groups, self.tops, self.bottoms, strict=True):
            residuals = self.state.residual[group][free[group]]
            middle = (_finite(top, bottom) + _finite(bottom, top)) / 2
            levels.append(float(residuals.mean()) if len(residuals) else middle)
        return levels


def rounding_noise(beta: Floats, diagonal: Floats) -> Floats:
    """About how wrong each residual is even in float64, given that |K[i, j]|² ≤ K[i, i] K[j, j]."""
    lengths: Floats = np.sqrt(np.abs(diagonal))
    return lengths * (4e-16 * float(np.linalg.norm(lengths * beta)))


def _finite(value: float, otherwise: float) -> float:
    return value if abs(value) < np.inf else otherwise
