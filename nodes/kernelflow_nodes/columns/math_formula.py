"""The Math Formula node."""

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Column,
    ColumnType,
    Context,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    RowWiseNode,
    Schema,
    Specs,
    Table,
    counted,
)
from kernelflow.extend.provisional import Sources, some_rows, stamp_of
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
    column: str = Field(
        default="result", min_length=1, title="Result column", description="The name of the result."
    )
    replace: bool = Field(
        default=False, description="Replace the column of that name, if there is one."
    )

    def sources(self, table: Schema) -> Sources:
        return {self.column: Formula(self.formula, "formula").columns(table)}

    def obstacle(self) -> str | None:
        return Formula(self.formula, "formula").obstacle()

    def configure(self, table: Schema) -> Specs:
        kind = Formula(self.formula, "formula").result_type(table)
        if self.column in table and not self.replace:
            raise NodeError(
                f"The table has a column '{self.column}' already. Choose another name, or set "
                "'replace: true'.",
                "column",
            )
        if kind is None or (self.replace and self.column not in table and not table.complete):
            return {}
        return {"table": table.with_columns([self._column(table, kind)])}

    def execute(self, context: Context, table: Table) -> Outputs:
        formula = Formula(self.formula, "formula")
        result = formula.evaluate(table, context)
        kind = ColumnType.of(result.dtype)
        if kind is ColumnType.NUMBER:
            gaps = table.to_pandas()[formula.columns(table.schema)].isna().any(axis=1)
            undefined = np.asarray(np.isinf(result) | (result.isna() & ~gaps))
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
        """A column that is replaced keeps its role, but not what was known of its values."""
        predicts = schema[self.column].predicts if self.column in schema else None
        stamps = schema.preparation(self.sources(schema)[self.column])
        if self.column in schema:
            # Rows that skip this node still have the column, so only the stamp can tell.
            stamps += (stamp_of(self.info.title, ["".join(self.formula.split()).encode()]),)
        return Column(self.column, kind, predicts=predicts, prepared_by=stamps)
