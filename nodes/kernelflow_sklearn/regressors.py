"""SVR and NuSVR."""

import math
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from kernelflow_ml.arrays import Floats, Rows
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.svm import Fit, fit_regressor
from kernelflow_sklearn.base import BaseSvm, KernelParameter, Options
from kernelflow_sklearn.inputs import checked_target

# Stands in for C=inf, in units of the target's spread. A bound that is not reached changes nothing.
_OUT_OF_REACH = 1e10


class BaseRegressor(RegressorMixin, BaseSvm):  # type: ignore[misc]
    C: float

    def predict(self, X: Any) -> Floats:
        """The fitted function's value at each row."""
        return self._only_decision(X)

    def _target(self, y: Any, weights: Floats) -> Floats:
        return checked_target(y, len(weights)).astype(np.float64)


class SVR(BaseRegressor):
    """ε-support vector regression, with the parameters and attributes of scikit-learn's SVR."""

    epsilon: float

    def __init__(
        self,
        *,
        kernel: KernelParameter = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
    ) -> None:
        self._take_parameters(locals())

    def _solve(self, kernel: Kernel, x: Rows, target: Floats, options: Options) -> Fit[Any]:
        is_hard = math.isinf(self.C)
        penalty = _OUT_OF_REACH * max(np.ptp(target), 1) if is_hard else float(self.C)
        fit = fit_regressor(
            x, target, kernel, penalty=penalty, epsilon=float(self.epsilon), **options
        )
        if is_hard and fit.at_bound.any():
            raise ValueError(
                "C=inf asks for a tube that holds every row, but there is none. "
                "Use a finite C, or a larger epsilon."
            )
        return fit


class NuSVR(BaseRegressor):
    """ν-support vector regression, with the parameters and attributes of scikit-learn's NuSVR."""

    nu: float

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: KernelParameter = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
    ) -> None:
        self._take_parameters(locals())

    def _solve(self, kernel: Kernel, x: Rows, target: Floats, options: Options) -> Fit[Any]:
        return fit_regressor(x, target, kernel, penalty=float(self.C), nu=float(self.nu), **options)
