"""A fitted kernel with its training rows: what every kernel model rests on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from kernelflow.extend import Column, ColumnType, NodeError, Schema
from kernelflow.extend.provisional import SavedState, require_consistent, saved_value
from kernelflow_ml.arrays import Indices
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_nodes.kernels.base import AvailableColumns, Bound, KernelSettings, Learnt
from kernelflow_nodes.kernels.choice import Multiple, put_under, under
from kernelflow_nodes.kernels.rows import FeatureRows


@dataclass(frozen=True, eq=False)
class Basis:
    # With nothing left to the data any more.
    kernel: KernelSettings
    learnt: Learnt
    rows: FeatureRows

    @classmethod
    def fit(cls, kernel: KernelSettings, rows: FeatureRows, resources: Resources) -> Self:
        """`kernel` must be placed on the columns of `rows`."""
        return cls(*kernel.fit(rows, resources), rows)

    def bind(
        self, new: FeatureRows | None = None, resources: Resources = DEFAULT_RESOURCES
    ) -> Bound:
        new = self.rows.without_rows() if new is None else new
        return self.kernel.bind(self.learnt, self.rows, new, resources)

    def keeping(self, places: Indices) -> Self:
        """The same kernel with only some of the rows, such as the support vectors."""
        return replace(self, rows=self.rows.take(places))

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + sum(np.asarray(value).nbytes for value in self.learnt.values())

    def to_state(self) -> dict[str, Any]:
        kernel = _written(self.kernel, self.rows)
        return {"kernel": kernel, **put_under("kernel", self.learnt), **self.rows.to_state()}

    @classmethod
    def from_state(cls, state: SavedState, features: Sequence[str]) -> Self:
        rows, written = FeatureRows.from_state(state, features), saved_value(state, "kernel", dict)
        schema = Schema(tuple(Column(name, rows.type_of(name)) for name in features))
        available = AvailableColumns(schema, rows.names, None)
        # To a kernel, a vector is just more numbers.
        kinds = {n: ColumnType.TEXT if n in rows.texts else ColumnType.NUMBER for n in features}
        try:
            kernel = Multiple.model_validate({"kernel": written}).kernel.placed(available, "kernel")
            # A setting that the file lacks must not quietly take its default.
            require_consistent(
                "kernel", _written(kernel, rows) == written and kernel.reads() == kinds
            )
            return cls(kernel, kernel.restore(under("kernel", state), rows), rows)
        except (NodeError, ValidationError) as error:
            raise ValueError("'kernel' makes no sense for its rows") from error


def _written(kernel: KernelSettings, rows: FeatureRows) -> dict[str, Any]:
    """The kernel as in a workflow, with every setting given."""
    written = kernel.model_dump(mode="json", exclude_none=True)
    if written.get("columns") == list(rows.names):
        del written["columns"]
    return written
