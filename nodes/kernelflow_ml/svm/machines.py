"""Fitted decision functions that share their support vectors."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Rows, Selection
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.sparse import SparseRows
from kernelflow_ml.svm.decisions import Decider
from kernelflow_ml.team import assemble


@dataclass(frozen=True, eq=False)
class Machines:
    """Machine m decides Σ coefficients[m, v] · K(x, vectors[v]) + biases[m]."""

    kernel: Kernel
    vectors: Rows
    coefficients: SparseRows
    biases: Floats

    def decide(self, x: Rows, resources: Resources = DEFAULT_RESOURCES) -> Floats:
        """The decision values in float64: a row for each row of x, a column for each machine."""
        values = np.empty((x.shape[0], len(self.biases)))

        def write(rows: Selection, decisions: Floats) -> None:
            values[rows] = decisions.T

        with assemble(resources) as team:
            Decider(self, team, resources).exact(x, write)
        return values
