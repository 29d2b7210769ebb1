"""The model of k-Means. It serves a Predictor and, as a fitted step, an Apply node."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from kernelflow.extend import (
    Column,
    ColumnType,
    Context,
    FittedStep,
    Predictions,
    PredictiveModel,
    Request,
    Schema,
    Summary,
    Table,
    unique_name,
)
from kernelflow.extend.provisional import (
    LARGEST,
    Floats,
    PredictiveSpec,
    SavedState,
    Sources,
    StepSpec,
    computable_numbers,
    require_consistent,
    saved_numbers,
)
from kernelflow_ml.methods.k_means import Points
from kernelflow_ml.team import assemble
from kernelflow_nodes.modelling.clusters import CLUSTER, cluster_names
from kernelflow_nodes.modelling.components import require_free
from kernelflow_nodes.modelling.resources import resources_of


@dataclass(frozen=True)
class ClustersSpec(PredictiveSpec, StepSpec):
    # The column that it appends as a step.
    writes: str = CLUSTER.name

    @classmethod
    def of(cls, spec: PredictiveSpec, writes: str) -> Self:
        return cls(spec.columns, spec.target, True, supervised=False, writes=writes)

    def applied_to(self, table: Schema) -> Schema:
        for column in self.columns:
            table.require(column.name, column.type)
        require_free(table, [self.writes])
        mixes = table.ingredients(name for name in self.features if name in table)
        return table.with_columns([replace(CLUSTER, name=self.writes, mixes=mixes)])

    @property
    def centres(self) -> Schema:
        numbers = (unique_name("Size", self.features), *self.features)
        cluster = replace(CLUSTER, name=unique_name(CLUSTER.name, self.features))
        return Schema((cluster, *(Column(name, ColumnType.NUMBER) for name in numbers)))


@dataclass(frozen=True, eq=False)
class KMeansModel(PredictiveModel, FittedStep):
    title: ClassVar[str] = "k-means"
    classifies: ClassVar[bool] = True
    own_target: ClassVar[Column] = CLUSTER

    column: str
    centres: Floats
    # How many of the training rows each has.
    sizes: tuple[int, ...]

    @property
    def spec(self) -> ClustersSpec:
        return ClustersSpec.of(self.signature, self.column)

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

    def sources(self) -> Sources:
        return {self.column: self.spec.features}

    def transform(self, context: Context, table: Table) -> Table:
        column = self.spec.applied_to(table.schema)[self.column]
        clusters = self.predict_rows(context, table, Request()).values
        return table.with_columns({self.column: clusters}, [column])

    def centres_table(self) -> Table:
        cells = (cluster_names(len(self.sizes)), self.sizes, *self.centres.T)
        return Table(pd.DataFrame(dict(zip(self.spec.centres.names(), cells, strict=True))))

    def describe(self) -> Summary:
        own = super().describe()
        facts = {**own.facts, "Clusters": f"{len(self.sizes):,}"}
        return Summary(own.headline, facts, {"Centres": self.centres_table()})
