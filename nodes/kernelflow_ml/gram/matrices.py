"""Gram matrices that compute the parts that the solver asks for."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Reals, Selection, row_width, spans
from kernelflow_ml.gram.evaluator import Evaluator
from kernelflow_ml.gram.operands import Operands
from kernelflow_ml.kernels import inner_products, squared_norms
from kernelflow_ml.sparse import SparseRows
from kernelflow_ml.team import Team

LARGEST_CACHED = 8192  # Beyond this many rows, shrinking saves more than a cache does.
_TASK_NANOSECONDS = 400_000  # Long enough to be worth handing to another thread.
_SMALLEST_TASK = 256


def rows_per_task(nanoseconds_per_row: float) -> int:
    """How many rows make a task. It never depends on the threads, and so no result does."""
    return _SMALLEST_TASK * (
        1 + int(_TASK_NANOSECONDS / _SMALLEST_TASK / (nanoseconds_per_row + 1))
    )


def vectors_per_task(nanoseconds_per_value: float) -> int:
    """How many vectors a task may take, and still end soon after a cancel."""
    return 2048 if nanoseconds_per_value < 100 else 256


class Gram(ABC):
    """The symmetric matrix K(row i, row j) of a list of rows."""

    dtype: np.dtype[Any]
    nanoseconds: float  # A rough price of one value.

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def block(self, which: Indices) -> Reals:
        """K[which, which]"""

    @abstractmethod
    def add_product(
        self, total: Floats, columns: Indices, weights: Floats, rows: Indices | None = None
    ) -> None:
        """total += K[rows, columns] @ weights, for all rows unless some are named."""

    def product(self, columns: Indices, weights: Floats, rows: Indices | None = None) -> Floats:
        """K[rows, columns] @ weights"""
        total = np.zeros(len(self if rows is None else rows))
        self.add_product(total, columns, weights, rows)
        return total


class ComputedGram(Gram):
    """A Gram matrix that holds no values, only the rows that they come from."""

    def __init__(self, operands: Operands, team: Team) -> None:
        self.operands = operands
        self.team = team

    def __len__(self) -> int:
        return len(self.operands)

    @abstractmethod
    def subset(self, which: Indices) -> "ComputedGram":
        """The Gram matrix of some of the rows."""

    @abstractmethod
    def _matrix(self, vectors: Reals, rows: Reals) -> Reals: ...

    def _as_vectors(self, rows: Reals) -> Reals:
        return rows

    def block(self, which: Indices) -> Reals:
        if len(which) <= min(rows_per_task(len(which) * self.nanoseconds), 1024):
            rows = self.operands[which]
            return self._matrix(self._as_vectors(rows), rows)
        block = np.empty((len(which), len(which)), self.dtype)
        self.fill(block, which, which)
        return block

    def fill(self, out: Reals, which: Indices, rows: Indices | None = None) -> None:
        """out[:] = K[which, rows]"""
        for some in spans(len(which), vectors_per_task(self.nanoseconds)):
            self._fill(out[some], self._as_vectors(self.operands[which[some]]), rows)

    def _fill(self, out: Reals, vectors: Reals, rows: Indices | None) -> None:
        def fill_span(span: slice) -> None:
            out[:, span] = self._matrix(vectors, self.operands[_within(rows, span)])

        size = rows_per_task(vectors.shape[0] * self.nanoseconds)
        self.team.map(fill_span, spans(out.shape[1], size))


class KernelGram(ComputedGram):
    """The Gram matrix of any kernel."""

    def __init__(self, evaluator: Evaluator, operands: Operands, team: Team) -> None:
        super().__init__(operands, team)
        self.evaluator = evaluator
        self.dtype, self.nanoseconds = evaluator.dtype, evaluator.nanoseconds

    def subset(self, which: Indices) -> "KernelGram":
        return KernelGram(self.evaluator, self.operands.subset(which), self.team)

    def add_product(
        self, total: Floats, columns: Indices, weights: Floats, rows: Indices | None = None
    ) -> None:
        for some in spans(len(columns), vectors_per_task(self.nanoseconds)):
            vectors = self._as_vectors(self.operands[columns[some]])
            self._add_sums(total, vectors, weights[some], rows)

    def _add_sums(
        self, total: Floats, vectors: Reals, weights: Floats, rows: Indices | None
    ) -> None:
        column = SparseRows.single_column(weights)

        def add_span(span: slice) -> None:
            operands = self.operands[_within(rows, span)]
            self.evaluator.add_sums(vectors, column, operands, total[span].reshape(1, -1))

        size = rows_per_task(max(vectors.shape[0], 16) * self.nanoseconds)
        self.team.map(add_span, spans(len(total), size))

    def _as_vectors(self, rows: Reals) -> Reals:
        return self.evaluator.as_vectors(rows)

    def _matrix(self, vectors: Reals, rows: Reals) -> Reals:
        return self.evaluator.matrix(vectors, rows)


class LinearGram(ComputedGram):
    """F Fᵀ, for the features F = √slope (x − origin), which the operands prepare.

    Products go through the weight vector, with no kernel values.
    """

    def __init__(self, operands: Operands, team: Team, slope: float, origin: Floats | None) -> None:
        super().__init__(operands, team)
        self.slope, self.origin = slope, origin
        self.features, self._width = operands.x.shape[1], row_width(operands.x)
        self.dtype, self.nanoseconds = np.dtype(np.float64), 0.5 + self._width / 20

    def subset(self, which: Indices) -> "LinearGram":
        return LinearGram(self.operands.subset(which), self.team, self.slope, self.origin)

    def pieces(self, count: int) -> list[slice]:
        """Tasks for a pass over `count` rows. Each holds more values than a weight vector."""
        return spans(count, max(max(2**17, 2 * self.features) // self._width, 16))

    def diagonal(self) -> Floats:
        """K[i, i]"""
        pieces = self.pieces(len(self))
        return np.concatenate([squared_norms(self.operands[span]) for span in pieces])

    def normal(self, columns: Indices, weights: Floats) -> Floats:
        """The weight vector, weights @ F[columns]."""

        def part(span: slice) -> Reals:
            return weights[span] @ self.operands[columns[span]]

        return sum(self.team.map(part, self.pieces(len(columns))), np.zeros(self.features))

    def add_product(
        self, total: Floats, columns: Indices, weights: Floats, rows: Indices | None = None
    ) -> None:
        def project(span: slice) -> None:
            total[span] += self.operands[_within(rows, span)] @ normal

        normal = self.normal(columns, weights)
        self.team.map(project, self.pieces(len(total)))

    def _matrix(self, vectors: Reals, rows: Reals) -> Reals:
        return inner_products(vectors, rows)


class DenseGram(Gram):
    """A Gram matrix that is small enough to be held whole."""

    def __init__(self, values: Reals) -> None:
        self.values = values
        self.dtype, self.nanoseconds = values.dtype, 0.3

    def __len__(self) -> int:
        return len(self.values)

    def block(self, which: Indices) -> Reals:
        return self.values[np.ix_(which, which)]

    def add_product(
        self, total: Floats, columns: Indices, weights: Floats, rows: Indices | None = None
    ) -> None:
        if 3 * len(columns) < len(self):
            sums = weights @ self.values.take(columns, axis=0)
        else:  # Copying that many rows would cost more than multiplying the rest by zero.
            sums = self.values @ np.bincount(columns, weights, len(self))
        total += sums if rows is None else sums[rows]


def _within(rows: Indices | None, span: slice) -> Selection:
    return span if rows is None else rows[span]
