"""The Binner node."""

import math
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    ColumnOf,
    ColumnType,
    Context,
    FittingNode,
    NodeError,
    NodeInfo,
    Port,
    Schema,
    ShowWhen,
    Specs,
    Table,
    counted,
)
from kernelflow.extend.provisional import computable_numbers
from kernelflow_nodes.prepare.binning import Binning, Bins, Closed, binning_spec, ranges


class Binner(FittingNode):
    """Sorts numbers into bins: of equal width, with equally many rows, or between given edges.

    The first and the last bin have no outer edge, so every new value finds one. Missing cells stay
    missing. The new columns are named like `age (binned)`. Give its model to an Apply node to cut
    other rows at the same edges.
    """

    info = NodeInfo(
        "Binner",
        "Prepare",
        "view-week-outline",
        ("discretize", "bucket", "cut", "qcut", "intervals", "quantiles", "KBinsDiscretizer"),
    )
    inputs = {"table": Port(TABLE, "The rows to find the edges in, and to bin.")}
    outputs = {**FittingNode.outputs, "table": Port(TABLE, "The rows with their bins.")}

    columns: Annotated[tuple[str, ...], ColumnOf(types=(ColumnType.NUMBER,))] = Field(
        min_length=1, description="The columns to bin."
    )
    method: Literal["equal_width", "quantiles", "edges"] = Field(
        default="equal_width",
        description="Equal steps from the smallest value to the largest; about equally many rows "
        "in each bin; or at the edges that you give.",
    )
    bins: Annotated[int, ShowWhen("method", ("equal_width", "quantiles"))] = Field(
        default=5, ge=2, le=10_000, description="How many bins to make."
    )
    edges: Annotated[tuple[float, ...], ShowWhen("method", ("edges",))] = Field(
        default=(), description="Where to cut, in rising order: 18, 65 makes three bins."
    )
    naming: Literal["names", "ranges", "numbers"] = Field(
        default="names", description="Text like Bin 2; text like [18, 65); or numbers from 0."
    )
    names: Annotated[
        tuple[str, ...] | None, ShowWhen("naming", ("names",)), Automatic("Bin 1, Bin 2, …")
    ] = Field(default=None, description="A name for each bin, the lowest first.")
    closed: Annotated[Closed, Advanced()] = Field(
        default="left",
        description="Which edge belongs to a bin: left as in scikit-learn, or right as in pandas.",
    )
    replace: bool = Field(default=False, description="Put the bins in place of the numbers.")

    def configure(self, table: Schema) -> Specs:
        if bool(self.edges) != (self.method == "edges"):
            raise NodeError("Give 'edges' with 'method: edges', and only then.", "edges")
        if not all(low < high for low, high in pairwise(self.edges)):
            raise NodeError("Each edge must be larger than the one before it.", "edges")
        if self.names is not None and self.naming != "names":
            raise NodeError("Give 'names' only with 'naming: names'.", "names")
        if self.names is not None and len(self.names) != self._count:
            raise NodeError(
                f"There are {self._count:,} bins but {counted(len(self.names), 'name')}. Give one "
                "for each, also for the bins below the first edge and above the last.",
                "names",
            )
        spec = binning_spec(self._columns, self.naming != "numbers", self.replace)
        return {"table": spec.applied_to(table), "model": spec}

    def fit(self, context: Context, table: Table) -> Binning:
        bins = []
        for name in self._columns:
            edges = tuple(map(float, self.edges)) or self._found_edges(context, table, name)
            bins.append(Bins(name, edges, self._labels(edges)))
        return Binning(tuple(bins), self.closed, self.replace)

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(self.columns))

    @property
    def _count(self) -> int:
        return len(self.edges) + 1 if self.edges else self.bins

    def _found_edges(self, context: Context, table: Table, name: str) -> tuple[float, ...]:
        values = computable_numbers(table, [name])[:, 0]
        values = np.sort(values[~np.isnan(values)])
        if not len(values):
            raise NodeError(f"'{name}' has no value to find edges in. Leave it out.", "columns")
        if self.method == "equal_width":
            steps = np.linspace(values[0], values[-1], self.bins + 1)
            # Three tenths of 1 come out as 0.30000000000000004, and 0.3 would fall short of that.
            digits = 14 - math.floor(math.log10(np.abs(steps).max() or 1))
            edges = np.array([round(edge, digits) for edge in steps[1:-1].tolist()])
        else:
            # In whole numbers first, or an edge that is due on a value would just miss it.
            places = np.arange(1, self.bins) * (len(values) - 1) / self.bins
            edges = np.interp(places, np.arange(len(values)), values)
        # No outer bin is to be empty.
        below = np.searchsorted(values, edges, self.closed)
        edges = np.unique(edges[(below > 0) & (below < len(values))])
        if len(edges) + 1 < self.bins:
            found = (
                f"So many values of '{name}' are equal that it has {counted(len(edges) + 1, 'bin')}"
                f", not {self.bins:,}. Ask for fewer, or give the edges."
            )
            if self.names is not None:
                raise NodeError(found, "bins")
            context.warn(found)
        return tuple(edges.tolist())

    def _labels(self, edges: tuple[float, ...]) -> tuple[str, ...] | tuple[int, ...]:
        places = range(len(edges) + 1)
        if self.naming == "numbers":
            return tuple(places)
        if self.naming == "ranges":
            return ranges(edges, self.closed)
        # With noughts in front, the names sort as the bins do.
        return self.names or tuple(f"Bin {place + 1:0{len(str(self._count))}}" for place in places)
