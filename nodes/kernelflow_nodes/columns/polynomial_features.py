"""The Polynomial Features node."""

from dataclasses import replace
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnType,
    Context,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    RowWiseNode,
    Schema,
    Specs,
    Table,
    unique_name,
)
from kernelflow.extend.provisional import (
    DEFAULT_MEMORY_MB,
    NUMERIC_COLUMN,
    Sources,
    finite_numbers,
    usable_features,
)
from kernelflow_ml.budget import require_room, with_progress
from kernelflow_ml.methods.polynomial_map import Monomial, monomial_count, monomials
from kernelflow_nodes.modelling.resources import MemoryMb, as_node_errors, resources_of

_MOST_FEATURES = 20_000
_TOO_LARGE = "Some features are too large to compute. Normalize the columns, or lower 'power'."


class PolynomialFeatures(RowWiseNode):
    """Replaces columns by the features that the polynomial kernel stands for.

    The inner product of two new rows is (gamma · x·z + bias) ^ power, so a linear model of them is
    the model that the polynomial kernel finds without them: the kernel trick. With power 2 and bias
    0, x1 and x2 become x1², x2² and √2 x1 x2. A column such as `x1*x2` includes its factor.
    """

    info = NodeInfo(
        "Polynomial Features",
        "Columns",
        "exponent",
        ("explicit map", "feature map", "kernel trick", "interactions", "products", "expand"),
    )
    inputs = {"table": Port(TABLE, "Any rows.")}
    outputs = {"table": Port(TABLE, "The new features, and then the other columns.")}
    metrics = {"features": "The number of new columns."}

    columns: Annotated[tuple[str, ...] | None, NUMERIC_COLUMN, Automatic("all numeric columns")] = (
        Field(default=None, description="The columns to multiply. Leave a numeric target out.")
    )
    power: int = Field(default=2, ge=1, le=100, description="The degree.")
    bias: float = Field(
        default=1, ge=0, description="The weight of the lower degrees; with 0 there are none."
    )
    gamma: float = Field(default=1, gt=0, description="The scale of the inner product.")
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def sources(self, table: Schema) -> Sources:
        names = self._factors(table)
        terms = self._terms(table, names).items()
        return {column.name: [names[n] for n in term.powers] for column, term in terms}

    def settled(self, table: Schema) -> Self:
        return self.model_copy(update={"columns": tuple(self._factors(table))})

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        sources = self._factors(table)
        others = [column for column in table if column.name not in sources]
        return {"table": Schema((*self._terms(table, sources), *others))}

    def execute(self, context: Context, table: Table) -> Outputs:
        sources = self._factors(table.schema)
        terms, x = self._terms(table.schema, sources), finite_numbers(table, sources)
        resources = resources_of(context, self.memory_mb)
        with as_node_errors():
            what = f"{len(terms):,} features of {len(table):,} rows"
            require_room(resources, len(terms) * len(table), what, "use the polynomial kernel")
        values = np.empty((len(terms), len(table)))
        with np.errstate(over="ignore", invalid="ignore"):
            for out, term in zip(
                values, with_progress(list(terms.values()), resources), strict=True
            ):
                out[:] = term.of(x)
        if np.isinf(values).any():
            raise NodeError(_TOO_LARGE, "power")
        context.record(features=len(terms))
        others = table.to_pandas().drop(columns=sources)
        new = pd.DataFrame(values.T, others.index, [column.name for column in terms], copy=False)
        return {"table": table.with_frame(pd.concat([new, others], axis=1), terms)}

    def _factors(self, schema: Schema) -> list[str]:
        names = (
            usable_features(schema) if self.columns is None else list(dict.fromkeys(self.columns))
        )
        if not names:
            raise NodeError("There is no numeric column to multiply. Check 'columns'.", "columns")
        return names

    def _terms(self, schema: Schema, sources: list[str]) -> dict[Column, Monomial]:
        count = monomial_count(len(sources), self.power, self.bias)
        if count > _MOST_FEATURES:
            raise NodeError(
                f"{len(sources):,} columns to the power {self.power} make {count:,} features, and "
                f"the limit is {_MOST_FEATURES:,}. Lower 'power', or use a learner's polynomial "
                "kernel, which never has to make them.",
                "power",
            )
        normalized = any(schema[name].normalized for name in sources)
        taken, terms = set(schema.names()) - set(sources), {}
        try:
            for term in monomials(len(sources), self.power, self.bias, self.gamma):
                factors = (sources[n] + f"^{p}" * (p > 1) for n, p in term.powers.items())
                taken.add(name := unique_name("*".join(factors) or "constant", taken))
                read = [sources[n] for n in term.powers]
                column = Column(
                    name, ColumnType.NUMBER, normalized=normalized, mixes=schema.ingredients(read)
                )
                terms[replace(column, prepared_by=schema.preparation(read))] = term
        except OverflowError as error:
            raise NodeError(_TOO_LARGE, "power") from error
        return terms
