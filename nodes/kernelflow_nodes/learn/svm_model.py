"""What all fitted SVMs have in common, and how they present themselves."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from kernelflow.errors import counted
from kernelflow.extend import Summary, Table
from kernelflow.names import unique_name
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.kernels import Linear
from kernelflow_ml.svm import Machines
from kernelflow_nodes.learn.kernel_settings import describe_kernel
from kernelflow_nodes.learn.svm_state import machines_from_state, machines_to_state
from kernelflow_nodes.predict.predictive_model import PredictiveModel, PredictiveSpec

# Beyond this many machines, a table for each would bury the overview.
_MAX_MACHINE_TABLES = 400


@dataclass(frozen=True, eq=False)
class SvmModel(PredictiveModel):
    title: ClassVar[str]

    columns: PredictiveSpec
    machines: Machines
    # The ids of the training rows that became `machines.vectors`.
    row_ids: Indices
    # ‖w‖ for each machine.
    weight_norms: Floats
    converged: bool

    @property
    @abstractmethod
    def machine_names(self) -> list[str]: ...

    def facts(self) -> dict[str, str]:
        """What sets this kind of SVM apart."""
        return {}

    @property
    def spec(self) -> PredictiveSpec:
        return self.columns

    @property
    def nbytes(self) -> int:
        return self.machines.vectors.nbytes + 2 * self.machines.coefficients.data.nbytes

    def to_state(self) -> dict[str, Any]:
        return {
            **self.columns.to_state(),
            **machines_to_state(self.machines),
            "row_ids": self.row_ids,
            "weight_norms": self.weight_norms,
            "converged": bool(self.converged),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], **own_fields: Any) -> Self:
        columns = PredictiveSpec.from_state(state)
        machines = machines_from_state(state, len(columns.features))
        row_ids = state["row_ids"].reshape(len(machines.vectors))
        norms = state["weight_norms"].reshape(machines.biases.shape)
        model = cls(columns, machines, row_ids, norms, bool(state["converged"]), **own_fields)
        if len(model.machine_names) != len(machines.biases):
            raise ValueError("it has the wrong number of machines")
        return model

    def describe(self) -> Summary:
        facts = {
            "Kernel": describe_kernel(self.machines.kernel),
            **self.facts(),
            "Features": f"{len(self.columns.features):,}",
            "Converged": "yes" if self.converged else "no",
        }
        tables = {"Machines": self._overview()}
        if isinstance(self.machines.kernel, Linear):
            tables["Weights"] = self._weights()
        if len(self.machine_names) <= _MAX_MACHINE_TABLES:
            for number, name in enumerate(self.machine_names):
                tables[unique_name(name, tables)] = self._vectors(number)
        else:
            facts["Coefficients"] = "see the learner's output support_vectors"
        return Summary(
            f"{self.title}, {counted(len(self.row_ids), 'support vector')}", facts, tables
        )

    def _overview(self) -> Table:
        with np.errstate(divide="ignore"):
            widths = 2 / self.weight_norms
        columns = {
            "Machine": self.machine_names,
            "Support vectors": np.diff(self.machines.coefficients.indptr),
            "Bias": self.machines.biases,
            "Margin width": widths,
        }
        return Table(pd.DataFrame(columns))

    def _weights(self) -> Table:
        rows = map(self.machines.coefficients.row, range(len(self.machine_names)))
        weights = [values @ self.machines.vectors[vectors] for vectors, values in rows]
        return self._beside_features("Machine", self.machine_names, np.array(weights), None)

    def _vectors(self, machine: int) -> Table:
        vectors, values = self.machines.coefficients.row(machine)
        return self._beside_features(
            "Coefficient", values, self.machines.vectors[vectors], self.row_ids[vectors]
        )

    def _beside_features(
        self, name: str, first: list[str] | Floats, values: Floats, row_ids: Indices | None
    ) -> Table:
        frame = pd.DataFrame(values, row_ids, list(self.columns.features))
        frame.insert(0, unique_name(name, self.columns.features), first)
        return Table(frame)
