"""The dynamic program of the gap-weighted subsequence kernel."""

import numpy as np
from numpy.typing import NDArray

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.compiling import compiled, helper


@helper
def _common(
    left: NDArray[np.uint32], right: NDArray[np.uint32], length: int, decay: float
) -> float:
    """Σ decay^(letters skipped), over all pairs of equal subsequences of this length."""
    if length > min(len(left), len(right)):
        return 0.0
    # weights[p, j]: of the matches of p letters in what has been read of `left`, and right[:j].
    weights = np.zeros((length, len(right) + 1))
    weights[0] = 1.0
    total = 0.0
    for letter in left:
        for j in range(len(right)):
            total += weights[length - 1, j] * (right[j] == letter)
        for p in range(length - 1, 0, -1):
            ending_here = 0.0
            for j in range(len(right)):
                ending_here = decay * ending_here + weights[p - 1, j] * (right[j] == letter)
                weights[p, j + 1] = decay * weights[p, j + 1] + ending_here
    return total


@compiled
def fill_subsequences(
    letters: NDArray[np.uint32],
    starts: Indices,
    text: int,
    first: int,
    length: int,
    decay: float,
    out: Floats,
) -> None:
    """out[i] compares text number `text` with number `first` + i."""
    left = letters[starts[text] : starts[text + 1]]
    for i in range(len(out)):
        out[i] = _common(left, letters[starts[first + i] : starts[first + i + 1]], length, decay)
