"""The One to Many node's model: a column of zeros and ones for each category."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from kernelflow.errors import counted
from kernelflow.extend import Model, ModelSpec, PortType, Summary, Table


@dataclass(frozen=True)
class EncodingSpec(ModelSpec):
    """The categories, and so the columns, are known only once the model is fitted."""

    removes_originals: bool


ENCODING = PortType("one-to-many model", EncodingSpec)


@dataclass(frozen=True)
class Encoding(Model):
    # For each encoded column, the name of each category's new column.
    columns: dict[str, dict[str, str]]
    removes_originals: bool

    @property
    def spec(self) -> EncodingSpec:
        return EncodingSpec(self.removes_originals)

    @property
    def nbytes(self) -> int:
        return 200 * sum(map(len, self.columns.values()))

    def to_state(self) -> dict[str, Any]:
        return {"columns": self.columns, "removes_originals": self.removes_originals}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        columns = {
            name: {category: str(new) for category, new in categories.items()}
            for name, categories in state["columns"].items()
        }
        return cls(columns, bool(state["removes_originals"]))

    def describe(self) -> Summary:
        rows = [(name, *pair) for name, new in self.columns.items() for pair in new.items()]
        frame = pd.DataFrame(rows, columns=["Column", "Category", "New column"], dtype="str")
        headline = f"{counted(len(self.columns), 'column')} spread over {len(rows):,}"
        return Summary(headline, tables={"Categories": Table(frame)})
