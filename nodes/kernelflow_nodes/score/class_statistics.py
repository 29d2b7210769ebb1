"""KNIME's statistics of a confusion matrix, whose rows are the true classes."""

import numpy as np
from numpy.typing import NDArray

from kernelflow_nodes.evaluation.metrics import Counts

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
