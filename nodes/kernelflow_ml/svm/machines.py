"""Fitted decision functions that share their support vectors."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Rows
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
        with assemble(resources) as team:
            decider = Decider(self, team, resources.memory_bytes)

            def decide_span(span: slice) -> None:
                values[span] = decider.exact(x[span]).T

            decider.each_span(decide_span, x.shape[0])
        return values
