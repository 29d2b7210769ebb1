"""KNIME's statistics of a confusion matrix, whose rows are the true classes."""

import math

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]
COUNTS = ("TruePositives", "FalsePositives", "TrueNegatives", "FalseNegatives")
RATES = ("Recall", "Precision", "Sensitivity", "Specificity", "F-measure")
OVERALL = ("Accuracy", "Cohen's kappa")


def class_statistics(matrix: Counts) -> dict[str, NDArray[np.int64] | NDArray[np.float64]]:
    """Each of `COUNTS` and `RATES`, by class. A rate of nothing is NaN."""
    true_positives = matrix.diagonal()
    false_positives = matrix.sum(axis=0) - true_positives
    false_negatives = matrix.sum(axis=1) - true_positives
    true_negatives = matrix.sum() - true_positives - false_positives - false_negatives
    with np.errstate(invalid="ignore"):
        recall = true_positives / (true_positives + false_negatives)
        precision = true_positives / (true_positives + false_positives)
        specificity = true_negatives / (true_negatives + false_positives)
        f_measure = 2 * recall * precision / (recall + precision)
    counts = (true_positives, false_positives, true_negatives, false_negatives)
    rates = (recall, precision, recall, specificity, f_measure)
    return dict(zip((*COUNTS, *RATES), (*counts, *rates), strict=True))


def cohens_kappa(matrix: Counts) -> float:
    """How far the agreement exceeds chance: (p₀ − pₑ) / (1 − pₑ), in whole numbers to be exact."""
    total, agreed = int(matrix.sum()), int(matrix.trace())
    by_chance = int(matrix.sum(axis=0) @ matrix.sum(axis=1))
    room = total**2 - by_chance
    return (total * agreed - by_chance) / room if room else math.nan


def balanced_accuracy(matrix: Counts) -> float:
    """The mean recall of the classes that have rows."""
    sizes = matrix.sum(axis=1)
    return float((matrix.diagonal()[sizes > 0] / sizes[sizes > 0]).mean())


def macro_f1(matrix: Counts) -> float:
    """The mean F1 of the classes that have rows or predictions; one that is never hit counts 0."""
    seen = matrix.sum(axis=0) + matrix.sum(axis=1)
    return float((2 * matrix.diagonal()[seen > 0] / seen[seen > 0]).mean())
