"""The SVM Learner's model."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from kernelflow.extend import Predictions
from kernelflow.extend.provisional import Labels, SavedState, saved_numbers
from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import Multiclass
from kernelflow_nodes.learn.svm.landmarks import SupervisedSvm
from kernelflow_nodes.modelling.classes import (
    class_facts,
    classify,
    machine_names,
)
from kernelflow_nodes.modelling.kernel_model import Query


@dataclass(frozen=True, eq=False)
class SvmClassifier(SupervisedSvm):
    title: ClassVar[str] = "SVM classifier"
    classifies: ClassVar[bool] = True
    has_decision_values: ClassVar[bool] = True
    has_probabilities: ClassVar[bool] = True

    classes: Labels
    multiclass: Multiclass
    # Each machine's two parameters of Platt scaling, if that was fitted.
    platt: Floats | None

    @property
    def machine_names(self) -> list[str]:
        return machine_names(self.classes, self.multiclass)

    @property
    def is_calibrated(self) -> bool:
        return self.platt is not None

    def facts(self) -> dict[str, str]:
        facts = class_facts(self.classes, self.multiclass)
        return facts | {"Probabilities": "uncalibrated" if self.platt is None else "Platt scaling"}

    def overview(self) -> dict[str, Any]:
        with np.errstate(divide="ignore"):
            return super().overview() | {"Margin width": 2 / self.weight_norms}

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        if state.get("platt") is not None:
            machines = len(saved_numbers(state, "biases", None))
            given["platt"] = saved_numbers(state, "platt", machines, 2)
        return super().restored(state, **given)

    def answer(self, query: Query) -> Predictions:
        if query.request.probabilities and self.platt is None:
            query.context.warn(
                "These probabilities are uncalibrated: like KNIME's, they only squash the decision "
                "values. For fitted ones, turn on 'probabilities' in the learner."
            )
        if self.platt is not None and (self.platt[:, 0] > 0).any():
            query.context.warn(
                "This model's probabilities fall as its decision values rise, so that it reverses "
                "classes. Train it again."
            )
        return classify(self, query, self.classes, self.multiclass, self.platt)
