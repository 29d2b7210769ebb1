"""The SVM Learner's model."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from kernelflow.extend import Context
from kernelflow.extend.provisional import (
    Label,
    SavedState,
    saved_classes,
    saved_numbers,
    saved_value,
)
from kernelflow_ml.arrays import Floats
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Classifier, Machines, Multiclass
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.modelling.classes import class_facts, class_predictions, machine_names
from kernelflow_nodes.predict.predictive_model import Predictions, Request


@dataclass(frozen=True, eq=False)
class SvmClassifier(SvmModel):
    title: ClassVar[str] = "SVM classifier"
    has_decision_values: ClassVar[bool] = True
    has_probabilities: ClassVar[bool] = True

    classes: tuple[Label, ...]
    multiclass: Multiclass
    # Each machine's two parameters of Platt scaling, if that was fitted.
    platt: Floats | None

    @property
    def machine_names(self) -> list[str]:
        return machine_names(self.classes, self.multiclass)

    def facts(self) -> dict[str, str]:
        facts = class_facts(self.classes, self.multiclass)
        return facts | {"Probabilities": "uncalibrated" if self.platt is None else "Platt scaling"}

    def overview(self) -> dict[str, Any]:
        with np.errstate(divide="ignore"):
            return super().overview() | {"Margin width": 2 / self.weight_norms}

    def to_state(self) -> dict[str, Any]:
        own = {"classes": self.classes, "multiclass": self.multiclass, "platt": self.platt}
        return super().to_state() | own

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        machines = len(saved_numbers(state, "biases", None))
        calibrated = saved_value(state, "platt", Any) is not None
        return super().from_state(
            state,
            classes=saved_classes(state),
            multiclass=saved_value(state, "multiclass", Multiclass),
            platt=saved_numbers(state, "platt", machines, 2) if calibrated else None,
            **own_fields,
        )

    def decide(
        self,
        context: Context,
        machines: Machines,
        x: Floats,
        request: Request,
        resources: Resources,
    ) -> Predictions:
        if request.probabilities and self.platt is None:
            context.warn(
                "These probabilities are uncalibrated: like KNIME's, they only squash the decision "
                "values. For fitted ones, turn on 'probabilities' in the learner."
            )
        found = Classifier(machines, len(self.classes), self.multiclass, self.platt).predict(
            x, resources, scores=request.decision_values, probabilities=request.probabilities
        )
        return class_predictions(self.classes, found)
