"""Fitted decision functions that share their support vectors."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources


@dataclass(frozen=True, eq=False)
class SparseRows:
    """A sparse matrix: row m has `data[indptr[m]:indptr[m + 1]]` in the columns `indices[…]`."""

    indptr: Indices
    indices: Indices
    data: Floats

    def row(self, number: int) -> tuple[Indices, Floats]:
        """One row's columns and values."""
        span = slice(self.indptr[number], self.indptr[number + 1])
        return self.indices[span], self.data[span]


@dataclass(frozen=True, eq=False)
class Machines:
    """Machine m decides Σ coefficients[m, v] · K(x, vectors[v]) + biases[m]."""

    kernel: Kernel
    vectors: Floats
    coefficients: SparseRows
    biases: Floats

    def decide(self, x: Floats, resources: Resources = DEFAULT_RESOURCES) -> Floats:
        """The decision values, a row for each row of x and a column for each machine."""
        values = np.empty((len(x), len(self.biases)))
        for start in range(0, len(x), 512):
            resources.progress(start / len(x))
            tile = self.kernel(x[start : start + 512], self.vectors)
            for machine, bias in enumerate(self.biases):
                columns, weights = self.coefficients.row(machine)
                values[start : start + 512, machine] = tile[:, columns] @ weights + bias
        return values
