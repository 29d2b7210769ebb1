"""What all fitted SVMs have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from kernelflow.extend import Summary
from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import Fit, Machines
from kernelflow_nodes.kernels.basis import Basis
from kernelflow_nodes.learn.kernel_model import MachineModel
from kernelflow_nodes.predict.predictive_model import PredictiveSpec


@dataclass(frozen=True, eq=False)
class SvmModel(MachineModel):
    row_noun: ClassVar[str] = "support vector"

    # ‖w‖ for each machine.
    weight_norms: Floats
    converged: bool

    @classmethod
    def of(
        cls, spec: PredictiveSpec, basis: Basis, fit: Fit[Any], machines: Machines, *own_fields: Any
    ) -> Self:
        """`basis` has all the training rows, of which the model keeps the support vectors."""
        return cls(
            spec,
            basis.keeping(fit.support),
            machines.coefficients,
            machines.biases,
            fit.weight_norms,
            fit.converged,
            *own_fields,
        )

    def to_state(self) -> dict[str, Any]:
        own = {"weight_norms": self.weight_norms, "converged": bool(self.converged)}
        return super().to_state() | own

    @classmethod
    def from_state(cls, state: Mapping[str, Any], **own_fields: Any) -> Self:
        norms = state["weight_norms"].reshape(state["biases"].shape)
        return super().from_state(
            state, weight_norms=norms, converged=bool(state["converged"]), **own_fields
        )

    def overview(self) -> dict[str, Any]:
        with np.errstate(divide="ignore"):
            return super().overview() | {"Margin width": 2 / self.weight_norms}

    def describe(self) -> Summary:
        summary = super().describe()
        converged = {"Converged": "yes" if self.converged else "no"}
        return replace(summary, facts={**summary.facts, **converged})
