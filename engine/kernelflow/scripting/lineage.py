"""What can still be known of rows and columns after a script, which may have done anything."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.tables.frames import digest_of, table_of
from kernelflow.tables.table import Column, Table


def traced(
    frame: pd.DataFrame, inputs: Mapping[str, Table], source: str | None, stamp: str
) -> Table:
    """The script's result as a table. Its index has the row ids of the input `source`, if any.

    A column keeps the history of the input's column of its name. Unless it can be seen to have the
    same cells, it also gets the `stamp`, by which a model knows that it does not take raw rows.
    """
    table = table_of(frame, lambda _: None)  # The script's process has warned already.
    if not inputs:
        return table
    main = inputs[source] if source else next(iter(inputs.values()))
    # For each row, its place in `main`, or -1.
    places = np.full(len(table), -1)
    if source and (ids := pd.Index(main.row_ids)).is_unique:
        places = ids.get_indexer(frame.index)
    # Rows that cannot be traced may still be the same, one for one.
    before = main.take(places) if (places >= 0).all() else main
    columns = []
    for column in table.schema:
        known = _with_history(column, [main, *inputs.values()])
        if not _same_cells(before, table, column.name):
            known = replace(known, prepared_by=(*known.prepared_by, stamp))
        columns.append(known)
    return Table(table.to_pandas(), columns, _origins(table, main, places))


def _with_history(column: Column, inputs: list[Table]) -> Column:
    old = next((one.schema[column.name] for one in inputs if column.name in one.schema), column)
    return replace(old, type=column.type, empty=column.empty)


def _same_cells(before: Table, after: Table, name: str) -> bool:
    if name not in before.schema or len(before) != len(after):
        return False
    if before.schema[name].type is not after.schema[name].type:
        return False
    old, new = (table.column(name).reset_index(drop=True) for table in (before, after))
    return bool(((old == new).fillna(False) | (old.isna() & new.isna())).all())


def _origins(table: Table, main: Table, places: NDArray[np.intp]) -> NDArray[np.int64] | None:
    is_new = places < 0
    if main.origins is None or is_new.all():
        return None
    origins = main.origins[places]
    if is_new.any():
        first = int(digest_of(table)[:15], 16)
        origins[is_new] = np.arange(first, first + is_new.sum())
    return origins
