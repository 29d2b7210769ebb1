"""Kernels to pass as `kernel`. Combine them with + and *, and tune them as `kernel__NAME`.

Their names and settings are those of the workflows' kernels.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator

from kernelflow_ml import kernels as formulas
from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernel_families import composed, histograms, matern, strings
from kernelflow_ml.kernel_families.composed import Bound
from kernelflow_ml.kernel_families.indexed import SharedCounts, numbered_rows
from kernelflow_ml.resources import Resources
from kernelflow_sklearn import columns as cells
from kernelflow_sklearn import rules
from kernelflow_sklearn.columns import Column, Table
from kernelflow_sklearn.limits import resources_now

__all__ = [
    "ChiSquared",
    "HistogramIntersection",
    "Linear",
    "Matern",
    "Multiple",
    "Polynomial",
    "Product",
    "Rbf",
    "Spectrum",
    "Subsequence",
    "Sum",
]

_PART = rules.Rule("a kernel from kernelflow_sklearn.kernels", lambda v: isinstance(v, Kernel))
_RULES = {
    **dict.fromkeys(["gamma", "power", "nu", "rho", "variance", "factor"], rules.POSITIVE),
    **dict.fromkeys(["normalize", "match_case"], rules.FLAG),
    **dict.fromkeys(["k1", "k2", "kernel"], _PART),
    "bias": rules.FINITE,
    "length": rules.whole(1),
    "decay": rules.FRACTION,
    "columns": rules.Rule(
        "a list of names or positions, or None", lambda v: v is None or np.ndim(v) == 1
    ),
}


class Kernel(BaseEstimator, ABC):  # type: ignore[misc]
    """The base of our kernels. It is internal: a kernel of your own is just a function."""

    def __call__(self, X: Any, Z: Any = None) -> Floats:
        """The matrix of K(X[i], Z[j]), where Z is X unless it is given."""
        x = cells.as_table(X)
        known, new = (x, x[:0]) if Z is None else (cells.as_table(Z), x)
        bound = self.bind(known, new, resources_now(0))
        return bound.kernel(bound.known if Z is None else bound.new, bound.known)

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return Product(self, other)
        return Multiple(other, self) if isinstance(other, Real) else NotImplemented

    __rmul__ = __mul__

    def bind(self, known: Table, new: Table, resources: Resources) -> Bound:
        """Internal: the solver's kernel, with the rows of both tables in its terms."""
        rules.check_parameters(self, _RULES)
        return self._bind(known, new, resources)

    @abstractmethod
    def _bind(self, known: Table, new: Table, resources: Resources) -> Bound: ...


class _OnNumbers(Kernel):
    _takes_negatives: ClassVar[bool] = True

    def __init__(self, *, columns: Sequence[Column] | None = None) -> None:
        self.columns = columns

    @abstractmethod
    def _formula(self) -> formulas.Kernel: ...

    def _bind(self, known: Table, new: Table, resources: Resources) -> Bound:
        chosen = range(known.shape[1]) if self.columns is None else self.columns
        places = cells.places_of(known, list(chosen))
        rows = cells.numbers(known, places), cells.numbers(new, places)
        if not self._takes_negatives and any((x < 0).any() for x in rows):
            raise ValueError(
                f"{type(self).__name__} compares counts, but X has negative values. "
                "Scale the columns to 0..1, or use another kernel."
            )
        return Bound(self._formula(), *rows)


class Linear(_OnNumbers):
    """x·z"""

    def _formula(self) -> formulas.Kernel:
        return formulas.Linear()


class Polynomial(_OnNumbers):
    """(gamma x·z + bias)^power"""

    def __init__(
        self,
        *,
        power: float = 2,
        bias: float = 1.0,
        gamma: float = 1.0,
        columns: Sequence[Column] | None = None,
    ) -> None:
        self.power, self.bias, self.gamma, self.columns = power, bias, gamma, columns

    def _formula(self) -> formulas.Kernel:
        return formulas.Polynomial(self.power, self.bias, self.gamma)


class Rbf(_OnNumbers):
    """exp(−gamma ‖x − z‖²)"""

    def __init__(self, *, gamma: float, columns: Sequence[Column] | None = None) -> None:
        self.gamma, self.columns = gamma, columns

    def _formula(self) -> formulas.Kernel:
        return formulas.Rbf(float(self.gamma))


class Matern(_OnNumbers):
    """variance · 2^(1−nu) / Γ(nu) · t^nu K_nu(t), where t = √(2 nu) ‖x − z‖ / rho"""

    def __init__(
        self,
        *,
        nu: float = 1.5,
        rho: float = 1.0,
        variance: float = 1.0,
        columns: Sequence[Column] | None = None,
    ) -> None:
        self.nu, self.rho, self.variance, self.columns = nu, rho, variance, columns

    def _formula(self) -> formulas.Kernel:
        return matern.Matern(float(self.nu), float(self.rho), float(self.variance))


class HistogramIntersection(_OnNumbers):
    """Σ min(xᵢ, zᵢ), on columns that are never negative"""

    _takes_negatives = False

    def _formula(self) -> formulas.Kernel:
        return histograms.HistogramIntersection()


class ChiSquared(_OnNumbers):
    """exp(−gamma Σ (xᵢ − zᵢ)² / (xᵢ + zᵢ)), on columns that are never negative"""

    _takes_negatives = False

    def __init__(self, *, gamma: float = 1.0, columns: Sequence[Column] | None = None) -> None:
        self.gamma, self.columns = gamma, columns

    def _formula(self) -> formulas.Kernel:
        return histograms.ChiSquared(self.gamma)


class _OnTexts(Kernel):
    def __init__(
        self,
        *,
        length: int = 3,
        normalize: bool = True,
        match_case: bool = False,
        column: Column | None = None,
    ) -> None:
        self.length, self.normalize, self.match_case = length, normalize, match_case
        self.column = column

    @abstractmethod
    def _on(self, texts: list[str], known: int, resources: Resources) -> formulas.Kernel: ...

    def _bind(self, known: Table, new: Table, resources: Resources) -> Bound:
        if self.column is None and known.shape[1] != 1:
            raise ValueError(
                f"{type(self).__name__} reads one column of texts, but X has {known.shape[1]} "
                "columns. Name the kernel's `column`."
            )
        (place,) = cells.places_of(known, [0 if self.column is None else self.column])
        texts = cells.texts(known, place) + cells.texts(new, place)
        if texts and not len(new) and (longest := max(map(len, texts))) < self.length:
            raise ValueError(
                f"The kernel compares {self.length} letters at a time, but the longest text has "
                f"{longest}. Lower its `length`, or check the column."
            )
        texts = texts if self.match_case else [text.lower() for text in texts]
        # Like the matrix of a callable kernel, what these hold is not limited by `cache_size`.
        kernel = self._on(texts, len(known), replace(resources, memory_bytes=sys.maxsize))
        return Bound(kernel, numbered_rows(0, len(known)), numbered_rows(len(known), len(new)))


class Spectrum(_OnTexts):
    """The number of pairs of equal substrings of `length` letters (k-mers)"""

    def _on(self, texts: list[str], known: int, resources: Resources) -> formulas.Kernel:
        bags = (strings.substrings(text, self.length) for text in texts)
        return SharedCounts(bags, resources, normalize=self.normalize)


class Subsequence(_OnTexts):
    """Σ decay^(span in s + span in t), over the pairs of equal subsequences of `length` letters"""

    def __init__(
        self,
        *,
        length: int = 3,
        decay: float = 0.5,
        normalize: bool = True,
        match_case: bool = False,
        column: Column | None = None,
    ) -> None:
        super().__init__(length=length, normalize=normalize, match_case=match_case, column=column)
        self.decay = decay

    def _on(self, texts: list[str], known: int, resources: Resources) -> formulas.Kernel:
        settings = int(self.length), float(self.decay)
        return strings.subsequence_kernel(
            texts, known, *settings, normalize=self.normalize, resources=resources
        )


class _Pair(Kernel):
    _operation: ClassVar[np.ufunc]

    def __init__(self, k1: Kernel, k2: Kernel) -> None:
        self.k1, self.k2 = k1, k2

    def _bind(self, known: Table, new: Table, resources: Resources) -> Bound:
        parts = (part.bind(known, new, resources) for part in (self.k1, self.k2))
        return composed.combine(self._operation, parts)


class Sum(_Pair):
    """k1 + k2: rows are alike if they are alike by either part"""

    _operation = np.add


class Product(_Pair):
    """k1 * k2: rows are alike if they are alike by both parts"""

    _operation = np.multiply


class Multiple(Kernel):
    """factor * kernel, for a factor above 0"""

    def __init__(self, factor: float, kernel: Kernel) -> None:
        self.factor, self.kernel = factor, kernel

    def _bind(self, known: Table, new: Table, resources: Resources) -> Bound:
        bound = self.kernel.bind(known, new, resources)
        return bound._replace(kernel=composed.Multiple(self.factor, bound.kernel))
