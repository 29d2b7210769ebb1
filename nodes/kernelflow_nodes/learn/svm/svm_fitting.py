"""What the three SVM learners share: ports, metrics, some settings, and the review of a fit."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar

from pydantic import Field

from kernelflow.extend import TABLE, Advanced, Context, Node, Port, Schema, Specs
from kernelflow_ml.svm import Fit
from kernelflow_nodes.learn.svm.support_vectors import support_schema
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.modelling.advice import warn_of_narrow_kernel
from kernelflow_nodes.modelling.resources import DEFAULT_MEMORY_MB, MemoryMb
from kernelflow_nodes.modelling.roles import Roles
from kernelflow_nodes.modelling.training import INPUTS, MODEL_PORT, TrainingSet


class SvmNode(Node):
    inputs = INPUTS
    outputs = {
        "model": MODEL_PORT,
        "support_vectors": Port(TABLE, "The rows that the model rests on, once for each machine."),
    }
    metrics = {
        "support_vectors": "The number of distinct rows that are support vectors.",
        "objective": "The dual objective, summed over the machines.",
        "converged": "Whether the fit reached the tolerance.",
    }
    makes: ClassVar[type[SvmModel]]

    tolerance: Annotated[float, Advanced()] = Field(
        default=0.001,
        gt=0,
        lt=1,
        description="How far the optimality conditions may be violated at the end.",
    )
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        roles = self._roles(table)
        return {
            "model": roles.spec(table, self.makes),
            "support_vectors": support_schema(table, roles),
        }

    @abstractmethod
    def _roles(self, schema: Schema) -> Roles: ...


def review(context: Context, training: TrainingSet, fit: Fit[Any]) -> None:
    """Give the advice that goes after a fit, and record the metrics."""
    if not fit.converged:
        context.warn(
            f"The fit did not converge: its optimality gap is still {fit.gap:.3g}, so this is the "
            "best model found, not the best there is. Normalize the columns, lower the overlap "
            "penalty or the kernel's power, or raise 'tolerance'."
        )
    warn_of_narrow_kernel(context, training.x, len(fit.support), training.kernel)
    context.record(
        support_vectors=len(fit.support), objective=fit.objective, converged=fit.converged
    )
