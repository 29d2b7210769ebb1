"""The quadratic program and its solution."""

from dataclasses import dataclass

from kernelflow_ml.arrays import Floats, Indices


@dataclass(frozen=True)
class Problem:
    """Minimise ½ βᵀKβ − targetᵀβ with lower ≤ β ≤ upper, keeping each group's sum of β.

    Variable i belongs to the data row `rows[i]`. `start` is feasible and so gives the sums.
    `groups` are consecutive runs of variables.
    """

    rows: Indices
    target: Floats
    lower: Floats
    upper: Floats
    start: Floats
    groups: tuple[slice, ...]


@dataclass(frozen=True)
class Solution:
    beta: Floats
    residual: Floats
    levels: tuple[float, ...]
    gap: float
    converged: bool
