"""What the models of all kernel methods have in common."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from kernelflow.extend import Column, ColumnType, Context, Summary, Table, counted, unique_name
from kernelflow.extend.provisional import (
    SavedState,
    label_type,
    require_consistent,
    saved_integers,
    saved_names,
    saved_numbers,
    saved_value,
)
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Machines, SparseRows
from kernelflow_nodes.kernels.basis import Basis
from kernelflow_nodes.kernels.numeric import Linear
from kernelflow_nodes.kernels.rows import FeatureRows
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
    has_decision_values: ClassVar[bool] = False
    has_probabilities: ClassVar[bool] = False
    # What it predicts, if it learns without a target.
    own_target: ClassVar[Column | None] = None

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
        """The names in every subclass's state are part of the model files' format."""
        state = self.columns.to_state() | self.basis.to_state()
        if self.own_target:
            del state["target"], state["target_normalized"]
        return state

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        features, normalized = (saved_names(state, n) for n in ("features", "normalized_features"))
        require_consistent("normalized_features", set(normalized) <= set(features))
        basis = Basis.from_state(state, features)
        target = cls.own_target or Column(
            saved_value(state, "target", str),
            label_type(own_fields["classes"]) if "classes" in own_fields else ColumnType.NUMBER,
            normalized=saved_value(state, "target_normalized", bool),
        )
        texts = tuple(name for name in features if name in basis.rows.texts)
        spec = PredictiveSpec(
            features, normalized, target, cls.has_decision_values, cls.has_probabilities, texts
        )
        return cls(spec, basis, **own_fields)

    def facts(self) -> dict[str, str]:
        """What sets this kind of model apart."""
        return {}

    def describe(self) -> Summary:
        facts = {
            "Kernel": self.basis.kernel.describe(),
            **({} if self.own_target else {"Target": self.columns.target.name}),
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
        self, context: Context, rows: FeatureRows, request: Request, resources: Resources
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
        return super().to_state() | {
            "coefficients": self.coefficients.data,
            "coefficient_vectors": self.coefficients.indices.astype(np.int64),
            "coefficient_starts": self.coefficients.indptr.astype(np.int64),
            "biases": self.biases,
        }

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        """Compiled code trusts the bounds that are checked here."""
        values, biases = (saved_numbers(state, name, None) for name in ("coefficients", "biases"))
        row_count = len(saved_integers(state, "row_ids", None))
        vectors = saved_integers(state, "coefficient_vectors", len(values), below=row_count)
        starts = saved_integers(state, "coefficient_starts", len(biases) + 1, below=len(values) + 1)
        in_order = starts[0] == 0 and starts[-1] == len(values) and (np.diff(starts) >= 0).all()
        require_consistent("coefficient_starts", in_order)
        coefficients = SparseRows(starts, vectors, values)
        model = super().from_state(state, coefficients=coefficients, biases=biases, **own_fields)
        require_consistent("biases", 0 < len(biases) == len(model.machine_names))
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


@dataclass(frozen=True, eq=False)
class IteratedModel(MachineModel):
    """Its learner works in steps, which may end before they converge."""

    # None if another tool fitted it.
    converged: bool | None

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"converged": self.converged}

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        converged = saved_value(state, "converged", bool | None)
        return super().from_state(state, converged=converged, **own_fields)

    def describe(self) -> Summary:
        summary = super().describe()
        if self.converged is None:
            return summary
        return replace(
            summary, facts={**summary.facts, "Converged": "yes" if self.converged else "no"}
        )


def _headed(name: str, first: list[str] | Floats, frame: pd.DataFrame) -> Table:
    frame.insert(0, unique_name(name, frame.columns), first)
    return Table(frame)
