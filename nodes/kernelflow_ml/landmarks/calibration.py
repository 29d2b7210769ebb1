"""Platt scaling from as few folds as it needs. Their machines share the fit's own passes."""

import math
from collections.abc import Sequence

import numpy as np

from kernelflow_ml.arrays import VALUES_IN_CACHE, Floats, Indices, Rows, row_ranks, spans
from kernelflow_ml.svm import calibration
from kernelflow_ml.svm.calibration import FOLDS, Repeats, Sigmoid
from kernelflow_ml.svm.formulations import TwoClasses

_ENOUGH_HELD_OUT = 200  # Rows of each side.


def quick_ranks(x: Rows) -> Indices:
    """Like `row_ranks`, by a hash of the cells: to sort a million rows by them takes seconds."""
    if not isinstance(x, np.ndarray):
        return row_ranks(x)
    factors = np.random.RandomState(0).randint(2**63, size=x.shape[1], dtype=np.uint64) * 2 + 1
    hashes = np.empty(len(x), np.uint64)
    for span in spans(len(x), 1 + VALUES_IN_CACHE // x.shape[1]):
        bits = (x[span] + 0.0).view(np.uint64)  # The sum has no −0.
        mixed = (bits ^ (bits >> 32)) * factors
        hashes[span] = (mixed ^ (mixed >> 29)) @ factors
    return np.unique(hashes, return_inverse=True)[1]


class Folds:
    """The first of the exact machine's folds. `tasks` are what their machines may learn from."""

    def __init__(self, task: TwoClasses, repeats: Repeats) -> None:
        self._task, pieces = calibration.distinct_rows(task, repeats)
        positive = self._task.y > 0
        self._counts = float(pieces[positive].sum()), float(pieces[~positive].sum())
        fewest = min(self._counts)
        count = 0 if fewest < FOLDS else math.ceil(FOLDS * min(_ENOUGH_HELD_OUT / fewest, 1))
        self._held = calibration.held_out(pieces, positive, repeats.ranks[self._task.rows])[:count]
        self.tasks = [calibration.without(self._task, held) for held in self._held]

    def sigmoid(self, whole: Floats, by_fold: Sequence[Floats]) -> Sigmoid:
        """From each machine's f(x) for all rows. Without folds, the boundary stays put."""
        task, positive = self._task, self._task.y > 0
        if not self.tasks:
            values = whole[task.rows]
            return calibration.fit_sigmoid(
                values, positive, task.weights, self._counts, shift=False
            )
        folds, out = self._held.nonzero()
        values = np.array(by_fold)[folds, task.rows[out]]
        weights, share = self._held[folds, out] * task.weights[out], len(self.tasks) / FOLDS
        counts = share * self._counts[0], share * self._counts[1]
        return calibration.fit_sigmoid(values, positive[out], weights, counts)
