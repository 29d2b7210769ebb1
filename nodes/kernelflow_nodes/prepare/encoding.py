"""The One to Many node's model: a column of zeros and ones for each category."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from kernelflow.extend import Model, ModelSpec, PortType, Summary, Table, counted
from kernelflow.extend.provisional import SavedState, require_consistent, saved_value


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
        return {"columns": self.columns, "remove_originals": self.removes_originals}

    @classmethod
    def from_state(cls, state: SavedState) -> Self:
        columns = saved_value(state, "columns", dict[str, dict[str, str]])
        names = [*columns, *(new for categories in columns.values() for new in categories.values())]
        require_consistent("columns", len(set(names)) == len(names))
        return cls(columns, saved_value(state, "remove_originals", bool))

    def describe(self) -> Summary:
        rows = [(name, *pair) for name, new in self.columns.items() for pair in new.items()]
        frame = pd.DataFrame(rows, columns=["Column", "Category", "New column"], dtype="str")
        headline = f"{counted(len(self.columns), 'column')} spread over {len(rows):,}"
        return Summary(headline, tables={"Categories": Table(frame)})
