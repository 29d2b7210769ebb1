"""What all scorers share: which two columns they compare, and on which rows."""

import numpy as np

from kernelflow.extend import ColumnType, Context, NodeError, Schema, Table, counted
from kernelflow.extend.provisional import finite_numbers, require_rows, some_rows, warn_if_filled


def compared_columns(schema: Schema, actual: str | None, predicted: str | None) -> tuple[str, str]:
    """The names of the true and the predicted column; what is not given, a predictor has marked."""
    if predicted is None:
        marked = [column for column in schema if column.predicts]
        if not marked:
            raise NodeError(
                "The table has no predictions. Connect a Predictor, or set 'predicted'.",
                "predicted",
            )
        predicted = ([one for one in marked if one.predicts == actual] or marked)[-1].name
    actual = actual or schema[predicted].predicts
    if actual is None:
        raise NodeError(f"Set 'actual' to the column that '{predicted}' predicts.", "actual")
    if actual not in schema:
        raise NodeError(
            f"The table has no column '{actual}' with the true values, so that there is nothing to "
            "score against. Use rows that have it, or set 'actual'.",
            "actual",
        )
    if schema[actual].type != schema[predicted].type:
        raise NodeError(
            f"'{actual}' is of type {schema[actual].type} and '{predicted}' of type "
            f"{schema[predicted].type}, so that no two values match. Give them one type.",
            "actual",
        )
    return actual, predicted


def scorable(context: Context, table: Table, actual: str, *predicted: str) -> Table:
    """The rows that have the true value and any prediction. Records `rows` and `missing`."""
    require_rows(table)
    warn_if_filled(context, table.schema[actual])
    finite_numbers(
        table, [n for n in (actual, *predicted) if table.schema[n].type is ColumnType.NUMBER]
    )
    unpredicted = np.all([table.column(name).isna() for name in predicted], axis=0)
    gaps = table.column(actual).isna().to_numpy() | unpredicted
    if gaps.all():
        raise NodeError(
            f"No row has a value in both '{actual}' and '{predicted[0]}'. Fill in some."
        )
    if gaps.any():
        context.warn(
            f"{counted(int(gaps.sum()), 'row')} could not be scored, for lack of the true value or "
            f"the prediction ({some_rows(table.row_ids[gaps])})."
        )
    context.record(rows=int((~gaps).sum()), missing=int(gaps.sum()))
    return table.take(~gaps) if gaps.any() else table
