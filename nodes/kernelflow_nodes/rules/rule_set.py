"""Running rules on a table: in each row, the first whose condition holds gives the outcome."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import ColumnType, Context, Schema, Table
from kernelflow_nodes.cells_by_type import Cells, as_texts, in_zone_of, stand_in, take_or_missing
from kernelflow_nodes.formula.long_numbers import floats_would_round, is_long
from kernelflow_nodes.rules.conditions import Evaluator
from kernelflow_nodes.rules.parsing import Term, parse_rules
from kernelflow_nodes.whole_numbers import in_one_type, rounding_warning


class Outcomes(NamedTuple):
    cells: Cells
    # For each row, the place of the rule that gave its outcome, or -1.
    rule: NDArray[np.intp]


class RuleSet:
    """The rules in the setting `rules`. Any mistake in them is a `NodeError` about it."""

    def __init__(self, text: str, first_index: int = 0) -> None:
        self.rules = parse_rules(text)
        self._first_index = first_index

    def columns(self, schema: Schema) -> list[str]:
        """The columns of `schema` that it reads."""
        return [name for name in self._texts("column") if name in schema]

    def compared_blindly(self) -> list[str]:
        """The columns in conditions of which no rule asks whether they are MISSING."""
        terms = [term for rule in self.rules for term in rule.condition.parts()]
        asked = {term.operands[0].token.text for term in terms if term.sign == "MISSING"}
        names = dict.fromkeys(term.token.text for term in terms if term.token.kind == "column")
        return [name for name in names if name not in asked]

    def obstacle(self) -> str | None:
        """Why it would give a row another result in another table."""
        used = self._texts("property")
        return f"its $${used[0]}$$ depends on the other rows" if used else None

    def result_type(self, schema: Schema) -> ColumnType | None:
        """Check the rules on no rows. None if they may use a column that is not yet known."""
        if not schema.complete and any(name not in schema for name in self._texts("column")):
            return None
        frame = pd.DataFrame({name: stand_in(schema[name].type) for name in schema.names()})
        return ColumnType.of(self.evaluate(Table(frame), Context(), "").cells.dtype)

    def evaluate(self, table: Table, context: Context, name: str) -> Outcomes:
        """`name` is what a warning calls the outcomes."""
        chosen, parts = np.full(len(table), -1), []
        # Where each row's outcome is among those of all the rules.
        places, count = np.full(len(table), -1), 0
        for place, (condition, outcome) in enumerate(self.rules):
            evaluator = Evaluator(table, context.part(place, len(self.rules)), self._first_index)
            evaluator.context.progress(0)
            rows = np.flatnonzero(evaluator.holds(condition) & (chosen < 0))
            cells = evaluator.value(outcome)
            if len(cells) == 1:
                places[rows] = count
            else:
                cells, places[rows] = cells.take(rows), count + np.arange(len(rows))
            chosen[rows], count = place, count + len(cells)
            parts.append(cells)
        stacked = pd.concat(_in_common_type(context, parts, name), ignore_index=True)
        return Outcomes(take_or_missing(stacked, places).set_axis(table.row_ids), chosen)

    def _terms(self) -> Iterator[Term]:
        return (term for rule in self.rules for side in rule for term in side.parts())

    def _texts(self, kind: str) -> list[str]:
        return list(
            dict.fromkeys(one.token.text for one in self._terms() if one.token.kind == kind)
        )


def _in_common_type(context: Context, parts: list[Cells], name: str) -> list[Cells]:
    """As in KNIME, booleans beside numbers are 1 and 0, and any other mixture is text."""
    types = {ColumnType.of(part.dtype) for part in parts}
    if types == {ColumnType.BOOLEAN}:
        return [part.astype(bool) for part in parts]
    if types == {ColumnType.DATE}:
        return [in_zone_of(part, parts[0]) for part in parts]
    if not types <= {ColumnType.NUMBER, ColumnType.BOOLEAN}:
        return [
            as_texts(one).str.lower() if one.dtype.kind == "b" else as_texts(one) for one in parts
        ]
    parts = [part.astype("int64") if part.dtype.kind == "b" else part for part in parts]
    whole = in_one_type(parts)
    if whole and all(map(is_long, whole)) and len({one.dtype.kind for one in whole}) == 1:
        return whole
    if any(map(floats_would_round, parts)):
        context.warn(rounding_warning(name))
    return [part.astype("float64") for part in parts]
