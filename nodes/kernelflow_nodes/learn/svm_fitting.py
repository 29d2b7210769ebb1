"""What the three SVM learners share: their ports and metrics, and the review of a fit."""

from typing import Annotated, Any

from pydantic import Field

from kernelflow.extend import TABLE, Advanced, Context, Port
from kernelflow_ml.svm import Fit
from kernelflow_nodes.learn.advice import warn_of_narrow_kernel
from kernelflow_nodes.learn.training import MODEL_PORT, TrainingSet

OUTPUTS = {
    "model": MODEL_PORT,
    "support_vectors": Port(TABLE, "The rows that the model rests on, once for each machine."),
}
METRICS = {
    "support_vectors": "The number of distinct rows that are support vectors.",
    "objective": "The dual objective, summed over the machines.",
    "converged": "Whether the fit reached the tolerance.",
}
Tolerance = Annotated[
    float,
    Advanced(),
    Field(gt=0, lt=1, description="How far the optimality conditions may be violated at the end."),
]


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
