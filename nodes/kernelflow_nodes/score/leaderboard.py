"""Several models' out-of-fold predictions in one table, and their scores from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from kernelflow.extend import Context, NodeError, Table, counted, listing, unique_name
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.evaluation.answers import (
    Answers,
    ClassAnswers,
    answers_of,
    require_answers,
    rows_with,
)
from kernelflow_nodes.evaluation.metrics import Metric, Score, over_folds


def side_by_side(
    context: Context, rows: Table, folds: Indices, by_model: Mapping[str, Table]
) -> Table:
    """The rows that every model predicted, each model's columns, and last of all the fold.

    `by_model` has the tables of `predict_fold`, pooled.
    """
    places = reduce(
        np.intersect1d, (one.row_ids for one in by_model.values()), np.arange(len(rows))
    )
    if fewer := [name for name, one in by_model.items() if len(one) > len(places)]:
        context.warn(
            f"The models' filters differ. So that all are compared on the same rows, "
            f"{listing(fewer)} "
            f"too is scored only on the {counted(len(places), 'row')} that pass every filter."
        )
    table, truth = rows.take(places), None
    for name, own in by_model.items():
        own = own.take(pd.Index(own.row_ids).get_indexer(pd.Index(places)))
        actual, *others = own.schema
        if truth is None:
            truth = own.column(actual.name)
            if actual.name not in table.schema:
                table = table.with_columns({actual.name: truth.array})
        elif not truth.equals(own.column(actual.name)):
            raise NodeError(
                f"The steps before '{name}' give '{actual.name}' other values than those before "
                "another model, so their scores cannot be compared. Prepare the target once."
            )
        new = {one.name: unique_name(f"{one.name} [{name}]", table.schema) for one in others}
        like = [replace(one, name=new[one.name], backs=new.get(str(one.backs))) for one in others]
        table = table.with_columns({new[old]: own.column(old).array for old in new}, like)
    return table.with_columns({unique_name("Fold", table.schema): folds[places] + 1})


@dataclass(frozen=True)
class Comparison:
    """What is scored, read from the table of `side_by_side`."""

    answers: Mapping[str, Answers]
    folds: Indices

    @classmethod
    def of(
        cls, context: Context, table: Table, models: Sequence[str], positive_class: str | None
    ) -> "Comparison":
        predictions = [column for column in table.schema if column.predicts][-len(models) :]
        columns = [next(one for one in predictions if f" [{name}]" in one.name) for name in models]
        actual = str(columns[0].predicts)
        # A number that one model could not predict is scored for none.
        numbers = [one.name for one in columns if table.column(one.name).dtype == np.float64]
        table = table.take(rows_with(context, table, [actual, *numbers]))
        found = (answers_of(context, table, actual, one.name, positive_class)[0] for one in columns)
        answers = dict(zip(models, found, strict=True))
        require_answers(answers[models[0]])
        return cls(answers, table.column(table.schema.names()[-1]).to_numpy())

    def score(self, model: str, metric: Metric) -> Score:
        alike = self.predicted_by_all if metric.needs_scores else self
        return over_folds(metric, alike.answers[model], alike.folds)

    @cached_property
    def predicted_by_all(self) -> "Comparison":
        guesses = [one.guess for one in self.answers.values() if isinstance(one, ClassAnswers)]
        if not guesses or (rows := np.min(guesses, axis=0) >= 0).all() or not rows.any():
            return self
        return Comparison({n: one.take(rows) for n, one in self.answers.items()}, self.folds[rows])


def with_spread(mean: float, sd: float) -> str:
    if np.isnan(mean):
        return "none"
    return f"{mean:#.4g}".rstrip(".") + ("" if np.isnan(sd) else f" ± {sd:.2g}")
