"""What all fitted SVMs have in common."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from kernelflow.extend.provisional import (
    PredictiveSpec,
    SavedState,
    require_consistent,
    saved_numbers,
)
from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import Fit, Machines
from kernelflow_nodes.kernels.basis import Basis
from kernelflow_nodes.modelling.kernel_model import MachineModel


@dataclass(frozen=True, eq=False)
class SvmModel(MachineModel):
    row_noun: ClassVar[str] = "support vector"

    # None if another tool fitted it.
    converged: bool | None
    # ‖w‖ for each machine, or NaN where that is not known.
    weight_norms: Floats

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
            bool(fit.converged),
            fit.weight_norms,
            *own_fields,
        )

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        machines = len(saved_numbers(state, "biases", None))
        norms = saved_numbers(state, "weight_norms", machines, gaps=True)
        require_consistent("weight_norms", not (norms < 0).any())
        return super().restored(state, weight_norms=norms, **given)

    def overview(self) -> dict[str, Any]:
        return super().overview() | {"Weight norm": self.weight_norms}
