"""The Parameter Search End node."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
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
    View,
    suggest,
)
from kernelflow.extend.provisional import LoopEnd, Round
from kernelflow_nodes.evaluation.heat_map import draw_heat_map
from kernelflow_nodes.evaluation.metrics import METRICS
from kernelflow_nodes.evaluation.ranges import is_number
from kernelflow_nodes.evaluation.searching import SEARCH_METRICS, TRIAL, best_trial, search_summary
from kernelflow_nodes.loops.search_start import ParameterSearchStart

_USUAL_METRICS = ("accuracy", "auc", "r2", "rmse")
_LOWER_IS_BETTER = (
    *(name for name, metric in METRICS.items() if metric.lower_is_better),
    *("support_vectors", "missing", "mistakes", "total_distance"),
)


class ParameterSearchEnd(LoopEnd):
    """Ends a search: scores each trial, and passes the best values on.

    Connect any output of the node whose metric is to decide, such as an X-Aggregator or a Scorer.
    A later node takes a best value as `${ID.NODE.SETTING}`, where ID is this node's. Of equal
    trials the first wins. A trial that fails is listed with its error, and the others count.
    """

    info = NodeInfo(
        "Parameter Search End",
        "Loops",
        "trophy-outline",
        ("tune", "grid search", "best", "optimization", "hyperparameter", "loop end"),
    )
    inputs = {"scores": Port(TABLE, "Any output of the node whose metric decides.")}
    outputs = {
        "trials": Port(TABLE, "Each trial's values and score."),
        "best": Port(TABLE, "The best trial."),
    }
    metrics = SEARCH_METRICS
    views = {"heat_map": View("The scores over the varied settings.", draw_heat_map)}
    start_type = "parameter_search_start"
    tolerates_failures = True
    judges = "scores"

    metric: Annotated[str | None, Automatic("accuracy, auc, r2 or rmse")] = Field(
        default=None, description="The metric of the connected node that decides."
    )
    goal: Annotated[
        Literal["maximize", "minimize"] | None, Automatic("minimize errors, maximize the rest")
    ] = Field(default=None, description="Whether a high or a low score is better.")

    def configure(self, scores: Schema) -> Specs:
        return dict.fromkeys(self.outputs, Schema((TRIAL,), complete=False))

    def execute(self, context: Context, scores: Table, metrics: Mapping[str, Any]) -> Outputs:
        numeric = [name for name, figure in metrics.items() if is_number(figure)]
        metric = self.metric or next((name for name in _USUAL_METRICS if name in numeric), None)
        if metric is None or metric not in numeric:
            hint = suggest(metric or "", numeric) if numeric else "Connect a scorer instead."
            wanted = f"metric '{metric}'" if metric else "usual score, so set 'metric'"
            raise NodeError(f"The connected node gives no {wanted}. {hint}", "metric")
        if math.isnan(metrics[metric]):
            raise NodeError(f"'{metric}' is undefined for these predictions.", "metric")
        context.record(metric=metric, score=metrics[metric])
        # A trial gives only its score; the tables are made when all are in.
        return dict.fromkeys(self.outputs, Table(pd.DataFrame()))

    def most_telling(self, rounds: Sequence[Round]) -> int:
        return best_trial(rounds, self)

    def combine(
        self, context: Context, start: ParameterSearchStart, rounds: Sequence[Round]
    ) -> Outputs:
        table = start.search.conclude(context, rounds, self)
        return {"trials": table, "best": table.take(table.row_ids == self.most_telling(rounds))}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        return search_summary(metrics)

    def minimizes(self, metric: str) -> bool:
        usually = metric in _LOWER_IS_BETTER or metric.endswith("_sd")
        return self.goal == "minimize" if self.goal else usually
