"""The Parameter Search End node."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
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
    View,
    counted,
    suggest,
    unique_name,
)
from kernelflow.extend.provisional import LoopEnd, Round, write_inline
from kernelflow_nodes.loops.heat_map import draw_heat_map
from kernelflow_nodes.loops.ranges import is_number
from kernelflow_nodes.loops.search_start import ParameterSearchStart

_USUAL_METRICS = ("accuracy", "auc", "r2", "rmse")
_LOWER_IS_BETTER = (
    "rmse",
    "mae",
    "log_loss",
    "support_vectors",
    "missing",
    "mistakes",
    "total_distance",
)
_TRIAL = Column("Trial", ColumnType.NUMBER)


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
    metrics = {
        "trials": "The number of trials.",
        "failed_trials": "How many of them failed.",
        "metric": "The name of the metric that decided.",
        "best_score": "The best trial's score. Its values are metrics too, named as in the ranges.",
        "default_score": "The score with the varied settings left at their defaults.",
        "gain": "How much better the best score is than that.",
    }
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
        return dict.fromkeys(self.outputs, Schema((_TRIAL,), complete=False))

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
        scored = [index for index, trial in enumerate(rounds[:-1]) if trial.error is None]
        return max(scored, key=lambda index: self._merit(rounds[index]))

    def combine(
        self, context: Context, start: ParameterSearchStart, rounds: Sequence[Round]
    ) -> Outputs:
        *trials, defaults = rounds
        failed = [trial for trial in trials if trial.error]
        if failed:
            first = f"The first was {failed[0].iteration.label}, at {failed[0].error}"
            if len(failed) == len(trials):
                raise NodeError(f"Every trial failed. {first}")
            context.warn(f"{len(failed):,} of {counted(len(trials), 'trial')} failed. {first}")
        position = self.most_telling(rounds)
        best = trials[position]
        context.record(
            trials=len(trials),
            failed_trials=len(failed),
            metric=best.metrics["metric"],
            best_score=best.metrics["score"],
            default_score=defaults.metrics.get("score", math.nan),
            gain=math.nan if defaults.error else self._merit(best) - self._merit(defaults),
        )
        for name, values in start.parsed_ranges.items():
            value = context.metrics[name] = best.iteration.overrides[name]
            if edge := values.edge(value):
                context.warn(
                    f"The best value of '{name}', {value:g}, lies at the {edge} edge of its range, "
                    "so a better one may lie beyond. Widen the range."
                )
        table = _trials_table(trials, str(best.metrics["metric"]))
        return {"trials": table, "best": table.take(table.row_ids == position)}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        figures: Any = metrics
        facts = {name: _shown(value) for name, value in figures.items() if name not in cls.metrics}
        if not math.isnan(figures["gain"]):
            facts["With the defaults"] = f"{figures['default_score']:.4g}"
            facts["Gain"] = f"{figures['gain']:+.4f}"
        trials = counted(figures["trials"], "trial")
        return Summary(f"Best {figures['metric']} {figures['best_score']:.4g} in {trials}", facts)

    def minimizes(self, metric: str) -> bool:
        usually = metric in _LOWER_IS_BETTER or metric.endswith("_sd")
        return self.goal == "minimize" if self.goal else usually

    def _merit(self, trial: Round) -> float:
        score: Any = trial.metrics["score"]
        # Rounded, so that the order in which folds were summed cannot break a tie.
        merit = float(f"{score:.13g}")
        return -merit if self.minimizes(str(trial.metrics["metric"])) else merit


def _shown(value: Any) -> str:
    if is_number(value):
        return f"{value:.12g}"
    return value if isinstance(value, str) else write_inline(value)


def _trials_table(trials: Sequence[Round], metric: str) -> Table:
    """The trial's number, a column for each varied setting, the score and the error."""
    columns: dict[str, Any] = {_TRIAL.name: range(1, len(trials) + 1)}
    for name in trials[0].iteration.overrides:
        values = [trial.iteration.overrides[name] for trial in trials]
        columns[name] = values if all(map(is_number, values)) else list(map(_shown, values))
    columns[unique_name(metric, columns)] = [one.metrics.get("score", math.nan) for one in trials]
    error = Column(unique_name("Error", columns), ColumnType.TEXT, partial=True)
    columns[error.name] = pd.array([one.error for one in trials], dtype="str")
    return Table(pd.DataFrame(columns), [error])
