"""The Linear Regression Learner node and its model."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Advanced,
    Automatic,
    Context,
    NodeInfo,
    NumericTarget,
    Outputs,
    Predictions,
    Request,
    Table,
    Training,
    WeightColumn,
)
from kernelflow.extend.provisional import LARGEST, Floats, MixedFeatures
from kernelflow_ml.linear.design import Design
from kernelflow_ml.linear.fitting import Regression, fit_linear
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


@dataclass(frozen=True, eq=False)
class LinearRegression(RegressionModel):
    title: ClassVar[str] = "Linear regression"

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        return Predictions(self.values(context, table)[0])


class LinearRegressionLearner(RegressionLearner):
    """Predicts a number as a weighted sum of the features, by least squares.

    It minimises Σ (y − w·x − b)² + λ‖w‖². A text feature gets a coefficient for each value but its
    reference. Without a penalty the features need no Normalizer.
    """

    info = NodeInfo(
        "Linear Regression",
        "Learn",
        "chart-line-variant",
        ("least squares", "OLS", "ridge", "lm", "coefficients", "regressor", "train", "fit"),
    )
    makes = LinearRegression
    views = {"effects": EFFECTS}
    metrics = {
        "training_r2": "R² on the training rows.",
        "adjusted_r2": "The same, allowing for the number of coefficients.",
        "penalised": "Whether the fit had a ridge penalty.",
    }

    target: NumericTarget = None
    features: MixedFeatures = None
    regularization: Regularization = None
    intercept: Annotated[float | None, Advanced(), Automatic("fitted")] = Field(
        default=None,
        ge=-LARGEST,
        le=LARGEST,
        description="A fixed value for b. With 0 the model goes through the origin.",
    )
    reference_categories: ReferenceCategories = None
    weight_column: WeightColumn = None

    def fit(self, context: Context, training: Training) -> Outputs:
        design, categories = design_of(
            context, training, self.reference_categories, training.weights, self.intercept is None
        )
        y = training.y - (self.intercept or 0)
        with refusing_too_many(design, categories):
            fit = fit_linear(design, y, self.regularization)
        review(context, training, categories, design, fit)
        _review_residuals(context, design, y, fit)
        fit.solution.coefficients[0, 0] += self.intercept or 0
        model = LinearRegression(training.spec, categories, fit.solution.coefficients)
        return {"model": model, "coefficients": coefficient_table(model, design, fit.solution)}


def _review_residuals(context: Context, design: Design, y: Floats, fit: Regression) -> None:
    if design.has_intercept:
        y = y - y[0]  # A constant target becomes exactly 0.
        y -= np.average(y, weights=design.weights)
    total = float((design.weights * y * y).sum()) * design.mean_weight
    rows, freedom = len(y) * design.mean_weight, fit.solution.freedom
    if not total:
        context.warn(
            "The target is the same in every training row, so the model predicts a constant. Check "
            "'target', and how the rows were filtered."
        )
    elif np.isnan(freedom) and not fit.reason:
        weighed = design.mean_weight < 1
        context.warn(
            f"The weights add up to only {rows:.3g}, too little for standard errors. Scale them "
            "to add up to the number of rows."
            if weighed
            else "There are as many coefficients as rows, so the fit is exact, whatever the truth, "
            "and has no standard errors. Add rows, use fewer features, or set 'regularization'."
        )
    left = fit.solution.loss / total if total else np.nan
    adjusted = 1 - left * (rows - design.has_intercept) / freedom
    context.record(training_r2=1 - left, adjusted_r2=adjusted)
