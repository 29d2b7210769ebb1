"""numba without fast mathematics: trees test for NaN, and rounding decides KNIME's ties."""

from kernelflow_ml import compiling
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.compiling import Function


def compiled(function: Function) -> Function:
    return compiling.compiled(function, fastmath=False)


def helper(function: Function) -> Function:
    return compiling.helper(function, fastmath=False)


# After a change here, delete numba's cache: it notices changes in the callers' files alone.
@helper
def sort_by(places: Indices, count: int, keys: Floats) -> None:
    """Sort the first `count` places by their keys. Shell's sort compiles sooner than NumPy's."""
    step = count
    while step > 1:
        step = step // 3 + 1 if step > 2 else 1
        for start in range(step, count):
            place, at = places[start], start
            while at >= step and keys[places[at - step]] > keys[place]:
                places[at], at = places[at - step], at - step
            places[at] = place
