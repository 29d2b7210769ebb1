"""The SVR Tube node."""

from typing import TYPE_CHECKING, Annotated, Any

import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    ColumnType,
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    PredictiveModel,
    Scene,
    Schema,
    Specs,
    Table,
    View,
    unique_name,
)
from kernelflow.extend.provisional import PREDICTIVE_MODEL, PredictiveSpec
from kernelflow_nodes import drawing
from kernelflow_nodes.learn.svm.svr_learner import SvmRegressor
from kernelflow_nodes.plots import points, probing
from kernelflow_nodes.plots.points import floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEPS, _PADDING = 400, 0.03


def _draw(figure: "Figure", scene: Scene) -> None:
    model, table, curve = scene.inputs["model"], scene.outputs["table"], scene.outputs["curve"]
    axes, color, target = figure.subplots(), drawing.color_of(3), model.spec.target.name
    x, epsilon = scene.metrics["x"], scene.metrics["epsilon"]
    along, fitted = curve.numbers(curve.schema.names()).T
    places = floats(table, x), floats(table, target)
    drawing.draw_points(axes, table, *places, list(drawing.groups_of(table, None)))
    legend: drawing.Legend = [(axes.plot(along, fitted, color=color, zorder=5)[0], "Prediction")]
    if epsilon is not None:
        style: Any = {"facecolor": (color, 0.16), "edgecolor": color, "linestyle": "--"}
        tube = axes.fill_between(along, fitted - epsilon, fitted + epsilon, lw=0.9, **style)
        legend.append((tube, f"Tube, ε = {epsilon:.3g}"))
    if (ringed := probing.support_mask(model, table)).any():
        legend += drawing.draw_rings(axes, places[0][ringed], places[1][ringed], len(table))
    axes.set(xlabel=x, ylabel=target, xlim=along[[0, -1]])
    drawing.add_legend(axes, legend)
    notes = [scene.metrics["slice"] or "", *points.row_notes(scene.metrics)]
    drawing.add_title(axes, probing.headline(model), list(filter(None, notes)))


class SvrTube(Node):
    """Shows a regression model's curve through the rows, and an SVR's tube around it.

    With one feature, that is the horizontal axis. With more it is the prediction, so that the
    curve is the diagonal and each row lies as far from it as it truly does; or choose a feature,
    for a slice with the others at their means. A model from another tool's file has no tube,
    as the file does not give its width.
    """

    info = NodeInfo(
        "SVR Tube",
        "Plots",
        "chart-bell-curve",
        ("regression", "epsilon", "fit", "curve", "residuals", "plot", "view"),
    )
    inputs = {
        "model": Port(PREDICTIVE_MODEL, "From an SVR Learner, or another learner of numbers."),
        "table": Port(TABLE, "The rows to draw, usually the training rows."),
    }
    outputs = {
        "table": points.drawn_rows("The rows that are drawn, with their predictions."),
        "curve": Port(TABLE, "The points of the curve."),
    }
    metrics = {
        **points.METRICS,
        "x": "The column along the horizontal axis.",
        "epsilon": "The half-width of the tube, if the model has one.",
        "slice": "Where the other features are held, if the curve is a slice.",
    }
    views = {"plot": View("The curve, the tube and the rows.", _draw, primary=True)}

    x: Annotated[str | None, points.NUMERIC, Automatic("the only feature, or the prediction")] = (
        Field(default=None, description="The feature along the horizontal axis.")
    )
    max_points: points.MaxPoints = points.DEFAULT_MAX_POINTS

    def configure(self, model: PredictiveSpec, table: Schema) -> Specs:
        probing.check_features(model, table)
        if model.classifies:
            raise NodeError("This model predicts classes. Use a Decision Boundary to see it.")
        table.require(model.target.name, ColumnType.NUMBER)
        if self.x:
            probing.require_feature(model, self.x, "x")
            probing.require_numeric_features(model)
        return {"table": Schema(table.columns, complete=False)}

    def execute(self, context: Context, model: PredictiveModel, table: Table) -> Outputs:
        features, target = model.spec.features, model.spec.target.name
        table = points.drawable(context, table, [*features, target])
        drawn = points.thinned(context, table, self.max_points)
        predicted = probing.predict(context, model, drawn)[0]
        prediction = unique_name(str(predicted.name), drawn.schema)
        drawn = drawn.with_columns({prediction: predicted})
        alone = len(features) == 1 and table.schema[features[0]].type is ColumnType.NUMBER
        x = self.x or (features[0] if alone else prediction)
        along = fitted = probing.span(floats(drawn, x), _STEPS, _PADDING)
        note = []
        if x != prediction:
            rows = probing.slice_through(model, table, {x: along})
            fitted = probing.predict(context.fresh(), model, rows)[0].to_numpy(dtype=float)
            note = probing.slice_note(table, features, [x])
        epsilon = model.epsilon if isinstance(model, SvmRegressor) else None
        context.record(x=x, epsilon=epsilon, slice=note[0] if note else None)
        curve = pd.DataFrame({x: along, unique_name(target, [x]): fitted})
        return {"table": drawn, "curve": Table(curve)}
