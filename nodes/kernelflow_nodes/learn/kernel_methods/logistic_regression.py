"""The Kernel Logistic Regression node and its two models."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Automatic,
    ColumnOf,
    ColumnType,
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Schema,
    Slider,
    Specs,
    Table,
)
from kernelflow.extend.provisional import last_text_column, some_rows
from kernelflow_ml.arrays import Floats
from kernelflow_ml.methods import glm
from kernelflow_ml.methods.whole_gram import one_vs_rest, sparse_rows
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Machines, SparseRows
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.learn.kernel_methods.classifying import OneVsRestModel
from kernelflow_nodes.modelling.advice import warn_of_narrow_kernel
from kernelflow_nodes.modelling.classes import classes_of
from kernelflow_nodes.modelling.kernel_model import IteratedModel
from kernelflow_nodes.modelling.resources import DEFAULT_MEMORY_MB, MemoryMb, as_node_errors
from kernelflow_nodes.modelling.roles import Features, Roles, last_numeric_column
from kernelflow_nodes.modelling.training import INPUTS, MODEL_PORT, TrainingSet, training_set
from kernelflow_nodes.predict.predictive_model import Predictions, PredictiveSpec, Request


@dataclass(frozen=True, eq=False)
class LogisticModel(OneVsRestModel):
    title: ClassVar[str] = "Kernel logistic regression"
    has_probabilities: ClassVar[bool] = True


@dataclass(frozen=True, eq=False)
class PoissonModel(IteratedModel):
    title: ClassVar[str] = "Kernel Poisson regression"

    def decide(
        self,
        context: Context,
        machines: Machines,
        x: Floats,
        request: Request,
        resources: Resources,
    ) -> Predictions:
        with np.errstate(over="ignore"):
            means = np.exp(machines.decide(x, resources)[:, 0])
        if np.isinf(means).any():
            context.warn(
                "Some predictions are infinite: those rows lie far from the training rows. Prepare "
                "both tables in the same way."
            )
        return Predictions(means)


class KernelLogisticRegression(Node):
    """Learns the probabilities of classes or, as Poisson regression, the means of counts.

    It minimises Σ log(1 + exp(−y f)) + (λ/2) αᵀKα, where f = Kα + b is the log-odds. With
    the linear kernel that is ridge logistic regression. Unlike in an SVM every row keeps a weight,
    so it needs the whole Gram matrix. With three or more classes, each is set against the rest.
    """

    info = NodeInfo(
        "Kernel Logistic Regression",
        "Learn",
        "sine-wave",
        ("KLR", "GLM", "Poisson", "counts", "probability", "classifier", "train", "fit"),
    )
    inputs = INPUTS
    outputs = {"model": MODEL_PORT}
    metrics = {
        "objective": "The loss plus (λ/2) αᵀKα, summed over the machines.",
        "converged": "Whether the fit reached the minimum.",
    }

    target: Annotated[
        str | None,
        ColumnOf(types=(ColumnType.TEXT, ColumnType.NUMBER, ColumnType.BOOLEAN)),
        Automatic("the last suitable column"),
    ] = Field(default=None, description="The column of classes, or of counts, to predict.")
    features: Features = None
    kernel: KernelChoice = Rbf()
    regularization: Annotated[float, Slider(0.001, 100, log=True)] = Field(
        default=1, gt=0, description="λ, or 1 / C. Lower follows the training rows more closely."
    )
    family: Literal["logistic", "poisson"] = Field(
        default="logistic",
        description="Logistic is for classes. Poisson is for counts, with f the log of the mean.",
    )
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, table: Schema) -> Specs:
        return {"model": self._spec(table, self._roles(table))} if table.complete else {}

    def execute(self, context: Context, table: Table) -> Outputs:
        roles = self._roles(table.schema)
        training = training_set(context, table, roles, self.memory_mb)
        spec, target = self._spec(table.schema, roles), str(roles.target)
        if self.family == "poisson":
            fit = self._fit(context, training, [_counts(training.table, target)], glm.Poisson())
            return {"model": PoissonModel(spec, training.basis, *fit)}
        classes = classes_of(context, training.table.column(target), "sorted")
        fit = self._fit(context, training, one_vs_rest(classes.codes), glm.Logistic())
        return {"model": LogisticModel(spec, training.basis, *fit, classes.labels)}

    def _fit(
        self, context: Context, training: TrainingSet, targets: list[Floats], family: glm.Family
    ) -> tuple[SparseRows, Floats, bool]:
        x, kernel = training.x, training.kernel
        with as_node_errors():
            fits = glm.fit_glms(
                x,
                targets,
                kernel,
                family,
                regularization=self.regularization,
                resources=training.resources,
            )
        converged = all(fit.converged for fit in fits)
        if not converged:
            context.warn(
                "The fit did not converge, so this is the best model found, not the best there is. "
                "Normalize the columns, or raise 'regularization'."
            )
        warn_of_narrow_kernel(context, x, len(x), kernel)
        context.record(objective=sum(fit.objective for fit in fits), converged=converged)
        coefficients = np.array([fit.coefficients for fit in fits])
        return sparse_rows(coefficients), np.array([fit.bias for fit in fits]), converged

    def _roles(self, schema: Schema) -> Roles:
        if self.family == "poisson":
            target = self.target or last_numeric_column(schema)
            schema.require(target, ColumnType.NUMBER, setting="target")
        else:
            target = self.target or last_text_column(schema, "target")
        return Roles.assign(schema, self.kernel, self.features, target)

    def _spec(self, schema: Schema, roles: Roles) -> PredictiveSpec:
        return roles.spec(schema, PoissonModel if self.family == "poisson" else LogisticModel)


def _counts(table: Table, target: str) -> Floats:
    counts = table.numbers([target])[:, 0]
    if (counts < 0).any():
        raise NodeError(
            f"Poisson regression predicts counts, but '{target}' is negative in "
            f"{some_rows(table.row_ids[counts < 0])}. Correct it, or use Kernel Ridge Regression.",
            "target",
        )
    if not counts.any():
        raise NodeError(f"Every count in '{target}' is 0. Choose another column.", "target")
    return counts
