"""True and predicted values side by side, as the arrays that the metrics take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kernelflow.extend import Column, ColumnType, Context, NodeError, Table, counted, suggest
from kernelflow.extend.provisional import (
    ClassOrder,
    Label,
    coded,
    computable_numbers,
    finite_numbers,
    limit_note,
    some_rows,
    too_many_for_classes,
)
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_nodes.evaluation.class_scores import decision_columns, probability_columns

# A positive class with more than this share of the rows is probably not the one that is meant.
_COMMON_SHARE = 0.6
# The metrics whose value depends on which of two classes is the positive one.
ONE_SIDED = ("f1", "average_precision")


@dataclass(frozen=True)
class NumberAnswers:
    truth: Floats
    guess: Floats

    @classmethod
    def of(cls, table: Table, actual: str, predicted: str) -> Self:
        """From rows that have both."""
        return cls(*computable_numbers(table, [actual, predicted]).T)

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def errors(self) -> Floats:
        return self.guess - self.truth

    def take(self, rows: NDArray[Any]) -> Self:
        return replace(self, truth=self.truth[rows], guess=self.guess[rows])


@dataclass(frozen=True)
class ClassAnswers:
    classes: list[Label]
    # Places in `classes`. A row without a prediction has -1.
    truth: Indices
    guess: Indices
    # A column for each class.
    probabilities: Floats | None
    decision_values: Floats | None
    # The class that F1 and AUC are about. Without one they are means over the classes.
    positive: int | None

    @classmethod
    def of(
        cls,
        table: Table,
        actual: str,
        predicted: str,
        order: ClassOrder = "sorted",
        positive_class: str | None = None,
    ) -> Self:
        """From rows that have the true class."""
        classes, (truth, guess) = coded([table.cells(actual), table.cells(predicted)], order)
        if too_many_for_classes(classes):
            raise NodeError(
                f"'{actual}' and '{predicted}' have {len(classes):,} distinct values, too "
                f"many to be classes{limit_note(classes)}. For numbers, use the Numeric Scorer."
            )
        names = list(map(str, classes))
        positive = 1 if len(classes) == 2 else None
        if positive_class is not None:
            positive = names.index(named_class(positive_class, table.schema[actual], names))
        return cls(
            classes,
            truth,
            guess,
            _by_class(table, probability_columns(table.schema, actual, predicted), names),
            _by_class(table, decision_columns(table.schema, actual, predicted), names),
            positive,
        )

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: NDArray[Any]) -> Self:
        arrays = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **arrays)


Answers = ClassAnswers | NumberAnswers


def answers_of(
    context: Context, table: Table, actual: str, predicted: str, positive_class: str | None = None
) -> tuple[Answers, NDArray[np.bool_]]:
    """For folds, where a class that is not predicted counts as an error, as in KNIME.

    With them comes a mask of the rows that can be scored, which may be none.
    """
    # A regressor's values are plain floats; a classifier's numeric labels have nullable types.
    is_numeric = table.cells(predicted).dtype == np.float64
    scored = rows_with(context, table, [actual, predicted] if is_numeric else [actual])
    table = table if scored.all() else table.take(scored)
    if is_numeric:
        return NumberAnswers.of(table, actual, predicted), scored
    return ClassAnswers.of(table, actual, predicted, positive_class=positive_class), scored


def rows_with(context: Context, table: Table, needed: Sequence[str]) -> NDArray[np.bool_]:
    gaps = table.gaps(needed)
    if gaps.any():
        lack = " or ".join(f"'{name}'" for name in needed)
        context.warn(
            f"{counted(int(gaps.sum()), 'row')} could not be scored, for lack of {lack} "
            f"({some_rows(table.row_ids[gaps])})."
        )
    return ~gaps


def warn_if_common(context: Context, what: str, label: object, share: float) -> None:
    """Of a positive class that nobody has named."""
    if share > _COMMON_SHARE:
        context.warn(
            f"{what} is for '{label}', which {share:.0%} of the rows are. Set 'positive_class' to "
            "the rare class, or to this one to confirm."
        )


def review_positive(context: Context, what: str, answers: Answers) -> None:
    if isinstance(answers, ClassAnswers) and answers.positive is not None:
        share = float(np.mean(answers.truth == answers.positive))
        warn_if_common(context, what, answers.classes[answers.positive], share)


def require_answers(answers: Answers) -> None:
    if not len(answers):
        raise NodeError("No row has both the true value and a prediction. Fill in some.")


def named_class(chosen: str, actual: Column, known: list[str]) -> str:
    """The class that the setting `positive_class` means."""
    chosen = chosen.capitalize() if actual.type is ColumnType.BOOLEAN else chosen
    if chosen not in known:
        message = f"There is no scored class '{chosen}'. {suggest(chosen, known)}"
        raise NodeError(message, "positive_class")
    return chosen


def _by_class(table: Table, columns: Mapping[str, str], classes: list[str]) -> Floats | None:
    if not columns:
        return None
    scores = np.full((len(table), len(classes)), np.nan)
    if known := [code for code, name in enumerate(classes) if name in columns]:
        scores[:, known] = finite_numbers(table, [columns[classes[code]] for code in known])
    return scores
