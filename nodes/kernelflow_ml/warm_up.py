"""Have numba compile the solver's usual loops and keep them on disk, before anyone waits for them.

Run it as `python -m kernelflow_ml.warm_up`.
"""

import os

import numpy as np

from kernelflow_ml.arrays import Rows, as_sparse
from kernelflow_ml.kernels import Kernel, Linear, Rbf
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import fit_classifier


def warm_up() -> None:
    """Fit and predict once on each path, the commonest first."""
    x = np.random.default_rng(0).normal(size=(700, 300))
    codes = (x[:, 0] + x[:, 1] ** 2 > 1).astype(np.intp)
    narrow, rbf, resources = x[:, :10], Rbf(0.01), Resources(threads=1)
    paths: list[tuple[Rows, Kernel, float]] = [
        (narrow, rbf, 1),  # Classic SMO
        (x, rbf, 1),  # Working sets
        (as_sparse(x * (x > 1)), Linear(), 1),  # Coordinate descent
        (x, rbf, 1e6),  # Working sets in float64
    ]
    for rows, kernel, penalty in paths:
        model = fit_classifier(rows, codes, kernel, penalty=penalty, resources=resources).model
        model.predict(rows, resources)
        model.predict(rows, resources, scores=True)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)
    warm_up()
