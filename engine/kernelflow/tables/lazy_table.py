"""A table that is made only once something reads it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.tables.table import Schema, Table


class LazyTable(Table):
    """For an output that is seldom connected, and that a search would make in every fold."""

    def __init__(
        self,
        make: Callable[[], pd.DataFrame],
        schema: Schema,
        length: int,
        origins: NDArray[np.int64] | None,
        held_bytes: int,
    ) -> None:
        """`make` gives a frame of just these columns and so many rows, and must not fail.

        `held_bytes` is the memory that it keeps from being freed.
        """
        self._held_bytes = held_bytes
        self._make, self.schema, self._length, self.origins = make, schema, length, origins

    @cached_property
    def _frame(self) -> pd.DataFrame:  # type: ignore[override]
        return self._make()

    def __len__(self) -> int:
        return self._length

    def __copy__(self) -> "LazyTable":
        return LazyTable(
            lambda: self._frame, self.schema, len(self), self.origins, self._held_bytes
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A function cannot travel to a cluster."""
        return Table, (self._frame, self.schema, self.origins)

    @property
    def nbytes(self) -> int:
        return self._held_bytes + 8 * (len(self.schema.columns) + 2) * len(self)

    def require_plain_labels(self) -> None:
        """That would make it."""
