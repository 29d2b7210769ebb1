"""A table kept as one array for each column, for the small tables of folds and of serving.

pandas takes about as long to join or pick the columns of one row as of ten thousand. This table
does without it for as long as it can, and makes a DataFrame only for a step that asks for one.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.tables.table import Column, Schema, Table, described, plain_array

# A larger table gains nothing from arrays, and would be in memory twice.
_FEW_ROWS, _FEW_CELLS = 1000, 2**20


class ArrayTable(Table):
    def __init__(
        self,
        arrays: Mapping[str, Any],
        ids: "pd.Index[int]",
        schema: Schema,
        origins: NDArray[np.int64] | None = None,
    ) -> None:
        """Each array is NumPy's or one of pandas' own, and is never changed."""
        self.arrays, self._ids, self.schema, self.origins = arrays, ids, schema, origins

    @classmethod
    def of(
        cls, values: Mapping[str, Any], ids: "pd.Index[int]", like: Iterable[Column] = ()
    ) -> "ArrayTable":
        """The columns inherit the history of those of the same name in `like`."""
        arrays = {name: plain_array(cells) for name, cells in values.items()}
        return cls(arrays, ids, described({name: one.dtype for name, one in arrays.items()}, like))

    @cached_property
    def _frame(self) -> pd.DataFrame:  # type: ignore[override]
        return pd.DataFrame(dict(self.arrays), self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def row_ids(self) -> NDArray[np.int64]:
        return self._ids.to_numpy(np.int64)

    def require_plain_labels(self) -> None:
        """It has no others."""

    def cells(self, name: str) -> Any:
        return self.arrays[name]

    def column(self, name: str) -> "pd.Series[Any]":
        return pd.Series(self.arrays[name], self._ids, name=name)

    def numbers(self, names: Sequence[str]) -> NDArray[np.float64]:
        matrix = np.empty((len(self), len(names)), order="F")
        for place, cells in enumerate(map(self.arrays.__getitem__, names)):
            is_plain = isinstance(cells, np.ndarray)
            matrix[:, place] = cells if is_plain else cells.to_numpy(np.float64, na_value=np.nan)
        return matrix

    def gaps(self, names: Sequence[str]) -> NDArray[np.bool_]:
        found = np.zeros(len(self), bool)
        for name in names:
            found |= pd.isna(self.arrays[name])
        return found

    def take(self, rows: NDArray[Any] | slice) -> Table:
        places = rows if isinstance(rows, slice) else np.arange(len(self))[rows]
        arrays = {name: cells[places] for name, cells in self.arrays.items()}
        origins = None if self.origins is None else self.origins[places]
        return ArrayTable(arrays, self._ids[places], self.schema, origins)

    def select(self, names: Sequence[str]) -> Table:
        arrays = {name: self.arrays[name] for name in names}
        if len(arrays) < len(names):
            return super().select(names)
        schema = Schema(tuple(self.schema[name] for name in names))
        return ArrayTable(arrays, self._ids, schema, self.origins)

    def with_columns(self, values: Mapping[str, Any], like: Iterable[Column] = ()) -> Table:
        new = {name: self._array_of(cells) for name, cells in values.items()}
        if any(cells is None or not isinstance(name, str) for name, cells in new.items()):
            return super().with_columns(values, like)
        arrays = {**self.arrays, **new}
        schema = described({name: one.dtype for name, one in arrays.items()}, (*self.schema, *like))
        return ArrayTable(arrays, self._ids, schema, self.origins)

    def _array_of(self, cells: Any) -> Any:
        """A copy, or None for whatever pandas would have to align, repeat or convert."""
        if isinstance(cells, pd.Series) and cells.index.equals(self._ids):
            cells = cells.array
        if isinstance(cells := plain_array(cells), np.ndarray):
            is_ready = cells.dtype.kind in "fiub"
        else:
            is_ready = isinstance(cells, pd.api.extensions.ExtensionArray)
        return cells.copy() if is_ready and cells.shape == (len(self),) else None


def lightened(table: Table) -> Table:
    """The same table: as arrays, if that makes the work on it faster."""
    cell_count = len(table) * len(table.schema.columns)
    if type(table) is not Table or (len(table) > _FEW_ROWS and cell_count > _FEW_CELLS):
        return table
    frame = table.to_pandas()
    dtypes = dict(zip(table.schema.names(), frame.dtypes.tolist(), strict=True))
    if any(dtype == np.dtype(object) for dtype in dtypes.values()):
        return table  # A new frame would guess at their types.
    floats = [name for name, dtype in dtypes.items() if dtype == np.dtype(np.float64)]
    together = dict(zip(floats, np.array(table.numbers(floats).T, order="C"), strict=True))
    arrays = {
        name: together[name] if name in together else table.cells(name).copy() for name in dtypes
    }
    return ArrayTable(arrays, frame.index, table.schema, table.origins)
