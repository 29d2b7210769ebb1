"""A table kept as one array for each column, for serving a few rows.

pandas takes about as long to join or pick the columns of one row as of ten thousand. This table
does without it for as long as it can, and makes a DataFrame only for a step that asks for one.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.tables.table import Column, Schema, Table, described


class ArrayTable(Table):
    def __init__(self, arrays: Mapping[str, Any], ids: "pd.Index[int]", schema: Schema) -> None:
        """Each array is NumPy's or one of pandas' own, and is never changed."""
        self.arrays, self._ids, self.schema, self.origins = arrays, ids, schema, None

    @cached_property
    def _frame(self) -> pd.DataFrame:  # type: ignore[override]
        return pd.DataFrame(dict(self.arrays), self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def row_ids(self) -> NDArray[np.int64]:
        return self._ids.to_numpy(np.int64)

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

    def select(self, names: Sequence[str]) -> Table:
        schema = Schema(tuple(self.schema[name] for name in names))
        return ArrayTable({name: self.arrays[name] for name in names}, self._ids, schema)

    def with_columns(self, values: Mapping[str, Any], like: Iterable[Column] = ()) -> Table:
        new = {name: self._array_of(cells) for name, cells in values.items()}
        if any(cells is None for cells in new.values()):
            return super().with_columns(values, like)
        arrays = {**self.arrays, **new}
        dtypes = {name: cells.dtype for name, cells in arrays.items()}
        return ArrayTable(arrays, self._ids, described(dtypes, (*self.schema, *like)))

    def _array_of(self, cells: Any) -> Any:
        """None for whatever pandas would have to align, repeat or convert."""
        if isinstance(cells, pd.Series) and cells.index.equals(self._ids):
            cells = plain_array(cells.array)
        if isinstance(cells, np.ndarray):
            return cells if cells.shape == (len(self),) and cells.dtype.kind in "fiub" else None
        is_pandas = isinstance(cells, pd.api.extensions.ExtensionArray)
        return cells if is_pandas and len(cells) == len(self) else None


def plain_array(cells: Any) -> Any:
    """NumPy's array, if pandas has only wrapped one."""
    return np.asarray(cells) if type(cells) is pd.arrays.NumpyExtensionArray else cells
