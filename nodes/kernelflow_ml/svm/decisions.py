"""Compute decision values for new rows, a span of rows at a time."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kernelflow_ml.arrays import Floats, Reals, spans
from kernelflow_ml.gram.evaluator import Evaluator, PlainEvaluator, require_finite
from kernelflow_ml.gram.matrices import rows_per_task, vectors_per_task
from kernelflow_ml.gram.operands import Operands
from kernelflow_ml.gram.source import SMALL, linear_form
from kernelflow_ml.team import Team

if TYPE_CHECKING:
    from kernelflow_ml.gram.fused import FusedEvaluator
    from kernelflow_ml.svm.machines import Machines

_COPIES_OF_A_SPAN = 8  # How many arrays of a span's size its consumer may hold at once.


class Decider:
    """Decision values, with a row for each machine and a column for each row of data."""

    def __init__(self, machines: "Machines", team: Team, memory_bytes: int) -> None:
        self._machines, self._team, self._memory_bytes = machines, team, memory_bytes
        self._features = machines.vectors.shape[1]
        form = linear_form(machines.kernel)
        self._planes = _Planes(machines, *form) if form and len(machines.vectors) else None
        self._weights = machines.coefficients.transposed(len(machines.vectors))
        self._single: FusedEvaluator | None = None
        if self._planes is None and len(machines.coefficients.data) > SMALL:
            from kernelflow_ml.gram.fused import fuse

            self._single = fuse(machines.kernel, machines.vectors, np.float32)

    def each_span(self, task: Callable[[slice], None], count: int) -> None:
        """Run a task on spans that cover `count` rows, in parallel and within the budget."""
        machines = self._machines
        width = len(machines.biases) + self._features
        values = 0 if self._planes else len(machines.vectors) + len(machines.coefficients.data) / 4
        size = rows_per_task((values * (1 + self._features / 32) + 4 * width) / 2)
        size = min(size, max(2**20 // width, 1))
        at_once = max(self._memory_bytes // (8 * _COPIES_OF_A_SPAN * size * width), 1)

        def run(span: slice) -> None:
            task(span)
            self._team.advance((span.stop - span.start) / count)

        self._team.map(run, spans(count, size), at_once)

    def exact(self, x: Floats) -> Floats:
        """Decision values in float64."""
        x = np.ascontiguousarray(x, dtype=np.float64)
        if self._planes:
            values = self._planes.decide(x)
        else:
            evaluator, vectors = self._exact
            values = self._sums(evaluator, vectors, evaluator.prepare(x))
        require_finite(values)
        return values

    def rough(self, x: Floats) -> tuple[Floats, Floats] | None:
        """Decision values from float32 kernel values, and a bound on the error of each."""
        if self._single is None or self._rough_vectors is None:
            return None
        rows = self._single.prepare(np.ascontiguousarray(x, dtype=np.float64))
        rounding = self._single.rounding(rows)
        if not rounding.max() < 1e20:
            return None
        errors = np.outer(self._masses, rounding).astype(np.float64, copy=False)
        return self._sums(self._single, self._rough_vectors, rows), errors

    def _sums(self, evaluator: Evaluator, vectors: Reals, rows: Reals) -> Floats:
        sums = np.repeat(self._machines.biases.astype(float)[:, None], len(rows), axis=1)
        for some in spans(len(vectors), vectors_per_task(evaluator.nanoseconds)):
            self._team.checkpoint()
            evaluator.add_sums(vectors[some], self._weights.rows(some), rows, sums)
        return sums

    @cached_property
    def _masses(self) -> Floats:
        weights = self._weights
        masses = np.bincount(weights.indices, np.abs(weights.data), len(self._machines.biases))
        return 2 * masses.astype(np.float64)

    @cached_property
    def _rough_vectors(self) -> Reals | None:
        assert self._single
        prepared = self._prepared(self._single)
        if not np.median(self._single.rounding(prepared)) * self._masses.max() < 0.5:
            return None  # Most rows would be in doubt.
        return self._single.as_vectors(prepared)

    @cached_property
    def _exact(self) -> tuple[Evaluator, Reals]:
        machines = self._machines
        if self._single:
            from kernelflow_ml.gram.fused import fuse

            double = fuse(machines.kernel, machines.vectors, np.float64)
            assert double
            prepared = self._prepared(double)
            if double.is_accurate(double.rounding(prepared).max()):
                return double, double.as_vectors(prepared)
        return PlainEvaluator(machines.kernel, self._features), machines.vectors

    def _prepared(self, evaluator: Evaluator) -> Reals:
        vectors = self._machines.vectors
        return Operands(vectors, np.arange(len(vectors)), evaluator.prepare).store(self._team)[:]


class _Planes:
    """Linear machines, collapsed to their weight vectors and measured from the vectors' centre."""

    def __init__(self, machines: "Machines", slope: float, offset: float) -> None:
        self._centre = machines.vectors.mean(axis=0)
        self._normals = np.zeros((len(machines.biases), len(self._centre)))
        self._at_centre = machines.biases.astype(float)
        for machine, normal in enumerate(self._normals):
            columns, weights = machines.coefficients.row(machine)
            for some in spans(len(columns), 4096):
                # Not by BLAS: a huge offset magnifies the last bits, which must match the bias's.
                centred = machines.vectors[columns[some]] - self._centre
                normal += slope * (weights[some, None] * centred).sum(axis=0)
            # Most machines' coefficients sum to zero but for rounding, which must not be magnified.
            total = weights.sum()
            if abs(total) > 1e-9 * np.abs(weights).sum():
                normal += slope * total * self._centre
                self._at_centre[machine] += offset * total
        self._at_centre += (self._normals * self._centre).sum(axis=1)

    def decide(self, x: Floats) -> Floats:
        values: Floats = self._normals @ (x - self._centre).T + self._at_centre[:, None]
        return values
