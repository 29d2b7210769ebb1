"""The Numeric Scorer node."""

import math
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    Metrics,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Summary,
    Table,
    counted,
)
from kernelflow.extend.provisional import computable_numbers
from kernelflow_ml.arrays import Floats
from kernelflow_nodes.score.comparing import compared_columns, scorable

NUMBERS = ColumnOf(types=(ColumnType.NUMBER,))
_STATISTICS = Schema((Column("Statistic", ColumnType.TEXT), Column("Value", ColumnType.NUMBER)))


class NumericScorer(Node):
    """Compares predicted numbers with the true ones.

    The statistics are KNIME's. Rows that lack either value are counted apart, and a figure that is
    undefined, such as R² of a constant, is missing.
    """

    info = NodeInfo(
        "Numeric Scorer",
        "Score",
        "sigma",
        ("regression", "r2", "rmse", "mae", "error", "evaluate", "metrics"),
    )
    inputs = {"table": Port(TABLE, "Rows with their true and predicted numbers.")}
    outputs = {"statistics": Port(TABLE, "R², and the mean errors of each kind.")}
    scores_rows = True
    metrics = {
        "r2": "The share of the variance that the predictions explain.",
        "rmse": "The root of the mean squared error.",
        "mae": "The mean absolute error.",
        "rows": "The number of rows scored.",
        "missing": "The number of rows that lack the true value or the prediction.",
        "knime_r2": "R² in KNIME, if `knime_score` has it.",
        "knime_rmse": "The RMSE in KNIME, if `knime_score` has it.",
        "knime_mae": "The MAE in KNIME, if `knime_score` has it.",
    }

    actual: Annotated[str | None, NUMBERS, Automatic("the predictor's target")] = Field(
        default=None, description="The column of true values."
    )
    predicted: Annotated[str | None, NUMBERS, Automatic("the last prediction")] = Field(
        default=None, description="The column of predicted values."
    )
    predictors: Annotated[int, Advanced()] = Field(
        default=0, ge=0, description="The number of features, for the adjusted R²."
    )
    knime_score: Annotated[dict[Literal["r2", "rmse", "mae"], float] | None, Advanced()] = Field(
        default=None,
        title="KNIME's score",
        description="Shown beside this node's score, like {r2: 0.8, rmse: 2.5}.",
    )

    def configure(self, table: Schema) -> Specs:
        if table.complete:
            _, predicted = compared_columns(table, self.actual, self.predicted)
            if table[predicted].type is not ColumnType.NUMBER:
                raise NodeError(f"'{predicted}' holds classes, not numbers. Use the Scorer.")
        return {"statistics": _STATISTICS}

    def execute(self, context: Context, table: Table) -> Outputs:
        names = compared_columns(table.schema, self.actual, self.predicted)
        truth, guess = computable_numbers(scorable(context, table, *names), names).T
        figures = self._statistics(truth, guess)
        context.record(
            r2=figures["R^2"],
            rmse=figures["root mean squared error"],
            mae=figures["mean absolute error"],
        )
        context.record(**{f"knime_{name}": n for name, n in (self.knime_score or {}).items()})
        return {"statistics": Table(pd.DataFrame(figures.items(), columns=_STATISTICS.names()))}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        figures: Any = metrics
        r2 = "undefined" if math.isnan(figures["r2"]) else f"{figures['r2']:.4f}"
        facts = {"RMSE": f"{figures['rmse']:.5g}", "MAE": f"{figures['mae']:.5g}"}
        for name in ("rmse", "mae"):
            if f"knime_{name}" in figures:
                facts[name.upper()] += f" (KNIME: {figures[f'knime_{name}']:.5g})"
        if "knime_r2" in figures:
            r2 += f" (KNIME: {figures['knime_r2']:.4f})"
        if figures["missing"]:
            facts["Not scored"] = f"{figures['missing']:,}"
        return Summary(f"R² {r2} on {counted(figures['rows'], 'row')}", facts)

    def _statistics(self, truth: Floats, guess: Floats) -> dict[str, float]:
        errors = guess - truth
        squared = float(np.mean(errors**2))
        variance = float(truth.var()) if np.ptp(truth) else 0.0
        r2 = 1 - squared / variance if variance else math.nan
        with np.errstate(over="ignore"):
            relative = float(np.abs(errors / truth).mean()) if truth.all() else math.nan
        freedom = len(truth) - self.predictors - 1
        return {
            "R^2": r2,
            "mean absolute error": float(np.abs(errors).mean()),
            "mean squared error": squared,
            "root mean squared error": math.sqrt(squared),
            "mean signed difference": float(errors.mean()),
            "mean absolute percentage error": relative,
            "adjusted R^2": 1 - (1 - r2) * (len(truth) - 1) / freedom if freedom > 0 else math.nan,
        }
