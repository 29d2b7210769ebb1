"""An exponential for compiled loops.

numba keeps it inside its callers, and renews those only when their own files change. So after an
edit here, edit `tiles.py` and `smo/pairs_compiled.py` too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload


def exp2(exponent: Any) -> Any:
    """2^exponent for exponent ≤ 0. Unlike the C library's, it vectorises."""
    return 2.0**exponent


@overload(exp2, jit_options={"fastmath": {"contract", "nnan", "nsz"}})
def _for_type(exponent: Any) -> Callable[[Any], Any]:
    real: Any
    whole: Any
    real, whole, degree, floor = (
        (np.float32, np.int32, 6, -60)
        if exponent == types.float32
        else (np.float64, np.int64, 11, -500)
    )
    mantissa_bits, exponent_bias = np.finfo(real).nmant, np.finfo(real).maxexp - 1
    series = np.polynomial.Chebyshev.interpolate(np.exp2, degree, domain=(-0.5, 0.5))
    leading, *others = series.convert(kind=np.polynomial.Polynomial).coef[::-1].astype(real)
    rest = tuple(others)

    def vectorising(exponent: Any) -> Any:
        exponent = max(exponent, real(floor))  # Far smaller values would be slow subnormals.
        nearest = np.rint(exponent)
        fraction = exponent - nearest
        value = leading
        for coefficient in rest:
            value = value * fraction + coefficient
        return value * whole((np.int32(nearest) + exponent_bias) << mantissa_bits).view(real)

    return vectorising
