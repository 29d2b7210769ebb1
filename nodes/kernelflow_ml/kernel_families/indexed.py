"""Kernels on things that are not vectors. A row of data holds just the number of its thing."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.budget import outgrown
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.resources import Resources

# Roughly: a distinct part in a dictionary, and one thing's count of it with a working copy.
_BYTES_PER_PART, _BYTES_PER_COUNT = 200, 32


def numbered_rows(start: int, count: int) -> Floats:
    """The rows of data that stand for `count` things, from number `start` on."""
    return np.arange(start, start + count, dtype=np.float64)[:, None]


class SharedCounts(Kernel):
    """The inner product of two things' counts of their parts, or its cosine if `normalize`."""

    def __init__(
        self, bags: Iterable[Counter[Any]], resources: Resources, *, normalize: bool
    ) -> None:
        from scipy.sparse import csr_array

        places: dict[Hashable, int] = {}
        columns, counts, starts = [], [], [0]
        for bag in bags:
            columns.append(np.array([places.setdefault(part, len(places)) for part in bag], int))
            values = np.fromiter(bag.values(), float)
            counts.append(values / np.linalg.norm(values) if normalize else values)
            starts.append(starts[-1] + len(bag))
            held = _BYTES_PER_PART * len(places) + _BYTES_PER_COUNT * starts[-1]
            if held > resources.memory_bytes:
                raise outgrown(resources, "The kernel's counts", "use fewer or shorter rows")
        self._squares = np.array([float(v.any()) if normalize else v @ v for v in counts])
        self._counts = csr_array(
            (np.concatenate([[], *counts]), np.concatenate([np.zeros(0, int), *columns]), starts),
            shape=(len(counts), max(len(places), 1)),
        )

    def __call__(self, x: Floats, z: Floats) -> Floats:
        products: Floats = (self._counts[numbers_of(x)] @ self._counts[numbers_of(z)].T).toarray()
        return products

    def diagonal(self, x: Floats) -> Floats:
        return self._squares[numbers_of(x)]


@dataclass(frozen=True, eq=False)
class Lookup(Kernel):
    """Values computed beforehand, between every thing and the first few: the training rows."""

    values: Floats
    # K(x, x) for every thing, or NaN where that is not known.
    own_values: Floats
    surely_mercer: bool = False

    def __call__(self, x: Floats, z: Floats) -> Floats:
        left, right = numbers_of(x), numbers_of(z)
        if right.max(initial=-1) < self.values.shape[1]:
            return self.values[np.ix_(left, right)]
        return self.values[np.ix_(right, left)].T

    def diagonal(self, x: Floats) -> Floats:
        return self.own_values[numbers_of(x)]

    @property
    def is_positive_semidefinite(self) -> bool:
        return self.surely_mercer or self._has_factor

    @cached_property
    def _has_factor(self) -> bool:
        square = self.values[: self.values.shape[1]].copy()
        # Enough for a matrix that was written with six digits.
        slack = 2e-6 * np.sqrt(len(square)) * np.abs(square).max(initial=1e-300)
        square[np.diag_indices_from(square)] += slack
        try:
            np.linalg.cholesky(square)
        except np.linalg.LinAlgError:
            return False
        return True


def numbers_of(rows: Floats) -> Indices:
    """Which thing each row of data stands for."""
    return rows[:, 0].astype(np.intp)
