"""The cells of a `vector` column: the rows of one sparse matrix, whose dimensions have names.

Dimensions are always matched by name, and one that a vector lacks is 0.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray, ExtensionDtype, register_extension_dtype, take

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ENTRIES_SHOWN, _LONGEST_NAME = 3, 20


@dataclass(frozen=True, repr=False)
class Vector:
    """One cell: the name and the value of each dimension that is not 0."""

    entries: frozenset[tuple[str, float]]

    def to_dict(self) -> dict[str, float]:
        """With the largest values first."""
        return dict(sorted(self.entries, key=lambda entry: (-abs(entry[1]), entry[0])))

    def shown(self, count: int) -> str:
        """Its largest entries: "{free: 0.52, prize: 0.41, +12 more}"."""
        parts = [
            f"{_as_shown(name)}: {value:.3g}" for name, value in [*self.to_dict().items()][:count]
        ]
        if (more := len(self.entries) - count) > 0:
            parts.append(f"+{more:,} more")
        return "{" + ", ".join(parts) + "}"

    def __repr__(self) -> str:
        return self.shown(_ENTRIES_SHOWN)


def _as_shown(name: str) -> str:
    name = name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…"
    return name if name == name.strip() and name.isprintable() else repr(name)


@register_extension_dtype
class VectorDtype(ExtensionDtype):
    name, type, na_value = "vector", Vector, np.nan

    @classmethod
    def construct_array_type(cls) -> Any:
        return VectorArray

    def __from_arrow__(self, column: Any) -> "VectorArray":
        """Raises `ValueError` if the column, which may come from any file, makes no sense."""
        lists = column.cast(column.type.storage_type)
        lists = lists.combine_chunks() if isinstance(lists, pa.ChunkedArray) else lists
        places, values = (np.asarray(part) for part in lists.flatten().flatten())
        starts = np.append(0, np.cumsum(lists.value_lengths().fill_null(0)))
        vectors = VectorArray.of_entries(starts, places, values, column.type.dimensions)
        return vectors.with_gaps(np.asarray(lists.is_null()))


class VectorArray(ExtensionArray):
    """Taking rows copies no numbers: the result shares the matrix, which is never changed."""

    def __init__(self, matrix: Any, dimensions: Iterable[str]) -> None:
        """`matrix` is anything that SciPy can make sparse, with a column for each dimension."""
        from scipy.sparse import csr_array

        stored = csr_array(matrix, dtype=np.float64)
        stored.check_format()
        if not (stored.has_canonical_format and stored.data.all()):
            stored = stored.copy()
            stored.sum_duplicates()
            stored.eliminate_zeros()
        # An index is taken as it is, since checking a large one again would take long.
        if not (isinstance(dimensions, pd.Index) and dimensions.dtype == "str"):
            dimensions = pd.Index(list(dimensions), dtype="str")
            if dimensions.hasnans or dimensions.has_duplicates:
                raise ValueError("each dimension must have a name of its own")
        if stored.shape[1:] != (len(dimensions),):
            raise ValueError("the matrix must have a column for each dimension")
        self.dimensions: pd.Index[str] = dimensions
        self._stored = stored
        # For each cell its row in the stored matrix, or -1 if it is missing.
        self._rows: NDArray[np.intp] = np.arange(stored.shape[0])

    @classmethod
    def of_entries(cls, starts: Any, places: Any, values: Any, dimensions: Any) -> Self:
        """Row r has the entries from `starts[r]` on, each with its place among the dimensions."""
        from scipy.sparse import csr_array

        if len(places) and not 0 <= places.min() <= places.max() < len(dimensions):
            raise ValueError("a vector has an entry outside its dimensions")
        small = np.int32 if max(len(places), len(dimensions)) < 2**31 else np.int64
        parts = values, np.asarray(places, small), np.asarray(starts, small)
        return cls(csr_array(parts, shape=(len(starts) - 1, len(dimensions))), dimensions)

    @property
    def matrix(self) -> "csr_array":
        """A row for each cell, which is empty if the cell is missing. Do not change it."""
        from scipy.sparse import csr_array

        if np.array_equal(self._rows, np.arange(self._stored.shape[0])):
            return self._stored
        present = ~self.isna()
        found = self._stored[self._rows[present]]
        starts = found.indptr[np.append(0, np.cumsum(present))]
        return csr_array((found.data, found.indices, starts), (len(self), len(self.dimensions)))

    def with_gaps(self, gaps: NDArray[np.bool_]) -> Self:
        return self._at(np.where(gaps, -1, self._rows))

    def widened(self, dimensions: "pd.Index[str]") -> "VectorArray":
        """The same vectors in other dimensions, among which are all of its own."""
        if dimensions is self.dimensions or dimensions.equals(self.dimensions):
            return self
        own, places = (
            self.matrix,
            np.asarray(pc.index_in(*map(_arrow, (self.dimensions, dimensions)))),
        )
        wide = self.of_entries(own.indptr, places[own.indices], own.data, dimensions)
        return wide.with_gaps(self.isna())

    def summed(self, weights: "csr_array") -> "VectorArray":
        """`weights @ matrix`, without gathering the rows. None may be missing."""
        from scipy.sparse import csr_array

        rows = self._rows[weights.indices].astype(weights.indices.dtype)
        spread = csr_array(
            (weights.data, rows, weights.indptr), (weights.shape[0], self._stored.shape[0])
        )
        return VectorArray(spread @ self._stored, self.dimensions)

    def commonest(self, count: int) -> dict[str, int]:
        """The dimensions that are not 0 in the most cells, each with the number of those."""
        rows = np.bincount(self.matrix.indices)
        places = np.argsort(-rows, kind="stable")[: min(count, np.count_nonzero(rows))]
        return dict(zip(self.dimensions[places], rows[places].tolist(), strict=True))

    def texts(self) -> ExtensionArray:
        """Each vector in full, as a JSON object."""
        own = self.matrix
        used, places = np.unique(own.indices, return_inverse=True)
        names = [json.dumps(name, ensure_ascii=False) for name in self.dimensions[used]]
        opening, colon, comma, closing, nothing = pa.array(["{", ": ", ", ", "}", ""], _TEXT)
        entries = pc.binary_join_element_wise(
            pa.array(names, _TEXT).take(places), pa.array(own.data).cast(_TEXT), colon
        )
        inside = pc.binary_join(self._lists(own, entries), comma)
        return pd.array(pc.binary_join_element_wise(opening, inside, closing, nothing), "str")

    def _first_alike(self) -> NDArray[np.intp]:
        """For each cell the place of the first that is equal to it, or -1 if it is missing."""
        own, seen = self.matrix, dict[bytes, int]()
        rows = (slice(*ends) for ends in pairwise(own.indptr.tolist()))
        keys = (blake2b(own.indices[row].tobytes() + own.data[row].tobytes()) for row in rows)
        found = [
            -1 if gap else seen.setdefault(key.digest(), place)
            for place, (key, gap) in enumerate(zip(keys, self.isna(), strict=True))
        ]
        return np.array(found, np.intp)

    def _at(self, rows: NDArray[np.intp]) -> Self:
        other = object.__new__(type(self))
        other._stored, other.dimensions, other._rows = self._stored, self.dimensions, rows
        return other

    def _lists(self, own: "csr_array", entries: pa.Array) -> pa.Array:
        starts = own.indptr.astype(np.int64)
        return pa.LargeListArray.from_arrays(starts, entries, mask=pa.array(self.isna()))

    # The rest is what pandas, Arrow and pickle ask of a column.

    @property
    def dtype(self) -> VectorDtype:
        return VectorDtype()

    @property
    def nbytes(self) -> int:
        """Of its own rows: the others are counted with the table that has them."""
        rows, starts = self._rows[self._rows >= 0], self._stored.indptr
        entries = min(int((starts[rows + 1] - starts[rows]).sum()), self._stored.nnz)
        return 12 * (entries + len(self)) + self.dimensions.array.nbytes

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, key: Any) -> Any:
        if not pd.api.types.is_integer(key):
            key = key if isinstance(key, tuple) else pd.api.indexers.check_array_indexer(self, key)
            return self._at(self._rows[key])
        if (row := self._rows[key]) < 0:
            return np.nan
        own = slice(*self._stored.indptr[row : row + 2])
        names = self.dimensions.array.take(self._stored.indices[own]).tolist()
        return Vector(frozenset(zip(names, self._stored.data[own].tolist(), strict=True)))

    def __setitem__(self, key: Any, value: Any) -> None:
        is_one = isinstance(value, dict) or not pd.api.types.is_list_like(value)
        new, places = self._from_sequence([value] if is_one else value), np.arange(len(self))
        key = pd.api.indexers.check_array_indexer(self, key)
        places[key] = len(self) if is_one else np.arange(len(new)) + len(self)
        vars(self).update(vars(self._concat_same_type([self, new])[places]))

    def __eq__(self, other: object) -> NDArray[np.bool_]:  # type: ignore[override]
        if isinstance(other, pd.Series | pd.Index | pd.DataFrame):
            return NotImplemented
        if not isinstance(other, VectorArray):
            return np.asarray(np.asarray(self) == other)
        left, right = in_same_dimensions([self, other])
        differs: NDArray[np.bool_] = np.diff((left.matrix - right.matrix).indptr) > 0
        return ~(differs | self.isna() | other.isna())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(np.fromiter(self, object, len(self)), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        """Just its own rows travel to a cluster."""
        rows = np.where(self.isna(), -1, np.arange(len(self)))
        return VectorArray, (self.matrix, self.dimensions), {"_rows": rows}

    def __arrow_array__(self, type: Any = None) -> pa.Array:
        own = self.matrix
        entries = pa.StructArray.from_arrays(
            [own.indices.astype(np.int32), own.data], fields=_ENTRY
        )
        return ArrowVectors(self.dimensions.tolist()).wrap_array(self._lists(own, entries))

    def isna(self) -> NDArray[np.bool_]:
        return self._rows < 0

    def copy(self) -> Self:
        return self._at(self._rows)

    def take(self, indices: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Self:
        taken = self._at(
            np.asarray(take(self._rows, indices, allow_fill=allow_fill, fill_value=-1))
        )
        if allow_fill and not pd.isna(fill_value):
            taken[np.asarray(indices) < 0] = fill_value
        return taken

    def factorize(self, use_na_sentinel: bool = True) -> tuple[NDArray[np.intp], Self]:
        firsts = self._first_alike()
        codes, distinct = pd.factorize(np.where((firsts < 0) & use_na_sentinel, np.nan, firsts))
        return codes, self.take(distinct.astype(np.intp), allow_fill=True)

    def duplicated(self, keep: Any = "first") -> NDArray[np.bool_]:
        return pd.Index(self._first_alike()).duplicated(keep)

    def unique(self) -> Self:
        return self._at(self._rows[~self.duplicated()])

    def astype(self, dtype: Any, copy: bool = True) -> Any:
        is_text = isinstance(pd.api.types.pandas_dtype(dtype), pd.StringDtype)
        return self.texts().astype(dtype) if is_text else super().astype(dtype, copy)

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> Any:
        """From cells, or from a dict for each."""
        if isinstance(scalars, VectorArray):
            return scalars.copy()
        cells = [one.to_dict() if isinstance(one, Vector) else one for one in scalars]
        gaps = np.array([pd.isna(one) is True for one in cells], bool)
        rows = [{} if gap else dict(one) for one, gap in zip(cells, gaps, strict=True)]
        places, names = pd.factorize(
            pd.Index([name for row in rows for name in row], dtype="str"), True
        )
        values = np.array([value for row in rows for value in row.values()], np.float64)
        starts = np.cumsum([0, *map(len, rows)])
        return cls.of_entries(starts, places, values, names).with_gaps(gaps)

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence["VectorArray"]) -> "VectorArray":
        from scipy.sparse import vstack

        first = to_concat[0]
        if all(one._stored is first._stored for one in to_concat):
            return first._at(np.concatenate([one._rows for one in to_concat]))
        parts = in_same_dimensions(to_concat)
        whole = cls(vstack([one.matrix for one in parts], "csr"), parts[0].dimensions)
        return whole.with_gaps(np.concatenate([one.isna() for one in parts]))


def in_same_dimensions(arrays: Sequence[VectorArray]) -> list[VectorArray]:
    """Each with the dimensions of the first, and then any that only the others have."""
    names = arrays[0].dimensions
    for own in (one.dimensions for one in arrays[1:]):
        if own is not names and not own.equals(names):
            is_new = ~np.asarray(pc.is_in(_arrow(own), _arrow(names)))
            names = names.append(own[is_new]) if is_new.any() else names
    return [one.widened(names) for one in arrays]


def _arrow(names: "pd.Index[str]") -> Any:
    return pa.array(names.array, _TEXT)


_TEXT = pa.large_string()
_ENTRY = [pa.field("dimension", pa.int32()), pa.field("value", pa.float64())]


class ArrowVectors(pa.ExtensionType):  # type: ignore[misc]
    """For the disk cache, scripts and Parquet: lists of entries, and the names as JSON."""

    def __init__(self, dimensions: list[str]) -> None:
        self.dimensions = dimensions
        super().__init__(pa.large_list(pa.struct(_ENTRY)), "kernelflow.vector")

    def __arrow_ext_serialize__(self) -> bytes:
        return json.dumps(self.dimensions).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: Any, serialized: bytes) -> Self:
        names = json.loads(serialized)
        if not (
            isinstance(names, list) and len({n for n in names if type(n) is str}) == len(names)
        ):
            raise ValueError("the dimensions of a vector must be distinct texts")
        return cls(names)

    def __eq__(self, other: object) -> bool:
        """Arrow's own would overlook the names, and join columns that number them otherwise."""
        return isinstance(other, ArrowVectors) and self.dimensions == other.dimensions

    def __hash__(self) -> int:
        return hash(len(self.dimensions))

    def to_pandas_dtype(self) -> VectorDtype:
        return VectorDtype()


pa.register_extension_type(ArrowVectors([]))
