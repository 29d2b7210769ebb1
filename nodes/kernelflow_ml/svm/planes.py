"""Linear machines, collapsed to their weight vectors."""

import numpy as np

from kernelflow_ml.arrays import Floats, spans
from kernelflow_ml.sparse import SparseRows


class Planes:
    """Decision values for the kernel slope x·z + offset, measured from the vectors' centre."""

    def __init__(
        self, vectors: Floats, coefficients: SparseRows, biases: Floats, slope: float, offset: float
    ) -> None:
        self._centre = vectors.mean(axis=0)
        self._normals = np.zeros((len(biases), len(self._centre)))
        self._at_centre = biases.astype(float)
        for machine, normal in enumerate(self._normals):
            columns, weights = coefficients.row(machine)
            for some in spans(len(columns), 4096):
                # Not by BLAS: a huge offset magnifies the last bits, so every computer must get
                # those that the bias was fitted to.
                centred = vectors[columns[some]] - self._centre
                normal += slope * (weights[some, None] * centred).sum(axis=0)
            # Most machines' coefficients sum to zero but for rounding, which must not be magnified.
            total = weights.sum()
            if abs(total) > 1e-9 * np.abs(weights).sum():
                normal += slope * total * self._centre
                self._at_centre[machine] += offset * total
        self._at_centre += (self._normals * self._centre).sum(axis=1)

    def decide(self, x: Floats) -> Floats:
        """A row for each machine, a column for each row of x."""
        values: Floats = self._normals @ (x - self._centre).T + self._at_centre[:, None]
        return values
