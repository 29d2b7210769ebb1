"""The cells that a model reads from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType, Table
from kernelflow.extend.provisional import (
    SavedState,
    VectorArray,
    computable_numbers,
    computable_vectors,
    in_same_dimensions,
    require_consistent,
    saved_integers,
    saved_numbers,
    saved_value,
)
from kernelflow_ml.arrays import Floats, Indices, Rows, as_sparse, row_ranks
from kernelflow_nodes.kernels.saved_vectors import saved_vectors, vectors_state


@dataclass(frozen=True, eq=False)
class FeatureRows:
    """Numeric columns as one matrix, and text and vector columns by their names."""

    ids: Indices
    names: tuple[str, ...]
    values: Floats
    texts: Mapping[str, Sequence[str]]
    # How many rows each stands for while a kernel is fitted, if not one. All are above 0.
    weights: Floats | None = None
    vectors: Mapping[str, VectorArray] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, features: Sequence[str]) -> Self:
        of_text = [name for name in features if table.schema[name].type is ColumnType.TEXT]
        texts = {name: table.column(name).tolist() for name in of_text}
        of_vectors = [name for name in features if table.schema[name].type is ColumnType.VECTOR]
        vectors = {name: computable_vectors(table, name) for name in of_vectors}
        names = tuple(name for name in features if name not in texts and name not in vectors)
        return cls(table.row_ids, names, computable_numbers(table, names), texts, None, vectors)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def nbytes(self) -> int:
        letters = sum(sum(map(len, texts)) for texts in self.texts.values())
        return self.values.nbytes + letters + sum(own.nbytes for own in self.vectors.values())

    def type_of(self, name: str) -> ColumnType:
        if name in self.vectors:
            return ColumnType.VECTOR
        return ColumnType.TEXT if name in self.texts else ColumnType.NUMBER

    def numbers(self, names: tuple[str, ...] | None) -> Floats:
        """These numeric columns, or with None all of them."""
        if names in (None, self.names):
            return self.values
        places = {name: place for place, name in enumerate(self.names)}
        return self.values[:, [places[name] for name in names or ()]]

    def matrix(self, names: tuple[str, ...] | None) -> Rows:
        """The same, but vector columns may be among them. It is then sparse, and has those last."""
        if not self.vectors:
            return self.numbers(names)
        from scipy.sparse import hstack

        names = (*self.names, *self.vectors) if names is None else names
        parts = [self.vectors[name].matrix for name in names if name in self.vectors]
        if plain := tuple(name for name in names if name not in self.vectors):
            parts.insert(0, as_sparse(self.numbers(plain)))
        return parts[0] if len(parts) == 1 else as_sparse(hstack(parts, "csr"))

    def aligned_with(self, other: Self) -> tuple[Self, Self]:
        """Both, with each vector column in the same dimensions."""
        if not self.vectors:
            return self, other
        pairs = {n: in_same_dimensions([own, other.vectors[n]]) for n, own in self.vectors.items()}
        return (
            replace(self, vectors={name: pair[0] for name, pair in pairs.items()}),
            replace(other, vectors={name: pair[1] for name, pair in pairs.items()}),
        )

    def counts(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def ranks(self, names: Sequence[str] | None = None) -> Indices:
        """Each row's place among the distinct rows, whatever the order of rows and columns."""
        names = sorted(names or [*self.names, *self.texts, *self.vectors])
        if self.vectors:  # No kernel reads texts besides.
            return row_ranks(self.matrix(tuple(names)))
        texts = [pd.factorize(pd.Index(self.texts[n]), True)[0] for n in names if n in self.texts]
        numbers = self.numbers(tuple(name for name in names if name not in self.texts))
        return row_ranks(np.column_stack([numbers, *texts]))

    def take(self, places: Indices) -> "FeatureRows":
        texts = {name: [own[place] for place in places] for name, own in self.texts.items()}
        weights = None if self.weights is None else self.weights[places]
        vectors = {name: own[places] for name, own in self.vectors.items()}
        return FeatureRows(
            self.ids[places], self.names, self.values[places], texts, weights, vectors
        )

    def without_rows(self) -> "FeatureRows":
        return self.take(np.zeros(0, np.intp))

    def to_pandas(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.values, self.ids, list(self.names))
        for name, texts in self.texts.items():
            frame[name] = pd.array(texts, dtype="str")
        for name, vectors in self.vectors.items():
            frame[name] = vectors
        return frame

    def to_state(self) -> dict[str, Any]:
        texts = {"texts": dict(self.texts)} if self.texts else {}
        return {"row_ids": self.ids, "vectors": self.values, **texts, **vectors_state(self.vectors)}

    @classmethod
    def from_state(cls, state: SavedState, features: Sequence[str]) -> Self:
        ids = saved_integers(state, "row_ids", None)
        texts = saved_value(state, "texts", dict[str, Sequence[str]]) if "texts" in state else {}
        require_consistent(
            "texts", all(n in features and len(own) == len(ids) for n, own in texts.items())
        )
        vectors = saved_vectors(state, len(ids))
        require_consistent("sparse", all(n in features and n not in texts for n in vectors))
        names = tuple(name for name in features if name not in texts and name not in vectors)
        values = saved_numbers(state, "vectors", len(ids), len(names))
        return cls(ids, names, values, texts, None, vectors)
