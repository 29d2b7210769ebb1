"""The X-Aggregator node."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    Metrics,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Summary,
    Table,
    counted,
    unique_name,
)
from kernelflow.extend.provisional import (
    LoopEnd,
    Round,
    finite_numbers,
    require_rows,
    some_rows,
    stack_tables,
    warn_if_filled,
)
from kernelflow_nodes.score.comparing import compared_columns

_FOLD = Column("Fold", ColumnType.NUMBER)
_FOLD_ID = "fold #"


class XAggregator(LoopEnd):
    """Ends a cross-validation: pools the predictions, and scores each fold.

    Every row was predicted once, by a model that had not seen it. Give the pooled rows to a Scorer
    or a Numeric Scorer for the full picture. For classes, a missing prediction counts as an error,
    as in KNIME. Rows without the true value are not scored.
    """

    info = NodeInfo(
        "X-Aggregator",
        "Loops",
        "call-merge",
        ("cross-validation", "k-fold", "cv", "pool", "loop end", "cross_val_score"),
    )
    inputs = {"table": Port(TABLE, "One fold's rows, with their true and predicted values.")}
    outputs = {
        "table": Port(TABLE, "The predictions of all folds, fold after fold."),
        "scores": Port(TABLE, "Each fold's errors."),
    }
    metrics = {
        "folds": "The number of folds.",
        "accuracy": "For classes, the mean of the folds' accuracies.",
        "accuracy_sd": "Their standard deviation.",
        "rmse": "For numbers, the mean of the folds' root mean squared errors.",
        "rmse_sd": "Their standard deviation.",
    }
    scores_rows = True
    start_type = "x_partitioner"

    actual: Annotated[str | None, ColumnOf(), Automatic("the predictor's target")] = Field(
        default=None, description="The column of true values."
    )
    predicted: Annotated[str | None, ColumnOf(), Automatic("the last prediction")] = Field(
        default=None, description="The column of predicted values."
    )
    add_fold_id: bool = Field(
        default=False, description="Append KNIME's column `fold #`, which counts from 0."
    )

    def configure(self, table: Schema) -> Specs:
        if table.complete:
            compared_columns(table, self.actual, self.predicted)
        fold_id = [Column(unique_name(_FOLD_ID, table), ColumnType.NUMBER)] * self.add_fold_id
        return {"table": table.with_columns(fold_id), "scores": Schema((_FOLD,), complete=False)}

    def execute(self, context: Context, table: Table) -> Outputs:
        actual, predicted = compared_columns(table.schema, self.actual, self.predicted)
        require_rows(table)
        warn_if_filled(context, table.schema[actual])
        # A regressor's values are plain floats; a classifier's numeric labels have nullable types.
        numeric = table.column(predicted).dtype == np.float64
        scored = _complete_rows(context, table, [actual, predicted] if numeric else [actual])
        size = len(scored) or np.nan
        if numeric:
            truth, guess = finite_numbers(scored, [actual, predicted]).T
            squared = float(((truth - guess) ** 2).sum())
            row = {
                "Total squared error": squared,
                "Mean squared error": squared / size,
                "Size of Test Set": len(scored),
            }
        else:
            errors = len(scored) - int((scored.column(actual) == scored.column(predicted)).sum())
            row = {
                "Error in %": 100 * errors / size,
                "Size of Test Set": len(scored),
                "Error Count": errors,
            }
        return {"table": table, "scores": Table(pd.DataFrame([row]))}

    def combine(self, context: Context, start: Any, rounds: Sequence[Round]) -> Outputs:
        parts: list[Any] = [one.outputs["table"] for one in rounds]
        rows: list[Any] = [one.outputs["scores"] for one in rounds]
        pooled = stack_tables(parts)
        if self.add_fold_id:
            folds = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
            pooled = pooled.with_columns({unique_name(_FOLD_ID, pooled.schema): folds})
        scores = pd.concat([row.to_pandas() for row in rows], ignore_index=True)
        if not scores["Size of Test Set"].any():
            raise NodeError("No row has both the true value and a prediction. Fill in some.")
        scores.insert(0, _FOLD.name, range(1, len(rounds) + 1))
        if "Error Count" in scores:
            name, by_fold = "accuracy", 1 - scores["Error Count"] / scores["Size of Test Set"]
        else:
            name, by_fold = "rmse", scores["Mean squared error"] ** 0.5
        context.record(folds=len(rounds), **{name: by_fold.mean(), f"{name}_sd": by_fold.std()})
        return {"table": pooled, "scores": Table(scores)}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        if "accuracy" in metrics:
            score = f"Accuracy {metrics['accuracy']:.1%} ± {metrics['accuracy_sd']:.1%}"
        else:
            score = f"RMSE {metrics['rmse']:.4g} ± {metrics['rmse_sd']:.2g}"
        score = score.partition(" ± nan")[0]  # A single fold with a score has no spread.
        return Summary(f"{score} in {metrics['folds']:,} folds")


def _complete_rows(context: Context, table: Table, names: list[str]) -> Table:
    """Possibly none, as when leave-one-out leaves out a row with a gap."""
    gaps = np.any([table.column(name).isna() for name in names], axis=0)
    if not gaps.any():
        return table
    lack = " or ".join(f"'{name}'" for name in names)
    context.warn(
        f"{counted(int(gaps.sum()), 'row')} could not be scored, for lack of {lack} "
        f"({some_rows(table.row_ids[gaps])})."
    )
    return table.take(~gaps)
