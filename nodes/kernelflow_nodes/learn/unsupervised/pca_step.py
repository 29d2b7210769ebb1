"""The fitted step of the PCA node."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType, Context, FittedStep, Schema, Summary, Table, counted
from kernelflow.extend.provisional import (
    DEFAULT_MEMORY_MB,
    Floats,
    SavedState,
    Sources,
    StepSpec,
    computable_numbers,
    require_consistent,
    saved_names,
    saved_numbers,
    some_rows,
)
from kernelflow_ml.methods.principal_axes import project
from kernelflow_ml.team import assemble
from kernelflow_nodes.modelling.components import component_columns, require_free
from kernelflow_nodes.modelling.resources import resources_of


@dataclass(frozen=True)
class ProjectionSpec(StepSpec):
    features: tuple[str, ...]
    # The components' columns.
    names: tuple[str, ...]
    remove_originals: bool

    def applied_to(self, table: Schema) -> Schema:
        for name in self.features:
            table.require(name, ColumnType.NUMBER)
        removed = set(self.features if self.remove_originals else ())
        kept = replace(table, columns=tuple(one for one in table if one.name not in removed))
        require_free(kept, self.names)
        return kept.with_columns(component_columns(table, self.features, self.names))


@dataclass(frozen=True, eq=False)
class Projection(FittedStep):
    title: ClassVar[str] = "PCA"

    features: tuple[str, ...]
    names: tuple[str, ...]
    remove_originals: bool
    means: Floats
    # A row for each component.
    directions: Floats

    @property
    def spec(self) -> ProjectionSpec:
        return ProjectionSpec(self.features, self.names, self.remove_originals)

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        features, names = saved_names(state, "features"), saved_names(state, "names")
        require_consistent("names", 0 < len(names) <= len(features))
        means = saved_numbers(state, "means", len(features))
        directions = saved_numbers(state, "directions", len(names), len(features))
        return super().restored(state, means=means, directions=directions)

    def sources(self) -> Sources:
        return dict.fromkeys(self.names, self.features)

    def transform(self, context: Context, table: Table) -> Table:
        schema = self.spec.applied_to(table.schema)
        x = computable_numbers(table, self.features)
        with assemble(resources_of(context, DEFAULT_MEMORY_MB)) as team:
            places = project(x, self.means, self.directions, team)
        # A BLAS may skip a loading of 0, and the missing cell with it.
        if (gaps := np.isnan(x).any(axis=1)).any():
            places[:, gaps] = np.nan
            context.warn(
                f"{counted(int(gaps.sum()), 'row')} with a missing feature got no components "
                f"({some_rows(table.row_ids[gaps])}). Fill in the missing cells first."
            )
        frame = table.to_pandas()
        new = pd.DataFrame(places.T, frame.index, list(self.names), copy=False)
        kept = frame.drop(columns=list(self.features)) if self.remove_originals else frame
        return table.with_frame(pd.concat([kept, new], axis=1), schema)

    def loadings(self) -> Table:
        columns = dict(zip(self.names, self.directions, strict=True))
        return Table(pd.DataFrame({"Feature": list(self.features), **columns}))

    def describe(self) -> Summary:
        counts = counted(len(self.names), "component"), counted(len(self.features), "feature")
        return Summary(" of ".join(counts), tables={"Loadings": self.loadings()})
