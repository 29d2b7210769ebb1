"""Rows of the data, prepared for matrix products: once if memory allows, else as needed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelflow_ml.arrays import (
    VALUES_IN_CACHE,
    Indices,
    Reals,
    Rows,
    Selection,
    row_width,
    spans,
    take_rows,
)
from kernelflow_ml.team import Team


@dataclass(frozen=True, eq=False)
class Operands:
    """`prepare(x[rows])`. Whether it is stored changes the speed, never a value.

    Sparse rows stay sparse, and are never stored.
    """

    x: Rows
    rows: Indices
    prepare: Callable[[Any], Reals]
    stored: Reals | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Selection) -> Reals:
        if self.stored is None:
            return self.prepare(take_rows(self.x, self.rows[which]))
        return self.stored[which] if isinstance(which, slice) else self.stored.take(which, axis=0)

    def pieces(self) -> list[slice]:
        """Spans that cover all rows, each small enough for the processor's cache."""
        return spans(len(self), max(VALUES_IN_CACHE // row_width(self.x), 16))

    def subset(self, which: Indices) -> "Operands":
        """The operands of some rows."""
        if len(which) == len(self) and (which[1:] > which[:-1]).all():
            return self
        stored = None if self.stored is None else self[which]
        return Operands(self.x, self.rows[which], self.prepare, stored)

    def store(self, team: Team) -> "Operands":
        """The same operands, all prepared now."""
        if not isinstance(self.x, np.ndarray):
            return self
        if len(self.pieces()) == 1:
            return replace(self, stored=self[:])
        first = self[:1]
        stored = np.empty((len(self), first.shape[1]), first.dtype)
        team.map(lambda span: np.copyto(stored[span], self[span]), self.pieces())
        return replace(self, stored=stored)
