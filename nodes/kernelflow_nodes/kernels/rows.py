"""The cells that a model reads from a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from kernelflow.extend import Table
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_nodes.checks import finite_numbers


@dataclass(frozen=True, eq=False)
class Rows:
    """Numeric columns as one matrix, and text columns by their names."""

    ids: Indices
    names: tuple[str, ...]
    values: Floats
    texts: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, table: Table, features: Sequence[str], text_features: Sequence[str]) -> Self:
        names = tuple(name for name in features if name not in text_features)
        texts = {name: table.column(name).tolist() for name in text_features}
        return cls(table.row_ids, names, finite_numbers(table, names), texts)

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

    def take(self, places: Indices) -> "Rows":
        texts = {name: [own[place] for place in places] for name, own in self.texts.items()}
        return Rows(self.ids[places], self.names, self.values[places], texts)

    def to_pandas(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.values, self.ids, list(self.names))
        for name, texts in self.texts.items():
            frame[name] = pd.array(texts, dtype="str")
        return frame

    def to_state(self) -> dict[str, Any]:
        """These names are part of the model files' format."""
        texts = {"texts": dict(self.texts)} if self.texts else {}
        return {"vectors": self.values, "row_ids": self.ids, **texts}

    @classmethod
    def from_state(
        cls, state: Mapping[str, Any], features: Sequence[str], text_features: Sequence[str]
    ) -> Self:
        names = tuple(name for name in features if name not in text_features)
        ids = state["row_ids"].astype(np.int64).ravel()
        values = np.ascontiguousarray(state["vectors"], np.float64)
        texts = {name: [str(text) for text in state["texts"][name]] for name in text_features}
        consistent = (
            values.shape == (len(ids), len(names))
            and np.isfinite(values).all()
            and all(len(own) == len(ids) for own in texts.values())
        )
        if not consistent:
            raise ValueError("its arrays do not fit together")
        return cls(ids, names, values, texts)
