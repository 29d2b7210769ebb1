"""The Data Explorer node."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    Metrics,
    Node,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Summary,
    Table,
    View,
    counted,
    listing,
)
from kernelflow.extend.provisional import MIXED_TYPES, require_rows
from kernelflow_nodes.cells_by_type import as_texts
from kernelflow_nodes.columns.statistics import STATISTICS, statistics_of
from kernelflow_nodes.plots import points
from kernelflow_nodes.plots.data_explorer.table_checks import findings_of
from kernelflow_nodes.plots.data_explorer.tiles import draw_tiles

_FINDINGS = Schema(tuple(Column(name, ColumnType.TEXT) for name in ("Column", "Finding", "Advice")))
_HISTOGRAMS = Schema(
    (
        *(Column(name, ColumnType.TEXT) for name in ("Column", "From", "To")),
        Column("Count", ColumnType.NUMBER),
    )
)
_MOST_BINS, _MOST_VALUES = 20, 12


class DataExplorer(Node):
    """Shows every column at a glance, and finds what would trouble a learner.

    Each column gets its type, its missing and distinct values, its figures and a small histogram.
    Each finding comes with its cure. Findings are hints and not warnings, since later nodes may
    mend them. Ids and ignored columns are described, but not checked.
    """

    info = NodeInfo(
        "Data Explorer",
        "Plots",
        "table-search",
        ("profile", "overview", "describe", "summary", "quality", "check", "eda", "leakage"),
    )
    inputs = {"table": Port(TABLE, "The rows to look at.")}
    outputs = {
        "statistics": Port(TABLE, "A row of figures for each column, as Statistics gives them."),
        "findings": Port(TABLE, "What would trouble a learner, and what to do about it."),
        "histograms": Port(TABLE, "The bars: intervals, or a text column's commonest values."),
    }
    metrics = {
        "rows": "The number of rows.",
        "columns": "The number of columns.",
        "missing": "The number of missing cells.",
        "findings": "The number of findings.",
    }
    views = {"plot": View("A small histogram of each column.", draw_tiles, primary=True)}

    target: Annotated[str | None, ColumnOf(types=MIXED_TYPES), Automatic("none")] = Field(
        default=None, description="The column to predict, for finding any that gives it away."
    )

    def configure(self, table: Schema) -> Specs:
        return {"statistics": STATISTICS, "findings": _FINDINGS, "histograms": _HISTOGRAMS}

    def execute(self, context: Context, table: Table) -> Outputs:
        require_rows(table)
        statistics = statistics_of(context.part(0, 3), table)
        found = findings_of(context.part(1, 3), table, statistics, self.target)
        bars = []
        for place, name in enumerate(table.schema.names()):
            context.part(2, 3).progress(place / len(statistics))
            bars += [(name, *bar) for bar in _histogram(table, name)]
        missing = int(statistics.column("Missing").sum())
        context.record(
            rows=len(table), columns=len(statistics), missing=missing, findings=len(found)
        )
        histograms = pd.DataFrame(bars, columns=_HISTOGRAMS.names())
        types = dict.fromkeys(_HISTOGRAMS.names(), "str") | {"Count": "int64"}
        return {
            "statistics": statistics,
            "findings": Table(pd.DataFrame(found, columns=_FINDINGS.names(), dtype="str")),
            "histograms": Table(histograms.astype(types)),
        }

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        statistics, findings = outputs["statistics"], outputs["findings"]
        assert isinstance(statistics, Table)
        assert isinstance(findings, Table)
        facts = {}
        for kind, some in findings.to_pandas().groupby("Finding", sort=False):
            also = f" Also in {listing(some['Column'][1:])}." if len(some) > 1 else ""
            facts[str(kind)] = some["Advice"].iloc[0] + also
        shown = statistics.columns(
            ["Column", "Type", "Missing", "Distinct", "Min", "Median", "Max"]
        )
        tables = {"Columns": Table(shown)}
        if len(findings) > len(facts):
            tables["All findings"] = findings
        rows, columns = counted(int(metrics["rows"] or 0), "row"), counted(len(shown), "column")
        return Summary(f"{rows}, {columns}, {counted(len(findings), 'finding')}", facts, tables)


def _histogram(table: Table, name: str) -> Sequence[tuple[str | None, str | None, int]]:
    """Each bar's ends and count. A single value has no upper end, and all other values no ends."""
    cells, kind = table.column(name).dropna(), table.schema[name].type
    if kind is ColumnType.VECTOR:
        return [
            (value, None, count)
            for value, count in table.vectors(name).commonest(_MOST_VALUES).items()
        ]
    if kind in (ColumnType.TEXT, ColumnType.BOOLEAN):
        counts = cells.value_counts()
        values = as_texts(counts.index[:_MOST_VALUES].to_series())
        bars = [(value, None, count) for value, count in zip(values, counts, strict=False)]
        rest = int(counts.iloc[_MOST_VALUES:].sum())
        return [*bars, (None, None, rest)] if rest else bars
    if kind is ColumnType.DATE:
        numbers = cells.dt.tz_localize(None).to_numpy("datetime64[s]").astype(np.float64)
    else:
        numbers = points.floats(table, name)
        numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return []
    heights, edges = np.histogram(numbers, points.bin_edges(numbers, most=_MOST_BINS))
    if kind is ColumnType.DATE:
        edges = edges.clip(numbers.min(), numbers.max())
        ends = [str(moment).replace("T", " ") for moment in edges.astype("datetime64[s]")]
    else:
        ends = [f"{edge:.12g}" for edge in edges]
    return list(zip(ends[:-1], ends[1:], heights, strict=True))
