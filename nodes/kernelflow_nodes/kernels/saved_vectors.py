"""Vector columns in a model file: each as a sparse matrix, and the names of its dimensions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from kernelflow.extend.provisional import (
    SavedState,
    VectorArray,
    require_consistent,
    saved_integers,
    saved_names,
    saved_numbers,
)
from kernelflow_nodes.packed_texts import packed_names, unpacked_names


def vectors_state(columns: Mapping[str, VectorArray]) -> dict[str, Any]:
    """Nothing if there are none, so that such a file is as release 1 wrote it."""
    state: dict[str, Any] = {"sparse": list(columns)} if columns else {}
    for number, vectors in enumerate(columns.values()):
        own, key = vectors.matrix, f"sparse.{number}"
        state[f"{key}.values"] = own.data
        state[f"{key}.places"] = own.indices.astype(np.int32)
        state[f"{key}.starts"] = own.indptr.astype(np.int64)
        state |= packed_names(f"{key}.dimensions", vectors.dimensions)
    return state


def saved_vectors(state: SavedState, row_count: int) -> dict[str, VectorArray]:
    names = saved_names(state, "sparse") if "sparse" in state else ()
    return {name: _column(state, f"sparse.{n}", row_count) for n, name in enumerate(names)}


def _column(state: SavedState, key: str, row_count: int) -> VectorArray:
    """Compiled code trusts the bounds that are checked here."""
    dimensions = unpacked_names(f"{key}.dimensions", state)
    values = saved_numbers(state, f"{key}.values", None)
    places = saved_integers(state, f"{key}.places", len(values), below=len(dimensions))
    starts = saved_integers(state, f"{key}.starts", row_count + 1)
    in_order = starts[0] == 0 and starts[-1] == len(values) and (np.diff(starts) >= 0).all()
    require_consistent(f"{key}.starts", in_order)
    return VectorArray.of_entries(starts, places, values, dimensions)
