"""SMO in NumPy, a pair of variables at a time."""

from collections.abc import Callable

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.smo.problem import Problem, Solution


def solve(
    problem: Problem, x: Floats, kernel: Kernel, tolerance: float, report: Callable[[float], None]
) -> Solution:
    points = x[problem.rows]
    gram = kernel(points, points)
    diagonal = gram.diagonal()
    beta, lower, upper = problem.start.copy(), problem.lower, problem.upper
    residual = problem.target - gram @ beta
    for step in range(500_000):
        if step % 500 == 0:
            report(0.0)
        rising = np.where(beta < upper, residual, -np.inf)
        falling = np.where(beta > lower, residual, np.inf)
        gaps = [rising[g].max() - falling[g].min() for g in problem.groups]
        if max(gaps) < tolerance:
            break
        group = problem.groups[int(np.argmax(gaps))]
        i = group.start + int(rising[group].argmax())
        curvature = np.maximum(diagonal[i] + diagonal - 2 * gram[i], 1e-12)
        slope = np.maximum(residual[i] - falling, 0)
        j = group.start + int((slope * slope / curvature)[group].argmax())
        rise, fall = upper[i] - beta[i], beta[j] - lower[j]
        move = min(slope[j] / curvature[j], rise, fall)
        beta[i] = upper[i] if move == rise else beta[i] + move
        beta[j] = lower[j] if move == fall else beta[j] - move
        residual -= move * (gram[i] - gram[j])
    levels = []
    for g in problem.groups:
        ends = [end for end in (rising[g].max(), falling[g].min()) if np.isfinite(end)]
        levels.append(float(np.mean(ends)))
    return Solution(beta, residual, tuple(levels), max(*gaps, 0.0), bool(max(gaps) < tolerance))
