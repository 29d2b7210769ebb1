"""The Kernel PCA node and its model."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Column,
    ColumnType,
    Context,
    Node,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Table,
    unique_name,
)
from kernelflow.extend.provisional import SavedState
from kernelflow_ml.arrays import Floats
from kernelflow_ml.methods.pca import fit_components
from kernelflow_ml.methods.whole_gram import sparse_rows
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Machines
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.modelling.advice import warn_of_narrow_kernel
from kernelflow_nodes.modelling.kernel_model import MachineModel
from kernelflow_nodes.modelling.resources import DEFAULT_MEMORY_MB, MemoryMb, as_node_errors
from kernelflow_nodes.modelling.roles import Features, Roles
from kernelflow_nodes.modelling.training import INPUTS, training_set
from kernelflow_nodes.predict.predictive_model import (
    PREDICTIVE_MODEL,
    Predictions,
    PredictiveSpec,
    Request,
)

_EIGENVALUES = Schema(
    tuple(Column(name, ColumnType.NUMBER) for name in ("Component", "Eigenvalue", "Share"))
)


@dataclass(frozen=True, eq=False)
class ComponentsModel(MachineModel):
    title: ClassVar[str] = "Kernel PCA"
    own_target: ClassVar[Column] = Column("components", ColumnType.NUMBER)

    @property
    def machine_names(self) -> list[str]:
        return list(_with_components(self.columns, len(self.biases)).appends)

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        model = super().from_state(state, **own_fields)
        return replace(model, columns=_with_components(model.columns, len(model.biases)))

    def facts(self) -> dict[str, str]:
        return {"Components": f"{len(self.biases):,}"}

    def decide(
        self,
        context: Context,
        machines: Machines,
        x: Floats,
        request: Request,
        resources: Resources,
    ) -> Predictions:
        return Predictions(None, appended=list(machines.decide(x, resources).T))


class KernelPca(Node):
    """Finds the directions in the kernel's feature space along which the rows vary most.

    The components `PC1`, `PC2`, … are the Gram matrix's eigenvectors, each times the root of its
    eigenvalue. A Predictor appends the same components to new rows. With the linear kernel this is
    ordinary PCA. It needs the whole Gram matrix.
    """

    info = NodeInfo(
        "Kernel PCA",
        "Learn",
        "axis-arrow",
        ("principal components", "KPCA", "eigenvectors", "dimension reduction", "unsupervised"),
    )
    inputs = INPUTS
    outputs = {
        "model": Port(PREDICTIVE_MODEL, "For a Predictor, which appends the components."),
        "components": Port(TABLE, "The training rows with their components."),
        "eigenvalues": Port(TABLE, "Each component's eigenvalue, and its share of the trace."),
    }
    metrics = {"explained": "The components' share of the sum of all eigenvalues."}

    features: Features = None
    kernel: KernelChoice = Rbf()
    components: int = Field(default=2, ge=1, le=10_000, description="How many to keep.")
    center: bool = Field(
        default=True,
        description="Move the rows' mean in the feature space to 0 first. Without it, the "
        "components are those of the Gram matrix as it is.",
    )
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        spec = self._spec(table, self._roles(table))
        return {
            "model": spec,
            "components": table.with_columns(_component_columns(table, spec)),
            "eigenvalues": _EIGENVALUES,
        }

    def execute(self, context: Context, table: Table) -> Outputs:
        roles = self._roles(table.schema)
        training = training_set(context, table, roles, self.memory_mb)
        x, kernel = training.x, training.kernel
        with as_node_errors():
            found = fit_components(
                x, kernel, self.components, center=self.center, resources=training.resources
            )
        warn_of_narrow_kernel(context, x, len(x), kernel)
        shares = np.full(self.components, np.nan)
        if kernel.is_positive_semidefinite:
            shares = found.eigenvalues / found.trace
        else:
            context.warn(
                "This kernel is not positive semi-definite, so the eigenvalues are no variances, "
                "and have no shares. For those, use a Mercer kernel."
            )
        context.record(explained=float(shares.sum()))
        spec = self._spec(table.schema, roles)
        columns = _component_columns(table.schema, spec)
        listed = (range(1, self.components + 1), found.eigenvalues, shares)
        return {
            "model": ComponentsModel(
                spec, training.basis, sparse_rows(found.coefficients), found.biases
            ),
            "components": training.table.with_columns(
                {one.name: cells for one, cells in zip(columns, found.scores.T, strict=True)},
                columns,
            ),
            "eigenvalues": Table(
                pd.DataFrame(dict(zip(_EIGENVALUES.names(), listed, strict=True)))
            ),
        }

    def _roles(self, schema: Schema) -> Roles:
        return replace(Roles.assign(schema, self.kernel, self.features), carries_labels=True)

    def _spec(self, schema: Schema, roles: Roles) -> PredictiveSpec:
        return _with_components(roles.spec(schema, ComponentsModel), self.components)


def _with_components(spec: PredictiveSpec, count: int) -> PredictiveSpec:
    names = tuple(f"PC{number + 1}" for number in range(count))
    return replace(spec, appends=names, predicts=False)


def _component_columns(schema: Schema, spec: PredictiveSpec) -> list[Column]:
    mixes = schema.ingredients(spec.features)
    return [
        Column(unique_name(one, schema), ColumnType.NUMBER, mixes=mixes) for one in spec.appends
    ]
