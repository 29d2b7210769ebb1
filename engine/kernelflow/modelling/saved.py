"""Taking values from a model file's state. Whatever makes no sense raises `ValueError`."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, TypeAdapter, ValidationError

Floats = NDArray[np.float64]
SavedState = Mapping[str, Any]


def saved_value(state: SavedState, name: str, kind: Any) -> Any:
    """A value from the JSON, which must be of the type `kind` as it stands."""
    try:
        return _adapter(kind).validate_python(_entry(state, name), strict=True)
    except ValidationError:
        raise ValueError(f"'{name}' makes no sense") from None


def saved_names(state: SavedState, name: str) -> tuple[str, ...]:
    names = tuple(saved_value(state, name, Sequence[str]))
    require_consistent(name, len(set(names)) == len(names))
    return names


def saved_numbers(state: SavedState, name: str, *shape: int | None, gaps: bool = False) -> Floats:
    """Finite numbers, with NaN too if there may be `gaps`. None in the shape is any length."""
    numbers = np.ascontiguousarray(_array(state, name, "fiu", shape), np.float64)
    require_consistent(name, (np.isfinite(numbers) | (gaps & np.isnan(numbers))).all())
    return numbers


def saved_integers(
    state: SavedState, name: str, count: int | None, below: int | None = None
) -> NDArray[np.int64]:
    """With `below`, they are positions from 0 in something of that length."""
    integers = _array(state, name, "iu", (count,)).astype(np.int64)
    require_consistent(name, below is None or ((integers >= 0) & (integers < below)).all())
    return integers


def require_consistent(name: str, fits: object) -> None:
    if not fits:
        raise ValueError(f"'{name}' and the rest do not fit together")


def _entry(state: SavedState, name: str) -> Any:
    if name not in state:
        raise ValueError(f"it lacks '{name}'")
    return state[name]


def _array(state: SavedState, name: str, kinds: str, shape: Sequence[int | None]) -> NDArray[Any]:
    array: NDArray[Any] = _entry(state, name)
    require_consistent(
        name,
        isinstance(array, np.ndarray)
        and array.dtype.kind in kinds
        and array.ndim == len(shape)
        and all(size in (None, own) for size, own in zip(shape, array.shape, strict=True)),
    )
    return array


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))
