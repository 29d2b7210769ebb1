"""The Math Formula node."""

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Column,
    ColumnType,
    Context,
    NodeInfo,
    Outputs,
    Port,
    RowWiseNode,
    Schema,
    Specs,
    Table,
    counted,
)
from kernelflow.extend.provisional import Sources, some_rows
from kernelflow_nodes.computed_columns import (
    ReplacesColumn,
    ResultColumn,
    require_result_name,
    result_column,
)
from kernelflow_nodes.formula.evaluation import Formula


class MathFormula(RowWiseNode):
    """Computes a column from the others, row by row.

    Write `mass / height^2`, `ln($body mass$)` or `if(age >= 18 and city == "Oslo", 1, 0)`. A name
    with spaces or signs goes between dollar signs. A missing cell gives a missing result, and so
    does, with a warning, a division by zero. The functions are abs, sign, sqrt, exp, ln, log2,
    log10, floor, ceil, round, pow, mod, min, max, sin and its kin, if, is_missing, coalesce,
    length, lower, trim, contains and row_number.
    """

    info = NodeInfo(
        "Math Formula",
        "Columns",
        "function-variant",
        ("expression", "calculate", "compute", "derive", "feature", "new column", "if", "log"),
    )
    inputs = {"table": Port(TABLE, "The rows to compute on.")}
    outputs = {"table": Port(TABLE, "The rows with the computed column.")}

    formula: str = Field(description="Such as mass / height^2, or ln($body mass$).")
    column: ResultColumn = "result"
    replace: ReplacesColumn = False

    def sources(self, table: Schema) -> Sources:
        return {self.column: Formula(self.formula, "formula").columns(table)}

    def obstacle(self) -> str | None:
        return Formula(self.formula, "formula").obstacle()

    def configure(self, table: Schema) -> Specs:
        kind = Formula(self.formula, "formula").result_type(table)
        require_result_name(table, self.column, self.replace)
        if kind is None or (self.replace and self.column not in table and not table.complete):
            return {}
        return {"table": table.with_columns([self._column(table, kind)])}

    def execute(self, context: Context, table: Table) -> Outputs:
        formula = Formula(self.formula, "formula")
        result = formula.evaluate(table, context)
        kind = ColumnType.of(result.dtype)
        if kind is ColumnType.NUMBER:
            gaps = table.to_pandas()[formula.columns(table.schema)].isna().any(axis=1)
            undefined = np.asarray(np.isinf(result.astype("float64")) | (result.isna() & ~gaps))
            if undefined.any():
                context.warn(
                    f"The formula has no finite result in {counted(int(undefined.sum()), 'row')} "
                    f"({some_rows(table.row_ids[undefined])}), as after a division by zero, so "
                    f"'{self.column}' is missing there. Use if(…) to give such rows a value."
                )
                result = result.mask(undefined)
        column = self._column(table.schema, kind)
        return {"table": table.with_columns({self.column: result}, [column])}

    def _column(self, schema: Schema, kind: ColumnType) -> Column:
        read = self.sources(schema)[self.column]
        return result_column(schema, self.column, kind, read, self.info.title, self.formula)
