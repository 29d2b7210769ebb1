"""One model from raw rows to predictions: the fitted steps, and the learner's model behind them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.errors import NodeError, counted, listing
from kernelflow.modelling.checks import some_rows
from kernelflow.modelling.labels import Label, codes_of, distinct_labels, label_array, label_type
from kernelflow.modelling.predictive import (
    Predictions,
    PredictiveModel,
    PredictiveSpec,
    Request,
    columns_state,
    essentials,
    saved_columns,
)
from kernelflow.modelling.preparation import Preparation
from kernelflow.modelling.steps import FittedStep
from kernelflow.modelling.zones import in_zones, is_zone, zones_of
from kernelflow.node.base import Context
from kernelflow.node.ports import SAVED_APART, Model, Summary
from kernelflow.node.saved import Floats, SavedState, require_consistent, saved_fields
from kernelflow.tables.array_table import ArrayTable
from kernelflow.tables.names import unique_name
from kernelflow.tables.table import Column, ColumnType, Schema, Table
from kernelflow.yaml_text.writing import write_inline


@dataclass(frozen=True, eq=False)
class Pipeline(PredictiveModel):
    title: ClassVar[str] = "Pipeline"

    signature: PredictiveSpec = field(init=False, metadata=SAVED_APART)
    # Every column of the rows that it was fitted on.
    columns: tuple[Column, ...] = field(metadata=SAVED_APART)
    steps: tuple[FittedStep, ...]
    model: PredictiveModel
    # The ids of the steps' nodes, and last of all the learner's.
    names: tuple[str, ...]
    # The target is predicted as it is after this many steps, since only the later can be undone.
    target_after: int = 0
    # Where those have changed the classes: each as the model has it, and as it was.
    classes: tuple[tuple[Label, Label], ...] = ()
    # The settings that a Tuner chose, by `NODE.SETTING`.
    tuned: dict[str, Any] = field(default_factory=dict)
    # Of the raw columns of dates.
    zones: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_consistent("names", len(self.names) == len(self.steps) + 1)
        require_consistent("target_after", 0 <= self.target_after <= len(self.steps))
        require_consistent("zones", all(map(is_zone, self.zones.values())))
        object.__setattr__(self, "signature", self._spec())

    @classmethod
    def of(
        cls, rows: Table, steps: Mapping[str, FittedStep], learner: str, model: PredictiveModel
    ) -> "Pipeline":
        """From the rows at the start, and what was fitted on them."""
        fitted, names, tuned = tuple(steps.values()), (*steps, learner), {}
        if isinstance(model, Pipeline):
            fitted, names, tuned = fitted + model.steps, (*steps, *model.names), model.tuned
            model = model.model
        after = len(fitted) - len(_way_back(fitted, model.spec.target.name)) + 1
        found = cls(
            rows.schema.columns,
            fitted,
            model,
            names,
            after if model.spec.supervised else 0,
            (),
            tuned,
            zones_of(rows),
        )
        return (
            found._with_classes(rows) if model.spec.supervised and model.spec.classifies else found
        )

    @cached_property
    def preparation(self) -> Preparation:
        return Preparation(self.columns, self.steps, self.names)

    @property
    def is_calibrated(self) -> bool:
        return self.model.is_calibrated

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (*self.steps, self.model))

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        """Every row is predicted, also one that a filter would have removed, if that can be."""
        own, outside = context.fresh(), np.zeros(len(table), bool)
        try:
            found = self._predict_all(own, table, request, outside)
        except NodeError:
            # A filter may be there just to keep from a later step what that cannot take.
            if outside.all() or not outside.any():
                raise
            found = self.predict(context, table.take(~outside), request).with_gaps(outside)
            context.warn(
                f"{counted(int(outside.sum()), 'row')} got no prediction "
                f"({some_rows(table.row_ids[outside])}): a filter keeps such rows from the steps "
                "behind it, which cannot take them all. Correct their cells to predict them."
            )
        else:
            context.warnings += own.warnings
        return found

    def _predict_all(
        self, context: Context, table: Table, request: Request, outside: NDArray[np.bool_]
    ) -> Predictions:
        """It marks in `outside` the rows that a filter would have removed."""
        preparation, targets = self.preparation, self._target_roots
        wanted = {*self.spec.features, *preparation.tested(), *self.spec.target_from}
        usable = preparation.usable(table, wanted)
        table, truth = (
            preparation.padded(in_zones(context, table, self.zones, usable), usable),
            None,
        )
        has_target = ~table.gaps(sorted(targets))
        for place, step in enumerate(self.steps):
            if tested := preparation.roots(step.tests(), place):
                name = self.names[place]
                if lacking := sorted(tested - usable - targets):
                    context.warn(
                        f"The table lacks {listing(lacking)}, so nothing tells whether its rows "
                        f"are of the kind that '{name}' let the model learn from."
                    )
                elif tested <= usable:
                    left = ~preparation.keeps(place, table)
                    left &= has_target | (not tested & targets)
                    outside |= left
                    _warn_of_filtered(context, name, table.row_ids[left])
            table = preparation.transform(context, place, table)
            if place + 1 == self.target_after:
                truth = table.column(self._target_names[0]).array
        return replace(self.predict_prepared(context, table, request), truth=truth)

    def studied(self, context: Context, table: Table) -> tuple[Table, Table]:
        """The rows that pass every filter, prepared; and their true values, by their positions."""
        preparation, places = self.preparation, np.arange(len(table))
        name = self._target_names[0]
        truth = None if self.target_after else table.cells(name)
        for place, step in enumerate(self.steps):
            if step.tests() and not (kept := preparation.keeps(place, table)).all():
                table, places = table.take(kept), places[kept]
                truth = None if truth is None else truth[kept]
            table = preparation.transform(context, place, table)
            if place + 1 == self.target_after:
                truth = table.cells(name)
        return table, ArrayTable.of({"truth": truth}, pd.Index(places))

    def predict_prepared(self, context: Context, table: Table, request: Request) -> Predictions:
        """From rows that have been through the steps, but in the target's own units."""
        found = self.model.predict_rows(context, table, request)
        if self.classes:
            return _relabelled(found, dict(self.classes))
        if self.spec.classifies or not self.spec.supervised:
            return found
        values = self._undone(found.values)
        # What a regressor appends is a deviation: a width, which no shift applies to.
        widths = [np.abs(self._undone(found.values + one) - values) for one in found.appended]
        return replace(found, values=values, appended=widths)

    def _undone(self, values: Floats) -> Floats:
        later = zip(self.steps[self.target_after :], self._target_names[1:], strict=True)
        for step, name in reversed(list(later)):
            values = step.undo(name, values) if name in step.sources() else values
        return values

    @cached_property
    def _target_names(self) -> list[str]:
        """The target's name where it is predicted, and after each later step."""
        return _way_back(self.steps[self.target_after :], self.model.spec.target.name)[::-1]

    @cached_property
    def _target_roots(self) -> set[str]:
        own = self.model.spec
        return self.preparation.roots([own.target.name] if own.supervised else [])

    def _spec(self) -> PredictiveSpec:
        own, raw = self.model.spec, Schema(self.columns)
        needed = self.preparation.roots(own.features)
        require_consistent("steps", all(name in raw for name in needed | self._target_roots))
        target, derived_from = own.target, tuple[str, ...]()
        if own.supervised and self.target_after:
            name = self._target_names[0]
            kind = label_type([old for _, old in self.classes]) if self.classes else target.type
            target = Column(unique_name(f"{name} (prepared)", raw) if name in raw else name, kind)
            derived_from = tuple(sorted(self._target_roots))
        elif own.supervised:
            (name,) = self._target_roots
            target = Column(name, raw[name].type, normalized=raw[name].normalized)
        return PredictiveSpec(
            tuple(essentials(column) for column in raw if column.name in needed),
            target,
            own.classifies,
            own.has_decision_values,
            own.has_probabilities,
            takes_missing=True,
            supervised=own.supervised,
            appends=own.appends,
            predicts=own.predicts,
            target_from=derived_from,
            prepares=True,
        )

    def _with_classes(self, rows: Table) -> "Pipeline":
        """Steps may scale or convert classes. Each is traced through them, to be turned back."""
        learnt = self.model.spec.target
        if learnt.type is self.spec.target.type is ColumnType.TEXT and not self.target_after:
            return self
        later = zip(self.steps[self.target_after :], self._target_names[1:], strict=True)
        if not any(name in step.sources() for step, name in later):
            return self
        prepared, truth = self.studied(Context(), rows)
        pairs = pd.DataFrame(
            {"new": prepared.column(learnt.name).array, "old": truth.column("truth").array}
        )
        known = pairs.dropna().drop_duplicates()
        if known["old"].dtype.kind == "M" or not pairs["new"].dropna().isin(known["new"]).all():
            # Dates are no classes, and one that stands for a missing cell was none before.
            return replace(self, target_after=len(self.steps))
        labels = (distinct_labels(known[side], "first_appearance") for side in ("new", "old"))
        return replace(self, classes=tuple(zip(*labels, strict=True)))

    def describe(self) -> Summary:
        own = self.model.describe()
        parts = [
            (name, part.title, part.describe().headline)
            for name, part in zip(self.names, (*self.steps, self.model), strict=True)
        ]
        facts = {f"Tuned {name}": write_inline(value) for name, value in self.tuned.items()}
        facts |= {"Takes": counted(len(self.spec.features), "raw column"), **own.facts}
        if self.spec.supervised:
            facts["Target"] = self.spec.target.name
        steps = Table(pd.DataFrame(parts, columns=["Node", "Kind", "What it does"], dtype="str"))
        headline = f"Pipeline of {counted(len(self.steps), 'step')} and '{self.names[-1]}'"
        return Summary(headline, facts, {"Steps": steps, **own.tables})

    def to_state(self) -> dict[str, Any]:
        return columns_state(self.columns) | Model.to_state(self)

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        return cls(**saved_fields(cls, state, {"columns": saved_columns(state)}))


def _way_back(steps: tuple[FittedStep, ...], name: str) -> list[str]:
    """A column's name after the last step and then before each, for as long as they are undone."""
    names = [name]
    for step in reversed(steps):
        read = step.sources().get(names[-1])
        if read is not None and not (step.reversible and len(read) == 1):
            break
        names.append(read[0] if read else names[-1])
    return names


def _relabelled(found: Predictions, old: Mapping[Label, Label]) -> Predictions:
    names = {str(new): str(label) for new, label in old.items()}
    codes = codes_of(pd.Series(found.values), list(old))
    return replace(
        found,
        values=label_array(list(old.values())).take(codes, allow_fill=True),
        decision_values={names[new]: cells for new, cells in found.decision_values.items()},
        probabilities={names[new]: cells for new, cells in found.probabilities.items()},
    )


def _warn_of_filtered(context: Context, name: str, row_ids: NDArray[np.int64]) -> None:
    if len(row_ids):
        context.warn(
            f"{counted(len(row_ids), 'row')} would not pass '{name}' ({some_rows(row_ids)}). The "
            "model has learnt from no such rows, so doubt its predictions for them."
        )
