"""Platt scaling from as few folds as it needs. Their machines share the fit's own passes."""

import math
from collections.abc import Sequence

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import calibration
from kernelflow_ml.svm.calibration import FOLDS, Repeats, Sigmoid
from kernelflow_ml.svm.formulations import TwoClasses

_ENOUGH_HELD_OUT = 200  # Rows of each side.


class Folds:
    """The first of the exact machine's folds. `tasks` are what their machines may learn from."""

    def __init__(self, task: TwoClasses, repeats: Repeats) -> None:
        self._task, pieces = calibration._distinct(task, repeats)
        positive = self._task.y > 0
        self._counts = float(pieces[positive].sum()), float(pieces[~positive].sum())
        fewest = min(self._counts)
        count = 0 if fewest < FOLDS else math.ceil(FOLDS * min(_ENOUGH_HELD_OUT / fewest, 1))
        self._held = calibration._held_out(pieces, positive, repeats.ranks[self._task.rows])[:count]
        self.tasks = [calibration._without(self._task, held) for held in self._held]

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
