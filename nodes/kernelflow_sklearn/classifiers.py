"""SVC and NuSVC: a machine for each pair of classes."""

import warnings
from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from kernelflow_ml.arrays import Floats, Indices, Rows
from kernelflow_ml.errors import InfeasibleNu, Inseparable
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.svm import Classifier, Fit, fit_classifier, voting
from kernelflow_sklearn.base import BaseSvm, KernelParameter, Layout, Options
from kernelflow_sklearn.inputs import checked_classes, checked_target


class BaseClassifier(ClassifierMixin, BaseSvm):  # type: ignore[misc]
    """A machine is positive for the first of its classes; but with only two, for the second."""

    classes_: NDArray[Any]
    probability: bool | str
    class_weight: str | dict[Any, float] | None
    decision_function_shape: str
    break_ties: bool

    def decision_function(self, X: Any) -> Floats:
        """One value a row for two classes. Else one for each class ("ovr") or pair ("ovo")."""
        found = self._decisions(X)
        if (count := len(self.classes_)) == 2:
            return np.concatenate(list(found))[:, 0]
        if self.decision_function_shape == "ovo":
            return np.concatenate(list(found))
        return np.concatenate([voting.votes(values.T, count).T for values in found])

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with most votes. A tie goes to the first, unless `break_ties` is set."""
        check_is_fitted(self)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        codes: Indices = np.concatenate([self._winners(values.T) for values in self._decisions(X)])
        return self.classes_[codes]

    def _offers_probabilities(self) -> bool:
        if not self.probability or self.probability == "deprecated":
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    @available_if(_offers_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`. The likeliest may not be what `predict` gives."""
        found = self._decisions(X)
        if not len(self.probA_):
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        log_odds = (-(self.probA_ * self._for_first(values) + self.probB_) for values in found)
        return np.concatenate([voting.couple(odds.T, len(self.classes_)).T for odds in log_odds])

    @available_if(_offers_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`."""
        logs: Floats = np.log(self.predict_proba(X))
        return logs

    def _for_first(self, values: Floats) -> Floats:
        return -values if len(self.classes_) == 2 else values

    def _winners(self, values: Floats) -> Indices:
        count, values = len(self.classes_), self._for_first(values)
        if self.break_ties and count > 2:
            scores = voting.votes(values, count)
        else:
            scores = voting.tally(values > 0, values <= 0, count)
        winners: Indices = scores.argmax(axis=0)
        return winners

    @abstractmethod
    def _softness(self) -> dict[str, Any]:
        """The solver's argument for C or nu."""

    def _target(self, y: Any, weights: Floats) -> Indices:
        """The code of each row's class. It is −1 for a class without weight, which is left out."""
        y = checked_target(y, len(weights))
        classes, codes = checked_classes(y)
        if len(classes) < 2:
            raise ValueError("The number of classes has to be greater than one; got 1 class")
        factors = np.ones(len(classes))
        if self.class_weight is not None:
            factors = compute_class_weight(self.class_weight, classes=classes, y=y)
            if not (np.isfinite(factors) & (factors >= 0)).all():
                raise ValueError(f"class_weight is {self.class_weight}. Use numbers of 0 or more.")
        counts = factors * np.bincount(codes, weights) > 0
        self.classes_, self.class_weight_ = classes[counts], factors[counts]
        if len(self.classes_) == len(classes):
            return codes
        if len(self.classes_) < 2:
            raise ValueError(
                "Invalid input - all samples with positive weights belong to the same class"
                + (", so the specified nu is infeasible." if "nu" in self._softness() else ".")
            )
        warnings.warn(
            f"These classes have no weight, and are left out: {classes[~counts].tolist()}",
            stacklevel=3,
        )
        return np.where(counts, np.cumsum(counts) - 1, -1)[codes]

    def _solve(self, kernel: Kernel, x: Rows, target: Indices, options: Options) -> Fit[Any]:
        options = options.copy()
        options["weights"] = options["weights"] * (target >= 0)
        try:
            return fit_classifier(
                x,
                np.maximum(target, 0),
                kernel,
                penalty_factors=None if (self.class_weight_ == 1).all() else self.class_weight_,
                probabilities=hasattr(self, "predict_proba"),
                **self._softness(),
                **options,
            )
        except InfeasibleNu as error:
            raise ValueError(
                f"The specified nu is infeasible: {self._named(error.classes)} differ too much in "
                f"size. Use a nu below {error.bound:.4g}, or SVC."
            ) from None
        except Inseparable as error:
            raise ValueError(
                f"C=inf asks for a hard margin, but {self._named(error.classes)} overlap. "
                "Use a finite C, or a more flexible kernel."
            ) from None

    def _named(self, codes: tuple[int, int | None]) -> str:
        return "the classes {!r} and {!r}".format(*self.classes_[np.array(codes)].tolist())

    def _layout(self, fit: Fit[Classifier], target: Indices) -> Layout:
        """The vectors go by class. Each has a coefficient against every other class, in order."""
        count, machines = len(self.classes_), fit.model.machines
        codes = target[fit.support]
        order, found = codes.argsort(kind="stable"), machines.coefficients
        places, own = order.argsort()[found.indices], codes[found.indices]
        first, second = (~np.tri(count, dtype=bool)).nonzero()
        other = (first + second)[found.row_numbers()] - own
        dual = np.zeros((count - 1, len(order)))
        dual[other - (other > own), places] = found.data
        self.n_iter_ = fit.steps.astype(np.int32)
        platt = np.empty((0, 2)) if fit.model.platt is None else fit.model.platt
        self.probA_, self.probB_ = platt[:, 0].copy(), self._for_first(platt[:, 1]).copy()
        counts = np.bincount(codes, minlength=count)
        coefficients = replace(found, indices=places)
        return Layout(fit.support[order], counts, coefficients, machines.biases, dual)


class SVC(BaseClassifier):
    """C-support vector classification, with the parameters and attributes of scikit-learn's SVC."""

    C: float

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: KernelParameter = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: str | dict[Any, float] | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self._take_parameters(locals())

    def _softness(self) -> dict[str, Any]:
        return {"penalty": float(self.C)}


class NuSVC(BaseClassifier):
    """ν-support vector classification, with the parameters and attributes of scikit-learn's."""

    nu: float

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: KernelParameter = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: str | dict[Any, float] | None = None,
        verbose: bool | int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self._take_parameters(locals())

    def _softness(self) -> dict[str, Any]:
        return {"nu": float(self.nu)}
