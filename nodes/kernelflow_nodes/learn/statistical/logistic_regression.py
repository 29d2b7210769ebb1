"""The Logistic Regression Learner node and its model."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Automatic,
    ClassTarget,
    Context,
    NodeError,
    NodeInfo,
    Outputs,
    Predictions,
    Request,
    Table,
    Training,
    WeightColumn,
    suggest,
)
from kernelflow.extend.provisional import Classes, ClassOrderSetting, Floats, Labels, MixedFeatures
from kernelflow_ml.linear.fitting import Regression, fit_logistic
from kernelflow_nodes.learn.statistical.coefficients import coefficient_table
from kernelflow_nodes.learn.statistical.effects import EFFECTS
from kernelflow_nodes.learn.statistical.regression_learner import (
    ReferenceCategories,
    RegressionLearner,
    Regularization,
    design_of,
    refusing_too_many,
    review,
)
from kernelflow_nodes.learn.statistical.regression_model import RegressionModel
from kernelflow_nodes.learn.statistical.scores import likeliest
from kernelflow_nodes.modelling.classes import ClassWeights, class_factors


@dataclass(frozen=True, eq=False)
class LogisticRegression(RegressionModel):
    """Each class has an equation. The reference's is all zeros."""

    title: ClassVar[str] = "Logistic regression"
    classifies: ClassVar[bool] = True
    has_probabilities: ClassVar[bool] = True

    classes: Labels

    @property
    def equation_names(self) -> list[str]:
        return list(map(str, self.classes))

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        return likeliest(self.classes, self.values(context, table))


class LogisticRegressionLearner(RegressionLearner):
    """Learns the probabilities of classes, whose log-odds are weighted sums of the features.

    It minimises −log-likelihood + (λ/2)‖w‖², with an equation for each class against the reference
    class. A text feature gets a coefficient for each value but its reference. Without a penalty the
    features need no Normalizer.
    """

    info = NodeInfo(
        "Logistic Regression",
        "Learn",
        "chart-sankey-variant",
        ("logit", "multinomial", "softmax", "GLM", "odds", "coefficients", "classifier", "train"),
    )
    makes = LogisticRegression
    views = {"effects": EFFECTS}
    metrics = {
        "log_likelihood": "Of the training rows.",
        "converged": "Whether the fit reached the minimum.",
        "penalised": "Whether the fit had a ridge penalty.",
    }

    target: ClassTarget = None
    features: MixedFeatures = None
    reference_class: Annotated[str | None, Automatic("the first class")] = Field(
        default=None, description="The class that the others' odds are against."
    )
    regularization: Regularization = None
    class_weights: Annotated[ClassWeights, Automatic("all classes count alike")] = Field(
        default=None,
        description="How much a class's rows count: balanced, or numbers like {spam: 5}. The "
        "probabilities follow the weights.",
    )
    reference_categories: ReferenceCategories = None
    weight_column: WeightColumn = None
    class_order: ClassOrderSetting = "sorted"

    def fit(self, context: Context, training: Training) -> Outputs:
        classes, weights = training.classes, self._weights(training)
        design, categories = design_of(context, training, self.reference_categories, weights)
        reference = self._reference(classes)
        order = np.argsort(np.arange(len(classes.labels)) != reference, kind="stable")
        with refusing_too_many(design, categories, len(order) - 1):
            fit = fit_logistic(design, order.argsort()[classes.codes], self.regularization)
        review(context, training, categories, design, fit)
        _review_maximum(context, fit)
        coefficients = np.insert(fit.solution.coefficients, reference, 0, axis=0)
        model = LogisticRegression(training.spec, categories, coefficients, classes.labels)
        names = [str(classes.labels[code]) for code in order]
        return {
            "model": model,
            "coefficients": coefficient_table(model, design, fit.solution, names),
        }

    def _weights(self, training: Training) -> Floats | None:
        factors = class_factors(training.classes, training.weights, self.class_weights)
        if factors is None:
            return training.weights
        by_class: Floats = factors[training.classes.codes]
        return by_class if training.weights is None else by_class * training.weights

    def _reference(self, classes: Classes) -> int:
        names, wanted = list(map(str, classes.labels)), self.reference_class
        if wanted is None:
            return 0
        if isinstance(classes.labels[0], bool):
            wanted = wanted.capitalize()
        if wanted not in names:
            message = f"There is no class '{wanted}' in the training rows. {suggest(wanted, names)}"
            raise NodeError(message, "reference_class")
        return names.index(wanted)


def _review_maximum(context: Context, fit: Regression) -> None:
    separable = "The features tell some rows' classes apart without any error, so"
    if fit.reason == "separable":
        context.warn(
            f"{separable} the coefficients got a mild ridge penalty to keep them finite. Check "
            "that no feature gives the answer away, or set 'regularization'."
        )
    if fit.solution.separable:
        context.warn(
            f"{separable} some coefficients have no finite best value: their sizes and p values "
            "mean nothing. Set 'regularization' above 0, or leave it out."
        )
    elif not fit.solution.converged:
        context.warn(
            "The fit did not converge, so this is the best model found, not the best there is. "
            "Look for extreme values, or raise 'regularization'."
        )
    context.record(log_likelihood=-fit.solution.loss, converged=fit.solution.converged)
