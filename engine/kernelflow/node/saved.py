"""A model's state, as its file keeps it. Reading what makes no sense raises `ValueError`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

Floats = NDArray[np.float64]
SavedState = Mapping[str, Any]


def as_saved(value: Any) -> Any:
    """Arrays and models stay as they are, and anything else becomes fit for JSON."""
    if _is_kept_apart(value):
        return value
    return to_jsonable_python(value, fallback=lambda number: number.item())


def saved_fields(owner: Any, state: SavedState, given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a dataclass: those `given`, and the others from the state, by their types."""
    types = get_type_hints(owner, include_extras=True)
    wanted = (one.name for one in fields(owner) if one.init and one.name not in given)
    return {name: saved_value(state, name, types[name]) for name in wanted} | dict(given)


def saved_value(state: SavedState, name: str, kind: Any) -> Any:
    """A value that must be of the type `kind` as it stands, but for JSON's lists and mappings."""
    value = _entry(state, name)
    try:
        if _is_kept_apart(value):
            return _adapter(kind).validate_python(value, strict=True)
        return _adapter(kind).validate_json(json.dumps(value), strict=True)
    except (ValidationError, TypeError, NotImplementedError):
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


def _is_kept_apart(value: Any) -> bool:
    first = value[0] if isinstance(value, tuple) and value else value
    return isinstance(value, np.ndarray) or hasattr(first, "from_state")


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
    config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return TypeAdapter(kind, config=None if is_dataclass(kind) else config)
