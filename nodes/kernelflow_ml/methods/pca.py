"""Kernel principal components."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Mask
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.methods.whole_gram import (
    algebra_team,
    gram_matrix,
    require_matrices,
    rounding_level,
)
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources


@dataclass(frozen=True, eq=False)
class Components:
    """A row z has the components coefficients @ K(x, z) + biases."""

    coefficients: Floats
    biases: Floats
    eigenvalues: Floats
    # The sum of all eigenvalues, not only of these.
    trace: float
    # The training rows' components: the eigenvectors, each times √eigenvalue.
    scores: Floats
    # Which have the eigenvalue of another, so that any rotation of those would do as well.
    is_arbitrary: Mask


def fit_components(
    x: Floats, kernel: Kernel, count: int, *, center: bool, resources: Resources = DEFAULT_RESOURCES
) -> Components:
    """The `count` largest. Each has the sign that makes its most extreme training row positive."""
    from scipy.linalg import eigh

    require_matrices(resources, x.shape[0], 2 if count < x.shape[0] // 2 else 3)
    wanted = min(count + 1, x.shape[0])
    with algebra_team(resources) as team:
        gram = gram_matrix(kernel, x, team, 0.3)
        size = np.array([max(gram.max(), -gram.min())])
        means = gram.mean(axis=0) if center else np.zeros(x.shape[0])
        gram -= means
        gram -= (means - means.mean())[:, None]
        trace = float(gram.trace())
        values, vectors = eigh(gram, subset_by_index=(x.shape[0] - wanted, x.shape[0] - 1))
        if len(values) < wanted:  # LAPACK can miss part of a cluster of equal ones.
            values, vectors = eigh(gram.T, overwrite_a=True)
    as_next = np.append(np.diff(values)[::-1] <= 1e-9 * np.abs(values[:0:-1]), False)[:count]
    is_arbitrary = as_next | np.append(False, as_next[:-1])
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    found = int((values > rounding_level(np.append(values, size), x.shape[0])).sum())
    if found < count:
        raise FitError(
            f"Each component needs a positive eigenvalue, and the Gram matrix has only {found}. "
            "Lower 'components', or use a more flexible kernel."
        )
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
    coefficients = (vectors / np.sqrt(values)).T
    if center:  # Coefficients that sum to 0 centre a new row's kernel values by themselves.
        coefficients -= coefficients.mean(axis=1, keepdims=True)
    scores = vectors * np.sqrt(values)
    return Components(coefficients, -coefficients @ means, values, trace, scores, is_arbitrary)
