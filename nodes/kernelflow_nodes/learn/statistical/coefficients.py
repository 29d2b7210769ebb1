"""A regression's table of coefficients, and its picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kernelflow.extend import Column, ColumnType, Scene, Schema, Table, View
from kernelflow_ml.linear.design import Design
from kernelflow_ml.linear.solution import Solution
from kernelflow_nodes.drawing import short
from kernelflow_nodes.learn.statistical.regression_model import RegressionModel, term_names
from kernelflow_nodes.modelling.effects import draw_effects

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def coefficient_schema(classifies: bool) -> Schema:
    texts = ("class", "reference_class", "feature") if classifies else ("feature",)
    test = ("standard_error", "z" if classifies else "t", "p_value")
    numbers = ("coefficient", *test, "lower_95", "upper_95", "feature_deviation")
    return Schema(
        (
            *(Column(name, ColumnType.TEXT) for name in texts),
            *(Column(name, ColumnType.NUMBER) for name in numbers),
        )
    )


def coefficient_table(
    model: RegressionModel, design: Design, solution: Solution, classes: Sequence[str] = ()
) -> Table:
    """Of the `classes`, the first is the reference, and each other has an equation."""
    order, values = design.terms.in_feature_order, solution.coefficients
    ratios, p_values, reach = solution.tests()
    names = np.array(term_names(model.spec.features, model.categories), object)
    deviations = np.append(np.nan, design.deviations[1:])
    by_term = [names, values, solution.errors, ratios, p_values, values - reach, values + reach]
    if classes:
        by_term[:0] = np.array(classes[1:], object)[:, None], np.array(classes[0], object)
    cells = (np.broadcast_to(one, values.shape)[:, order].ravel() for one in (*by_term, deviations))
    schema = coefficient_schema(bool(classes))
    return Table(pd.DataFrame(dict(zip(schema.names(), cells, strict=True))))


def _draw(figure: "Figure", scene: Scene) -> None:
    rows = scene.outputs["coefficients"].to_pandas().dropna(subset="feature_deviation")
    title, unit = f"Effects on {short(scene.outputs['model'].spec.target.name)}", "Change"
    if "class" in rows and len(rows):
        own = f": {short(rows['class'].iloc[0])}" if rows["class"].nunique() == 1 else ","
        title, unit = f"{title}{own} against {short(rows['reference_class'].iloc[0])}", "Log-odds"
    rows = rows.assign(
        equation=rows.get("class", ""),
        effect=rows["coefficient"] * rows["feature_deviation"],
        reach=(rows["upper_95"] - rows["coefficient"]) * rows["feature_deviation"],
    )
    penalty = ", only rough under a penalty" if scene.metrics["penalised"] else ""
    note = f"Lines are 95% intervals{penalty}." if rows["reach"].notna().any() else ""
    draw_effects(figure, rows, title, f"{unit} per standard deviation", note)


EFFECTS = View("The coefficients on one scale, with their intervals.", _draw)
