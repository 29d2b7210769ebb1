"""A classifier that decides for one class by a threshold on its score."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from kernelflow.extend import (
    Context,
    Model,
    NodeError,
    Predictions,
    PredictiveModel,
    Request,
    Summary,
    Table,
)
from kernelflow.extend.provisional import (
    SAVED_APART,
    Labels,
    PredictiveSpec,
    SavedState,
    label_array,
    require_consistent,
    saved_fields,
)


def scores_by_probability(model: PredictiveModel) -> bool:
    """Probabilities that only squash the decision values would read as chances, and are none."""
    return model.is_calibrated or not model.spec.has_decision_values


@dataclass(frozen=True, eq=False)
class Thresholded(PredictiveModel):
    title: ClassVar[str] = "Classifier with a threshold"

    signature: PredictiveSpec = field(init=False, metadata=SAVED_APART)
    model: PredictiveModel
    # As the model names them.
    classes: Labels
    positive: int
    # On the probability or, if the model has no fitted one, on the decision value.
    threshold: float
    # The rule in words.
    rule: str

    def __post_init__(self) -> None:
        spec = self.model.spec
        require_consistent("model", spec.has_probabilities or spec.has_decision_values)
        require_consistent("positive", 0 <= self.positive < len(self.classes))
        object.__setattr__(self, "signature", spec)

    @property
    def is_calibrated(self) -> bool:
        return self.model.is_calibrated

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        by_chance = scores_by_probability(self.model)
        wanted = {"probabilities" if by_chance else "decision_values": True}
        found = self.model.predict(context, table, replace(request, **wanted))
        by_class = found.probabilities if by_chance else found.decision_values
        if not by_class.keys() <= set(map(str, self.classes)):
            raise NodeError("The model's threshold is for other classes. Fit the model again.")
        never = np.full(len(table), -np.inf)
        scores = np.column_stack([by_class.get(str(label), never) for label in self.classes])
        unscored = np.isnan(scores[:, self.positive])
        passes = scores[:, self.positive] >= self.threshold
        scores[:, self.positive] = np.where(passes, np.inf, -np.inf)
        codes = np.where(unscored, -1, scores.argmax(axis=1))
        return replace(found, values=label_array(self.classes).take(codes, allow_fill=True))

    def describe(self) -> Summary:
        own = self.model.describe()
        return replace(own, facts={"Threshold": "", **own.facts} | {"Threshold": self.rule})

    def to_state(self) -> dict[str, Any]:
        return Model.to_state(self)

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        return cls(**saved_fields(cls, state, given))
