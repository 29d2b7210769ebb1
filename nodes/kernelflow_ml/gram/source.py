"""Choose how a fit gets its kernel values. The choice depends on the problem alone."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Reals, Rows, spans, without_empty_columns
from kernelflow_ml.errors import FitError
from kernelflow_ml.gram.evaluator import PlainEvaluator
from kernelflow_ml.gram.matrices import ComputedGram, KernelGram, LinearGram
from kernelflow_ml.gram.operands import Operands
from kernelflow_ml.kernels import Kernel, Linear, Polynomial, check_kernel_takes
from kernelflow_ml.team import Team

# Up to this many variables, or coefficients in a model, NumPy is done before numba has loaded.
SMALL = 600


def linear_form(kernel: Kernel) -> tuple[float, float] | None:
    """The slope and offset of a kernel that is slope x·z + offset."""
    if type(kernel) is Linear:
        return 1.0, 0.0
    if type(kernel) is Polynomial and kernel.power == 1 and kernel.gamma > 0:
        return kernel.gamma, kernel.bias
    return None


class GramSource:
    """The Gram matrix of all training rows, shared by all the machines of a fit.

    `exact` works in float64. `rough` works in float32, if the kernel has such a path, and
    `rounding` says for each row how wrong its values may then be.

    If coefficients are `balanced` (they sum to zero), a linear kernel centres dense rows on
    `origin`. That changes the bias alone, and keeps columns with a huge offset accurate.
    """

    def __init__(
        self, kernel: Kernel, x: Rows, team: Team, *, small: bool, balanced: bool, store: bool
    ) -> None:
        check_kernel_takes(kernel, x)
        if not isinstance(x, np.ndarray):
            (x,) = without_empty_columns(x)
        self.kernel, self.small = kernel, small
        self._x, self._team, self._store = x, team, store
        self.origin: Floats | None = None
        self.rough: KernelGram | None = None
        self.rounding = np.zeros(x.shape[0])
        self.exact: ComputedGram
        form = linear_form(kernel)
        if form and (balanced or form[1] == 0):
            self.origin = x.mean(axis=0) if balanced and isinstance(x, np.ndarray) else None
            self.exact = linear = self._linear(form[0])
            self.diagonal = linear.diagonal()
        else:
            parts: list[Any] = spans(x.shape[0], 4096)
            self.diagonal = np.concatenate(team.map(lambda span: kernel.diagonal(x[span]), parts))
            plain = PlainEvaluator(kernel, x)
            self.exact = KernelGram(plain, self._operands(plain.prepare, store=False), team)
            if not small and isinstance(x, np.ndarray):
                self._fuse(x)
        if not np.abs(self.diagonal).max() < 1e120:
            raise FitError(
                "The kernel's values are too large to compute with, or undefined. "
                "Normalize the columns, or change the kernel's settings."
            )

    def for_rows(self, rows: Indices, *, rough: bool) -> ComputedGram:
        """The Gram matrix of one machine's rows, ready for heavy use."""
        if rough and self.rough:
            return self.rough.subset(rows)
        gram = self.exact.subset(rows)
        if self._store:
            gram.operands = gram.operands.store(self._team)
        return gram

    def _operands(self, prepare: Callable[[Floats], Reals], *, store: bool) -> Operands:
        operands = Operands(self._x, np.arange(self._x.shape[0]), prepare)
        return operands.store(self._team) if store else operands

    def _linear(self, slope: float) -> LinearGram:
        def prepare(x: Floats) -> Floats:
            centred = x if self.origin is None else x - self.origin
            return centred if slope == 1 else centred * math.sqrt(slope)

        return LinearGram(self._operands(prepare, store=False), self._team, slope, self.origin)

    def _fuse(self, x: Floats) -> None:
        from kernelflow_ml.gram.fused import fuse

        single = fuse(self.kernel, x, np.float32)
        double = fuse(self.kernel, x, np.float64)
        if single is None or double is None:
            return
        operands = self._operands(single.prepare, store=self._store)
        self.rounding = np.concatenate([single.rounding(operands[s]) for s in operands.pieces()])
        worst = self.rounding.max()
        if worst < 0.01:
            self.rough = KernelGram(single, operands, self._team)
        if double.is_accurate(worst * 2.0**-29):  # float64 has 29 bits more.
            self.exact = KernelGram(double, self._operands(double.prepare, store=False), self._team)
