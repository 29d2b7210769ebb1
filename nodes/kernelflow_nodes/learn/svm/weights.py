"""A linear SVM's weights, as a table and as a picture."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kernelflow.extend import Column, ColumnType, Scene, Schema, Table, View
from kernelflow.extend.provisional import DTYPES
from kernelflow_nodes.drawing import add_title, short
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.modelling.effects import draw_effects

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WEIGHTS_SCHEMA = Schema(
    (
        *(Column(name, ColumnType.TEXT) for name in ("machine", "feature")),
        *(Column(name, ColumnType.NUMBER) for name in ("weight", "feature_deviation")),
    )
)
_NO_WEIGHTS = Table(
    pd.DataFrame({one.name: pd.Series(dtype=DTYPES[one.type]) for one in WEIGHTS_SCHEMA})
)


def weights_table(table: Table, model: SvmModel) -> Table:
    """It has no rows unless the kernel is linear. `table` has the training rows."""
    if (weights := model.linear_weights()) is None:
        return _NO_WEIGHTS
    features = model.basis.rows.names
    machines, places = np.indices(weights.shape).reshape(2, -1)
    cells = (
        pd.array(model.machine_names, dtype="str").take(machines),
        pd.array(list(features), dtype="str").take(places),
        weights.ravel(),
        np.array([column.std() for column in table.numbers(features).T])[places],
    )
    return Table(pd.DataFrame(dict(zip(WEIGHTS_SCHEMA.names(), cells, strict=True))))


def _draw(figure: "Figure", scene: Scene) -> None:
    rows = scene.outputs["weights"].to_pandas()
    if rows.empty:
        axes = figure.add_subplot()
        axes.set_axis_off()
        note = "Only a linear kernel has them. For any other, use Permutation Importance."
        add_title(axes, "No weights", [note])
        return
    effects = rows["weight"] * rows["feature_deviation"]
    rows = rows.assign(equation=rows["machine"], effect=effects, reach=np.nan)
    whose = f" for {short(rows['machine'].iloc[0])}" if rows["machine"].nunique() == 1 else ""
    note = "Above 0 speaks for the class that is named first."
    note = note if scene.outputs["model"].classifies else ""
    draw_effects(figure, rows, f"Weights{whose}", "Weight times standard deviation", note)


EFFECTS = View("With a linear kernel, the features' weights on one scale.", _draw)
