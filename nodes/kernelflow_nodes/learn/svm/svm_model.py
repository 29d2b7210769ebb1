"""What all fitted SVMs have in common."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from kernelflow.extend.provisional import SavedState, require_consistent, saved_numbers
from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import Fit, Machines
from kernelflow_nodes.kernels.basis import Basis
from kernelflow_nodes.modelling.kernel_model import IteratedModel
from kernelflow_nodes.predict.predictive_model import PredictiveSpec


@dataclass(frozen=True, eq=False)
class SvmModel(IteratedModel):
    row_noun: ClassVar[str] = "support vector"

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

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"weight_norms": self.weight_norms}

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        machines = len(saved_numbers(state, "biases", None))
        norms = saved_numbers(state, "weight_norms", machines, gaps=True)
        require_consistent("weight_norms", not (norms < 0).any())
        return super().from_state(state, weight_norms=norms, **own_fields)

    def overview(self) -> dict[str, Any]:
        return super().overview() | {"Weight norm": self.weight_norms}
