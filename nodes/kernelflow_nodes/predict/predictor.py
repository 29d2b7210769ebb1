"""The Predictor node."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    ColumnType,
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Predictions,
    PredictiveModel,
    Request,
    Schema,
    Specs,
    Table,
    listing,
    unique_name,
)
from kernelflow.extend.provisional import (
    DEFAULT_MEMORY_MB,
    PREDICTIVE_MODEL,
    PredictiveSpec,
    require_rows,
)
from kernelflow_nodes.modelling.resources import MemoryMb


class Predictor(Node):
    """Applies any learner's model to a table, and appends the column `Prediction (TARGET)`.

    Features are matched by name; the target and any other columns may be there or not. A row with
    a missing feature gets a missing prediction. A Kernel PCA's model appends its components
    instead, and a kriging model its deviation too.
    """

    info = NodeInfo(
        "Predictor",
        "Predict",
        "crystal-ball",
        ("apply", "classify", "predict", "inference", "test"),
    )
    inputs = {
        "model": Port(PREDICTIVE_MODEL, "From a learner."),
        "table": Port(TABLE, "The rows to predict, prepared as the training rows were."),
    }
    outputs = {"table": Port(TABLE, "The rows with their predictions.")}

    decision_values: bool = Field(
        default=False, description="Append `Decision (TARGET=CLASS)`, each class's score."
    )
    probabilities: bool = Field(
        default=False, description="Append `P (TARGET=CLASS)`, each class's probability."
    )
    prediction_column: Annotated[str | None, Advanced(), Automatic("Prediction (TARGET)")] = Field(
        default=None, description="Another name for the column of predictions."
    )
    probability_suffix: Annotated[str, Advanced()] = Field(
        default="", description="Added to the names of the columns of probabilities."
    )
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, model: PredictiveSpec, table: Schema) -> Specs:
        model = model.for_table(table)
        absent = [name for name in model.features if name not in table]
        if len(absent) > 1 and table.complete:
            raise NodeError(
                f"The table lacks the model's features {listing(absent)}. Connect a table with "
                "the columns that the model was trained on."
            )
        for column in model.columns:
            # A column without any value has no type of its own.
            if not (model.takes_missing and column.name in table and table[column.name].empty):
                table.require(column.name, column.type)
        for setting in ("decision_values", "probabilities"):
            if getattr(self, setting) and not getattr(model, f"has_{setting}"):
                what = setting.replace("_", " ")
                raise NodeError(f"This kind of model has no {what}. Turn '{setting}' off.", setting)
        # The classes, and so the names of their columns, are known only once the model is fitted.
        complete = table.complete and not (self.decision_values or self.probabilities)
        columns = self._appended(model, table)
        if model.predicts:
            columns.append(self._column(model, table))
        return {"table": replace(table.with_columns(columns), complete=complete)}

    def execute(self, context: Context, model: PredictiveModel, table: Table) -> Outputs:
        require_rows(table)
        spec = model.spec.for_table(table.schema)
        _compare_scaling(context, spec, table.schema)
        request = Request(self.decision_values, self.probabilities, self.memory_mb)
        found = model.predict_rows(context, table, request)
        columns = dict(zip(self._appended(spec, table.schema), found.appended, strict=True))
        if spec.predicts:
            column = self._column(spec, table.schema)
            columns |= _score_columns(found, column, table.schema, self.probability_suffix) | {
                column: found.values
            }
        values = {one.name: by_row for one, by_row in columns.items()}
        return {"table": table.with_columns(values, columns)}

    def _column(self, model: PredictiveSpec, table: Schema) -> Column:
        if self.prediction_column and self.prediction_column in table:
            message = f"The table has a column '{self.prediction_column}' already. Choose another."
            raise NodeError(message, "prediction_column")
        target = model.target
        name = self.prediction_column or unique_name(f"Prediction ({target.name})", table)
        return replace(target, name=name, predicts=target.name)

    def _appended(self, model: PredictiveSpec, table: Schema) -> list[Column]:
        backs = self._column(model, table).name if model.predicts else None
        names = (unique_name(name, table) for name in model.appends)
        return [Column(name, ColumnType.NUMBER, backs=backs) for name in names]


def _score_columns(
    found: Predictions, prediction: Column, table: Schema, suffix: str
) -> dict[Column, Any]:
    """Each class's decision values and probabilities, marked so that scorers find them."""

    def column(prefix: str, label: str, suffix: str = "") -> Column:
        name = unique_name(f"{prefix} ({prediction.predicts}={label}){suffix}", table)
        return Column(name, ColumnType.NUMBER, backs=prediction.name)

    return {
        replace(column("Decision", label), decision_for=label): values
        for label, values in found.decision_values.items()
    } | {
        replace(column("P", label, suffix), probability_of=label): values
        for label, values in found.probabilities.items()
    }


def _compare_scaling(context: Context, model: PredictiveSpec, table: Schema) -> None:
    """Forgetting to normalize the test rows gives nonsense, and no error."""
    if raw := [name for name in model.normalized_features if not table[name].normalized]:
        context.warn(
            f"The model was trained on normalized values of {listing(raw)}, but these rows have "
            "not been through a normalizer here. Put a Normalizer (Apply) before this node."
        )
    trained_raw = [name for name in model.features if name not in model.normalized_features]
    if scaled := [name for name in trained_raw if table[name].normalized]:
        context.warn(
            f"These rows have normalized values of {listing(scaled)}, but the model was trained "
            "on raw ones. Prepare both tables in the same way."
        )
