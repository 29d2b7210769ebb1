"""Keep the kernel values of the rows that the solver keeps coming back to."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Reals
from kernelflow_ml.gram import tiles
from kernelflow_ml.gram.matrices import LARGEST_CACHED, ComputedGram, Gram

_WORTH_CACHING = 2.0  # Nanoseconds per value; below this, memory is no faster than computing.


def is_worth_caching(gram: ComputedGram) -> bool:
    """Whether a `CachedGram` would make the solver faster."""
    return len(gram) <= LARGEST_CACHED and gram.nanoseconds >= _WORTH_CACHING


class CachedGram(Gram):
    """Stores K[i, :] once row i has been used in a product. When full, it starts afresh."""

    def __init__(self, source: ComputedGram, memory_bytes: int) -> None:
        self._source = source
        self.dtype, self.nanoseconds = source.dtype, source.nanoseconds
        capacity = min(len(source), memory_bytes // (len(source) * self.dtype.itemsize))
        self._lines = np.empty((capacity, len(source)), self.dtype)
        self._line_of = np.full(len(source), -1)
        self._used = 0

    def __len__(self) -> int:
        return len(self._source)

    def block(self, which: Indices) -> Reals:
        lines = self._line_of[which]
        missing = which[lines < 0]
        if len(missing) == len(which):
            return self._source.block(which)
        block = np.empty((len(which), len(which)), self.dtype)
        tiles.gather_block(self._lines, lines, which, self._source.block(missing), block)
        return block

    def add_product(
        self, total: Floats, columns: Indices, weights: Floats, rows: Indices | None = None
    ) -> None:
        if rows is None and len(columns) <= len(self._lines):
            self._load(columns)
            tiles.add_lines(self._lines, self._line_of[columns], weights, total)
        else:
            self._source.add_product(total, columns, weights, rows)

    def _load(self, columns: Indices) -> None:
        missing = columns[self._line_of[columns] < 0]
        if self._used + len(missing) > len(self._lines):
            self._line_of[:], self._used, missing = -1, 0, columns
        end = self._used + len(missing)
        self._source.fill(self._lines[self._used : end], missing)
        self._line_of[missing] = np.arange(self._used, end)
        self._used = end
