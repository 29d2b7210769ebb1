"""An SVM from another tool, with that tool's rules for turning a row into its features."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from kernelflow.extend import (
    Column,
    ColumnType,
    Context,
    Model,
    Predictions,
    PredictiveModel,
    Request,
    Summary,
    Table,
    counted,
)
from kernelflow.extend.provisional import (
    SAVED_APART,
    Floats,
    Label,
    Mask,
    PredictiveSpec,
    SavedState,
    require_consistent,
    saved_fields,
    some_rows,
)
from kernelflow_nodes.learn.svm.svm_model import SvmModel


@dataclass(frozen=True)
class Line:
    """`scale * column + shift`. A constant has no column."""

    column: str | None
    scale: float = 1.0
    shift: float = 0.0
    # With a category, the column counts as 1 where it holds that, and else as 0.
    category: Label | None = None
    # The result for a missing cell, if there is one.
    if_missing: float | None = None

    def times(self, factor: float, plus: float = 0.0) -> "Line":
        missing = None if self.if_missing is None else factor * self.if_missing + plus
        scale, shift = factor * self.scale, factor * self.shift + plus
        return Line(self.column, scale, shift, self.category, missing)

    @property
    def only_scales(self) -> bool:
        return self.category is None and self.if_missing is None

    def of(self, cells: "pd.Series[Any]") -> Floats:
        numbers = (cells if self.category is None else cells.isin([self.category])).to_numpy(float)
        missing = np.nan if self.if_missing is None else self.if_missing
        return np.where(cells.isna(), missing, self.scale * numbers + self.shift)


@dataclass(frozen=True)
class Interval:
    low: float | None = None
    high: float | None = None
    closure: Literal["both", "left", "right", "neither"] = "both"

    def holds(self, cells: "pd.Series[Any]") -> "pd.Series[bool]":
        low = -np.inf if self.low is None else self.low
        return cells.between(low, np.inf if self.high is None else self.high, self.closure)


@dataclass(frozen=True)
class InputRules:
    """What becomes of a column's missing, invalid and extreme cells. By default, nothing."""

    column: str
    type: ColumnType
    mean_missing: tuple[Label, ...] = ()
    missing_is_refused: bool = False
    for_missing: Label | None = None
    # If there are any valid values or intervals, all else is invalid.
    valid: tuple[Label, ...] = ()
    intervals: tuple[Interval, ...] = ()
    invalid: tuple[Label, ...] = ()
    invalid_is_refused: bool = False
    # Unless it is refused, an invalid cell gets this value, or counts as missing.
    for_invalid: Label | None = None
    usual: Interval = Interval()
    # Else a valid cell beyond the usual counts as missing.
    clips: bool = False

    def __post_init__(self) -> None:
        is_number = self.type is ColumnType.NUMBER
        given = (*self.mean_missing, self.for_missing, *self.valid, *self.invalid, self.for_invalid)
        has_text = any(isinstance(value, str) for value in given)
        has_limits = bool(self.intervals) or self.usual != Interval()
        require_consistent("rules", not (has_text if is_number else has_limits))

    def applied(self, table: Table) -> "tuple[pd.Series[Any], Mask]":
        """The cells as the model takes them, and which of them it refuses."""
        cells = table.column(self.column).astype(
            float if self.type == ColumnType.NUMBER else object
        )
        cells = cells.mask(cells.isin(self.mean_missing))
        is_valid = cells.isin(self.valid) | (not self.valid and not self.intervals)
        for interval in self.intervals:
            is_valid |= interval.holds(cells)
        is_invalid = cells.notna() & (~is_valid | cells.isin(self.invalid))
        if self.clips:
            cells = cells.clip(self.usual.low, self.usual.high)
        elif self.usual != Interval():
            cells = cells.where(self.usual.holds(cells))
        cells = cells.mask(is_invalid, np.nan if self.for_invalid is None else self.for_invalid)
        refused = (is_invalid & self.invalid_is_refused) | (cells.isna() & self.missing_is_refused)
        if self.for_missing is not None:
            cells = cells.mask(cells.isna(), self.for_missing)
        return cells, refused.to_numpy(bool)


@dataclass(frozen=True, eq=False)
class PreparedSvm(PredictiveModel):
    title: ClassVar[str] = "SVM with its preparation"

    signature: PredictiveSpec = field(init=False, metadata=SAVED_APART)
    svm: SvmModel
    rules: tuple[InputRules, ...]
    # One for each of the SVM's features.
    lines: tuple[Line, ...]

    def __post_init__(self) -> None:
        own, types = self.svm.spec, {rule.column: rule.type for rule in self.rules}
        require_consistent("lines", len(self.lines) == len(own.features) and not own.text_features)
        require_consistent("rules", len(types) == len(self.rules))
        for line in self.lines:
            kind = types.get(line.column or "")
            require_consistent(
                "lines", kind == ColumnType.NUMBER if line.category is None else kind
            )
        columns = tuple(map(Column, types, types.values()))
        object.__setattr__(self, "signature", replace(own, columns=columns, takes_missing=True))

    @property
    def is_calibrated(self) -> bool:
        return self.svm.is_calibrated

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        cells, refused = {}, np.zeros(len(table), bool)
        for rule in self.rules:
            cells[rule.column], invalid = rule.applied(table)
            refused |= invalid
            if invalid.any():
                context.warn(
                    f"By the model's file, '{rule.column}' is invalid in "
                    f"{counted(int(invalid.sum()), 'row')} ({some_rows(table.row_ids[invalid])}), "
                    "and so counts as a missing feature. Use the values that the file lists."
                )
        values = np.column_stack([line.of(cells[str(line.column)]) for line in self.lines])
        values[refused] = np.nan
        features = pd.DataFrame(values, table.row_ids, list(self.svm.spec.features))
        return self.svm.predict_rows(context, Table(features), request)

    def describe(self) -> Summary:
        summary = self.svm.describe()
        return replace(
            summary, facts={**summary.facts, "Preparation": "included; give it raw rows"}
        )

    def to_state(self) -> dict[str, Any]:
        return Model.to_state(self)

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        require_consistent("svm", isinstance(state.get("svm"), SvmModel))
        return cls(**saved_fields(cls, state, {"svm": state["svm"]}))
