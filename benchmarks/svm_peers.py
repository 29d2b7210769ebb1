"""The other SVM libraries, all with the same tolerance of 0.001."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from kernelflow_ml.kernels import Rbf

CACHE_MEGABYTES = 2000


def classifiers() -> dict[str, Any]:
    """The SVC class of each peer that is installed."""
    return estimators("SVC")


def estimators(name: str) -> dict[str, Any]:
    """The class of that name from each peer that is installed and has one."""
    packages = {"LIBSVM": "sklearn", "oneDAL": "sklearnex"}
    modules = {peer: import_module(f"{p}.svm") for peer, p in packages.items() if find_spec(p)}
    return {peer: getattr(one, name) for peer, one in modules.items() if hasattr(one, name)}


def dual_objective(model: Any, gamma: float) -> float:
    """Σ α − ½‖w‖² of a fitted RBF classifier, in float64 and summed over its machines."""
    vectors, coefficients = model.support_vectors_, model.dual_coef_
    members = np.split(np.arange(len(vectors)), np.cumsum(model.n_support_)[:-1])
    total = 0.0
    for i, first in enumerate(members):
        for j, second in enumerate(members[i + 1 :], i + 1):
            beta = np.concatenate([coefficients[j - 1, first], coefficients[i, second]])
            points, beta = vectors[np.concatenate([first, second])][beta != 0], beta[beta != 0]
            pieces = np.array_split(points, 1 + len(points) // 500)
            sums = np.concatenate([Rbf(gamma)(piece, points) @ beta for piece in pieces])
            total += np.abs(beta).sum() - beta @ sums / 2
    return total
