"""The cells that a model reads from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType, Table
from kernelflow.extend.provisional import (
    SavedState,
    computable_numbers,
    require_consistent,
    saved_integers,
    saved_numbers,
    saved_value,
)
from kernelflow_ml.arrays import Floats, Indices, row_ranks


@dataclass(frozen=True, eq=False)
class FeatureRows:
    """Numeric columns as one matrix, and text columns by their names."""

    ids: Indices
    names: tuple[str, ...]
    values: Floats
    texts: Mapping[str, Sequence[str]]
    # How many rows each stands for while a kernel is fitted, if not one. All are above 0.
    weights: Floats | None = None

    @classmethod
    def of(cls, table: Table, features: Sequence[str]) -> Self:
        of_text = [name for name in features if table.schema[name].type is ColumnType.TEXT]
        texts = {name: table.column(name).tolist() for name in of_text}
        names = tuple(name for name in features if name not in texts)
        return cls(table.row_ids, names, computable_numbers(table, names), texts)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + sum(sum(map(len, texts)) for texts in self.texts.values())

    def numbers(self, names: tuple[str, ...] | None) -> Floats:
        """These numeric columns, or with None all of them."""
        if names in (None, self.names):
            return self.values
        places = {name: place for place, name in enumerate(self.names)}
        return self.values[:, [places[name] for name in names or ()]]

    def counts(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def ranks(self, names: Sequence[str] | None = None) -> Indices:
        """Each row's place among the distinct rows, whatever the order of rows and columns."""
        names = sorted(names or [*self.names, *self.texts])
        texts = [pd.factorize(pd.Index(self.texts[n]), True)[0] for n in names if n in self.texts]
        numbers = self.numbers(tuple(name for name in names if name not in self.texts))
        return row_ranks(np.column_stack([numbers, *texts]))

    def take(self, places: Indices) -> "FeatureRows":
        texts = {name: [own[place] for place in places] for name, own in self.texts.items()}
        weights = None if self.weights is None else self.weights[places]
        return FeatureRows(self.ids[places], self.names, self.values[places], texts, weights)

    def without_rows(self) -> "FeatureRows":
        return self.take(np.zeros(0, np.intp))

    def to_pandas(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.values, self.ids, list(self.names))
        for name, texts in self.texts.items():
            frame[name] = pd.array(texts, dtype="str")
        return frame

    def to_state(self) -> dict[str, Any]:
        texts = {"texts": dict(self.texts)} if self.texts else {}
        return {"row_ids": self.ids, "vectors": self.values, **texts}

    @classmethod
    def from_state(cls, state: SavedState, features: Sequence[str]) -> Self:
        ids = saved_integers(state, "row_ids", None)
        texts = saved_value(state, "texts", dict[str, Sequence[str]]) if "texts" in state else {}
        require_consistent(
            "texts", all(n in features and len(own) == len(ids) for n, own in texts.items())
        )
        names = tuple(name for name in features if name not in texts)
        return cls(ids, names, saved_numbers(state, "vectors", len(ids), len(names)), texts)
