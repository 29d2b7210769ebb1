"""What the three SVM learners share: ports, metrics, some settings, and the review of a fit."""

from typing import Annotated, Any

from pydantic import Field

from kernelflow.extend import TABLE, Advanced, Context, Port, Schema, Slider, Specs, Tunable
from kernelflow.extend.provisional import PredictiveSpec
from kernelflow_ml.svm import Fit
from kernelflow_nodes.learn.svm.support_vectors import support_schema
from kernelflow_nodes.learn.svm.weights import WEIGHTS_SCHEMA
from kernelflow_nodes.modelling.kernel_learner import FittedKernel, KernelLearner

# The penalty's range, like gamma's and the degree's, spans the middle 90% of the best values that
# Probst, Boulesteix and Bischl found over many data sets (JMLR, 2019).
Penalty = Annotated[float, Slider(0.01, 1000, log=True), Tunable(0.002, 920.582, steps=7, log=True)]
NU_RANGE = Tunable(0.05, 0.65)


class SvmNode(KernelLearner):
    outputs = {
        **KernelLearner.outputs,
        "support_vectors": Port(TABLE, "The rows that the model rests on, once for each machine."),
        "weights": Port(TABLE, "With a linear kernel, each feature's weight in each machine."),
    }
    metrics = {
        "support_vectors": "The number of distinct rows that are support vectors.",
        "objective": "The dual objective, summed over the machines.",
        "converged": "Whether the fit reached the tolerance.",
    }

    tolerance: Annotated[float, Advanced()] = Field(
        default=0.001,
        gt=0,
        lt=1,
        description="How far the optimality conditions may be violated at the end.",
    )

    def other_specs(self, table: Schema, model: PredictiveSpec) -> Specs:
        return {"support_vectors": support_schema(table, model), "weights": WEIGHTS_SCHEMA}


def review(context: Context, kernel: FittedKernel, fit: Fit[Any]) -> None:
    """Give the advice that goes after a fit, and record the metrics."""
    warn_if_unconverged(context, fit)
    kernel.warn_if_narrow(context, len(fit.support))
    context.record(
        support_vectors=len(fit.support), objective=fit.objective, converged=fit.converged
    )


def warn_if_unconverged(context: Context, fit: Fit[Any]) -> None:
    if not fit.converged:
        context.warn(
            f"The fit did not converge: its optimality gap is still {fit.gap:.3g}, so this is the "
            "best model found, not the best there is. Normalize the columns, lower the overlap "
            "penalty or the kernel's power, or raise 'tolerance'."
        )
