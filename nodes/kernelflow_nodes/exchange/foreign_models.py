"""SVMs that were read from other tools' files, where they behave unlike those that we train."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from kernelflow.extend import (
    Column,
    ColumnType,
    Context,
    Predictions,
    PredictiveModel,
    Request,
    Schema,
    Summary,
    Table,
)
from kernelflow.extend.provisional import (
    Label,
    PredictiveSpec,
    SavedState,
    label_array,
    require_consistent,
    saved_names,
    saved_numbers,
    saved_value,
)
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.svm import Multiclass, voting
from kernelflow_nodes.files.sizes import MAX_FEATURES, check_size
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.learn.svm.one_class_svm import OneClassModel
from kernelflow_nodes.learn.svm.svm_classifier import SvmClassifier
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.learn.svm.svr_learner import SvmRegressor
from kernelflow_nodes.modelling.kernel_model import Query, query_for

_NUMBERED = re.compile("x(0|[1-9][0-9]{0,8})")


@dataclass(frozen=True)
class Machine:
    """Σ coefficients · K(x, the vectors at these places) + bias"""

    places: Indices
    coefficients: Floats
    bias: float

    def times(self, factor: float, plus: float = 0.0) -> "Machine":
        return Machine(self.places, factor * self.coefficients, factor * self.bias + plus)


def build_svm(
    features: Sequence[str],
    target: str,
    kernel: Mapping[str, Any],
    vectors: Floats,
    machines: Sequence[Machine],
    classes: Sequence[Label] | None = None,
    multiclass: Multiclass = "one_vs_one",
    *,
    platt: Floats | None = None,
    one_class: bool = False,
    normalized_features: Sequence[str] = (),
) -> SvmModel:
    """Without `classes` a regressor, unless `one_class`. Raises `ValueError` if the parts clash."""
    state = {
        "features": features,
        "normalized_features": normalized_features,
        "target": target,
        "target_normalized": False,
        "kernel": dict(kernel),
        "vectors": vectors,
        "row_ids": np.arange(len(vectors)),
        "coefficient_starts": np.cumsum([0, *(len(one.places) for one in machines)]),
        "coefficient_vectors": np.concatenate([one.places for one in machines]),
        "coefficients": np.concatenate([one.coefficients for one in machines]),
        "biases": np.array([one.bias for one in machines]),
        "weight_norms": np.full(len(machines), np.nan),
        "converged": None,
        "epsilon": None,
        "classes": classes,
        "multiclass": multiclass,
        "platt": platt,
    }
    if classes is None:
        return (OneClassModel if one_class else SvmRegressor).from_state(state)
    by_votes = multiclass == "one_vs_one" and len(classes) > 2
    return (VotingClassifier if by_votes else SvmClassifier).from_state(state)


@dataclass(frozen=True, eq=False)
class VotingClassifier(SvmClassifier):
    """Of classes with equally many votes the first wins, where ours asks the decision values."""

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        model = super().restored(state, **given)
        require_consistent(
            "multiclass", model.multiclass == "one_vs_one" and len(model.classes) > 2
        )
        return model

    def answer(self, query: Query) -> Predictions:
        if self.platt is not None:
            return super().answer(query)
        decisions, request = self.decisions(query), query.request
        votes = voting.tally(decisions > 0, decisions <= 0, len(self.classes))
        chosen = label_array(self.classes).take(votes.argmax(axis=0))
        if not (request.decision_values or request.probabilities):
            return Predictions(chosen)
        return replace(super().answer(query), values=chosen)


# What a wrapper may hold, by the kind that each has in a file of its own.
_KINDS: dict[str, type[SvmModel]] = {
    "svm_classifier": SvmClassifier,
    "svm_regressor": SvmRegressor,
    "one_class_svm": OneClassModel,
    "voting_svm": VotingClassifier,
}


@dataclass(frozen=True, eq=False)
class WrappedSvm(PredictiveModel):
    """An SVM that prepares its rows. Its state is the SVM's own, and `svm_kind`."""

    svm: SvmModel

    @property
    def nbytes(self) -> int:
        return self.svm.nbytes

    @property
    def is_calibrated(self) -> bool:
        return self.svm.is_calibrated

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        with query_for(context, self.spec, table, request) as query:
            return self.answer(query)

    @abstractmethod
    def answer(self, query: Query) -> Predictions: ...

    def describe(self) -> Summary:
        return self.svm.describe()

    def to_state(self) -> dict[str, Any]:
        kind = next(name for name, kind in _KINDS.items() if type(self.svm) is kind)
        return self.svm.to_state() | {"svm_kind": kind}

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        kind = saved_value(state, "svm_kind", str)
        require_consistent("svm_kind", kind in _KINDS)
        svm = _KINDS[kind].from_state(state)
        require_consistent("features", not (svm.spec.text_features or svm.basis.rows.vectors))
        return cls(svm.spec, svm, **given)


@dataclass(frozen=True, eq=False)
class ScaledSvm(WrappedSvm):
    """It takes raw rows, and turns each feature into `scale * x + shift` by itself."""

    scales: Floats
    shifts: Floats

    def answer(self, query: Query) -> Predictions:
        scaled = replace(query.rows, values=query.rows.values * self.scales + self.shifts)
        return self.svm.answer(replace(query, rows=scaled))

    def describe(self) -> Summary:
        summary = super().describe()
        return replace(summary, facts={**summary.facts, "Normalizer": "included; give it raw rows"})

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {"scales": self.scales, "shifts": self.shifts}

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        width = len(saved_names(state, "features"))
        own = {name: saved_numbers(state, name, width) for name in ("scales", "shifts")}
        return super().restored(state, **own)


def numbered_features(count: int, first: int = 1) -> list[str]:
    return [f"x{number}" for number in range(first, first + count)]


@dataclass(frozen=True)
class NumberedSpec(PredictiveSpec):
    """A sparse file does not say how many features it has, so a model takes a table's x1, x2, …."""

    def for_table(self, table: Schema) -> PredictiveSpec:
        numbers = [int(name[1:]) for name in table.names() if _NUMBERED.fullmatch(name)]
        numbers = [number for number in numbers if number <= MAX_FEATURES]
        if not numbers:
            return self
        first = min(*numbers, 1)
        names = numbered_features(max(numbers) - first + 1, first)
        return replace(self, columns=tuple(Column(name, ColumnType.NUMBER) for name in names))


@dataclass(frozen=True, eq=False)
class NumberedSvm(WrappedSvm):
    """A feature that only the model or only the rows have is zero in the other."""

    @property
    def spec(self) -> PredictiveSpec:
        own = self.signature
        return NumberedSpec(*(getattr(own, one.name) for one in fields(own)))

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        names = list(saved_names(state, "features"))
        require_consistent("features", names in (numbered_features(len(names), n) for n in (0, 1)))
        return super().restored(state)

    def answer(self, query: Query) -> Predictions:
        svm, own, rows = self.svm, self.svm.basis.rows, query.rows
        names = tuple(dict.fromkeys([*own.names, *rows.names]))
        if names != own.names:
            widened = {"features": names, "vectors": _widened(own, names).values}
            svm = svm.from_state(svm.to_state() | widened)
        return svm.answer(replace(query, rows=_widened(rows, names)))


def _widened(rows: FeatureRows, names: tuple[str, ...]) -> FeatureRows:
    if rows.names == names:
        return rows
    check_size(len(rows), len(names), "With the features of both the model and the table, this")
    places = {name: place for place, name in enumerate(names)}
    values = np.zeros((len(rows), len(names)))
    values[:, [places[name] for name in rows.names]] = rows.values
    return replace(rows, names=names, values=values)
