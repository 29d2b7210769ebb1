"""What the perceptron and logistic regression share: a machine for each class against the rest."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from kernelflow.extend import Context
from kernelflow.extend.provisional import Label, SavedState, saved_classes
from kernelflow_ml.arrays import Floats
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Classifier, Machines
from kernelflow_nodes.modelling.classes import class_facts, class_predictions, machine_names
from kernelflow_nodes.modelling.kernel_model import IteratedModel
from kernelflow_nodes.predict.predictive_model import Predictions, Request


@dataclass(frozen=True, eq=False)
class OneVsRestModel(IteratedModel):
    """The largest value wins. Read as log-odds, and normalised, the values are probabilities."""

    has_decision_values: ClassVar[bool] = True

    classes: tuple[Label, ...]

    @property
    def machine_names(self) -> list[str]:
        return machine_names(self.classes, "one_vs_rest")

    def facts(self) -> dict[str, str]:
        return class_facts(self.classes, "one_vs_rest")

    def decide(
        self,
        context: Context,
        machines: Machines,
        x: Floats,
        request: Request,
        resources: Resources,
    ) -> Predictions:
        found = Classifier(machines, len(self.classes), "one_vs_rest", None).predict(
            x, resources, scores=request.decision_values, probabilities=request.probabilities
        )
        return class_predictions(self.classes, found)

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"classes": self.classes}

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        return super().from_state(state, classes=saved_classes(state), **own_fields)
