"""What the three SVM learners share: their ports and metrics, and the steps around a fit."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import Field

from kernelflow.extend import TABLE, Advanced, Column, Context, NodeError, Port, Schema
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.svm import Fit
from kernelflow_nodes.learn.advice import warn_of_narrow_kernel, warn_of_scale
from kernelflow_nodes.learn.kernel_settings import KernelSettings
from kernelflow_nodes.learn.training import Roles, TrainingSet
from kernelflow_nodes.predict.predictive_model import PREDICTIVE_MODEL, PredictiveSpec

AnyFit = TypeVar("AnyFit", bound=Fit[Any])

INPUTS = {"table": Port(TABLE, "The training rows.")}
OUTPUTS = {
    "model": Port(PREDICTIVE_MODEL, "For a Predictor."),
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


def model_spec(
    schema: Schema, roles: Roles, target: Column, *, decision_values: bool, probabilities: bool
) -> PredictiveSpec:
    normalized = tuple(name for name in roles.features if schema[name].normalized)
    return PredictiveSpec(roles.features, normalized, target, decision_values, probabilities)


def run_fit(
    context: Context,
    training: TrainingSet,
    roles: Roles,
    settings: KernelSettings,
    fit_with: Callable[[Kernel], AnyFit],
) -> AnyFit:
    """Fit, with the advice that goes before and after, and record the metrics."""
    kernel = settings.build(training.x)
    warn_of_scale(context, training.x, roles.features, kernel)
    try:
        fit = fit_with(kernel)
    except FitError as error:
        raise NodeError(str(error)) from error
    if not fit.converged:
        context.warn(
            f"The fit did not converge: its optimality gap is still {fit.gap:.3g}, so this is the "
            "best model found, not the best there is. Normalize the columns, lower the overlap "
            "penalty or the kernel's power, or raise 'tolerance'."
        )
    warn_of_narrow_kernel(context, training.x, len(fit.support), kernel)
    context.record(
        support_vectors=len(fit.support), objective=fit.objective, converged=fit.converged
    )
    return fit
