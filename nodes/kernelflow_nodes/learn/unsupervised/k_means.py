"""The k-Means node and its model."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Column,
    ColumnType,
    Context,
    Features,
    Learner,
    Metrics,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Predictions,
    PredictiveModel,
    Request,
    Schema,
    ShowWhen,
    Specs,
    Summary,
    Table,
    Training,
    View,
    counted,
    listing,
    unique_name,
)
from kernelflow.extend.provisional import (
    DEFAULT_MEMORY_MB,
    LARGEST,
    PREDICTIVE_MODEL,
    Floats,
    PredictiveSpec,
    Roles,
    SavedState,
    computable_numbers,
    require_consistent,
    saved_numbers,
)
from kernelflow_ml.arrays import Indices
from kernelflow_ml.methods.k_means import Clustering, Points, best_of_starts, lloyd
from kernelflow_ml.team import assemble
from kernelflow_nodes.learn.unsupervised.cluster_views import draw_centres, draw_clusters
from kernelflow_nodes.modelling.clusters import CLUSTER, cluster_names
from kernelflow_nodes.modelling.resources import resources_of
from kernelflow_nodes.modelling.scales import warn_of_dominant

_DRAWN = ShowWhen("start", ("spread_out",))


@dataclass(frozen=True, eq=False)
class KMeansModel(PredictiveModel):
    title: ClassVar[str] = "k-means"
    classifies: ClassVar[bool] = True
    own_target: ClassVar[Column] = CLUSTER

    centres: Floats
    # How many of the training rows each has.
    sizes: tuple[int, ...]

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        model = super().restored(state, centres=saved_numbers(state, "centres", None, None))
        shape = len(model.sizes), len(model.spec.features)
        require_consistent("centres", model.centres.size and model.centres.shape == shape)
        require_consistent("centres", np.abs(model.centres).max() <= 2 * LARGEST)
        return model

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        x = computable_numbers(table, self.spec.features)
        with assemble(resources_of(context, request.memory_mb)) as team:
            codes, _ = Points(x, team).nearest(self.centres)
        return Predictions(cluster_names(len(self.centres)).take(codes))

    def centres_table(self) -> Table:
        names = [column.name for column in _centre_columns(self.spec)]
        cells = (cluster_names(len(self.sizes)), self.sizes, *self.centres.T)
        return Table(pd.DataFrame(dict(zip(names, cells, strict=True))))

    def describe(self) -> Summary:
        own = super().describe()
        facts = {**own.facts, "Clusters": f"{len(self.sizes):,}"}
        return Summary(own.headline, facts, {"Centres": self.centres_table()})


class KMeans(Learner):
    """Groups the rows into clusters, each around the mean of its rows.

    It lowers the sum of the rows' squared distances from their centres, so put a Normalizer before
    it if the columns have different units. A Predictor gives new rows the cluster of their nearest
    centre. A row with a missing feature gets none.
    """

    info = NodeInfo(
        "k-Means",
        "Learn",
        "chart-bubble",
        ("clustering", "kmeans", "segments", "groups", "centroids", "unsupervised"),
    )
    makes = KMeansModel
    outputs = {
        "model": Port(PREDICTIVE_MODEL, "For a Predictor, which appends `Prediction (Cluster)`."),
        "table": Port(TABLE, "The rows with their `Cluster`."),
        "centres": Port(TABLE, "Each cluster's `Size`, and its mean of every feature."),
    }
    views = {
        "clusters": View("The rows by cluster, with the centres and sizes.", draw_clusters),
        "profiles": View("How each centre differs from the mean of all rows.", draw_centres),
    }
    metrics = {
        "sum_of_squares": "The sum of the rows' squared distances from their centres.",
        "explained": "The share of the variance that lies between the clusters.",
        "iterations": "How often the centres were moved.",
    }

    features: Features = None
    clusters: int = Field(default=3, ge=1, le=1000, description="k: how many clusters to find.")
    start: Literal["spread_out", "first_rows"] = Field(
        default="spread_out",
        description="The first centres: random rows far apart (k-means++), or the table's first.",
    )
    attempts: Annotated[int, _DRAWN, Advanced()] = Field(
        default=10, ge=1, description="How many starts to try. The best is kept."
    )
    max_iterations: Annotated[int, Advanced()] = Field(
        default=1000, ge=1, description="Give up after moving the centres this often."
    )
    seed: Annotated[int, _DRAWN] = Field(
        default=42, ge=0, description="The same seed gives the same clusters every time."
    )

    def roles(self, table: Schema) -> Roles:
        return replace(super().roles(table), carries_labels=True)

    def other_specs(self, table: Schema, model: PredictiveSpec) -> Specs:
        rows = table.with_columns([_cluster_column(table, model)])
        return {"table": rows, "centres": Schema(_centre_columns(model))}

    def execute(self, context: Context, table: Table) -> Outputs:
        outputs: Any = super().execute(context, table)
        if len(outputs["table"]) == len(table):
            return dict(outputs)
        *_, column = outputs["table"].schema
        gaps = table.gaps(outputs["model"].spec.features)
        places = np.where(gaps, -1, np.cumsum(~gaps) - 1)
        cells = outputs["table"].column(column.name).array.take(places, allow_fill=True)
        return {**outputs, "table": table.with_columns({column.name: cells}, [column])}

    def fit(self, context: Context, training: Training) -> Outputs:
        x, spec = training.x, training.spec
        if len(x) < self.clusters:
            message = f"{counted(len(x), 'row')} cannot make {self.clusters:,} clusters."
            raise NodeError(f"{message} Lower 'clusters'.", "clusters")
        warn_of_dominant(context, x, spec.features, "clusters")
        found = self._cluster(context, x)
        sizes = np.bincount(found.codes, minlength=self.clusters)
        self._review(context, found, sizes)
        model = KMeansModel(spec, found.centres, tuple(sizes.tolist()))
        column = _cluster_column(training.table.schema, spec)
        cells = {column.name: cluster_names(self.clusters).take(found.codes)}
        table = training.table.with_columns(cells, [column])
        return {"model": model, "table": table, "centres": model.centres_table()}

    def _cluster(self, context: Context, x: Floats) -> Clustering:
        with assemble(resources_of(context, DEFAULT_MEMORY_MB)) as team:
            points, most = Points(x, team), self.max_iterations
            if self.start == "first_rows":
                found = lloyd(points, x[: self.clusters], most)
            else:
                found = best_of_starts(points, team, self.clusters, self.attempts, self.seed, most)
        within, total = points.squared_errors(found).sum(), points.lengths.sum()
        explained = 1 - within / total if (x != x[0]).any() and total else np.nan
        context.record(sum_of_squares=within, explained=explained, iterations=found.iterations)
        return found

    def _review(self, context: Context, found: Clustering, sizes: Indices) -> None:
        if not found.converged:
            context.warn(
                f"Rows still changed their cluster after {counted(found.iterations, 'iteration')}. "
                "Raise 'max_iterations'."
            )
        if empty := list(cluster_names(self.clusters)[sizes == 0]):
            other = ", or set 'start' to spread_out" if self.start == "first_rows" else ""
            context.warn(f"No row belongs to {listing(empty)}. Lower 'clusters'{other}.")

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        figures: Any = metrics
        model: Any = outputs["model"]
        headline = counted(len(model.sizes), "cluster")
        if not np.isnan(figures["explained"]):
            headline += f", with {figures['explained']:.1%} of the variance between them"
        sizes = ", ".join(f"{size:,}" for size in model.sizes[:10]) + ", …" * (
            len(model.sizes) > 10
        )
        return Summary(headline, {"Features": listing(model.spec.features), "Sizes": sizes})


def _cluster_column(table: Schema, model: PredictiveSpec) -> Column:
    name = unique_name(CLUSTER.name, table)
    return replace(CLUSTER, name=name, mixes=table.ingredients(model.features))


def _centre_columns(model: PredictiveSpec) -> tuple[Column, ...]:
    numbers = (unique_name("Size", model.features), *model.features)
    cluster = replace(CLUSTER, name=unique_name(CLUSTER.name, model.features))
    return (cluster, *(Column(name, ColumnType.NUMBER) for name in numbers))
