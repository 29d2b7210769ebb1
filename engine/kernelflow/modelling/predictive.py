"""What every learner's model offers, so that one Predictor serves them all."""

import json
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.errors import counted
from kernelflow.modelling.checks import some_rows
from kernelflow.node.base import Context
from kernelflow.node.ports import SAVED_APART, Model, ModelSpec, PortType, Summary
from kernelflow.node.saved import SavedState, require_consistent, saved_names, saved_value
from kernelflow.tables.table import Column, ColumnType, Schema, Table

DEFAULT_MEMORY_MB = 1024
ByClass = Mapping[str, NDArray[np.float64]]


@dataclass(frozen=True)
class PredictiveSpec(ModelSpec):
    # All that the model needs, as they were in the training rows.
    columns: tuple[Column, ...]
    target: Column
    classifies: bool
    has_decision_values: bool = False
    has_probabilities: bool = False
    takes_missing: bool = False
    # Whether it learnt the target, rather than making one up, as a clustering does.
    supervised: bool = True
    # Numeric columns that it gives besides a prediction or, unless it `predicts`, instead of one.
    appends: tuple[str, ...] = ()
    predicts: bool = True
    # Whether it takes raw rows, and prepares them itself.
    prepares: bool = False
    # If it works its target out from other columns, by a formula for one: those.
    target_from: tuple[str, ...] = ()

    @cached_property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def text_features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.type is ColumnType.TEXT)

    @property
    def normalized_features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.normalized)

    @cached_property
    def reader_settings(self) -> dict[str, Any]:
        """Those that gave the training file's cells their meaning, such as the marks for gaps."""
        found: dict[str, Any] = json.loads(
            next((c.read_with for c in self.columns if c.read_with), "{}")
        )
        return found

    def for_table(self, table: Schema) -> "PredictiveSpec":
        """Some models take whichever of a family of features the table has."""
        return self


PREDICTIVE_MODEL = PortType("learner's model", PredictiveSpec)


@dataclass(frozen=True)
class Request:
    """What a Predictor wants besides the predictions, and the working memory that it allows."""

    decision_values: bool = False
    probabilities: bool = False
    memory_mb: int = DEFAULT_MEMORY_MB


@dataclass(frozen=True)
class Predictions:
    """A value for each row; the two mappings are by the class's name."""

    values: Any
    decision_values: ByClass = field(default_factory=dict)
    probabilities: ByClass = field(default_factory=dict)
    # One for each of the spec's `appends`.
    appended: Sequence[NDArray[np.float64]] = ()
    # The true values, from a pipeline that works them out.
    truth: Any = None

    def with_gaps(self, gaps: NDArray[np.bool_]) -> "Predictions":
        """These are for the rows outside `gaps`. Those inside get missing values."""
        places = np.where(gaps, -1, np.cumsum(~gaps) - 1)

        def spread(cells: Any) -> Any:
            return None if cells is None else pd.api.extensions.take(cells, places, allow_fill=True)

        return Predictions(
            spread(self.values),
            {label: spread(cells) for label, cells in self.decision_values.items()},
            {label: spread(cells) for label, cells in self.probabilities.items()},
            list(map(spread, self.appended)),
            spread(self.truth),
        )


@dataclass(frozen=True, eq=False)
class PredictiveModel(Model):
    classifies: ClassVar[bool] = False
    has_decision_values: ClassVar[bool] = False
    has_probabilities: ClassVar[bool] = False
    feature_types: ClassVar[tuple[ColumnType, ...]] = (ColumnType.NUMBER,)
    takes_missing: ClassVar[bool] = False
    # What it predicts, if it learns without a target.
    own_target: ClassVar[Column | None] = None

    signature: PredictiveSpec = field(metadata=SAVED_APART)

    @property
    def spec(self) -> PredictiveSpec:
        return self.signature

    @property
    def is_calibrated(self) -> bool:
        """Whether it has probabilities that were fitted as such."""
        return self.spec.has_probabilities

    @classmethod
    def spec_for(cls, features: Iterable[Column], target: Column | None) -> PredictiveSpec:
        target = cls.own_target or target
        assert target is not None
        return PredictiveSpec(
            tuple(map(essentials, features)),
            replace(essentials(target), prepared_by=()),
            cls.classifies,
            cls.has_decision_values,
            cls.has_probabilities,
            cls.takes_missing,
            supervised=cls.own_target is None,
        )

    @abstractmethod
    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        """Predict rows that have the features; unless it `takes_missing`, with every cell."""

    def predict_rows(self, context: Context, table: Table, request: Request) -> Predictions:
        """Predict any rows. One that lacks a cell which the model needs gets missing values."""
        spec = self.spec.for_table(table.schema)
        gaps = np.zeros(len(table), bool) if spec.takes_missing else table.gaps(spec.features)
        if gaps.any():
            context.warn(
                f"{counted(int(gaps.sum()), 'row')} with a missing feature got no prediction "
                f"({some_rows(table.row_ids[gaps])}). Fill in the missing cells to predict them."
            )
        found = self.predict(context, table.take(~gaps) if gaps.any() else table, request)
        found = replace(
            found,
            values=_typed(found.values, spec) if spec.predicts else None,
            decision_values=found.decision_values if request.decision_values else {},
            probabilities=found.probabilities if request.probabilities else {},
        )
        return found.with_gaps(gaps) if gaps.any() else found

    def describe(self) -> Summary:
        target = {"Target": self.spec.target.name} if self.spec.supervised else {}
        return Summary(self.title, target | {"Features": f"{len(self.spec.features):,}"})

    def to_state(self) -> dict[str, Any]:
        state, target = columns_state(self.spec.columns), self.spec.target
        if not self.own_target:
            state |= {"target": target.name, "target_normalized": target.normalized}
            state["target_type"] = target.type.value
        return state | super().to_state()

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        target = cls.own_target or Column(
            saved_value(state, "target", str),
            saved_value(state, "target_type", ColumnType),
            normalized=saved_value(state, "target_normalized", bool),
        )
        spec = cls.spec_for(saved_columns(state), target)
        return super().restored(state, signature=spec, **given)


def columns_state(columns: Sequence[Column]) -> dict[str, Any]:
    stamps = {one.name: list(one.prepared_by) for one in columns if one.prepared_by}
    reading = next((one.read_with for one in columns if one.read_with), None)
    return {
        "features": [one.name for one in columns],
        "feature_types": [one.type.value for one in columns],
        "normalized_features": [one.name for one in columns if one.normalized],
        **({"prepared_by": stamps} if stamps else {}),
        **({"read_with": json.loads(reading)} if reading else {}),
    }


def saved_columns(state: SavedState) -> tuple[Column, ...]:
    names, normalized = saved_names(state, "features"), {*saved_names(state, "normalized_features")}
    types = saved_value(state, "feature_types", list[ColumnType])
    stamps = saved_value({"prepared_by": {}, **state}, "prepared_by", dict[str, tuple[str, ...]])
    require_consistent("features", len(types) == len(names) and {*normalized, *stamps} <= {*names})
    reading = saved_value(
        {"read_with": {}, **state}, "read_with", dict[str, bool | str | list[str]]
    )
    read_with = json.dumps(reading) if reading else ""
    return tuple(
        Column(
            name,
            kind,
            normalized=name in normalized,
            prepared_by=stamps.get(name, ()),
            read_with=read_with,
        )
        for name, kind in zip(names, types, strict=True)
    )


def essentials(one: Column) -> Column:
    return Column(
        one.name,
        one.type,
        normalized=one.normalized,
        prepared_by=one.prepared_by,
        read_with=one.read_with,
    )


def _typed(values: Any, spec: PredictiveSpec) -> Any:
    """As an array that keeps its type beside missing cells, and by which scorers know classes."""
    if not spec.classifies:
        return np.asarray(values, np.float64)
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return values
    return pd.array(values, "str") if spec.target.type is ColumnType.TEXT else pd.array(values)
