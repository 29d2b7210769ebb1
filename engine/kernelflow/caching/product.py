"""What executing a node gives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kernelflow.node.base import Metrics, Outputs, Specs


@dataclass(frozen=True, eq=False)
class Product:
    outputs: Outputs
    metrics: Metrics
    warnings: tuple[str, ...]
    seconds: float
    # For a node that learns from rows or scores them, their origins.
    rows_seen: NDArray[np.int64] | None = None
    printed: str = ""
    # For a volatile node, a hash of all that it gave.
    digest: str | None = None

    @property
    def specs(self) -> Specs:
        return {port: payload.spec for port, payload in self.outputs.items()}

    @cached_property
    def nbytes(self) -> int:
        return sum(payload.nbytes for payload in self.outputs.values())
