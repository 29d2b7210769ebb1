"""What the models of all kernel methods have in common."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from kernelflow.extend import (
    ColumnType,
    Context,
    Predictions,
    PredictiveModel,
    Request,
    Summary,
    Table,
    counted,
    unique_name,
)
from kernelflow.extend.provisional import (
    NUMBERS_AND_VECTORS,
    SAVED_APART,
    Labels,
    PredictiveSpec,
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
from kernelflow_nodes.kernels.numeric import Linear, Polynomial
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.modelling.resources import as_node_errors, resources_of

# Beyond this many machines, a table for each would bury the overview.
_MAX_MACHINE_TABLES = 400
_TYPES = ("feature_types", "target_type")


@dataclass(frozen=True)
class Query:
    """Rows to predict, with all that the mathematics takes besides."""

    context: Context
    rows: FeatureRows
    request: Request
    resources: Resources


@contextmanager
def query_for(
    context: Context, spec: PredictiveSpec, table: Table, request: Request
) -> Iterator[Query]:
    rows = FeatureRows.of(table, spec.for_table(table.schema).features)
    with as_node_errors():
        yield Query(context, rows, request, resources_of(context, request.memory_mb))


@dataclass(frozen=True, eq=False)
class KernelModel(PredictiveModel):
    """A model that compares new rows with some of its training rows."""

    # What it calls each of those rows.
    row_noun: ClassVar[str] = "row"
    feature_types: ClassVar[tuple[ColumnType, ...]] = NUMBERS_AND_VECTORS

    basis: Basis = field(metadata=SAVED_APART)

    @property
    def row_ids(self) -> Indices:
        return self.basis.rows.ids

    @property
    def nbytes(self) -> int:
        return self.basis.nbytes

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        with query_for(context, self.spec, table, request) as query:
            return self.answer(query)

    @abstractmethod
    def answer(self, query: Query) -> Predictions: ...

    def to_state(self) -> dict[str, Any]:
        """The names of every subclass's fields are part of the model files' format."""
        state = super().to_state() | self.basis.to_state()
        # The types follow from the rows and the classes.
        return {name: value for name, value in state.items() if name not in _TYPES}

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        features = saved_names(state, "features")
        basis = Basis.from_state(state, features)
        has_classes = cls.classifies and not cls.own_target
        types = (
            [basis.rows.type_of(name).value for name in features],
            label_type(saved_value(state, "classes", Labels)) if has_classes else "number",
        )
        state = {**state, **dict(zip(_TYPES, types, strict=True))}
        return super().restored(state, basis=basis, **given)

    def facts(self) -> dict[str, str]:
        """What sets this kind of model apart."""
        return {}

    def describe(self) -> Summary:
        facts = {
            "Kernel": self.basis.kernel.describe(),
            **({} if self.own_target else {"Target": self.spec.target.name}),
            **self.facts(),
            "Features": f"{len(self.spec.features):,}",
        }
        if vectors := self.basis.rows.vectors.values():
            facts["Dimensions"] = f"{sum(len(own.dimensions) for own in vectors):,}"
        return Summary(f"{self.title}, {counted(len(self.row_ids), self.row_noun)}", facts)


@dataclass(frozen=True, eq=False)
class MachineModel(KernelModel):
    """Machine m is the function Σ coefficients[m, v] · K(x, row v) + biases[m]."""

    coefficients: SparseRows = field(metadata=SAVED_APART)
    biases: Floats

    @property
    def machine_names(self) -> list[str]:
        return [self.spec.target.name]

    @property
    def machines(self) -> Machines:
        """For a kernel that is a formula of the features, its vectors are the rows' features."""
        kernel, vectors, _ = self.basis.bind()
        return Machines(kernel, vectors, self.coefficients, self.biases)

    @property
    def nbytes(self) -> int:
        return super().nbytes + 2 * self.coefficients.data.nbytes

    def bind(self, query: Query) -> tuple[Machines, Floats]:
        """Machines that decide as these do, and the new rows in the same terms."""
        basis, coefficients = self.basis, self.coefficients
        if basis.rows.vectors and isinstance(basis.kernel, Linear) and self.linear_weights:
            # Its weights are each machine's only vector, and need not be summed for every call.
            basis, each = replace(basis, rows=self.linear_weights), np.arange(len(self.biases) + 1)
            coefficients = SparseRows(each, each[:-1], np.ones(len(self.biases)))
        kernel, vectors, x = basis.bind(query.rows, query.resources)
        return Machines(kernel, vectors, coefficients, self.biases), x

    def decisions(self, query: Query) -> Floats:
        """A row for each machine, with its value for each new row."""
        machines, x = self.bind(query)
        return machines.decide(x, query.resources).T

    @cached_property
    def linear_weights(self) -> FeatureRows | None:
        """A row of slopes for each machine, if the kernel makes it a straight function."""
        kernel, rows = self.basis.kernel, self.basis.rows
        if isinstance(kernel, Polynomial) and kernel.power == 1:
            factor = kernel.gamma
        elif isinstance(kernel, Linear):
            factor = 1
        else:
            return None
        by_machine = map(self.coefficients.row, range(len(self.biases)))
        slopes = factor * np.array([values @ rows.values[own] for own, values in by_machine])
        vectors = {
            name: own.summed(factor * self.coefficients.to_scipy(len(rows)))
            for name, own in rows.vectors.items()
        }
        return FeatureRows(np.arange(len(slopes)), rows.names, slopes, {}, None, vectors)

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {
            "coefficients": self.coefficients.data,
            "coefficient_vectors": self.coefficients.indices.astype(np.int64),
            "coefficient_starts": self.coefficients.indptr.astype(np.int64),
        }

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        """Compiled code trusts the bounds that are checked here."""
        values, biases = (saved_numbers(state, name, None) for name in ("coefficients", "biases"))
        row_count = len(saved_integers(state, "row_ids", None))
        vectors = saved_integers(state, "coefficient_vectors", len(values), below=row_count)
        starts = saved_integers(state, "coefficient_starts", len(biases) + 1, below=len(values) + 1)
        in_order = starts[0] == 0 and starts[-1] == len(values) and (np.diff(starts) >= 0).all()
        require_consistent("coefficient_starts", in_order)
        coefficients = SparseRows(starts, vectors, values)
        model = super().restored(state, coefficients=coefficients, biases=biases, **given)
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
        # Some learners work in steps, which may end before they converge.
        if (converged := getattr(self, "converged", None)) is not None:
            facts["Converged"] = "yes" if converged else "no"
        rows = self.basis.rows.to_pandas()
        by_machine = list(map(self.coefficients.row, range(len(names))))
        if self.linear_weights:
            tables["Weights"] = _headed("Machine", names, self.linear_weights.to_pandas())
        if len(names) <= _MAX_MACHINE_TABLES:
            for name, (own, values) in zip(names, by_machine, strict=True):
                tables[unique_name(name, tables)] = _headed("Coefficient", values, rows.iloc[own])
        else:
            facts["Coefficients"] = "too many machines to list; see the learner's other outputs"
        return Summary(summary.headline, facts, tables)


def _headed(name: str, first: list[str] | Floats, frame: pd.DataFrame) -> Table:
    frame.insert(0, unique_name(name, frame.columns), first)
    return Table(frame)
