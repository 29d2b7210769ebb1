"""The Baseline Learner node and its two models."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    Advanced,
    Automatic,
    ColumnOf,
    ColumnType,
    Context,
    NodeInfo,
    Predictions,
    PredictiveModel,
    Request,
    Schema,
    Summary,
    Table,
    Training,
    WeightColumn,
)
from kernelflow.extend.provisional import (
    ALL_TYPES,
    Floats,
    Labels,
    PredictiveSpec,
    Roles,
    SavedState,
    label_array,
    require_consistent,
    saved_numbers,
)
from kernelflow_nodes.modelling.either_target import ClassOrNumberLearner


@dataclass(frozen=True, eq=False)
class CommonestClass(PredictiveModel):
    title: ClassVar[str] = "Baseline"
    classifies: ClassVar[bool] = True
    has_probabilities: ClassVar[bool] = True
    takes_missing: ClassVar[bool] = True

    classes: Labels
    probabilities: Floats

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        chosen = label_array(self.classes).take(np.full(len(table), self.probabilities.argmax()))
        shares = zip(self.classes, self.probabilities, strict=True)
        by_class = {str(label): np.full(len(table), share) for label, share in shares}
        return Predictions(chosen, probabilities=by_class)

    def describe(self) -> Summary:
        shares = pd.DataFrame({"Class": map(str, self.classes), "Share": self.probabilities})
        headline = f"{self.title}: always '{self.classes[self.probabilities.argmax()]}'"
        return Summary(headline, {"Target": self.spec.target.name}, {"Classes": Table(shares)})

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        shares = saved_numbers(state, "probabilities", None)
        model = super().restored(state, probabilities=shares, **given)
        are_shares = (shares >= 0).all() and np.isclose(shares.sum(), 1)
        require_consistent("probabilities", are_shares and len(shares) == len(model.classes))
        return model


@dataclass(frozen=True, eq=False)
class Mean(PredictiveModel):
    title: ClassVar[str] = "Baseline"
    takes_missing: ClassVar[bool] = True

    mean: float

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        return Predictions(np.full(len(table), self.mean))

    def describe(self) -> Summary:
        return Summary(f"{self.title}: always {self.mean:.6g}", {"Target": self.spec.target.name})


class BaselineLearner(ClassOrNumberLearner):
    """Predicts the commonest class, or the mean: the score that a model must beat.

    Its probabilities are the classes' shares. It reads no feature, and so predicts every row.
    """

    info = NodeInfo(
        "Baseline Learner",
        "Learn",
        "minus",
        ("dummy", "majority", "constant", "ZeroR", "mean", "null model", "benchmark"),
    )
    makes = CommonestClass
    makes_for_numbers = Mean

    features: Annotated[
        tuple[str, ...] | None, ColumnOf(types=ALL_TYPES), Advanced(), Automatic("none")
    ] = Field(default=None, description="Has no effect. It is accepted, as by every other learner.")
    weight_column: WeightColumn = None

    def roles(self, table: Schema) -> Roles:
        # Since it reads no features, a vector among them is no obstacle.
        plain = Schema(tuple(one for one in table if one.type is not ColumnType.VECTOR))
        return replace(super().roles(plain), features=(), automatic=False)

    def model_spec(self, table: Schema, roles: Roles) -> PredictiveSpec:
        return self.model_class(table).spec_for((), table[str(roles.target)])

    def fit(self, context: Context, training: Training) -> PredictiveModel:
        if not training.spec.classifies:
            return Mean(training.spec, float(np.average(training.y, weights=training.weights)))
        totals = np.bincount(training.classes.codes, training.weights)
        return CommonestClass(training.spec, training.classes.labels, totals / totals.sum())
