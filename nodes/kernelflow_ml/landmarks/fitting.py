"""Fit support vector machines on landmarks.

They take what the exact ones take. In the `Fit`, the `support` is the landmarks that were
independent of each other, the `objective` is the primal one, the `gap` is that of `Descent`, and no
coefficient has a bound.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Rows, spans
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.landmarks.calibration import Folds, quick_ranks
from kernelflow_ml.landmarks.choice import draw_landmarks, importance
from kernelflow_ml.landmarks.loss import Hinges
from kernelflow_ml.landmarks.stages import Stages
from kernelflow_ml.landmarks.training import Trainer, training
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.svm import Classifier, Fit, Machines, Multiclass, checks
from kernelflow_ml.svm.calibration import Repeats, Sigmoid
from kernelflow_ml.svm.classifier import Sides, sides_of
from kernelflow_ml.svm.fitting import gather, gather_classifier
from kernelflow_ml.svm.formulations import Machine, TwoClasses

MARGIN_WIDTH = 0.1  # How far a hinge's corner is rounded to either side.
TUBE_WIDTH = 0.02  # Likewise, as a share of the target's spread.
# A machine for two classes of many has their landmarks, and those of others up to this number.
_LEAST_FOR_A_PAIR = 256


def fit_classifier(
    x: Rows,
    codes: Indices,
    kernel: Kernel,
    *,
    landmarks: int,
    penalty: float = 1.0,
    multiclass: Multiclass = "one_vs_one",
    weights: Floats | None = None,
    class_factors: Floats | None = None,
    probabilities: bool = False,
    ranks: Indices | None = None,
    tolerance: float = 1e-3,
    resources: Resources = DEFAULT_RESOURCES,
) -> Fit[Classifier]:
    """C-SVC on at most so many landmarks, for classes coded 0, 1, 2, …."""
    x, codes = checks.checked_rows(x), np.asarray(codes)
    weights = checks.checked_weights(weights, x.shape[0])
    _check_settings(kernel, landmarks, penalty, tolerance)
    repeats = None
    if probabilities:
        repeats = Repeats(
            quick_ranks(x) if ranks is None else ranks, np.maximum(weights.round(), 1)
        )
    if class_factors is not None:
        weights = checks.checked_weights(weights * class_factors[codes], x.shape[0])
    class_count = len(checks.class_weights(codes, weights))
    shares = importance(codes, weights)
    drawn = draw_landmarks(x, codes, shares, landmarks)
    classes = _Classes(codes, weights, shares, drawn, penalty, repeats)
    sides = sides_of(class_count, multiclass)
    jobs = [sides] if multiclass == "one_vs_rest" else [[pair] for pair in sides]
    in_job = class_count if multiclass == "one_vs_rest" else 2
    hinges, own = (int(np.sort(np.bincount(c))[-in_job:].sum()) for c in (codes, codes[drawn]))
    size = min(max(own, _LEAST_FOR_A_PAIR), len(drawn))
    with training(
        x, kernel, tolerance, resources, machines=len(sides), hinges=hinges, landmarks=size
    ) as trainer:
        by_job = trainer.team.map(
            lambda job: classes.fit(trainer, job, 1 / len(sides)), jobs, trainer.jobs_at_once
        )
    results = [result for job in by_job for result in job]
    return gather_classifier(results, class_count, multiclass, x, kernel, None, tolerance)


def fit_regressor(
    x: Rows,
    y: Floats,
    kernel: Kernel,
    *,
    landmarks: int,
    penalty: float = 1.0,
    epsilon: float = 0.1,
    weights: Floats | None = None,
    tolerance: float = 1e-3,
    resources: Resources = DEFAULT_RESOURCES,
) -> Fit[Machines]:
    """ε-SVR on at most so many landmarks."""
    x = checks.checked_rows(x)
    weights = checks.checked_weights(weights, x.shape[0])
    _check_settings(kernel, landmarks, penalty, tolerance)
    y = checks.checked_targets(y, x.shape[0], epsilon)
    drawn = draw_landmarks(x, np.zeros(len(y), np.intp), weights, landmarks)
    rows = np.flatnonzero(weights)
    weights, middle = weights[rows], _median(y[rows], weights[rows])
    centred, limits = y[rows] - middle, penalty * weights
    spread = _median(np.abs(centred), weights) or np.average(np.abs(centred), weights=weights)
    if not spread:  # Every tube around the one target gives the same machine.
        spread = epsilon = 1.0
    loss = Hinges(
        rows=np.tile(np.arange(len(rows)), 2),
        targets=np.concatenate([centred - epsilon, centred + epsilon]),
        limits=np.concatenate([limits, -limits]),
        width=TUBE_WIDTH * float(spread),
    )
    with training(
        x, kernel, tolerance, resources, machines=1, hinges=2 * len(rows), landmarks=len(drawn)
    ) as trainer:
        ((found, _),) = trainer.solve(Stages(trainer.source, rows, weights, drawn), [loss], 1.0)
    found = replace(found, bias=found.bias + middle, decisions=found.decisions + middle)
    return gather([found], x, kernel, None, tolerance)


@dataclass(frozen=True, eq=False)
class _Classes:
    """What all machines of a classifier are fitted to."""

    codes: Indices
    weights: Floats
    shares: Floats
    landmarks: Indices
    penalty: float
    repeats: Repeats | None

    def fit(
        self, trainer: Trainer, job: list[Sides], share: float
    ) -> list[tuple[Machine, Sigmoid | None]]:
        """One pair's machine, or all against the rest. Each is this share of the progress."""
        first, second = job[0]
        is_own = self.weights > 0
        if second is not None:
            is_own &= (self.codes == first) | (self.codes == second)
        rows, is_other = np.flatnonzero(is_own), ~is_own[self.landmarks]
        count = max(np.count_nonzero(~is_other), _LEAST_FOR_A_PAIR)
        landmarks = self.landmarks[is_other.argsort(kind="stable")[:count]]
        stages = Stages(trainer.source, rows, self.shares[rows], landmarks)
        results = []
        for some in spans(len(job), trainer.machines_at_once):
            results += self._fit_together(trainer, stages, rows, job[some], share)
        return results

    def _fit_together(
        self, trainer: Trainer, stages: Stages, rows: Indices, sides: list[Sides], share: float
    ) -> list[tuple[Machine, Sigmoid | None]]:
        places, codes, weights = np.arange(len(rows)), self.codes[rows], self.weights[rows]
        tasks = [TwoClasses(s, places, np.where(codes == s[0], 1.0, -1.0), weights) for s in sides]
        folds = []
        if self.repeats:
            repeats = Repeats(self.repeats.ranks[rows], self.repeats.copies[rows])
            for task in tasks:
                folds.append(Folds(task, repeats))
                trainer.team.checkpoint()
        losses = [
            Hinges(task.rows, task.y, self.penalty * task.weights * task.y, MARGIN_WIDTH)
            for task in tasks + [task for own in folds for task in own.tasks]
        ]
        found = trainer.solve(stages, losses, share * len(sides))
        if not folds:
            return [(machine, None) for machine, _ in found]
        by_fold = (values for _, values in found[len(sides) :])
        return [
            (machine, own.sigmoid(values, [next(by_fold) for _ in own.tasks]))
            for (machine, values), own in zip(found, folds, strict=False)
        ]


def _check_settings(kernel: Kernel, landmarks: int, penalty: float, tolerance: float) -> None:
    checks.check_settings(tolerance, penalty)
    if landmarks < 1:
        raise FitError(f"There are to be {landmarks} landmarks. Use 1 or more, such as 1000.")
    if math.isinf(penalty):
        raise FitError("Landmarks allow no hard margin. Use a finite overlap penalty.")
    if not kernel.is_positive_semidefinite:
        raise FitError(
            "Landmarks need a positive semi-definite kernel, and this one is not. "
            "Remove 'landmarks', or use another kernel, such as rbf."
        )


def _median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))
