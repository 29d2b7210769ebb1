"""Kernel ridge regression, and its deviation as a Gaussian process."""

import numpy as np

from kernelflow_ml.arrays import Floats, spans
from kernelflow_ml.errors import FitError
from kernelflow_ml.gram.evaluator import require_finite
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.methods.whole_gram import (
    TILE,
    algebra_team,
    gram_matrix,
    kernel_values,
    require_matrices,
    require_mercer,
)
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.team import Team

_SINGULAR = "K + λI is all but singular. Raise 'regularization', or normalize the columns."


def fit_ridge(
    x: Floats,
    y: Floats,
    kernel: Kernel,
    regularization: float,
    resources: Resources = DEFAULT_RESOURCES,
) -> Floats:
    """α = (K + λI)⁻¹ y"""
    from scipy.linalg import cho_solve

    mercer = kernel.is_positive_semidefinite
    require_matrices(
        resources, x.shape[0], 1 if mercer else 2, "use the SVR Learner, which does not"
    )
    with algebra_team(resources) as team:
        system = _system(kernel, x, regularization, team, 0.5)
        if mercer:
            return cho_solve((_factor(system), True), y, check_finite=False)
        try:
            return np.linalg.solve(system, y).astype(np.float64)
        except np.linalg.LinAlgError as error:
            raise FitError(_SINGULAR) from error


def require_covariance(kernel: Kernel) -> None:
    require_mercer(kernel, "it is no covariance, and gives no deviation")


def kriging_deviations(
    x: Floats,
    new: Floats,
    kernel: Kernel,
    regularization: float,
    resources: Resources = DEFAULT_RESOURCES,
) -> Floats:
    """√(K(z, z) − kᵀ (K + λI)⁻¹ k) for each new row z, where k = K(x, z)."""
    from scipy.linalg import solve_triangular

    require_matrices(resources, x.shape[0], 1)
    deviations = np.empty(new.shape[0])
    with algebra_team(resources) as team:
        factor = _factor(_system(kernel, x, regularization, team, 0.2))

        def fill(span: slice) -> None:
            links = kernel_values(kernel, new[span], x, team).T
            with np.errstate(over="ignore", invalid="ignore"):
                explained = solve_triangular(factor, links, lower=True, check_finite=False) ** 2
                variances = kernel.diagonal(new[span]) - explained.sum(axis=0)
            require_finite(variances)
            deviations[span] = np.sqrt(np.maximum(variances, 0))
            team.advance(0.8 * len(variances) / new.shape[0])

        team.map(fill, spans(new.shape[0], TILE))
    return deviations


def _system(kernel: Kernel, x: Floats, regularization: float, team: Team, share: float) -> Floats:
    system = gram_matrix(kernel, x, team, share)
    system[np.diag_indices_from(system)] += regularization
    return system


def _factor(system: Floats) -> Floats:
    """The lower Cholesky factor, in the place of `system`."""
    from scipy.linalg import cholesky

    try:
        return cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
    except np.linalg.LinAlgError as error:
        raise FitError(_SINGULAR) from error
