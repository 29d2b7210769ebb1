"""What the five estimators share: checking the input, calling the solver, and the attributes."""

import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Self, TypedDict

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from kernelflow_ml.arrays import Floats, Indices, Rows, is_sparse
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf, default_gamma
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Fit, Machines, SparseRows
from kernelflow_sklearn import columns, expansions, inputs, kernels, rules
from kernelflow_sklearn.columns import is_better_dense
from kernelflow_sklearn.limits import resources_now

KernelParameter = str | Callable[[Any, Any], Any]

# So few rows are solved all but exactly in milliseconds. Their order then leaves no trace, nor does
# whether a row is repeated or weighted, which scikit-learn's checks test to seven digits.
_FEW_ROWS, _TOLERANCE_FOR_FEW = 50, 1e-10

_RULES = {
    "kernel": rules.one_of("linear", "poly", "rbf", "sigmoid", "precomputed")
    | rules.Rule("a callable", callable),
    "degree": rules.whole(0),
    "gamma": rules.one_of("scale", "auto") | rules.NOT_NEGATIVE,
    "coef0": rules.FINITE,
    "tol": rules.POSITIVE,
    "C": rules.number("a number above 0", lambda value: value > 0),
    "nu": rules.FRACTION,
    "epsilon": rules.NOT_NEGATIVE,
    "shrinking": rules.FLAG,
    # scikit-learn's default since 1.9, which its estimators' `get_params` hand on.
    "probability": rules.FLAG | rules.one_of("deprecated"),
    "cache_size": rules.POSITIVE,
    "class_weight": rules.one_of("balanced")
    | rules.Rule("a dict, or None", lambda value: value is None or isinstance(value, dict)),
    "verbose": rules.FLAG | rules.whole(0),
    "max_iter": rules.whole(-1),
    "decision_function_shape": rules.one_of("ovr", "ovo"),
    "break_ties": rules.FLAG,
}


class Options(TypedDict):
    """The arguments that every one of the solver's fits takes."""

    weights: Floats
    tolerance: float
    max_steps: float
    resources: Resources


class Layout(NamedTuple):
    """A fit in scikit-learn's order, with a row of `coefficients` for each machine."""

    support: Indices
    counts: Indices
    coefficients: SparseRows
    biases: Floats
    dual: Floats


class BaseSvm(BaseEstimator, ABC):  # type: ignore[misc]
    """A subclass names its parameters, reads its target and calls its kind of fit."""

    kernel: KernelParameter
    degree: int
    gamma: str | float
    coef0: float
    tol: float
    cache_size: float
    verbose: bool | int
    max_iter: int

    def _take_parameters(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments just as they came, which `clone` relies on."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_expansion")

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit to the rows of X. A row with the weight w counts as w copies of itself."""
        # A fit that fails must not leave the last one's machines with this one's classes.
        self.__dict__.pop("_expansion", None)
        rules.check_parameters(self, _RULES)
        x = self._checked_rows(X, reset=True)
        count = expansions.row_count(x)
        weights = inputs.checked_weights(sample_weight, count)
        target = self._target(y, weights)
        resources = resources_now(self.cache_size)
        is_weighted = sample_weight is not None and np.ptp(weights)
        expansion = self._new_expansion(x, weights if is_weighted else None, resources)
        is_exact = count <= _FEW_ROWS and self.max_iter == -1
        options = Options(
            weights=weights,
            tolerance=min(self.tol, _TOLERANCE_FOR_FEW) if is_exact else self.tol,
            max_steps=math.inf if self.max_iter == -1 else self.max_iter,
            resources=replace(resources, always_compiled=count > _FEW_ROWS),
        )
        try:
            fit = self._solve(*expansion.training(x, resources), target, options)
        except FitError as error:
            if "overlap penalty" in str(error):
                error.add_note("The overlap penalty is the C of SVC and SVR.")
            raise
        layout = self._layout(fit, target)
        expansion.keep(x, layout.support, layout.coefficients, layout.biases)
        self._expansion = expansion
        self.shape_fit_ = getattr(x, "shape", (count,))
        self._publish(layout)
        self._review(fit)
        return self

    @property
    def coef_(self) -> Any:
        """The weights of the features, with a row for each machine. Only for kernel="linear"."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        vectors = self.support_vectors_
        weights = self._expansion.coefficients.to_scipy(vectors.shape[0]) @ vectors
        # Changing them would change no prediction.
        (weights.data if is_sparse(weights) else weights).flags.writeable = False
        return expansions.as_configured(weights) if is_sparse(weights) else weights

    @abstractmethod
    def _target(self, y: Any, weights: Floats) -> Any:
        """y as the solver takes it."""

    @abstractmethod
    def _solve(self, kernel: Kernel, x: Rows, target: Any, options: Options) -> Fit[Any]: ...

    def _layout(self, fit: Fit[Any], target: Any) -> Layout:
        model: Machines = fit.model
        self.n_iter_: Any = int(fit.steps[0])
        counts, dual = np.array([len(fit.support)]), model.coefficients.data[None].copy()
        return Layout(fit.support, counts, model.coefficients, model.biases, dual)

    def _decisions(self, X: Any) -> Iterator[Floats]:
        """A column for each machine, for one span of rows after another."""
        check_is_fitted(self)
        x = self._checked_rows(X, reset=False)
        if isinstance(self._expansion, expansions.OfSparseRows):
            x = csr_array(x)
        elif is_sparse(x) and not callable(self.kernel):
            raise ValueError(
                f"You cannot use sparse input in {type(self).__name__!r} trained on dense data. "
                "Pass X.toarray(), or fit on a sparse matrix."
            )
        return self._expansion.decide(x, resources_now(self.cache_size))

    def _only_decision(self, X: Any) -> Floats:
        return np.concatenate([values[:, 0] for values in self._decisions(X)])

    def _checked_rows(self, X: Any, *, reset: bool) -> Any:
        if isinstance(self.kernel, kernels.Kernel):
            table = columns.as_table(X)
            if not len(table):
                raise ValueError("X has no rows. Supply at least one.")
            # The name of a Series is no reason to warn of a list of texts later.
            named = table if getattr(X, "ndim", 1) == 2 and not is_sparse(X) else np.asarray(table)
            validate_data(self, named, reset=reset, skip_check_array=True)
            return table
        if callable(self.kernel):
            return X
        if self.kernel == "precomputed" and is_sparse(X):
            raise TypeError("Sparse precomputed kernels are not supported. Pass X.toarray().")
        return inputs.checked_numbers(self, X, reset=reset)

    def _new_expansion(
        self, x: Any, weights: Floats | None, resources: Resources
    ) -> expansions.Expansion:
        self._gamma = 0.0  # Private in scikit-learn too, but the only way to learn its value.
        if isinstance(self.kernel, kernels.Kernel):
            return expansions.OfTable(clone(self.kernel))
        if callable(self.kernel):
            return expansions.OfFunction(self.kernel)
        if self.kernel == "precomputed":
            return expansions.OfMatrix()
        came_sparse = is_sparse(x)
        if came_sparse and is_better_dense(x, resources.memory_bytes):
            x = x.toarray()  # So that gamma is a dense fit's, to the last bit.
        if self.gamma == "scale":
            with np.errstate(all="ignore"):  # The solver says so if x is too large.
                self._gamma = default_gamma(x, weights)
        else:
            self._gamma = 1 / x.shape[1] if self.gamma == "auto" else float(self.gamma)
        formulas: dict[str, expansions.Formula] = {
            "linear": Linear(),
            "poly": Polynomial(int(self.degree), float(self.coef0), self._gamma),
            "rbf": Rbf(self._gamma),
            "sigmoid": Hypertangent(self._gamma, float(self.coef0)),
        }
        kind = expansions.OfSparseRows if came_sparse else expansions.OfDenseRows
        return kind(formulas[self.kernel])

    def _publish(self, layout: Layout) -> None:
        self.support_ = layout.support.astype(np.int32)
        self.support_vectors_ = self._expansion.vectors
        self.n_support_ = layout.counts.astype(np.int32)
        self.intercept_ = layout.biases.copy()
        self.dual_coef_: Any = layout.dual
        if is_sparse(self.support_vectors_):
            # With its zeros stored, as code that reads `dual_coef_.data` expects.
            matrix = csr_array(np.ones_like(layout.dual))
            matrix.data = layout.dual.ravel()
            self.dual_coef_ = expansions.as_configured(matrix)

    def _review(self, fit: Fit[Any]) -> None:
        is_cut_short = 0 <= self.max_iter <= fit.steps.max()
        self.fit_status_ = int(is_cut_short or not fit.gap <= self.tol)
        if self.verbose:
            print(
                f"[Kernelflow] {fit.steps.sum()} steps, {len(fit.support)} support vectors, "
                f"objective {fit.objective:.6g}, gap {fit.gap:.3g}"
            )
        if self.fit_status_:
            cause = f"max_iter={self.max_iter}" if is_cut_short else f"stuck at gap={fit.gap:.3g}"
            warnings.warn(  # In scikit-learn's words, which users' filters match.
                f"Solver terminated early ({cause}).  Consider pre-processing your data with "
                "StandardScaler or MinMaxScaler.",
                ConvergenceWarning,
                stacklevel=3,
            )
