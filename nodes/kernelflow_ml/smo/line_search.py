"""Exact line search along a piecewise linear slope."""

import numpy as np

from kernelflow_ml.arrays import Floats


def crossing(
    offset: float,
    rate: float,
    weights: Floats,
    start: Floats,
    drift: Floats,
    bounds: tuple[Floats, Floats],
) -> float:
    """The t in 0..1 where offset + rate t − weights · clip(start − t drift) rises through zero.

    It is 1 if there is no such t.
    """
    lower, upper = bounds
    first, last = start.clip(lower, upper), (start - drift).clip(lower, upper)
    low, high = 0.0, 1.0
    at_low, at_high = offset - weights @ first, offset + rate - weights @ last
    if at_low >= 0 or at_high <= 0:
        return 1.0
    # Most terms stay clipped all the way, and need not be looked at again.
    live = np.flatnonzero(first != last)
    weights, start, drift, first = weights[live], start[live], drift[live], first[live]
    lower, upper, at_zero = lower[live], upper[live], at_low
    for attempt in range(80):
        # A secant finds the root of a straight piece at once; halving guards against a bend.
        secant = low - at_low * (high - low) / (at_high - at_low)
        t = (low + high) / 2 if attempt % 2 else secant
        value = at_zero + rate * t - weights @ ((start - t * drift).clip(lower, upper) - first)
        if abs(value) <= -1e-4 * at_zero:
            break
        low, at_low, high, at_high = (
            (t, value, high, at_high) if value < 0 else (low, at_low, t, value)
        )
    return float(t)
