"""The SVR Learner node and its model."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Automatic,
    ColumnType,
    Context,
    InsteadOf,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Schema,
    Specs,
    Table,
)
from kernelflow_ml.arrays import Floats, Mask
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import fit_regressor
from kernelflow_nodes.checks import finite_numbers
from kernelflow_nodes.learn import svm_fitting
from kernelflow_nodes.learn.kernel_settings import KernelChoice, Rbf
from kernelflow_nodes.learn.support_vectors import own_decisions, support_schema, support_table
from kernelflow_nodes.learn.svm_model import SvmModel
from kernelflow_nodes.learn.training import (
    NUMERIC_COLUMN,
    Features,
    Roles,
    WeightColumn,
    training_set,
)
from kernelflow_nodes.predict.predictive_model import Predictions, PredictiveSpec, Request
from kernelflow_nodes.resources import DEFAULT_MEMORY_MB, MemoryMb, resources_of


@dataclass(frozen=True, eq=False)
class SvmRegressor(SvmModel):
    title: ClassVar[str] = "SVM regressor"

    @property
    def machine_names(self) -> list[str]:
        return [self.columns.target.name]

    def facts(self) -> dict[str, str]:
        return {"Target": self.columns.target.name}

    def predict(
        self, context: Context, x: Floats, request: Request, resources: Resources
    ) -> Predictions:
        return Predictions(self.machines.decide(x, resources)[:, 0])


class SvrLearner(Node):
    """Trains a support vector machine to predict a number.

    It finds the flattest function that keeps the rows within a tube of half-width epsilon, and
    pays the overlap penalty C for each unit by which a row lies outside. Both are in the target's
    units, so that a target with large values needs a large C. Normalize the features first, but
    not the target.
    """

    info = NodeInfo(
        "SVR Learner",
        "Learn",
        "chart-bell-curve-cumulative",
        ("regression", "regressor", "support vector", "SVM", "numeric", "train", "fit"),
    )
    inputs = svm_fitting.INPUTS
    outputs = svm_fitting.OUTPUTS
    metrics = svm_fitting.METRICS

    target: Annotated[str | None, NUMERIC_COLUMN, Automatic("the last numeric column")] = Field(
        default=None, description="The column of numbers to predict."
    )
    features: Features = None
    kernel: KernelChoice = Rbf()
    overlap_penalty: float = Field(
        default=1, gt=0, description="C, or cost. Higher follows the training rows more closely."
    )
    epsilon: float = Field(default=0.1, ge=0, description="Errors up to this size cost nothing.")
    nu: Annotated[float | None, InsteadOf("epsilon")] = Field(
        default=None,
        gt=0,
        le=1,
        description="Instead of epsilon: the tube is fitted so that at most this share of rows "
        "lies outside it.",
    )
    weight_column: WeightColumn = None
    tolerance: svm_fitting.Tolerance = 0.001
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        roles = self._roles(table)
        return {"model": _spec(table, roles), "support_vectors": support_schema(table, roles)}

    def execute(self, context: Context, table: Table) -> Outputs:
        roles = self._roles(table.schema)
        training = training_set(context, table, roles)
        y = finite_numbers(training.table, [str(roles.target)])[:, 0]
        resources = resources_of(context, self.memory_mb)
        fit = svm_fitting.run_fit(
            context,
            training,
            roles,
            self.kernel,
            lambda kernel: fit_regressor(
                training.x,
                y,
                kernel,
                penalty=self.overlap_penalty,
                epsilon=self.epsilon,
                nu=self.nu,
                weights=training.weights,
                tolerance=self.tolerance,
                resources=resources,
            ),
        )
        if not len(fit.support):
            context.warn(
                "Every row lies inside the tube, so that the model predicts a constant. "
                "Lower 'epsilon', which is in the target's units."
            )
        row_ids = training.table.row_ids[fit.support]
        model = SvmRegressor(
            _spec(table.schema, roles), fit.model, row_ids, fit.weight_norms, fit.converged
        )
        targets = y[fit.support[fit.model.coefficients.indices]]
        distances = np.abs(targets - own_decisions(fit.model, resources))
        slack = np.maximum(distances - self._tube(distances, fit.at_bound), 0)
        vectors = support_table(training.table, roles, fit, model, distances, slack)
        return {"model": model, "support_vectors": vectors}

    def _tube(self, distances: Floats, at_bound: Mask) -> float:
        """Epsilon. Where nu settles it, the free support vectors lie on the tube and show it."""
        if self.nu is None or not len(distances):
            return self.epsilon
        return float(distances.min() if at_bound.all() else distances[~at_bound].mean())

    def _roles(self, schema: Schema) -> Roles:
        numeric = [name for name in schema.names(ColumnType.NUMBER) if name != self.weight_column]
        if self.target is None and not numeric:
            raise NodeError("The table has no numeric column to predict.", "target")
        return Roles.assign(schema, self.features, self.target or numeric[-1], self.weight_column)


def _spec(schema: Schema, roles: Roles) -> PredictiveSpec:
    target = schema[str(roles.target)]
    return svm_fitting.model_spec(schema, roles, target, decision_values=False, probabilities=False)
