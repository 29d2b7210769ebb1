"""A fitted kernel with its training rows: what every kernel model rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from kernelflow.extend import NodeError
from kernelflow_ml.arrays import Indices
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_nodes.kernels.base import Bound, KernelSettings, Learnt
from kernelflow_nodes.kernels.choice import Multiple, arrays_under
from kernelflow_nodes.kernels.rows import Rows

_NONE = np.zeros(0, np.intp)
_LEARNT = "kernel."


@dataclass(frozen=True, eq=False)
class Basis:
    # With nothing left to the data any more.
    kernel: KernelSettings
    learnt: Learnt
    rows: Rows

    @classmethod
    def fit(cls, kernel: KernelSettings, rows: Rows, resources: Resources) -> Self:
        """`kernel` must be placed on the columns of `rows`."""
        return cls(*kernel.fit(rows, resources), rows)

    def bind(self, new: Rows | None = None, resources: Resources = DEFAULT_RESOURCES) -> Bound:
        new = self.rows.take(_NONE) if new is None else new
        return self.kernel.bind(self.learnt, self.rows, new, resources)

    def keeping(self, places: Indices) -> Self:
        """The same kernel with only some of the rows, such as the support vectors."""
        return replace(self, rows=self.rows.take(places))

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + sum(array.nbytes for array in self.learnt.values())

    def to_state(self) -> dict[str, Any]:
        """The kernel is written as in a workflow. These names are part of the format."""
        kernel = self.kernel.model_dump(exclude_none=True)
        if kernel.get("columns") == self.rows.names:
            del kernel["columns"]
        learnt = {_LEARNT + name: array for name, array in self.learnt.items()}
        return {"kernel": kernel, **learnt, **self.rows.to_state()}

    @classmethod
    def from_state(
        cls, state: Mapping[str, Any], features: Sequence[str], text_features: Sequence[str]
    ) -> Self:
        kernel = Multiple.model_validate({"kernel": state["kernel"]}).kernel
        rows = Rows.from_state(state, features, text_features)
        basis = cls(kernel, arrays_under(_LEARNT, state), rows)
        # A row is enough to show whether the kernel finds its columns and its arrays.
        try:
            basis.keeping(np.arange(min(len(rows), 1))).bind()
        except NodeError as error:
            raise ValueError(str(error)) from error
        return basis
