"""Every metric, for scorers, folds and searches alike. One that is undefined is NaN."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_nodes.evaluation.answers import Answers, ClassAnswers, NumberAnswers

Counts = NDArray[np.int64]
MetricName = Literal[
    "accuracy",
    "balanced_accuracy",
    "f1",
    "macro_f1",
    "cohens_kappa",
    "auc",
    "average_precision",
    "log_loss",
    "rmse",
    "mae",
    "r2",
]


def confusion_matrix(answers: ClassAnswers) -> Counts:
    """A row for each true class, and a column for each predicted one and then for none."""
    size = len(answers.classes) + 1
    cells = answers.truth * size + answers.guess % size
    return np.bincount(cells, minlength=size**2).reshape(size, size)


def accuracy(answers: ClassAnswers) -> float:
    return int((answers.truth == answers.guess).sum()) / len(answers)


def balanced_accuracy(answers: ClassAnswers) -> float:
    matrix = confusion_matrix(answers)
    sizes = matrix.sum(axis=1)
    return float((matrix.diagonal()[sizes > 0] / sizes[sizes > 0]).mean())


def _f1_by_class(answers: ClassAnswers) -> Floats:
    """NaN for a class with neither rows nor predictions, and 0 for one that is never hit."""
    matrix = confusion_matrix(answers)
    with np.errstate(invalid="ignore"):
        scores: Floats = 2 * matrix.diagonal() / (matrix.sum(axis=0) + matrix.sum(axis=1))
    return scores[:-1]


def macro_f1(answers: ClassAnswers) -> float:
    return float(np.nanmean(_f1_by_class(answers)))


def f1(answers: ClassAnswers) -> float:
    if answers.positive is None:
        return macro_f1(answers)
    return float(_f1_by_class(answers)[answers.positive])


def cohens_kappa(answers: ClassAnswers) -> float:
    """(p₀ − pₑ) / (1 − pₑ), in whole numbers to be exact."""
    matrix = confusion_matrix(answers)
    total, agreed = int(matrix.sum()), int(matrix.trace())
    by_chance = int(matrix.sum(axis=0) @ matrix.sum(axis=1))
    room = total**2 - by_chance
    return (total * agreed - by_chance) / room if room else math.nan


class Curve(NamedTuple):
    """Each distinct score from the top, and the two rates there. The first point is 0, 0."""

    thresholds: Floats
    false_positive_rates: Floats
    true_positive_rates: Floats

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.true_positive_rates, self.false_positive_rates))


def roc_curve(positive: NDArray[np.bool_], scores: Floats) -> Curve:
    # A fold that never met the class gave it no score, which is the lowest of all.
    thresholds, places = np.unique(
        -np.where(np.isnan(scores), -np.inf, scores), return_inverse=True
    )
    counts = (np.bincount(places, side).cumsum() for side in (~positive, positive))
    return Curve(np.append(np.nan, -thresholds), *(np.append(0, n / n[-1]) for n in counts))


def _rankings(answers: ClassAnswers) -> list[tuple[NDArray[np.bool_], Floats]]:
    """The positive class's rows and scores or, without one, each class's against the rest."""
    answers = answers.take(answers.guess >= 0)
    scores = answers.decision_values if answers.probabilities is None else answers.probabilities
    present = np.unique(answers.truth).tolist()
    if scores is None or len(present) < 2:
        return []
    wanted = (code for code in present if answers.positive in (None, code))
    return [(answers.truth == code, scores[:, code]) for code in wanted]


def roc_curves(answers: ClassAnswers) -> list[Curve]:
    return [roc_curve(*ranking) for ranking in _rankings(answers)]


def auc(answers: ClassAnswers) -> float:
    curves = roc_curves(answers)
    return float(np.mean([curve.area for curve in curves])) if curves else math.nan


def average_precision(answers: ClassAnswers) -> float:
    """The precision at each score, weighted by the recall that it adds."""
    areas = []
    for positive, scores in _rankings(answers):
        _, false_rates, recalls = roc_curve(positive, scores)
        hits, alarms = recalls[1:] * positive.sum(), false_rates[1:] * (~positive).sum()
        areas.append(np.diff(recalls) @ (hits / (hits + alarms)))
    return float(np.mean(areas)) if areas else math.nan


def log_loss(answers: ClassAnswers) -> float:
    answers = answers.take(answers.guess >= 0)
    if answers.probabilities is None or not len(answers):
        return math.nan
    given = np.nan_to_num(answers.probabilities[np.arange(len(answers)), answers.truth])
    tiny = np.finfo(np.float64).eps
    return float(-np.log(np.clip(given, tiny, 1 - tiny)).mean())


def mean_squared_error(answers: NumberAnswers) -> float:
    return float(np.mean(answers.errors**2))


def rmse(answers: NumberAnswers) -> float:
    return math.sqrt(mean_squared_error(answers))


def mae(answers: NumberAnswers) -> float:
    return float(np.abs(answers.errors).mean())


def r2(answers: NumberAnswers) -> float:
    variance = float(answers.truth.var()) if np.ptp(answers.truth) else 0.0
    return 1 - mean_squared_error(answers) / variance if variance else math.nan


def _any_fold(fold: Answers, whole: Answers) -> bool:
    return True


def _several_rows(fold: Answers, whole: Answers) -> bool:
    return len(fold) > 1


def _every_class(fold: Answers, whole: Answers) -> bool:
    return len(np.unique(fold.truth)) == len(np.unique(whole.truth))


@dataclass(frozen=True)
class Metric:
    title: str
    meaning: str
    of: Callable[[Any], float]
    # Whether a fold is large enough to have it.
    suits: Callable[[Answers, Answers], bool] = _any_fold
    lower_is_better: bool = False
    # Whether it goes by the classes' scores, and so leaves out a row without a prediction.
    needs_scores: bool = False


CLASS_METRICS = {
    "accuracy": Metric(
        "Accuracy", "The share of scored rows that were predicted correctly.", accuracy
    ),
    "balanced_accuracy": Metric(
        "Balanced accuracy",
        "The mean of the classes' recalls, so rare classes count as much.",
        balanced_accuracy,
        _every_class,
    ),
    "f1": Metric(
        "F1", "The positive class's F-measure or, without one, the macro F1.", f1, _every_class
    ),
    "macro_f1": Metric(
        "Macro F1",
        "The mean of the classes' F-measures, with 0 for a class that is never hit.",
        macro_f1,
        _every_class,
    ),
    "cohens_kappa": Metric(
        "Cohen's kappa",
        "Agreement beyond chance: 0 is none, 1 is perfect.",
        cohens_kappa,
        _every_class,
    ),
    "auc": Metric(
        "AUC",
        "The area under the ROC curve: 0.5 is chance, 1 is perfect.",
        auc,
        _every_class,
        needs_scores=True,
    ),
    "average_precision": Metric(
        "Average precision",
        "The area under the precision-recall curve. Chance is the positive class's share.",
        average_precision,
        _every_class,
        needs_scores=True,
    ),
    "log_loss": Metric(
        "Log loss",
        "The mean of −ln p of the true class, if there are probabilities.",
        log_loss,
        lower_is_better=True,
        needs_scores=True,
    ),
}
NUMBER_METRICS = {
    "rmse": Metric(
        "RMSE", "The root of the mean squared error.", rmse, _several_rows, lower_is_better=True
    ),
    "mae": Metric("MAE", "The mean absolute error.", mae, lower_is_better=True),
    "r2": Metric(
        "R²", "The share of the variance that the predictions explain.", r2, _several_rows
    ),
}
METRICS = CLASS_METRICS | NUMBER_METRICS


def meanings(*names: str) -> dict[str, str]:
    return {name: METRICS[name].meaning for name in names}


def metrics_for(classifies: bool) -> Mapping[str, Metric]:
    """The first is the usual one."""
    return CLASS_METRICS if classifies else NUMBER_METRICS


class Score(NamedTuple):
    mean: float
    # Each fold's. There are none if the metric had to be taken of all rows together.
    by_fold: Floats

    @property
    def sd(self) -> float:
        return float(self.by_fold.std(ddof=1)) if len(self.by_fold) > 1 else math.nan


def split_by_fold(answers: Answers, folds: Indices) -> list[Any]:
    order = np.argsort(folds, kind="stable")
    return [
        answers.take(rows) for rows in np.split(order, np.flatnonzero(np.diff(folds[order])) + 1)
    ]


def over_folds(metric: Metric, answers: Answers, folds: Indices) -> Score:
    """The mean of the folds' figures or, if a fold is too small to have one, that of all rows."""
    parts = split_by_fold(answers, folds)
    if all(metric.suits(part, answers) for part in parts):
        figures = np.array([metric.of(part) for part in parts])
        if not np.isnan(figures).any():
            return Score(float(figures.mean()), figures)
    return Score(metric.of(answers), np.empty(0))


def chance_of_tie(first: Score, second: Score) -> float:
    """The p-value of Nadeau and Bengio's corrected resampled t-test, or NaN without folds.

    The folds' training rows overlap, so their scores vary less than independent ones would.
    """
    from scipy.special import stdtr

    count = len(first.by_fold)
    if count < 2 or count != len(second.by_fold):
        return math.nan
    differences = first.by_fold - second.by_fold
    error = math.sqrt((1 / count + 1 / (count - 1)) * differences.var(ddof=1))
    if not error:
        return 0.0 if differences.any() else 1.0
    return float(2 * stdtr(count - 1, -abs(differences.mean()) / error))
