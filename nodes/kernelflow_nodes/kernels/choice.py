"""The setting that chooses a kernel, and the kernels that are composed of others."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from kernelflow.extend import ColumnType
from kernelflow.extend.provisional import LARGEST, SavedState
from kernelflow_ml.kernel_families import composed
from kernelflow_ml.resources import Resources
from kernelflow_nodes.kernels.base import AvailableColumns, Bound, KernelSettings, Learnt
from kernelflow_nodes.kernels.graphs import WeisfeilerLehman
from kernelflow_nodes.kernels.numeric import (
    ChiSquared,
    FisherMixture,
    HistogramIntersection,
    Hypertangent,
    Linear,
    Matern,
    Polynomial,
    Rbf,
)
from kernelflow_nodes.kernels.precomputed import Precomputed
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.kernels.sequences import FisherMarkov, Spectrum, Subsequence


class Combination(KernelSettings):
    operation: ClassVar[np.ufunc]
    sign: ClassVar[str]

    parts: "tuple[KernelChoice, ...]" = Field(
        min_length=1, description="The kernels to combine, each on its own columns."
    )

    def placed(self, available: AvailableColumns, at: str) -> Self:
        available = available.without_vectors()
        parts = [part.placed(available, f"{at}.parts.{n}") for n, part in enumerate(self.parts)]
        return self.model_copy(update={"parts": tuple(parts)})

    def reads(self) -> dict[str, ColumnType]:
        return {name: kind for part in self.parts for name, kind in part.reads().items()}

    def fit(self, rows: FeatureRows, resources: Resources) -> tuple[Self, Learnt]:
        parts, learnt = zip(*(part.fit(rows, resources) for part in self.parts), strict=True)
        return self.model_copy(update={"parts": parts}), _by_part(learnt)

    def restore(self, saved: SavedState, known: FeatureRows) -> Learnt:
        return _by_part(
            part.restore(under(f"parts.{n}", saved), known) for n, part in enumerate(self.parts)
        )

    def bind(
        self, learnt: Learnt, known: FeatureRows, new: FeatureRows, resources: Resources
    ) -> Bound:
        bound = [
            part.bind(under(f"parts.{n}", learnt), known, new, resources)
            for n, part in enumerate(self.parts)
        ]
        return composed.combine(self.operation, bound)

    def leaves(self) -> Iterator[KernelSettings]:
        for part in self.parts:
            yield from part.leaves()

    def describe(self) -> str:
        return f" {self.sign} ".join(f"({part.describe()})" for part in self.parts)


class Sum(Combination):
    """K = K₀ + K₁ + …: rows are alike if they are alike by any of the parts"""

    title: ClassVar[str] = "Sum"
    operation: ClassVar[np.ufunc] = np.add
    sign: ClassVar[str] = "+"
    type: Literal["sum"] = "sum"


class Product(Combination):
    """K = K₀ · K₁ · …: rows are alike if they are alike by all of the parts"""

    title: ClassVar[str] = "Product"
    operation: ClassVar[np.ufunc] = np.multiply
    sign: ClassVar[str] = "×"
    type: Literal["product"] = "product"


class Multiple(KernelSettings):
    """K = factor · kernel, which weighs a part of a sum"""

    title: ClassVar[str] = "Multiple"
    type: Literal["multiple"] = "multiple"
    factor: float = Field(
        default=1, ge=1 / LARGEST, le=LARGEST, description="What to multiply the kernel by."
    )
    kernel: "KernelChoice" = Rbf()

    def placed(self, available: AvailableColumns, at: str) -> Self:
        kernel = self.kernel.placed(available.without_vectors(), f"{at}.kernel")
        return self.model_copy(update={"kernel": kernel})

    def reads(self) -> dict[str, ColumnType]:
        return self.kernel.reads()

    def fit(self, rows: FeatureRows, resources: Resources) -> tuple[Self, Learnt]:
        kernel, learnt = self.kernel.fit(rows, resources)
        return self.model_copy(update={"kernel": kernel}), put_under("kernel", learnt)

    def restore(self, saved: SavedState, known: FeatureRows) -> Learnt:
        return put_under("kernel", self.kernel.restore(under("kernel", saved), known))

    def bind(
        self, learnt: Learnt, known: FeatureRows, new: FeatureRows, resources: Resources
    ) -> Bound:
        bound = self.kernel.bind(under("kernel", learnt), known, new, resources)
        return bound._replace(kernel=composed.Multiple(self.factor, bound.kernel))

    def leaves(self) -> Iterator[KernelSettings]:
        return self.kernel.leaves()

    def describe(self) -> str:
        return f"{self.factor:.6g} × ({self.kernel.describe()})"


KernelChoice = Annotated[
    Linear
    | Polynomial
    | Rbf
    | Hypertangent
    | Matern
    | HistogramIntersection
    | ChiSquared
    | FisherMixture
    | Spectrum
    | Subsequence
    | FisherMarkov
    | WeisfeilerLehman
    | Precomputed
    | Sum
    | Product
    | Multiple,
    Field(discriminator="type", description="How the likeness of two rows is measured."),
]


def put_under(path: str, learnt: Learnt) -> Learnt:
    """What a kernel has learnt is named by the path of its setting: `kernel.parts.0.means`."""
    return {f"{path}.{name}": value for name, value in learnt.items()}


def under(path: str, learnt: Learnt) -> Learnt:
    start = f"{path}."
    return {name.removeprefix(start): learnt[name] for name in learnt if name.startswith(start)}


def _by_part(learnt: Iterable[Learnt]) -> Learnt:
    parts = (put_under(f"parts.{n}", own) for n, own in enumerate(learnt))
    return {name: value for part in parts for name, value in part.items()}
