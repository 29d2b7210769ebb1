"""OneClassSVM."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from kernelflow_ml.arrays import Floats, Indices, Rows
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.svm import Fit, fit_one_class
from kernelflow_sklearn.base import BaseSvm, KernelParameter, Options


class OneClassSVM(OutlierMixin, BaseSvm):  # type: ignore[misc]
    """Finds outliers, with the parameters and attributes of scikit-learn's OneClassSVM."""

    nu: float

    def __init__(
        self,
        *,
        kernel: KernelParameter = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
    ) -> None:
        self._take_parameters(locals())

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit a boundary around all but a share `nu` of the rows. y is ignored."""
        super().fit(X, y, sample_weight)
        self.offset_: Floats = -self.intercept_
        return self

    def decision_function(self, X: Any) -> Floats:
        """Positive inside the boundary, and negative outside."""
        return self._only_decision(X)

    def score_samples(self, X: Any) -> Floats:
        """The decision function without its offset."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> Indices:
        """1 for a row inside the boundary, and −1 for an outlier."""
        return np.where(self.decision_function(X) > 0, 1, -1).astype(np.intp)

    def _target(self, y: Any, weights: Floats) -> None:
        return None

    def _solve(self, kernel: Kernel, x: Rows, target: None, options: Options) -> Fit[Any]:
        return fit_one_class(x, kernel, nu=float(self.nu), **options)
