"""Compute decision values for new rows, a span of rows at a time."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelflow_ml.arrays import Floats, Reals, Rows, as_dense, as_rows, as_sparse, row_width, spans
from kernelflow_ml.gram.evaluator import Evaluator, PlainEvaluator, require_finite
from kernelflow_ml.gram.matrices import rows_per_task, vectors_per_task
from kernelflow_ml.gram.operands import Operands
from kernelflow_ml.gram.source import SMALL, linear_form
from kernelflow_ml.kernels import check_kernel_takes
from kernelflow_ml.svm.planes import Planes, SparsePlanes
from kernelflow_ml.team import Team

if TYPE_CHECKING:
    from kernelflow_ml.gram.fused import FusedEvaluator
    from kernelflow_ml.svm.machines import Machines

_VALUES_PER_SPAN = 2**19
_BYTES_PER_VALUE = 64  # A span's consumer holds several arrays of its size at once.


class Decider:
    """Decision values, with a row for each machine and a column for each row of data."""

    def __init__(
        self, machines: "Machines", team: Team, memory_bytes: int, *, rough: bool = False
    ) -> None:
        self._machines, self._team, self._memory_bytes = machines, team, memory_bytes
        self._planes: Planes | SparsePlanes | None = None
        self._single: tuple[FusedEvaluator, Reals] | None = None
        self._double: tuple[Evaluator, Reals] | None = None  # Made when it is first needed.
        self._lock = threading.Lock()
        vectors: Any = machines.vectors
        check_kernel_takes(machines.kernel, vectors)
        if (form := linear_form(machines.kernel)) and vectors.shape[0]:
            kind = Planes if isinstance(vectors, np.ndarray) else SparsePlanes
            self._planes = kind(vectors, machines.coefficients, machines.biases, *form)
            return
        self._weights = weights = machines.coefficients.transposed(vectors.shape[0])
        masses = np.bincount(weights.indices, np.abs(weights.data), len(machines.biases))
        self._error_factors = 2.0 * masses[:, None]
        if rough and (fused := self._fused(np.float32)):
            evaluator, vectors, rounding = fused
            if rounding.mean() * self._error_factors.max() < 0.5:  # Else most rows are in doubt.
                self._single = evaluator, vectors

    @property
    def has_rough(self) -> bool:
        """Whether `rough` is worth trying."""
        return self._single is not None

    def each_span(self, task: Callable[[slice], None], count: int, share: float = 1.0) -> None:
        """Run a task in parallel on spans that cover `count` rows, as a share of the progress."""
        vectors, features = self._machines.vectors.shape[0], row_width(self._machines.vectors)
        width = len(self._machines.biases) + features
        nanoseconds = 4 * width + (0 if self._planes else vectors * (1 + features / 32))
        size = min(rows_per_task(nanoseconds / 4), max(_VALUES_PER_SPAN // width, 1))
        if count < 2 * size and count * nanoseconds > 500_000:
            size = (count + 1) // 2  # Few rows, but enough work to share.

        def run(span: slice) -> None:
            task(span)
            self._team.advance(share * (span.stop - span.start) / count)

        at_once = max(self._memory_bytes // (_BYTES_PER_VALUE * size * width), 1)
        self._team.map(run, spans(count, size), at_once)

    def exact(self, x: Rows) -> Floats:
        """Decision values in float64."""
        x = self._like_vectors(x)
        if self._planes:
            values = self._planes.decide(x)
        else:
            with self._lock:
                evaluator, vectors = self._double = self._double or self._choose_double()
            values = self._sums(evaluator, vectors, evaluator.prepare(x))
        require_finite(values)
        return values

    def rough(self, x: Rows) -> tuple[Floats, Floats] | None:
        """Decision values from float32 kernel values with a bound on each error, if they serve."""
        if self._single is None:
            return None
        evaluator, vectors = self._single
        rows = evaluator.prepare(self._like_vectors(x))
        rounding = evaluator.rounding(rows)
        if not rounding.max() < 1e20:  # Some kernel values may overflow.
            return None
        errors: Reals = self._error_factors * rounding
        return self._sums(evaluator, vectors, rows), errors

    def _like_vectors(self, x: Rows) -> Any:
        if isinstance(self._machines.vectors, np.ndarray):
            return as_dense(as_rows(x))
        return as_sparse(x)

    def _sums(self, evaluator: Evaluator, vectors: Reals, rows: Reals) -> Floats:
        sums = np.repeat(self._machines.biases.astype(float)[:, None], rows.shape[0], axis=1)
        for some in spans(vectors.shape[0], vectors_per_task(evaluator.nanoseconds)):
            self._team.checkpoint()
            evaluator.add_sums(vectors[some], self._weights.rows(some), rows, sums)
        return sums

    def _choose_double(self) -> tuple[Evaluator, Reals]:
        if fused := self._fused(np.float64):
            evaluator, vectors, rounding = fused
            if evaluator.is_accurate(rounding.max()):
                return evaluator, vectors
        plain: Any = self._machines.vectors
        return PlainEvaluator(self._machines.kernel, plain), plain

    def _fused(
        self, dtype: type[np.floating[Any]]
    ) -> "tuple[FusedEvaluator, Reals, Floats] | None":
        """A fused evaluator with the vectors prepared for it and their rounding, if worthwhile."""
        machines = self._machines
        if len(machines.coefficients.data) <= SMALL or not isinstance(machines.vectors, np.ndarray):
            return None
        from kernelflow_ml.gram.fused import fuse

        if evaluator := fuse(machines.kernel, machines.vectors, dtype):
            operands = Operands(
                machines.vectors, np.arange(len(machines.vectors)), evaluator.prepare
            )
            rows = operands.store(self._team)[:]
            return evaluator, evaluator.as_vectors(rows), evaluator.rounding(rows)
        return None
