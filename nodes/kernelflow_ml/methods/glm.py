"""Kernel logistic and Poisson regression: Σ loss(y, f) + (λ/2) αᵀKα, with f = Kα + b."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel, Linear
from kernelflow_ml.methods.whole_gram import (
    algebra_team,
    gram_matrix,
    require_matrices,
    require_mercer,
)
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.team import Team

_MOST_STEPS = 100
_USUAL_STEPS = 8
# Of the objective: the fit ends with the step that promises less than this.
_TOLERANCE = 1e-10
_FLATTEST = 1e-12


class Family(ABC):
    @abstractmethod
    def loss(self, y: Floats, f: Floats) -> float: ...

    @abstractmethod
    def derivatives(self, y: Floats, f: Floats) -> tuple[Floats, Floats]:
        """The first and the second, by each row's f."""

    @abstractmethod
    def constant(self, y: Floats) -> float:
        """The best f that is the same for all rows."""


class Logistic(Family):
    """y is ±1, and f is the log-odds."""

    def loss(self, y: Floats, f: Floats) -> float:
        return float(np.logaddexp(0, -y * f).sum())

    def derivatives(self, y: Floats, f: Floats) -> tuple[Floats, Floats]:
        missed = np.exp(-np.logaddexp(0, y * f))
        return -y * missed, missed * (1 - missed)

    def constant(self, y: Floats) -> float:
        return float(np.log((y > 0).sum() / (y < 0).sum()))


class Poisson(Family):
    """y is a count, and f is the log of its mean. The loss is half the deviance."""

    def loss(self, y: Floats, f: Floats) -> float:
        with np.errstate(over="ignore"):
            return float((np.exp(f) - y + y * (np.log(np.where(y > 0, y, 1)) - f)).sum())

    def derivatives(self, y: Floats, f: Floats) -> tuple[Floats, Floats]:
        return np.exp(f) - y, np.exp(f)

    def constant(self, y: Floats) -> float:
        return float(np.log(y.mean()))


@dataclass(frozen=True, eq=False)
class GlmFit:
    coefficients: Floats
    bias: float
    objective: float
    converged: bool


def fit_glms(
    x: Floats,
    targets: Sequence[Floats],
    kernel: Kernel,
    family: Family,
    *,
    regularization: float,
    resources: Resources = DEFAULT_RESOURCES,
) -> list[GlmFit]:
    """A fit for each vector of targets, by Newton's method. The bias is not penalised."""
    require_mercer(kernel, "αᵀKα can be negative, and the fit has no minimum")
    is_plain = isinstance(kernel, Linear) and isinstance(family, Logistic)
    other = "the Logistic Regression node" if is_plain else "an SVM"
    require_matrices(resources, x.shape[0], 2, f"use {other}, which does not need it")
    with algebra_team(resources) as team:
        gram = gram_matrix(kernel, x, team, 0.1)
        return [_newton(gram, y, family, regularization, team, 0.9 / len(targets)) for y in targets]


def _newton(
    gram: Floats, y: Floats, family: Family, regularization: float, team: Team, share: float
) -> GlmFit:
    def objective(alpha: Floats, bias: float, sums: Floats) -> float:
        return family.loss(y, sums + bias) + regularization / 2 * float(alpha @ sums)

    alpha, bias, sums = np.zeros(len(y)), family.constant(y), np.zeros(len(y))
    value = objective(alpha, bias, sums)
    for step in range(_MOST_STEPS):
        team.advance(share / _USUAL_STEPS * (step < _USUAL_STEPS))
        slopes, curvatures = family.derivatives(y, sums + bias)
        residuals = slopes + regularization * alpha
        by_alpha, by_bias = _direction(
            gram, residuals, curvatures, regularization, float(alpha.sum())
        )
        by_sums = gram @ by_alpha
        promise = -float(residuals @ by_sums + slopes.sum() * by_bias)
        converged = abs(promise) <= _TOLERANCE * (1 + abs(value))
        for size in 0.5 ** np.arange(40):
            trial = alpha + size * by_alpha, bias + size * by_bias, sums + size * by_sums
            if converged or objective(*trial) < value:
                break
        else:  # Rounding has drowned the direction.
            break
        (alpha, bias, sums), value = trial, objective(*trial)
        if converged:
            break
    return GlmFit(alpha, float(bias), value, converged)


def _direction(
    gram: Floats, residuals: Floats, curvatures: Floats, regularization: float, alpha_sum: float
) -> tuple[Floats, float]:
    """Solve (W K + λ) a + W b = −residuals, with Σ (α + a) = 0."""
    from scipy.linalg import cho_factor, cho_solve

    # Scaled by √W on both sides, the equations are symmetric and well conditioned.
    roots = np.sqrt(np.maximum(curvatures, _FLATTEST))
    system = gram * roots
    system *= roots[:, None]
    system[np.diag_indices_from(system)] += regularization
    try:
        factor = cho_factor(system.T, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError as error:
        raise FitError(
            "The regularization is lost in the rounding of the kernel's values. Raise "
            "'regularization', or normalize the columns."
        ) from error
    free, per_bias = roots * cho_solve(factor, np.column_stack([-residuals / roots, roots])).T
    by_bias = (alpha_sum + free.sum()) / per_bias.sum()
    return free - by_bias * per_bias, float(by_bias)
