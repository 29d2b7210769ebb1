"""Rows by their `Table.origins`, which is how plots and tables share a selection."""

import numpy as np
from numpy.typing import NDArray

Origins = NDArray[np.int64]
NO_ROWS: Origins = np.empty(0, np.int64)
