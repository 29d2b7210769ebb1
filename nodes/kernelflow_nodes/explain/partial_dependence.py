"""The Partial Dependence node."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    Metrics,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Predictions,
    PredictiveModel,
    Request,
    Schema,
    Specs,
    Summary,
    Table,
    View,
    counted,
    listing,
)
from kernelflow.extend.provisional import DTYPES, PredictiveSpec
from kernelflow_nodes.evaluation.answers import named_class
from kernelflow_nodes.explain.dependence_view import draw_dependence
from kernelflow_nodes.explain.probe import Change, Probe, explained_features, shuffles, studied_rows
from kernelflow_nodes.predict.preparation_checks import MODEL_TO_APPLY

_CURVES = Schema(
    (
        Column("feature", ColumnType.TEXT),
        Column("value", ColumnType.NUMBER, partial=True),
        Column("category", ColumnType.TEXT, partial=True),
        Column("class", ColumnType.TEXT, partial=True),
        Column("prediction", ColumnType.NUMBER),
    )
)
_USUAL_COUNT = 4


class PartialDependence(Node):
    """Shows how any model's mean prediction changes with one feature, the others left as they are.

    It gives every row the same value of the feature, predicts them, and takes the mean: of the
    number, or of a class's probability or, if the model fits none, of the rows that get the class.
    Through a pipeline the features are the raw columns. The rows need no target.
    """

    info = NodeInfo(
        "Partial Dependence",
        "Explain",
        "chart-line-variant",
        ("PDP", "effect", "what if", "interpret", "marginal", "XAI"),
    )
    inputs = {
        "model": MODEL_TO_APPLY,
        "table": Port(TABLE, "Typical rows: raw for a pipeline, or else prepared."),
    }
    outputs = {
        "table": Port(TABLE, "The mean `prediction` at each `value` or `category` of a `feature`.")
    }
    views = {"curves": View("A panel for each feature.", draw_dependence, primary=True)}
    metrics = {"rows": "The number of rows that each mean is taken of."}

    features: Annotated[
        tuple[str, ...] | None, ColumnOf(), Automatic("the four that move the predictions most")
    ] = Field(default=None, description="The columns to vary, one at a time.")
    positive_class: Annotated[str | None, Automatic("the second of two, or else each in turn")] = (
        Field(default=None, description="The class to follow.")
    )
    points: int = Field(
        default=20, ge=2, description="At most so many values to try: quantiles, or categories."
    )
    max_rows: Annotated[int, Advanced()] = Field(
        default=1000, ge=1, description="Of more rows, the means are taken of a random sample."
    )
    seed: Annotated[int, Advanced()] = Field(
        default=42, ge=0, lt=2**32, description="The same seed takes the same sample."
    )

    def configure(self, model: PredictiveSpec, table: Schema) -> Specs:
        for name in explained_features(model, table, self.features):
            if name in table and table[name].type is ColumnType.VECTOR:
                raise NodeError(
                    f"Column '{name}' holds vectors, which cannot be laid along an axis. Set "
                    "'features' to other columns, or see a linear SVM's 'weights'.",
                    "features",
                )
        if self.positive_class is not None and not model.classifies:
            message = "The model predicts numbers, not classes. Remove 'positive_class'."
            raise NodeError(message, "positive_class")
        return {"table": _CURVES}

    def execute(self, context: Context, model: PredictiveModel, table: Table) -> Outputs:
        rows = sample = studied_rows(context, model, table)
        if len(rows) > self.max_rows:
            sample = rows.take(np.sort(next(shuffles(len(rows), 1, self.seed))[: self.max_rows]))
        # Probabilities that only squash an SVM's decision values would flatten every curve. The
        # decision values tell which classes there are.
        chances = model.is_calibrated
        request = Request(model.spec.has_decision_values and not chances, chances)
        probe = Probe.of(context, model, sample, request)
        context.record(rows=len(probe.rows))
        features = explained_features(model.spec, table.schema, self.features)
        if self.features is None and len(features) > _USUAL_COUNT:
            features = self._most_moving(context.part(0, 2), probe, features)
        grids = {name: self._grid(context, rows, name) for name in features}
        tries = [(name, place) for name, grid in grids.items() for place in range(len(grid))]
        changes = (
            Change(name, grids[name].array.take(np.full(len(probe.rows), place)))
            for name, place in tries
        )
        means, disrupting = [], []
        answers = probe.predict(context.part(1, 2), changes, len(tries))
        for (name, _), found in zip(tries, answers, strict=True):
            disrupting += [name] * bool(pd.isna(found.values).any())
            means.append(_responses(model.spec, found).mean())
        if disrupting:
            context.warn(
                f"At some values of {listing(dict.fromkeys(disrupting))}, some rows got no "
                "prediction, so the mean is that of the others. Check the pipeline's formulas."
            )
        if not means:
            raise NodeError(
                f"No row has a value in {listing(features)}. Choose others.", "features"
            )
        return {"table": self._curves(probe, grids, pd.DataFrame(means))}

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary:
        table: Any = outputs["table"]
        rows: Any = metrics["rows"]
        features = listing(table.column("feature").unique())
        return Summary(f"The dependence on {features}, over {counted(rows, 'row')}")

    def _most_moving(self, context: Context, probe: Probe, features: list[str]) -> list[str]:
        """By how far the predictions move when each is shuffled, which needs no target."""
        spec, (order,) = probe.model.spec, shuffles(len(probe.rows), 1, self.seed)
        before, moves = _responses(spec, probe.predictions), {}
        changes = (probe.shuffled(name, order) for name in features)
        answers = probe.predict(context, changes, len(features))
        for name, found in zip(features, answers, strict=True):
            moves[name] = _responses(spec, found).sub(before, fill_value=0).abs().sum().sum()
        return sorted(features, key=lambda name: -moves[name])[:_USUAL_COUNT]

    def _grid(self, context: Context, rows: Table, name: str) -> "pd.Series[Any]":
        """Values that the column really has, so that whole numbers stay whole."""
        cells = rows.column(name).dropna()
        distinct = cells.drop_duplicates().sort_values()
        if not len(cells):
            context.warn(f"No row has a value in '{name}', so it has no curve.")
        if len(distinct) <= self.points:
            return distinct
        if rows.schema[name].type is ColumnType.TEXT:
            context.warn(
                f"Only the {self.points:,} commonest of the {len(distinct):,} categories of "
                f"'{name}' were tried. Raise 'points' for more."
            )
            return distinct[distinct.isin(cells.value_counts().index[: self.points])]
        # The middles of groups of equal size. If one value fills most, then of the distinct ones.
        shares = (np.arange(self.points) + 0.5) / self.points
        grid = cells.sort_values().iloc[(shares * len(cells)).astype(int)].drop_duplicates()
        if len(grid) < self.points / 4 + 1:
            others = distinct.iloc[(shares * len(distinct)).astype(int)]
            grid = pd.concat([grid, others.iloc[len(grid) :]])
        return grid.drop_duplicates().sort_values()

    def _curves(self, probe: Probe, grids: dict[str, Any], means: pd.DataFrame) -> Table:
        spec, parts = probe.model.spec, []
        for name, grid in grids.items():
            is_number = probe.rows.schema[name].type is ColumnType.NUMBER
            cells = {"value": grid.astype(float)} if is_number else {"category": grid.astype("str")}
            parts.append(pd.DataFrame({"feature": name, **cells}))
        tried = pd.concat(parts, ignore_index=True)
        if spec.classifies and not probe.request.probabilities:
            means = means.fillna(0)
        curves = pd.concat(
            tried.assign(**{"class": label if spec.classifies else None}, prediction=means[label])
            for label in self._followed(spec, list(means))
        )
        types = {column.name: DTYPES[column.type] for column in _CURVES}
        frame = curves.reset_index(drop=True).reindex(columns=_CURVES.names()).astype(types)
        return Table(frame, _CURVES)

    def _followed(self, model: PredictiveSpec, labels: list[Any]) -> list[Any]:
        if self.positive_class is not None:
            return [named_class(self.positive_class, model.target, labels)]
        is_numeric = model.classifies and model.target.type is ColumnType.NUMBER
        labels = sorted(labels, key=float if is_numeric else str)
        return labels[1:] if len(labels) == 2 else labels


def _responses(model: PredictiveSpec, found: Predictions) -> pd.DataFrame:
    """What is averaged: a column for each class, or one of numbers."""
    if not model.classifies:
        return pd.DataFrame({"": found.values})
    if found.probabilities:
        return pd.DataFrame(dict(found.probabilities))
    values = pd.Series(found.values).dropna()
    shares = pd.get_dummies(values, dtype=float).rename(columns=str)
    return shares.reindex(columns=list({**found.decision_values, **shares}), fill_value=0.0)
