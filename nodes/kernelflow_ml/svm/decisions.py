"""Compute decision values for new rows, a span of rows at a time."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from kernelflow_ml.arrays import (
    Floats,
    Indices,
    Rows,
    Selection,
    as_dense,
    as_rows,
    as_sparse,
    row_width,
    spans,
)
from kernelflow_ml.gram.evaluator import require_finite
from kernelflow_ml.gram.source import SMALL, linear_form
from kernelflow_ml.kernels import check_kernel_takes
from kernelflow_ml.resources import Resources
from kernelflow_ml.sparse import SparseRows
from kernelflow_ml.svm.kernel_sums import KernelSums
from kernelflow_ml.svm.planes import planes_of
from kernelflow_ml.team import Team

if TYPE_CHECKING:
    from kernelflow_ml.gram.fused import FusedEvaluator
    from kernelflow_ml.svm.machines import Machines

_NANOSECONDS_PER_SPAN = 1_500_000  # Less is not worth handing to another thread.
_ROWS_PER_SPAN = 512  # At least, if there are that many: matrix products are slow on fewer.
_VALUES_PER_SPAN = 2**19
_BYTES_PER_VALUE = 64  # A span's consumer holds several arrays of its size at once.
_ROWS_WORTH_FLOAT32 = 128  # For fewer, preparing the vectors twice costs more than it saves.


class Decider:
    """Hands out decision values, with a row for each machine and a column for each row of data."""

    def __init__(self, machines: "Machines", team: Team, resources: Resources) -> None:
        check_kernel_takes(machines.kernel, machines.vectors)
        self._machines, self._team, self._resources = machines, team, resources
        self._form = linear_form(machines.kernel) if machines.vectors.shape[0] else None
        self._width = len(machines.biases) + row_width(machines.vectors)
        self._progress_left = 1.0

    def exact(
        self, x: Rows, use: Callable[[Selection, Floats], None], rows: Indices | None = None
    ) -> None:
        """Call `use(which, values)` for spans of x, or of some of its rows, in float64."""
        count, machines = x.shape[0] if rows is None else len(rows), self._machines
        if not count:
            return
        if self._form:
            planes = planes_of(
                machines.vectors, machines.coefficients, machines.biases, *self._form
            )
            decide, parts = planes.decide, self._spans(count, 0)
        else:
            sums = self._sums(self._fused(np.float64))
            decide, parts = sums.decide, self._spans(count, sums.nanoseconds)
            if len(parts) > 1:
                sums.keep_vectors()

        def task(span: slice) -> None:
            which = span if rows is None else rows[span]
            values = decide(self._like_vectors(x[which]))
            require_finite(values)
            use(which, values)

        self._run(task, parts, self._progress_left)

    def rough(self, x: Rows, use: Callable[[slice, Floats, Floats], None]) -> None:
        """Call `use(span, values, errors)` for the spans that float32 serves, which may be none.

        `errors` are bounds on how far the values are from the exact ones.
        """
        machines = self._machines
        if self._form or x.shape[0] < _ROWS_WORTH_FLOAT32 or not (fused := self._fused(np.float32)):
            return
        weights, vectors = self._weights, as_dense(machines.vectors)
        factors = 2.0 * np.bincount(weights.indices, np.abs(weights.data), len(machines.biases))
        typical = fused.rounding(fused.prepare(vectors[:: 1 + len(vectors) // 64])).mean()
        if not typical * factors.max() < 0.5:  # Most rows would be in doubt.
            return
        sums = self._sums(fused)
        sums.keep_vectors()

        def task(span: slice) -> None:
            part = self._like_vectors(x[span])
            prepared = fused.prepare(part)
            rounding = fused.rounding(prepared)
            if rounding.max() < 1e20:  # Else some kernel values may overflow.
                use(span, sums.decide(part, prepared), factors[:, None] * rounding)

        self._run(task, self._spans(x.shape[0], sums.nanoseconds), 0.95)

    @cached_property
    def _weights(self) -> SparseRows:
        return self._machines.coefficients.transposed(self._machines.vectors.shape[0])

    def _sums(self, fused: "FusedEvaluator | None") -> KernelSums:
        own = self._machines
        return KernelSums(own.kernel, own.vectors, self._weights, own.biases, fused, self._team)

    def _fused(self, dtype: type[np.floating[Any]]) -> "FusedEvaluator | None":
        machines, vectors = self._machines, self._machines.vectors
        is_small = len(machines.coefficients.data) <= SMALL
        if is_small or not isinstance(vectors, np.ndarray) or not len(vectors):
            return None
        from kernelflow_ml.gram.fused import fuse

        return fuse(machines.kernel, vectors, dtype)

    def _like_vectors(self, x: Rows) -> Any:
        is_dense = isinstance(self._machines.vectors, np.ndarray)
        return as_dense(as_rows(x)) if is_dense else as_sparse(x)

    def _spans(self, count: int, nanoseconds: float) -> list[slice]:
        """One span, or an even number of like ones, at this price for a row's kernel values."""
        worthwhile = _NANOSECONDS_PER_SPAN / (nanoseconds + 4 * self._width)
        # However many the machines, a few rows share each pass over their coefficients.
        few = min(self._resources.memory_bytes // (_BYTES_PER_VALUE * self._width), 8)
        most = max(_VALUES_PER_SPAN // self._width, few, 1)
        if count <= min(2 * worthwhile, most):
            return [slice(0, count)]
        pairs = math.ceil(count / min(max(worthwhile, _ROWS_PER_SPAN), most) / 2)
        return spans(count, math.ceil(count / pairs / 2))

    def _run(self, task: Callable[[slice], None], parts: list[slice], share: float) -> None:
        def run(span: slice) -> None:
            task(span)
            self._team.advance(share / len(parts))

        each = _BYTES_PER_VALUE * parts[0].stop * self._width
        self._team.map(run, parts, max(self._resources.memory_bytes // each, 1))
        self._progress_left -= share
