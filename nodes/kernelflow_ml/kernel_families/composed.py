"""Sums, products and multiples of kernels, which are kernels again."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Kernel


class Bound(NamedTuple):
    """What the mathematics takes: a kernel, and the training rows and new rows in its terms."""

    kernel: Kernel
    known: Floats
    new: Floats


def combine(operation: np.ufunc, bound: Iterable[Bound]) -> Bound:
    """The sum or product of kernels, with their rows side by side."""
    kernels, known_parts, new_parts = zip(*bound, strict=True)
    edges = np.cumsum([0, *(x.shape[1] for x in known_parts)])
    parts = tuple(zip(kernels, map(slice, edges, edges[1:]), strict=True))
    return Bound(Combination(operation, parts), np.hstack(known_parts), np.hstack(new_parts))


@dataclass(frozen=True)
class Combination(Kernel):
    """The sum or product of kernels, each on its own span of the columns."""

    operation: np.ufunc
    parts: tuple[tuple[Kernel, slice], ...]

    def __call__(self, x: Floats, z: Floats) -> Floats:
        return self._combine(kernel(x[:, own], z[:, own]) for kernel, own in self.parts)

    def diagonal(self, x: Floats) -> Floats:
        return self._combine(kernel.diagonal(x[:, own]) for kernel, own in self.parts)

    @property
    def is_positive_semidefinite(self) -> bool:
        return all(kernel.is_positive_semidefinite for kernel, _ in self.parts)

    def _combine(self, values: Iterable[Floats]) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # Whoever uses them checks the values.
            return reduce(self.operation, values)


@dataclass(frozen=True)
class Multiple(Kernel):
    """factor · K(x, z), for a positive factor."""

    factor: float
    kernel: Kernel

    def __call__(self, x: Floats, z: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.factor * self.kernel(x, z)

    def diagonal(self, x: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return self.factor * self.kernel.diagonal(x)

    @property
    def is_positive_semidefinite(self) -> bool:
        return self.kernel.is_positive_semidefinite
