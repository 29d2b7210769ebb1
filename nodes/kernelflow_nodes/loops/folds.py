"""KNIME's ways to deal rows into folds. Each returns every row's fold, counted from 0."""

from typing import Any

import numpy as np
import pandas as pd

from kernelflow_ml.arrays import Indices
from kernelflow_nodes.prepare.java_random import JavaRandom
from kernelflow_nodes.prepare.sampling import rows_by_class


def linear_folds(total: int, count: int) -> Indices:
    return np.minimum((np.arange(total) / (total / count)).astype(np.intp), count - 1)


def random_folds(total: int, count: int, seed: int) -> Indices:
    generator, folds = JavaRandom(seed), linear_folds(total, count).tolist()
    # Not a fair shuffle, but KNIME's.
    for position in range(total):
        other = generator.next_int(total)
        folds[position], folds[other] = folds[other], folds[position]
    return np.array(folds)


def stratified_folds(labels: "pd.Series[Any]", count: int, seed: int) -> Indices:
    order = [row for rows in rows_by_class(labels) for row in JavaRandom(seed).shuffled(rows)]
    folds = np.empty(len(order), dtype=np.intp)
    folds[order] = np.arange(len(order)) % count
    return folds
