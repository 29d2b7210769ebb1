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
    Features,
    NodeInfo,
    Outputs,
    Port,
    Predictions,
    Schema,
    Specs,
    Summary,
    Table,
    Training,
    unique_name,
)
from kernelflow.extend.provisional import (
    PREDICTIVE_MODEL,
    PredictiveSpec,
    SavedState,
    require_consistent,
)
from kernelflow_ml.methods.medoids import fit_medoids
from kernelflow_ml.methods.neighbours import neighbour_votes
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.modelling.clusters import CLUSTER, cluster_names
from kernelflow_nodes.modelling.kernel_learner import KernelLearner
from kernelflow_nodes.modelling.kernel_model import KernelModel, Query


@dataclass(frozen=True, eq=False)
class MedoidsModel(KernelModel):
    title: ClassVar[str] = "Kernel k-medoids"
    row_noun: ClassVar[str] = "cluster"
    classifies: ClassVar[bool] = True
    own_target: ClassVar[Column] = CLUSTER

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        model = super().restored(state, **given)
        require_consistent("row_ids", len(model.row_ids))
        return model

    @property
    def names(self) -> "pd.api.extensions.ExtensionArray":
        return cluster_names(len(self.row_ids))

    def answer(self, query: Query) -> Predictions:
        kernel, medoids, new = self.basis.bind(query.rows, query.resources)
        votes = neighbour_votes(
            medoids, np.arange(len(self.row_ids)), new, kernel, 1, query.resources
        )
        return Predictions(self.names.take(votes.argmax(axis=1)))

    def describe(self) -> Summary:
        medoids = self.basis.rows.to_pandas()
        medoids.insert(0, unique_name(CLUSTER.name, medoids.columns), list(self.names))
        return replace(super().describe(), tables={"Medoids": Table(medoids)})


class KernelKMedoids(KernelLearner):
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
    makes = MedoidsModel
    carries_labels = True
    outputs = {
        "model": Port(PREDICTIVE_MODEL, "For a Predictor, which appends `Prediction (Cluster)`."),
        "clusters": Port(TABLE, "The training rows with their `Cluster`."),
        "medoids": Port(TABLE, "The row at the centre of each cluster, with the cluster's `Size`."),
    }
    metrics = {"total_distance": "The sum of the rows' distances from their medoids."}

    features: Features = None
    kernel: KernelChoice = Rbf()
    clusters: int = Field(default=3, ge=1, le=1000, description="k: how many clusters to find.")

    def other_specs(self, table: Schema, model: PredictiveSpec) -> Specs:
        rows = table.with_columns([replace(CLUSTER, name=unique_name(CLUSTER.name, table))])
        size = Column(unique_name("Size", table), ColumnType.NUMBER)
        return {"clusters": rows, "medoids": rows.with_columns([size])}

    def fit(self, context: Context, training: Training) -> Outputs:
        kernel, schema = self.fit_kernel(context, training), training.table.schema
        ranks = kernel.basis.rows.ranks()
        found = fit_medoids(kernel.x, ranks, kernel.function, self.clusters, kernel.resources)
        kernel.warn_if_narrow(context)
        context.record(total_distance=float(found.distances.sum()))
        model = MedoidsModel(training.spec, kernel.basis.keeping(found.medoids))
        names = {unique_name(CLUSTER.name, schema): model.names.take(found.codes)}
        rows = training.table.with_columns(names)
        sizes = {unique_name("Size", schema): np.bincount(found.codes, minlength=self.clusters)}
        medoids = rows.take(found.medoids).with_columns(sizes)
        return {"model": model, "clusters": rows, "medoids": medoids}
