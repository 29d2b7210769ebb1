"""The Kernel Ridge Regression node and its model."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, PositiveFloat

from kernelflow.extend import (
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Schema,
    Slider,
    Specs,
    Table,
)
from kernelflow.extend.provisional import SavedState, require_consistent, saved_value
from kernelflow_ml.arrays import Floats
from kernelflow_ml.methods import ridge
from kernelflow_ml.methods.whole_gram import sparse_rows
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Machines
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.kernels.precomputed import Precomputed
from kernelflow_nodes.modelling.advice import warn_of_narrow_kernel
from kernelflow_nodes.modelling.kernel_model import MachineModel
from kernelflow_nodes.modelling.resources import DEFAULT_MEMORY_MB, MemoryMb, as_node_errors
from kernelflow_nodes.modelling.roles import Features, NumericTarget, Roles, last_numeric_column
from kernelflow_nodes.modelling.training import INPUTS, MODEL_PORT, training_set
from kernelflow_nodes.predict.predictive_model import Predictions, PredictiveSpec, Request


@dataclass(frozen=True, eq=False)
class RidgeModel(MachineModel):
    title: ClassVar[str] = "Kernel ridge regression"

    regularization: float

    def facts(self) -> dict[str, str]:
        return {"Regularization": f"{self.regularization:.6g}"}

    def decide(
        self,
        context: Context,
        machines: Machines,
        x: Floats,
        request: Request,
        resources: Resources,
    ) -> Predictions:
        deviations = [
            ridge.kriging_deviations(
                machines.vectors, x, machines.kernel, self.regularization, resources
            )
            for _ in self.columns.appends
        ]
        return Predictions(machines.decide(x, resources)[:, 0], appended=deviations)

    def to_state(self) -> dict[str, Any]:
        own = {"regularization": self.regularization, "deviation": bool(self.columns.appends)}
        return super().to_state() | own

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        regularization = saved_value(state, "regularization", PositiveFloat)
        model = super().from_state(state, regularization=regularization)
        require_consistent("row_ids", len(model.row_ids))
        spec = _with_deviation(model.columns, saved_value(state, "deviation", bool))
        return replace(model, columns=spec)


class KernelRidgeRegression(Node):
    """Learns to predict a number by least squares, and can say how sure it is.

    It solves (K + λI) α = y, and so needs the whole Gram matrix. That is also the mean of a
    Gaussian process (kriging) whose covariance is the kernel, and whose noise has the variance λ.
    Normalize the features first.
    """

    info = NodeInfo(
        "Kernel Ridge Regression",
        "Learn",
        "chart-bell-curve",
        ("KRR", "kriging", "Gaussian process", "least squares", "regressor", "train", "fit"),
    )
    inputs = INPUTS
    outputs = {"model": MODEL_PORT}

    target: NumericTarget = None
    features: Features = None
    kernel: KernelChoice = Rbf()
    regularization: Annotated[float, Slider(0.001, 100, log=True)] = Field(
        default=1,
        gt=0,
        description="λ, scikit-learn's alpha. Lower follows the training rows more closely.",
    )
    center_target: bool = Field(
        default=False,
        description="Fit the differences from the target's mean. Without it, an RBF model predicts "
        "0 far from the training rows.",
    )
    deviation: bool = Field(
        default=False,
        description="Have a Predictor append `Deviation (TARGET)`: the Gaussian process's standard "
        "deviation of the function, without the noise.",
    )
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, table: Schema) -> Specs:
        if self.deviation and any(isinstance(leaf, Precomputed) for leaf in self.kernel.leaves()):
            raise NodeError(
                "The deviation needs each new row's likeness to itself, K(x, x), which a "
                "precomputed kernel does not have. Turn 'deviation' off, or use another kernel.",
                "deviation",
            )
        return {"model": self._spec(table, self._roles(table))} if table.complete else {}

    def execute(self, context: Context, table: Table) -> Outputs:
        roles = self._roles(table.schema)
        training = training_set(context, table, roles, self.memory_mb)
        y = training.table.numbers([str(roles.target)])[:, 0]
        mean = np.array([y.mean() if self.center_target else 0.0])
        x, kernel = training.x, training.kernel
        with as_node_errors():
            if self.deviation:
                ridge.require_covariance(kernel)
            alpha = ridge.fit_ridge(x, y - mean, kernel, self.regularization, training.resources)
        warn_of_narrow_kernel(context, x, len(x), kernel)
        spec = self._spec(table.schema, roles)
        return {
            "model": RidgeModel(
                spec, training.basis, sparse_rows(alpha[None]), mean, self.regularization
            )
        }

    def _roles(self, schema: Schema) -> Roles:
        target = self.target or last_numeric_column(schema)
        return Roles.assign(schema, self.kernel, self.features, target)

    def _spec(self, schema: Schema, roles: Roles) -> PredictiveSpec:
        return _with_deviation(roles.spec(schema, RidgeModel), self.deviation)


def _with_deviation(spec: PredictiveSpec, wanted: bool) -> PredictiveSpec:
    return replace(spec, appends=(f"Deviation ({spec.target.name})",) if wanted else ())
