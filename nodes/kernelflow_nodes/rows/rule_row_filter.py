"""The Rule-based Row Filter node."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from kernelflow.extend import Context, FilteringNode, NodeInfo, Outputs, Schema, Specs, Table
from kernelflow.extend.provisional import Code, Mask
from kernelflow_nodes.rows.row_filter import RowFilter, report_kept
from kernelflow_nodes.rules.rule_set import RuleSet

_EXAMPLE = "MISSING $price$ => FALSE\n$age$ >= 18 => TRUE"


class RuleRowFilter(FilteringNode):
    """Keeps the rows that rules in KNIME's syntax call TRUE, or those that they do not.

    The rules are the Rule Engine's, each with the outcome TRUE or FALSE. The first that holds for
    a row decides, and a row for which none holds is FALSE. The rows keep their order and their ids.
    """

    info = NodeInfo(
        "Rule-based Row Filter",
        "Rows",
        "filter-cog-outline",
        ("where", "select", "subset", "condition", "remove", "splitter"),
    )
    inputs = RowFilter.inputs
    outputs = RowFilter.outputs
    metrics = RowFilter.metrics

    rules: Annotated[str, Code("rules", _EXAMPLE)] = Field(
        description="A rule a line, like $age$ >= 18 => TRUE."
    )
    keep: Literal["matching", "others"] = Field(
        default="matching", description="Which rows to keep: the TRUE ones, or the others."
    )

    def configure(self, table: Schema) -> Specs:
        self._rule_set().result_type(table)
        return {"table": table}

    def obstacle(self) -> str | None:
        return self._rule_set().obstacle()

    def tests(self, table: Schema) -> Sequence[str]:
        return self._rule_set().columns(table)

    def keeps(self, context: Context, table: Table) -> Mask:
        matching = self._rule_set().evaluate(table, context, "").cells
        kept: Mask = matching.to_numpy(bool, na_value=False) == (self.keep == "matching")
        return kept

    def execute(self, context: Context, table: Table) -> Outputs:
        kept = table.take(self.keeps(context, table))
        report_kept(context, table, kept)
        return {"table": kept}

    def _rule_set(self) -> RuleSet:
        # KNIME's filter counts the rows from 1, though its Rule Engine counts them from 0.
        found = RuleSet(self.rules, first_index=1)
        for _, outcome in found.rules:
            if outcome.sign not in ("TRUE", "FALSE"):
                raise outcome.token.mistake("A filter's outcome must be TRUE or FALSE.")
        return found
