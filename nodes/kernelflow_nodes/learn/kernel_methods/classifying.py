"""What the perceptron and logistic regression share: a machine for each class against the rest."""

from dataclasses import dataclass
from typing import ClassVar

from kernelflow.extend import Predictions
from kernelflow.extend.provisional import Labels
from kernelflow_nodes.modelling.classes import (
    class_facts,
    classify,
    machine_names,
)
from kernelflow_nodes.modelling.kernel_model import MachineModel, Query


@dataclass(frozen=True, eq=False)
class OneVsRestModel(MachineModel):
    """The largest value wins. Read as log-odds, and normalised, the values are probabilities."""

    classifies: ClassVar[bool] = True
    has_decision_values: ClassVar[bool] = True

    converged: bool | None
    classes: Labels

    @property
    def machine_names(self) -> list[str]:
        return machine_names(self.classes, "one_vs_rest")

    def facts(self) -> dict[str, str]:
        return class_facts(self.classes, "one_vs_rest")

    def answer(self, query: Query) -> Predictions:
        return classify(self, query, self.classes, "one_vs_rest")
