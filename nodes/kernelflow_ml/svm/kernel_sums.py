"""Decision values as sums over the support vectors, each kernel value being computed once."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kernelflow_ml.arrays import Floats, Reals, Rows, spans
from kernelflow_ml.gram.evaluator import PlainEvaluator
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.sparse import SparseRows
from kernelflow_ml.team import Team

if TYPE_CHECKING:
    from kernelflow_ml.gram.fused import FusedEvaluator

# What a piece of the vectors costs for one row: long enough for threads to seldom meet in Python.
_NANOSECONDS_PER_PIECE = 8000
_SMALLEST_PIECE = 256


class KernelSums:
    """Goes through the vectors in pieces, by the `fused` evaluator wherever that is accurate.

    `weights` are the machines' coefficients, with a row for each vector.
    """

    def __init__(
        self,
        kernel: Kernel,
        vectors: Rows,
        weights: SparseRows,
        biases: Floats,
        fused: "FusedEvaluator | None",
        team: Team,
    ) -> None:
        self._vectors: Any = vectors
        self._biases, self._fused, self._team = biases.astype(float), fused, team
        self._plain = PlainEvaluator(kernel, vectors)
        count, each = self._vectors.shape[0], (fused or self._plain).nanoseconds
        self.nanoseconds = count * each + len(weights.data) / 4  # For one row.
        size = _SMALLEST_PIECE * (1 + int(_NANOSECONDS_PER_PIECE / _SMALLEST_PIECE / each))
        self._pieces = spans(count, size)
        self._weights = [weights.rows(piece) for piece in self._pieces]
        self._kept: list[Reals | None] = []

    def keep_vectors(self) -> None:
        """Prepare them once, for many calls. It changes the speed, never a value."""
        if self._fused:
            self._kept = self._team.map(self._prepare, self._pieces)

    def decide(self, x: Rows, prepared: Reals | None = None) -> Floats:
        """A row for each machine, a column for each row of x, which may have been `prepared`."""
        rows: Any = x
        if self._fused and prepared is None:
            prepared = self._fused.prepare(rows)
        sums = np.repeat(self._biases[:, None], x.shape[0], axis=1)
        for piece, weights, vectors in zip(
            self._pieces, self._weights, self._kept or map(self._prepare, self._pieces), strict=True
        ):
            self._team.checkpoint()
            if self._fused and vectors is not None and prepared is not None:
                self._fused.add_sums(vectors, weights, prepared, sums)
            else:
                self._plain.add_sums(self._vectors[piece], weights, rows, sums)
        return sums

    def _prepare(self, piece: slice) -> Reals | None:
        if not self._fused:
            return None
        rows = self._fused.prepare(self._vectors[piece])
        # Whoever asks for float32 bounds its errors.
        if rows.itemsize == 8 and not self._fused.is_accurate(self._fused.rounding(rows).max()):
            return None
        return self._fused.make_vectors(rows)
