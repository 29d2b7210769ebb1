"""The Kernel k-Medoids node and its model."""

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
    Summary,
    Table,
    unique_name,
)
from kernelflow.extend.provisional import SavedState, label_array, require_consistent
from kernelflow_ml.methods.medoids import fit_medoids
from kernelflow_ml.methods.neighbours import neighbour_votes
from kernelflow_ml.resources import Resources
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.modelling.advice import warn_of_narrow_kernel
from kernelflow_nodes.modelling.kernel_model import KernelModel
from kernelflow_nodes.modelling.resources import DEFAULT_MEMORY_MB, MemoryMb, as_node_errors
from kernelflow_nodes.modelling.roles import Features, Roles
from kernelflow_nodes.modelling.training import INPUTS, training_set
from kernelflow_nodes.predict.predictive_model import PREDICTIVE_MODEL, Predictions, Request

_CLUSTER = Column("Cluster", ColumnType.TEXT)


@dataclass(frozen=True, eq=False)
class MedoidsModel(KernelModel):
    title: ClassVar[str] = "Kernel k-medoids"
    row_noun: ClassVar[str] = "cluster"
    own_target: ClassVar[Column] = _CLUSTER

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        model = super().from_state(state, **own_fields)
        require_consistent("row_ids", len(model.row_ids))
        return model

    @property
    def names(self) -> "pd.api.extensions.ExtensionArray":
        return label_array([f"cluster_{number}" for number in range(len(self.row_ids))])

    def predict(
        self, context: Context, rows: FeatureRows, request: Request, resources: Resources
    ) -> Predictions:
        kernel, medoids, new = self.basis.bind(rows, resources)
        votes = neighbour_votes(medoids, np.arange(len(medoids)), new, kernel, 1, resources)
        return Predictions(self.names.take(votes.argmax(axis=1)))

    def describe(self) -> Summary:
        medoids = self.basis.rows.to_pandas()
        medoids.insert(0, unique_name(_CLUSTER.name, medoids.columns), list(self.names))
        return replace(super().describe(), tables={"Medoids": Table(medoids)})


class KernelKMedoids(Node):
    """Groups the rows into clusters, each around one of its own rows, the medoid.

    It lowers the sum of the rows' distances from their medoids until no swap of a medoid helps
    (PAM), by the kernel's own distance, d² = K(x, x) + K(z, z) − 2 K(x, z). A Predictor gives new
    rows the cluster of their nearest medoid. It needs the whole Gram matrix.
    """

    info = NodeInfo(
        "Kernel k-Medoids",
        "Learn",
        "scatter-plot-outline",
        ("clustering", "PAM", "k-means", "groups", "unsupervised"),
    )
    inputs = INPUTS
    outputs = {
        "model": Port(PREDICTIVE_MODEL, "For a Predictor, which appends `Prediction (Cluster)`."),
        "clusters": Port(TABLE, "The training rows with their `Cluster`."),
        "medoids": Port(TABLE, "The row at the centre of each cluster, with the cluster's `Size`."),
    }
    metrics = {"total_distance": "The sum of the rows' distances from their medoids."}

    features: Features = None
    kernel: KernelChoice = Rbf()
    clusters: int = Field(default=3, ge=1, le=1000, description="k: how many clusters to find.")
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        rows = table.with_columns([replace(_CLUSTER, name=unique_name(_CLUSTER.name, table))])
        return {
            "model": self._roles(table).spec(table, MedoidsModel),
            "clusters": rows,
            "medoids": rows.with_columns([Column(unique_name("Size", table), ColumnType.NUMBER)]),
        }

    def execute(self, context: Context, table: Table) -> Outputs:
        schema, roles = table.schema, self._roles(table.schema)
        training = training_set(context, table, roles, self.memory_mb)
        with as_node_errors():
            found = fit_medoids(training.x, training.kernel, self.clusters, training.resources)
        warn_of_narrow_kernel(context, training.x, len(training.x), training.kernel)
        context.record(total_distance=float(found.distances.sum()))
        spec = roles.spec(schema, MedoidsModel)
        model = MedoidsModel(spec, training.basis.keeping(found.medoids))
        names = {unique_name(_CLUSTER.name, schema): model.names.take(found.codes)}
        rows = training.table.with_columns(names)
        sizes = {unique_name("Size", schema): np.bincount(found.codes, minlength=self.clusters)}
        return {
            "model": model,
            "clusters": rows,
            "medoids": rows.take(found.medoids).with_columns(sizes),
        }

    def _roles(self, schema: Schema) -> Roles:
        return replace(Roles.assign(schema, self.kernel, self.features), carries_labels=True)
