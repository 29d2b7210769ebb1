"""The Table Creator node."""

from collections import Counter
from typing import Annotated, Any, Literal

import pandas as pd
import pyarrow as pa
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    ColumnType,
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Specs,
    Summary,
    Table,
    counted,
    listing,
    suggest,
)
from kernelflow.extend.provisional import RowsUnder, as_text
from kernelflow_nodes.cells_by_type import (
    CONVERTERS,
    Cells,
    Value,
    mistyped,
    table_as_read,
    typed_value,
)
from kernelflow_nodes.files.reading.doubts import twins
from kernelflow_nodes.files.reading.number_styles import rounded_places
from kernelflow_nodes.whole_numbers import INTEGER_RANGES


class TableCreator(Node):
    """Makes a small table from values that are typed into the workflow.

    Give `columns: [x, y, class]` and `rows: [[0, 0, a], [0, 1, b]]`. A column's type follows from
    its values, and `null` or an empty text is a missing cell.
    """

    info = NodeInfo(
        "Table Creator",
        "Files",
        "table-edit",
        ("manual", "enter", "type", "inline", "data", "example"),
    )
    outputs = {"table": Port(TABLE, "The rows, with ids from 0.")}

    columns: tuple[Annotated[str, Field(min_length=1)], ...] = Field(
        min_length=1, description="The names of the columns."
    )
    rows: Annotated[tuple[tuple[Any, ...], ...], RowsUnder("columns")] = Field(
        default=(), description="A list of values for each row, like [[0, 0, a], [0, 1, b]]."
    )
    column_types: Annotated[
        dict[str, Literal["number", "text", "boolean", "date"]],
        Automatic("those of the values"),
        Advanced(),
    ] = Field(default={}, description="Types by column name, like {postcode: text, day: date}.")

    def configure(self) -> Specs:
        return {"table": self._table().schema}

    def execute(self, context: Context) -> Outputs:
        table = self._table()
        for place, name in enumerate(self.columns):
            if name not in self.column_types and table.column(name).dtype.kind == "f":
                _review(context, name, [row[place] for row in self.rows])
        return {"table": table}

    def preview(self) -> Summary:
        return Summary(counted(len(self.rows), "row"), tables={"Rows": self._table()})

    def _table(self) -> Table:
        self._check_shape()
        frame = pd.DataFrame(
            {
                name: self._cells(name, [row[place] for row in self.rows])
                for place, name in enumerate(self.columns)
            }
        )
        return table_as_read(frame, self.columns)

    def _check_shape(self) -> None:
        if repeated := [name for name, count in Counter(self.columns).items() if count > 1]:
            raise NodeError(f"Two columns are named {listing(repeated)}. Rename one.", "columns")
        for name in self.column_types:
            if name not in self.columns:
                raise NodeError(
                    f"There is no column '{name}'. {suggest(name, self.columns)}", "column_types"
                )
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.columns):
                raise NodeError(
                    f"Row {number} has {counted(len(row), 'value')}, but there are "
                    f"{counted(len(self.columns), 'column')}. Write null for a missing cell.",
                    "rows",
                )
            if not all(cell is None or isinstance(cell, Value) for cell in row):
                raise NodeError(
                    f"Row {number} has a list or mapping for a value. Put it in quotes.", "rows"
                )

    def _cells(self, name: str, values: list[Any]) -> Cells:
        values = [None if value == "" or pd.isna(value) else value for value in values]
        kind = ColumnType(self.column_types.get(name) or _common_type(name, values))
        if kind is ColumnType.NUMBER:
            return _numbers(name, values)
        texts = pd.Series([None if one is None else as_text(one) for one in values], dtype="str")
        cells = texts if kind is ColumnType.TEXT else CONVERTERS[kind](texts)
        if strays := texts[cells.isna()].dropna().tolist():
            raise mistyped(strays[0], kind, name, "rows")
        return cells


def _numbers(name: str, values: list[Any]) -> Cells:
    cells = [
        None if one is None else typed_value(one, ColumnType.NUMBER, name, "rows") for one in values
    ]
    for dtype, held in INTEGER_RANGES.items():
        if all(cell is None or (isinstance(cell, int) and cell in held) for cell in cells):
            return pd.Series(cells, dtype=dtype if None in cells else dtype.lower())
    if rounded := [cell for cell in cells if isinstance(cell, int) and float(cell) != cell]:
        raise NodeError(
            f"Column '{name}' cannot keep {rounded[0]} exactly. Write it with a decimal point, or "
            "make the column text in 'column_types'.",
            "rows",
        )
    return pd.Series(cells, dtype="float64")


def _review(context: Context, name: str, values: list[Any]) -> None:
    """A number in a workflow remembers its spelling, which may say more than its value."""
    numbers = [one for one in values if isinstance(one, float) and not pd.isna(one)]
    texts = pa.array(map(as_text, numbers), pa.string())
    if rows := twins(texts, ".") or rounded_places(texts, pa.array(numbers, pa.float64()))[:1]:
        context.warn(
            f"Column '{name}' has {listing(texts[row] for row in rows)}, which became "
            f"{float(numbers[rows[0]])!r}. Set its type in 'column_types', to text or number."
        )


def _common_type(name: str, values: list[Any]) -> ColumnType:
    examples = {_type_of(value): value for value in reversed(values) if value is not None}
    if len(examples) > 1:
        raise NodeError(
            f"Column '{name}' mixes types: {listing(map(as_text, examples.values()))}. Correct a "
            "value, or make the column text in 'column_types'.",
            "rows",
        )
    return next(iter(examples), ColumnType.NUMBER)


def _type_of(value: Value) -> ColumnType:
    if isinstance(value, bool):
        return ColumnType.BOOLEAN
    return ColumnType.TEXT if isinstance(value, str) else ColumnType.NUMBER
