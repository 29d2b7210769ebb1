"""The Rule Engine node."""

from typing import Annotated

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
    listing,
)
from kernelflow.extend.provisional import Code, Mask, Sources, some_rows
from kernelflow_nodes.computed_columns import (
    ReplacesColumn,
    ResultColumn,
    require_result_name,
    result_column,
)
from kernelflow_nodes.rules.rule_set import Outcomes, RuleSet

_EXAMPLE = '$age$ < 18 => "child"\nTRUE => "adult"'


class RuleEngine(RowWiseNode):
    """Computes a column by rules in KNIME's syntax: the first that holds for a row gives its value.

    Write a rule a line, such as `$age$ >= 65 AND $city$ IN ("Oslo", "Bergen") => "senior"`, and
    last `TRUE => "other"` for the remaining rows. Conditions are made of =, <, <=, >, >=, IN,
    LIKE, MATCHES and MISSING, and joined by NOT, AND, XOR and OR. An outcome is text, a number,
    TRUE, FALSE or a column. A line that starts with // is a comment.
    """

    info = NodeInfo(
        "Rule Engine",
        "Columns",
        "format-list-checks",
        ("if", "then", "case", "when", "condition", "recode", "map", "label", "new column"),
    )
    inputs = {"table": Port(TABLE, "The rows to apply the rules to.")}
    outputs = {"table": Port(TABLE, "The rows with the outcomes.")}
    metrics = {"unmatched": "The number of rows for which no rule holds."}

    rules: Annotated[str, Code("rules", _EXAMPLE)] = Field(
        description='A rule a line, like $age$ < 18 => "child".'
    )
    column: ResultColumn = "result"
    replace: ReplacesColumn = False

    def sources(self, table: Schema) -> Sources:
        return {self.column: RuleSet(self.rules).columns(table)}

    def obstacle(self) -> str | None:
        return RuleSet(self.rules).obstacle()

    def configure(self, table: Schema) -> Specs:
        kind = RuleSet(self.rules).result_type(table)
        require_result_name(table, self.column, self.replace)
        if kind is None or (self.replace and self.column not in table and not table.complete):
            return {}
        return {"table": table.with_columns([self._column(table, kind)])}

    def execute(self, context: Context, table: Table) -> Outputs:
        rules = RuleSet(self.rules)
        outcomes = rules.evaluate(table, context, self.column)
        context.record(unmatched=int((outcomes.rule < 0).sum()))
        self._review(context, table, rules, outcomes)
        column = self._column(table.schema, ColumnType.of(outcomes.cells.dtype))
        return {"table": table.with_columns({self.column: outcomes.cells}, [column])}

    def _review(self, context: Context, table: Table, rules: RuleSet, outcomes: Outcomes) -> None:
        if (left := (outcomes.rule < 0) & ~table.gaps(rules.columns(table.schema))).any():
            context.warn(
                f"No rule holds for {_rows(table, left)}, so '{self.column}' is missing there. To "
                "give such rows a value, end with a rule TRUE => …."
            )
        if rules.rules[-1].condition.sign != "TRUE":
            return
        rest = (outcomes.rule == len(rules.rules) - 1) & outcomes.cells.notna().to_numpy()
        # A pipeline leaves a column empty that it does not need, such as the target.
        blind = [name for name in rules.compared_blindly() if table.column(name).count()]
        if gappy := [name for name in blind if (rest & table.gaps([name])).any()]:
            context.warn(
                f"The last rule also took {_rows(table, rest & table.gaps(gappy))} with a missing "
                f"cell in {listing(gappy)}. Say what such rows get, by a rule MISSING "
                f"${gappy[0]}$ => … before it."
            )

    def _column(self, schema: Schema, kind: ColumnType) -> Column:
        read = self.sources(schema)[self.column]
        return result_column(schema, self.column, kind, read, self.info.title, self.rules)


def _rows(table: Table, which: Mask) -> str:
    return f"{counted(int(which.sum()), 'row')} ({some_rows(table.row_ids[which])})"
