"""Names for the array types that the mathematics passes around, and ways to go through rows."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Reals: TypeAlias = NDArray[Any]  # float32 or float64, chosen at run time
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Selection: TypeAlias = Indices | slice

# Rows of data: an array, or a sparse matrix of float64. Only sparse rows load scipy.sparse.
if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Sparse: TypeAlias = csr_array[np.float64, tuple[int, int]]
    Rows: TypeAlias = Floats | Sparse
else:
    Sparse = Rows = Any

VALUES_IN_CACHE = 2**16  # Temporary arrays of this size stay in the processor's cache.
TIE = 1e-11  # Distances that differ by a smaller share of their size count as equal.


def first_least(values: Floats) -> Indices:
    """Like `argmin` along the last axis, where values that only rounding tells apart are equal."""
    least = values.min(axis=-1, keepdims=True)
    places: Indices = (values <= least + TIE * np.abs(least)).argmax(axis=-1)
    return places


def is_sparse(x: object) -> bool:
    """Whether x is one of SciPy's sparse matrices."""
    return hasattr(x, "nnz")


def as_rows(x: Any) -> Rows:
    """x in float64, row after row. If it is sparse, a row's columns ascend and none repeats."""
    return as_sparse(x) if is_sparse(x) else np.ascontiguousarray(x, dtype=np.float64)


def as_sparse(x: Any) -> Sparse:
    """x as sparse rows. It is copied only if it has to change."""
    from scipy.sparse import csr_array

    rows: Sparse = x if type(x) is csr_array and x.dtype == float else csr_array(x, dtype=float)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def as_dense(x: Rows) -> Floats:
    """x with all its zeros: for a few rows, or narrow ones."""
    return x if isinstance(x, np.ndarray) else x.toarray()


def stored_values(x: Rows) -> Floats:
    """The values that x holds, which include all but zeros."""
    return x if isinstance(x, np.ndarray) else x.data


def row_width(x: Rows) -> int:
    """How many values a row holds, on average and at least 1."""
    return max(x.shape[1] if isinstance(x, np.ndarray) else x.nnz // max(x.shape[0], 1), 1)


def take_rows(x: Rows, which: Indices) -> Rows:
    """x[which], by the quickest way."""
    return x.take(which, axis=0) if isinstance(x, np.ndarray) else x[which]


def without_empty_columns(*parts: Sparse) -> tuple[Sparse, ...]:
    """The same rows, less the columns that none of them uses if those far outnumber the values.

    A product takes time and memory for every column, and of hashed features most are empty.
    """
    if parts[0].shape[1] <= 16 * sum(part.nnz for part in parts):
        return parts
    used, columns = np.unique(np.concatenate([part.indices for part in parts]), return_inverse=True)
    pieces = np.split(columns, np.cumsum([part.nnz for part in parts[:-1]], dtype=int))
    return tuple(
        type(part)((part.data, piece, part.indptr), shape=(part.shape[0], max(len(used), 1)))
        for part, piece in zip(parts, pieces, strict=True)
    )


def row_ranks(x: Rows) -> Indices:
    """Each row's place among the distinct rows, sorted by the first column, then the second, …"""
    if not isinstance(x, np.ndarray):
        return np.unique(np.array(_sort_keys(as_sparse(x)), object), return_inverse=True)[1]
    order = np.lexsort(x.T[::-1])
    ranks = np.empty(len(x), np.intp)
    ranks[order] = np.cumsum(np.append(False, (x[order[1:]] != x[order[:-1]]).any(axis=1)))
    return ranks


def _sort_keys(x: Sparse) -> list[bytes]:
    """For each row, bytes that sort as the dense row would."""
    keys = []
    for span in spans(x.shape[0], 4096):
        part = x[span].copy()
        part.eliminate_zeros()
        # The earlier a row's next value comes, the more its sign counts.
        leads = np.copysign(x.shape[1] - part.indices.astype(float), part.data)
        bits = np.column_stack([leads, part.data]).view(np.int64)
        text = (bits ^ (bits >> 63 | np.int64(-(2**63)))).astype(">i8").tobytes()
        # A row ends in zeros, which lie between negative and positive values.
        keys += [text[16 * a : 16 * b] + b"\x80" for a, b in pairwise(part.indptr.tolist())]
    return keys


def aligned_rows(count: int, width: int, dtype: Any) -> Reals:
    """Empty rows, at least this wide, that start on cache lines: vector loads are quickest so."""
    size = np.dtype(dtype).itemsize
    width += -width % (64 // size)
    room = np.empty(count * width + 64 // size, dtype)
    first = -room.ctypes.data % 64 // size
    return room[first : first + count * width].reshape(count, width)


def spans(count: int, size: int) -> list[slice]:
    """Cut range(count) into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
