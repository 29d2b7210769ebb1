"""Putting tables one below the other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kernelflow.tables.array_table import ArrayTable
from kernelflow.tables.table import Table


def stack_tables(tables: Sequence[Table]) -> Table:
    """The rows of all, one below the other. They keep their ids unless that would repeat one."""
    known = [table.origins for table in tables if table.origins is not None]
    origins = np.concatenate(known) if len(known) == len(tables) else None
    if _are_alike_arrays(tables):
        schema = tables[0].schema
        arrays = {name: _joined([one.cells(name) for one in tables]) for name in schema.names()}
        ids = pd.Index(np.concatenate([one.row_ids for one in tables]))
        return ArrayTable(arrays, _distinct(ids), schema, origins)
    frame = pd.concat([table.to_pandas() for table in tables])
    like = [column for table in reversed(tables) for column in table.schema]
    return Table(frame.set_axis(_distinct(frame.index)), like, origins)


def _are_alike_arrays(tables: Sequence[Table]) -> bool:
    kinds = [
        [(name, cells.dtype) for name, cells in one.arrays.items()]
        for one in tables
        if isinstance(one, ArrayTable)
    ]
    return len(kinds) == len(tables) and all(one == kinds[0] for one in kinds)


def _joined(parts: list[Any]) -> Any:
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return parts[0]._concat_same_type(parts)


def _distinct(ids: "pd.Index[Any]") -> "pd.Index[Any]":
    return pd.RangeIndex(len(ids)) if ids.has_duplicates else ids
