"""Refuse data and settings that allow no model, before any training."""

import math

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Rows, as_rows, stored_values
from kernelflow_ml.errors import FitError, InfeasibleNu
from kernelflow_ml.svm.classifier import Sides


def checked_rows(x: Rows) -> Rows:
    """x as a float64 matrix of finite numbers."""
    x = as_rows(x)
    if x.ndim != 2 or 0 in x.shape:
        raise FitError("There is nothing to learn from. Supply at least one row and one feature.")
    values = stored_values(x)
    largest = max(values.max(initial=0), -values.min(initial=0))
    if not math.isfinite(largest):
        raise FitError("Some features are missing or infinite. Remove or replace those values.")
    if largest > 1e100:
        raise FitError("Some features are beyond ±1e100, too large to square. Normalize them.")
    return x


def checked_weights(weights: Floats | None, count: int) -> Floats:
    """A weight for each row: 1 unless given."""
    if weights is None:
        return np.ones(count)
    weights = np.asarray(weights, dtype=np.float64)
    if weights.shape != (count,) or not np.isfinite(weights).all() or (weights < 0).any():
        raise FitError("Some weights are negative or missing. Give each row a weight of 0 or more.")
    if not weights.any():
        raise FitError("Every row has the weight 0. Give some rows a weight above 0.")
    return weights


def checked_targets(y: Floats, count: int, epsilon: float) -> Floats:
    """A finite number for each row, to be met within a tube of this width."""
    if not 0 <= epsilon < math.inf:
        raise FitError(f"epsilon is {epsilon:g}. Use a number of 0 or more.")
    y = np.asarray(y, dtype=np.float64)
    if y.shape != (count,) or not np.isfinite(y).all():
        raise FitError("Some targets are missing or infinite. Remove those rows.")
    return y


def check_settings(tolerance: float, penalty: float = 1.0, nu: float | None = None) -> None:
    """Refuse settings outside their ranges."""
    if not 0 < tolerance < math.inf:
        raise FitError(f"The tolerance is {tolerance:g}. Use a number above 0, such as 0.001.")
    if not penalty > 0:
        raise FitError(f"The overlap penalty is {penalty:g}. Use a number above 0.")
    if 1e50 < penalty < math.inf:
        raise FitError(f"The overlap penalty is {penalty:g}, too large to compute with. Lower it.")
    if nu is not None and not 0 < nu <= 1:
        raise FitError(f"nu is {nu:g}. Use a number above 0 and at most 1.")


def class_weights(codes: Indices, weights: Floats) -> Floats:
    """The total weight of each class."""
    totals = np.bincount(codes, weights).astype(np.float64)
    if len(totals) < 2:
        raise FitError("All rows have the same class. Supply rows of at least two classes.")
    if not totals.all():
        raise FitError(
            "One class has no row with a weight above 0. Give it some weight, or remove its rows."
        )
    return totals


def check_nu(nu: float, totals: Floats, sides: list[Sides]) -> None:
    """Each side of a machine must supply half of ν n, and a row supplies at most its weight."""

    def bound(classes: Sides) -> float:
        positive = totals[classes[0]]
        negative = totals.sum() - positive if classes[1] is None else totals[classes[1]]
        return float(2 * min(positive, negative) / (positive + negative))

    tightest = min(sides, key=bound)
    if nu > bound(tightest) * (1 + 1e-12):
        raise InfeasibleNu(tightest, bound(tightest))
