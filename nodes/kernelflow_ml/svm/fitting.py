"""Fit support vector machines."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.smo.plain import solve
from kernelflow_ml.smo.problem import Problem
from kernelflow_ml.svm.classifier import Classifier, Multiclass, sides_of
from kernelflow_ml.svm.machines import Machines, SparseRows

Model = TypeVar("Model")


@dataclass(frozen=True, eq=False)
class Fit(Generic[Model]):
    """A model, and what is known of how it was found."""

    model: Model
    support: Indices
    objective: float
    converged: bool
    gap: float
    at_bound: Mask
    weight_norms: Floats


def fit_classifier(
    x: Floats,
    codes: Indices,
    kernel: Kernel,
    *,
    penalty: float = 1.0,
    nu: float | None = None,
    multiclass: Multiclass = "one_vs_one",
    weights: Floats | None = None,
    probabilities: bool = False,
    tolerance: float = 1e-3,
    resources: Resources = DEFAULT_RESOURCES,
) -> Fit[Classifier]:
    if nu is not None or probabilities or np.isinf(penalty):
        raise FitError("Only a finite overlap penalty without probabilities is supported.")
    class_count = int(codes.max()) + 1
    limit = penalty * (np.ones(len(x)) if weights is None else weights)
    rows_of, betas, biases, bounds, norms, gaps, objective = [], [], [], [], [], [], 0.0
    for positive, negative in sides_of(class_count, multiclass):
        rows = np.flatnonzero((negative is None) | (codes == positive) | (codes == negative))
        y = np.where(codes[rows] == positive, 1.0, -1.0)
        box = y * limit[rows]
        groups = (slice(0, len(y)),)
        problem = Problem(rows, y, np.minimum(box, 0), np.maximum(box, 0), 0 * y, groups)
        found = solve(problem, x, kernel, tolerance, resources.progress)
        used = found.beta != 0
        rows_of.append(rows[used])
        betas.append(found.beta[used])
        bounds.append((found.beta == box)[used])
        biases.append(found.levels[0])
        gaps.append(found.gap)
        square = found.beta @ (y - found.residual)
        norms.append(np.sqrt(square) if square >= 0 else np.nan)
        objective += float(found.beta @ y - square / 2)
    support, indices = np.unique(np.concatenate(rows_of), return_inverse=True)
    indptr = np.cumsum([0, *map(len, rows_of)])
    coefficients = SparseRows(indptr, indices, np.concatenate(betas))
    machines = Machines(kernel, x[support], coefficients, np.array(biases))
    model = Classifier(machines, class_count, multiclass, None)
    gap = float(max(gaps))
    return Fit(
        model, support, objective, gap < tolerance, gap, np.concatenate(bounds), np.array(norms)
    )


def fit_regressor(
    x: Floats,
    y: Floats,
    kernel: Kernel,
    *,
    penalty: float = 1.0,
    epsilon: float = 0.1,
    nu: float | None = None,
    weights: Floats | None = None,
    tolerance: float = 1e-3,
    resources: Resources = DEFAULT_RESOURCES,
) -> Fit[Machines]:
    raise NotImplementedError


def fit_one_class(
    x: Floats,
    kernel: Kernel,
    *,
    nu: float = 0.5,
    weights: Floats | None = None,
    tolerance: float = 1e-3,
    resources: Resources = DEFAULT_RESOURCES,
) -> Fit[Machines]:
    raise NotImplementedError
