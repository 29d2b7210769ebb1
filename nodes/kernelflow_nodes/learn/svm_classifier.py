"""The SVM Learner's model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from kernelflow.errors import listing
from kernelflow.extend import Context
from kernelflow_ml.arrays import Floats
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Classifier, Multiclass
from kernelflow_nodes.labels import Label, label_array
from kernelflow_nodes.learn.svm_model import SvmModel
from kernelflow_nodes.predict.predictive_model import Predictions, Request


@dataclass(frozen=True, eq=False)
class SvmClassifier(SvmModel):
    title: ClassVar[str] = "SVM classifier"

    classes: tuple[Label, ...]
    multiclass: Multiclass
    # Each machine's two parameters of Platt scaling, if that was fitted.
    platt: Floats | None

    @property
    def classifier(self) -> Classifier:
        return Classifier(self.machines, len(self.classes), self.multiclass, self.platt)

    @property
    def machine_names(self) -> list[str]:
        """The positive side comes first."""
        return [
            f"{self.classes[positive]} vs {'rest' if negative is None else self.classes[negative]}"
            for positive, negative in self.classifier.sides
        ]

    def facts(self) -> dict[str, str]:
        facts = {"Target": self.columns.target.name, "Classes": listing(self.classes)}
        if len(self.classes) == 2:
            facts["Positive class"] = str(self.classes[1])
        else:
            facts["Multiclass"] = self.multiclass.replace("_", " ")
        return facts | {"Probabilities": "uncalibrated" if self.platt is None else "Platt scaling"}

    def to_state(self) -> dict[str, Any]:
        own = {"classes": self.classes, "multiclass": self.multiclass, "platt": self.platt}
        return super().to_state() | own

    @classmethod
    def from_state(cls, state: Mapping[str, Any], **own_fields: Any) -> Self:
        platt = state["platt"]
        return super().from_state(
            state,
            classes=tuple(state["classes"]),
            multiclass=state["multiclass"],
            platt=None if platt is None else platt.reshape(len(state["biases"]), 2),
        )

    def predict(
        self, context: Context, x: Floats, request: Request, resources: Resources
    ) -> Predictions:
        if request.probabilities and self.platt is None:
            context.warn(
                "These probabilities are uncalibrated: like KNIME's, they only squash the decision "
                "values. For fitted ones, turn on 'probabilities' in the learner."
            )
        found = self.classifier.predict(
            x, resources, scores=request.decision_values, probabilities=request.probabilities
        )
        labels = label_array(self.classes)
        return Predictions(
            labels.take(found.codes),
            self._by_class(found.scores),
            self._by_class(found.probabilities),
        )

    def _by_class(self, values: Floats | None) -> dict[str, Floats]:
        return {} if values is None else dict(zip(map(str, self.classes), values.T, strict=True))
