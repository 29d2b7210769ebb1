"""What the models of all kernel methods have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from kernelflow.errors import counted
from kernelflow.extend import Context, Summary, Table
from kernelflow.names import unique_name
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Machines, SparseRows
from kernelflow_nodes.kernels.basis import Basis
from kernelflow_nodes.kernels.numeric import Linear
from kernelflow_nodes.kernels.rows import Rows
from kernelflow_nodes.predict.predictive_model import (
    Predictions,
    PredictiveModel,
    PredictiveSpec,
    Request,
)

# Beyond this many machines, a table for each would bury the overview.
_MAX_MACHINE_TABLES = 400


@dataclass(frozen=True, eq=False)
class KernelModel(PredictiveModel):
    """A model that compares new rows with some of its training rows."""

    title: ClassVar[str]
    # What it calls each of those rows.
    row_noun: ClassVar[str] = "row"

    columns: PredictiveSpec
    basis: Basis

    @property
    def spec(self) -> PredictiveSpec:
        return self.columns

    @property
    def row_ids(self) -> Indices:
        return self.basis.rows.ids

    @property
    def nbytes(self) -> int:
        return self.basis.nbytes

    def to_state(self) -> dict[str, Any]:
        return self.columns.to_state() | self.basis.to_state()

    @classmethod
    def from_state(cls, state: Mapping[str, Any], **own_fields: Any) -> Self:
        columns = PredictiveSpec.from_state(state)
        return cls(
            columns, Basis.from_state(state, columns.features, columns.text_features), **own_fields
        )

    def facts(self) -> dict[str, str]:
        """What sets this kind of model apart."""
        return {}

    def describe(self) -> Summary:
        facts = {
            "Kernel": self.basis.kernel.describe(),
            **self.facts(),
            "Features": f"{len(self.columns.features):,}",
        }
        return Summary(f"{self.title}, {counted(len(self.row_ids), self.row_noun)}", facts)


@dataclass(frozen=True, eq=False)
class MachineModel(KernelModel):
    """Machine m is the function Σ coefficients[m, v] · K(x, row v) + biases[m]."""

    coefficients: SparseRows
    biases: Floats

    @property
    def machine_names(self) -> list[str]:
        return [self.columns.target.name]

    @property
    def machines(self) -> Machines:
        """For a kernel that is a formula of the features, its vectors are the rows' features."""
        kernel, vectors, _ = self.basis.bind()
        return Machines(kernel, vectors, self.coefficients, self.biases)

    @property
    def nbytes(self) -> int:
        return super().nbytes + 2 * self.coefficients.data.nbytes

    def predict(
        self, context: Context, rows: Rows, request: Request, resources: Resources
    ) -> Predictions:
        kernel, vectors, x = self.basis.bind(rows, resources)
        machines = Machines(kernel, vectors, self.coefficients, self.biases)
        return self.decide(context, machines, x, request, resources)

    @abstractmethod
    def decide(
        self,
        context: Context,
        machines: Machines,
        x: Floats,
        request: Request,
        resources: Resources,
    ) -> Predictions:
        """Predict, given the machines and the new rows in the same terms."""

    def to_state(self) -> dict[str, Any]:
        """These names, in this order, are part of the model files' format."""
        state = super().to_state()
        row_ids = state.pop("row_ids")
        return state | {
            "coefficient_starts": self.coefficients.indptr.astype(np.int64),
            "coefficient_vectors": self.coefficients.indices.astype(np.int64),
            "coefficients": self.coefficients.data,
            "biases": self.biases,
            "row_ids": row_ids,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], **own_fields: Any) -> Self:
        """Raises `ValueError` unless the arrays fit together: compiled code trusts their bounds."""
        values, biases = (
            np.ascontiguousarray(state[name], np.float64) for name in ("coefficients", "biases")
        )
        starts, indices = (
            state[name].astype(np.intp) for name in ("coefficient_starts", "coefficient_vectors")
        )
        coefficients = SparseRows(starts, indices, values)
        model = super().from_state(state, coefficients=coefficients, biases=biases, **own_fields)
        consistent = (
            biases.shape == (len(model.machine_names),)
            and starts.shape == (biases.size + 1,)
            and (starts[0] == 0 and (np.diff(starts) >= 0).all())
            and values.shape == indices.shape == (starts[-1],)
            and ((indices >= 0) & (indices < len(model.row_ids))).all()
            and all(np.isfinite(array).all() for array in (values, biases))
        )
        if not consistent:
            raise ValueError("its arrays do not fit together")
        return model

    def overview(self) -> dict[str, Any]:
        """The columns of a table with a row for each machine."""
        return {
            "Machine": self.machine_names,
            f"{self.row_noun.capitalize()}s": np.diff(self.coefficients.indptr),
            "Bias": self.biases,
        }

    def describe(self) -> Summary:
        summary, names = super().describe(), self.machine_names
        facts, tables = dict(summary.facts), {"Machines": Table(pd.DataFrame(self.overview()))}
        rows = self.basis.rows.to_pandas()
        by_machine = list(map(self.coefficients.row, range(len(names))))
        if isinstance(self.basis.kernel, Linear):
            weights = [values @ self.basis.rows.values[own] for own, values in by_machine]
            tables["Weights"] = _headed("Machine", names, pd.DataFrame(weights, None, rows.columns))
        if len(names) <= _MAX_MACHINE_TABLES:
            for name, (own, values) in zip(names, by_machine, strict=True):
                tables[unique_name(name, tables)] = _headed("Coefficient", values, rows.iloc[own])
        else:
            facts["Coefficients"] = "too many machines to list; see the learner's other outputs"
        return Summary(summary.headline, facts, tables)


def _headed(name: str, first: list[str] | Floats, frame: pd.DataFrame) -> Table:
    frame.insert(0, unique_name(name, frame.columns), first)
    return Table(frame)
