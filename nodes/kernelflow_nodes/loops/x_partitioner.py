"""The X-Partitioner node."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Context,
    Metrics,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    ReadsFile,
    Schema,
    ShowWhen,
    Specs,
    Summary,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    Iteration,
    LoopStart,
    file_digest,
    last_text_column,
    require_rows,
)
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.loops.folds import linear_folds, random_folds, stratified_folds
from kernelflow_nodes.prepare import pinning
from kernelflow_nodes.prepare.strata import ClassColumn, warn_if_unused


class XPartitioner(LoopStart):
    """Begins a cross-validation: each fold of the rows is the test part once.

    Everything between this node and an X-Aggregator runs once for each fold. Put the normalizer
    and all other fitted steps in there, so that they never see the rows they are tested on. The
    same seed gives the same folds as KNIME.
    """

    info = NodeInfo(
        "X-Partitioner",
        "Loops",
        "view-week-outline",
        ("cross-validation", "k-fold", "cv", "folds", "leave-one-out", "loop", "KFold"),
    )
    inputs = {"table": Port(TABLE, "The rows to deal into folds.")}
    outputs = {
        "train": Port(TABLE, "The rows of the other folds."),
        "test": Port(TABLE, "The rows of this fold."),
    }
    metrics = pinning.METRICS
    end_type = "x_aggregator"

    folds: Annotated[int, ShowWhen("sampling", ("random", "stratified", "linear"))] = Field(
        default=10, ge=2, description="The number of folds."
    )
    sampling: Literal["random", "stratified", "linear", "leave_one_out"] = Field(
        default="random",
        description="At random; at random but keeping each class's share; in consecutive blocks; "
        "or each row a fold of its own.",
    )
    column: ClassColumn = None
    seed: Annotated[int, ShowWhen("sampling", ("random", "stratified"))] = Field(
        default=42, description="The same seed gives the same folds every time."
    )
    pinned: Annotated[Path | None, ReadsFile(), Automatic("none, so the folds are drawn")] = Field(
        default=None,
        title="Pinned rows",
        description="A file that settles the folds, as a KNIME import writes it: a header, then "
        "each row's fold, counted from 1.",
    )
    show: Annotated[int | None, Automatic("the last")] = Field(
        default=None,
        ge=1,
        title="Show fold",
        description="The fold, counted from 1, whose outputs the nodes inside the loop show.",
    )

    def configure(self, table: Schema) -> Specs:
        if self.sampling == "stratified" and table.complete:
            self._class_column(table)
        return {"train": table, "test": table}

    def iterations(self, context: Context, table: Table) -> list[Iteration]:
        require_rows(table)
        count = max(len(table), 2) if self.sampling == "leave_one_out" else self.folds
        if count > len(table):
            rows = counted(len(table), "row")
            raise NodeError(f"{rows} cannot fill {count:,} folds. Use fewer folds.", "folds")
        warn_if_unused(context, self.column, self.sampling)
        folds, dealing = self._deal(context, table, count), self.model_dump(exclude={"show"})
        if self.pinned:
            dealing["pinned"] = file_digest(self.pinned)
        return [
            Iteration(f"fold {fold + 1}", identity=(dealing, fold), data=(folds, fold))
            for fold in range(count)
        ]

    def execute(self, context: Context, table: Table, iteration: Iteration) -> Outputs:
        folds, fold = iteration.data
        if self.pinned:
            context.record(pinned=True)
        return {"train": table.take(folds != fold), "test": table.take(folds == fold)}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary | None:
        return pinning.pinned_summary(metrics)

    def _class_column(self, schema: Schema) -> str:
        return self.column or last_text_column(schema, "column")

    def _deal(self, context: Context, table: Table, count: int) -> Indices:
        if self.pinned:
            folds = pinning.read_pins(self.pinned, len(table), [str(n + 1) for n in range(count)])
            if (filled := len(np.unique(folds))) < count:
                raise NodeError(
                    f"{self.pinned.name} pins the rows to {counted(filled, 'fold')}, not "
                    f"{count:,}. Remove 'pinned' for the settings to count.",
                    "pinned",
                )
            return folds
        match self.sampling:
            case "random":
                return random_folds(len(table), count, self.seed)
            case "linear":
                return linear_folds(len(table), count)
            case "leave_one_out":
                return np.arange(len(table))
            case "stratified":
                labels = table.column(self._class_column(table.schema))
                sizes = labels.value_counts()
                if rare := list(sizes.index[sizes < count]):
                    context.warn(
                        f"There are fewer rows of {listing(rare)} than folds, so that some test "
                        "parts have none. Use fewer folds."
                    )
                return stratified_folds(labels, count, self.seed)
