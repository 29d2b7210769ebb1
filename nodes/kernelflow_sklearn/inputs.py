"""Check X, y and the weights, in scikit-learn's words.

Its checks take longer than a small fit. Plain finite numbers, which they would pass, go round them.
"""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from kernelflow_ml.arrays import Floats, Indices, Rows, as_sparse, is_sparse


def checked_numbers(estimator: Any, X: Any, *, reset: bool) -> Rows:
    """X in float64. With `reset` its columns are noted, and else compared with those noted."""
    if (plain := _plain(X, 2, "biuf")) is None:
        options = {"dtype": np.float64, "order": "C", "accept_sparse": "csr"}
        x: Rows = validate_data(estimator, X, reset=reset, **options)
        return as_sparse(x) if is_sparse(x) else x
    has_names = plain is not X or hasattr(estimator, "feature_names_in_")
    if has_names or not (reset or plain.shape[1] == estimator.n_features_in_):
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    elif reset:
        estimator.n_features_in_ = plain.shape[1]
    return np.ascontiguousarray(plain, np.float64)


def checked_target(y: Any, count: int) -> NDArray[Any]:
    """y as a flat array, with a value for each of `count` rows."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if (target := _plain(y, 1, "biufU")) is None:
        target = column_or_1d(y, warn=True)
        assert_all_finite(target, input_name="y")
    if len(target) != count:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {count} and {len(target)}."
        )
    return target


def checked_classes(y: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """The sorted classes of a checked target, and each row's code."""
    is_plain = y.dtype.kind in "biuU" or (y.dtype.kind == "f" and (y == y.round()).all())
    if not is_plain:
        check_classification_targets(y)
    classes = np.unique(y)
    if is_plain and 2 * len(classes) > len(y):  # It warns of that.
        check_classification_targets(y)
    return classes, classes.searchsorted(y)


def checked_weights(sample_weight: Any, count: int) -> Floats:
    """A weight of 0 or more for each of `count` rows."""
    if sample_weight is None:
        return np.ones(count)
    if np.isscalar(sample_weight):
        sample_weight = np.full(count, sample_weight)
    weights: Floats = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (count,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}. Give each of the {count} rows a weight."
        )
    if not (weights > 0).any():
        raise ValueError("Invalid input - all samples have zero or negative weights.")
    if negative := np.count_nonzero(weights < 0):
        warnings.warn(f"Negative weights count as 0: {negative} of {count} rows.", stacklevel=3)
    return np.maximum(weights, 0)


def _plain(values: Any, dimensions: int, kinds: str) -> NDArray[Any] | None:
    """An array, or pandas data of NumPy's own types, if it is of these kinds, finite and filled."""
    if hasattr(values, "iloc"):
        types = values.dtypes.tolist() if values.ndim == 2 else [values.dtype]
        values = values.to_numpy() if all(isinstance(one, np.dtype) for one in types) else None
    if type(values) is not np.ndarray or values.ndim != dimensions or not values.size:
        return None
    kind = values.dtype.kind
    is_finite = kind != "f" or (math.isfinite(values.min()) and math.isfinite(values.max()))
    return values if kind in kinds and is_finite else None
