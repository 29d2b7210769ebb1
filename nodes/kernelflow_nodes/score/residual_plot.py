"""The Residual Plot node."""

from typing import TYPE_CHECKING, Annotated, Any

import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnType,
    Context,
    Metrics,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Scene,
    Schema,
    Specs,
    Summary,
    Table,
    View,
    counted,
    link_rows,
    listing,
)
from kernelflow.extend.provisional import NUMERIC_COLUMN, fitted, letters_in
from kernelflow_nodes.drawing import color_of, ink, point_size, short
from kernelflow_nodes.evaluation.answers import NumberAnswers
from kernelflow_nodes.evaluation.comparing import compared_columns
from kernelflow_nodes.evaluation.metrics import METRICS
from kernelflow_nodes.panels import add_panels, room_for_panels
from kernelflow_nodes.score.curve_view import GUIDE
from kernelflow_nodes.score.predictions import MODEL, ROW_COUNTS, model_names, scorable_by_all

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_FIGURES = {name: METRICS[name] for name in ("rmse", "mae", "r2")}
_POINTS, _SCORES = (
    Schema((MODEL, *(Column(name, ColumnType.NUMBER) for name in names)))
    for names in (("Row", "Actual", "Predicted", "Residual"), (m.title for m in _FIGURES.values()))
)
_MOST_POINTS, _MOST_EXTREME = 5000, 200
_MOST_GROUPS, _FEWEST_IN_GROUP = 12, 15


def draw_residuals(figure: "Figure", scene: Scene) -> None:
    points, scores = (scene.outputs[port].to_pandas() for port in ("points", "scores"))
    count, room = scene.metrics["rows"], room_for_panels(figure)
    notes = ["Actual minus predicted."]
    notes += ["Line: the mean of similar predictions."] * (count >= 2 * _FEWEST_IN_GROUP)
    if count > _MOST_POINTS:
        notes.append(f"Points: the {_MOST_EXTREME} worst of {count:,} rows, and a sample.")
    if len(scores) > room:
        notes.append(f"The last {room} of {len(scores):,} models.")
    scores, actual = (
        scores.iloc[::-1].head(room).reset_index(drop=True),
        scene.node.columns(scene.inputs["table"].schema)[0],
    )
    panels = add_panels(figure, len(scores), f"Residuals of '{short(actual)}'", notes)
    for axes, (place, row) in zip(panels.axes, scores.iterrows(), strict=True):
        own = points[points[MODEL.name] == row[MODEL.name]]
        _draw_model(axes, own, scene.inputs["table"], color_of(place))
        name = fitted(row[MODEL.name], letters_in(panels.width, 8))
        joint = "\n" if len(scores) > 1 else ": "
        axes.set_title(f"{name}{joint}RMSE {row['RMSE']:.4g}", size=8, pad=3)
        axes.locator_params(axis="x", nbins=max(int(panels.width * 2), 2))
    panels.add_labels("Predicted", "Residual")


def _draw_model(axes: "Axes", points: pd.DataFrame, table: Table, color: str) -> None:
    shown = points
    if len(points) > _MOST_POINTS:
        worst = points["Residual"].abs().nlargest(_MOST_EXTREME).index
        shown = points.loc[worst.union(points.sample(_MOST_POINTS, random_state=0).index)]
    size = point_size(len(shown)) * 0.7
    dots = axes.scatter(shown["Predicted"], shown["Residual"], size, color=color, alpha=0.55, lw=0)
    link_rows(dots, table.take(pd.Index(table.row_ids).get_indexer(pd.Index(shown["Row"]))))
    axes.axhline(0, **GUIDE)
    if (groups := min(len(points) // _FEWEST_IN_GROUP, _MOST_GROUPS)) > 1:
        # Equal predictions stay in one group.
        places = (points["Predicted"].rank(method="min") - 1) * groups // len(points)
        means = points.groupby(places)[["Predicted", "Residual"]].mean()
        axes.plot(means["Predicted"], means["Residual"], color=ink(), lw=1.1, marker=".", ms=3)


class ResidualPlot(Node):
    """Shows each row's error against its prediction, for any number of regression models.

    The residual is the true value minus the predicted one. A bend in the cloud means that the model
    has missed a pattern, and a funnel that its errors grow with the prediction. It takes every
    prediction in the table, from Predictors or from Test & Score's `predictions`.
    """

    info = NodeInfo(
        "Residual Plot",
        "Score",
        "chart-scatter-plot",
        ("residuals", "errors", "regression", "diagnostics", "outliers", "plot"),
    )
    inputs = {"table": Port(TABLE, "Rows with their true numbers, and any models' predictions.")}
    outputs = {
        "points": Port(TABLE, "For each model and row: its id, the two values, and the residual."),
        "scores": Port(TABLE, "Each model's RMSE, MAE and R²."),
    }
    views = {"residuals": View("A panel for each model.", draw_residuals, primary=True)}
    scores_rows = True
    metrics = {
        **{name: f"The last model's {one.title}." for name, one in _FIGURES.items()},
        **ROW_COUNTS,
    }

    actual: Annotated[str | None, NUMERIC_COLUMN, Automatic("the predictor's target")] = Field(
        default=None, description="The column of true values."
    )
    predicted: Annotated[tuple[str, ...] | None, NUMERIC_COLUMN, Automatic("every model's")] = (
        Field(default=None, description="The columns of predicted values.")
    )

    def configure(self, table: Schema) -> Specs:
        if table.complete:
            self.columns(table)
        return {"points": _POINTS, "scores": _SCORES}

    def execute(self, context: Context, table: Table) -> Outputs:
        actual, predicted = self.columns(table.schema)
        rows = scorable_by_all(context, table, actual, ([name] for name in predicted))
        points, scores = [], []
        for model, name in zip(model_names(predicted), predicted, strict=True):
            answers = NumberAnswers.of(rows, actual, name)
            cells = (model, rows.row_ids, answers.truth, answers.guess, -answers.errors)
            points.append(pd.DataFrame(dict(zip(_POINTS.names(), cells, strict=True))))
            figures = {key: metric.of(answers) for key, metric in _FIGURES.items()}
            scores.append((model, *figures.values()))
        context.record(**figures)
        return {
            "points": Table(pd.concat(points, ignore_index=True)),
            "scores": Table(pd.DataFrame(scores, columns=_SCORES.names())),
        }

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        figures: Any = metrics
        scores: Any = outputs["scores"]
        headline = f"{counted(len(scores), 'model')} on {counted(figures['rows'], 'row')}"
        return Summary(headline, tables={"Errors": scores})

    def columns(self, schema: Schema) -> tuple[str, list[str]]:
        """That of the true values, and those of the predictions."""
        chosen = list(dict.fromkeys(self.predicted or ()))
        actual, last = compared_columns(schema, self.actual, chosen[-1] if chosen else None)
        if schema[last].type is not ColumnType.NUMBER:
            raise NodeError(f"'{last}' holds classes, not numbers. Use the Scorer.")
        target = schema[last].predicts
        if others := [
            name for name in chosen if schema[name].predicts not in (None, target, actual)
        ]:
            message = (
                f"Not a prediction of '{actual}': {listing(others)}. Choose those of one target."
            )
            raise NodeError(message, "predicted")
        return actual, chosen or [
            n for n in schema.names(ColumnType.NUMBER) if schema[n].predicts == target
        ]
