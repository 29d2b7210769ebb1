"""A pipeline's steps: which raw columns they need, and taking raw rows through them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from kernelflow.errors import NodeError
from kernelflow.modelling.steps import FittedStep, Mask
from kernelflow.node.base import Context
from kernelflow.tables.table import Column, ColumnType, Table, all_missing


@dataclass(frozen=True)
class Preparation:
    # Every column of the rows that the steps were fitted on.
    columns: tuple[Column, ...]
    steps: tuple[FittedStep, ...]
    # The id of each step's node.
    names: tuple[str, ...]

    def roots(self, names: Iterable[str], after: int | None = None) -> set[str]:
        """The raw columns that these are made from, as they are after so many steps, or all."""
        found = set(names)
        for step in reversed(self.steps[:after]):
            sources = step.sources()
            found = {read for name in found for read in sources.get(name, [name])}
        return found

    def tested(self) -> set[str]:
        """The raw columns by which any step filters."""
        return {
            name
            for place, step in enumerate(self.steps)
            for name in self.roots(step.tests(), place)
        }

    def usable(self, table: Table, wanted: Iterable[str]) -> set[str]:
        """Those of the wanted raw columns that the table has, with the type that they had."""
        types = {column.name: column.type for column in self.columns}
        return {n for n in wanted if n in table.schema and table.schema[n].type is types.get(n)}

    def padded(self, table: Table, usable: set[str]) -> Table:
        """The columns that the steps were fitted on, in their order, and empty if not `usable`.

        So a step never meets a column that is new to it, nor misses one.
        """
        blank = {
            column.name: _blank(column.type, len(table))
            for column in self.columns
            if column.name not in usable
        }
        names = [column.name for column in self.columns]
        if blank:
            table = table.with_columns(blank)
        return table if table.schema.names() == names else table.select(names)

    def keeps(self, place: int, table: Table) -> Mask:
        with self._as_step(Context(), place) as own:
            return self.steps[place].keeps(own, table)

    def transform(self, context: Context, place: int, table: Table) -> Table:
        with self._as_step(context, place) as own:
            prepared = self.steps[place].transform(own, table)
            if len(prepared) != len(table):
                raise NodeError("It must give one row for each. This is a fault in the node.")
            return prepared

    @contextmanager
    def _as_step(self, context: Context, place: int) -> Iterator[Context]:
        own = context.at(0)
        try:
            yield own
        except NodeError as error:
            raise NodeError(f"At the step '{self.names[place]}': {error}") from error
        context.relay(self.names[place], own.warnings)


@lru_cache(maxsize=8)
def _blank(kind: ColumnType, rows: int) -> Any:
    return all_missing(kind, pd.RangeIndex(rows)).array
