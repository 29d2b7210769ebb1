"""Platt scaling: fit a sigmoid to decision values of rows that the machine has not seen."""

from collections.abc import Callable, Sequence

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask
from kernelflow_ml.svm.formulations import Machine, TwoClasses
from kernelflow_ml.svm.training import Trainer

FOLDS = 5


def calibrate(
    trainers: Sequence[Trainer],
    task: TwoClasses,
    whole: Machine,
    refit: Callable[[Trainer, TwoClasses], Machine],
) -> tuple[float, float]:
    """A and B in P(positive) = 1 / (1 + exp(A d + B)), from one fold for each trainer."""
    gram, folds = trainers[0].source.exact, _folds(task.y)
    decisions = np.empty(len(task.y))

    def decide(machine: Machine, which: Indices) -> None:
        sums = gram.product(machine.rows, machine.coefficients, task.rows[which])
        decisions[which] = sums + machine.bias

    decide(whole, np.flatnonzero(folds < 0))
    for fold, trainer in enumerate(trainers):
        if (folds == fold).any():
            decide(refit(trainer, task.subset(folds != fold)), np.flatnonzero(folds == fold))
        trainer.reach(1.0)
    return fit_sigmoid(decisions, task.y > 0)


def _folds(y: Floats) -> Indices:
    """Stratified, and the same on every run. The only row of a class is never held out."""
    folds = np.full(len(y), -1)
    for label in (-1, 1):
        members = np.flatnonzero(y == label)
        if len(members) > 1:
            # NumPy promises that this generator's stream will never change.
            folds[members] = np.random.RandomState(0).permutation(len(members)) % FOLDS
    return folds


def fit_sigmoid(decisions: Floats, positive: Mask) -> tuple[float, float]:
    """Logistic regression by Newton's method, on Platt's slightly softened labels."""
    positives, negatives = np.count_nonzero(positive), np.count_nonzero(~positive)
    labels = np.where(positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    middle, scale = decisions.mean(), decisions.std() or 1.0
    design = np.column_stack([(decisions - middle) / scale, np.ones(len(decisions))])

    def loss(parameters: Floats) -> float:
        odds = design @ parameters
        return float((np.logaddexp(0, odds) - labels * odds).sum())

    parameters = np.array([0.0, np.log((positives + 1) / (negatives + 1))])
    for _ in range(100):
        chances = np.exp(-np.logaddexp(0, -design @ parameters))
        hessian = (design.T * (chances * (1 - chances))) @ design + 1e-12 * np.eye(2)
        step = np.linalg.solve(hessian, design.T @ (labels - chances))
        current = loss(parameters)
        while np.abs(step).max() > 1e-8 and loss(parameters + step) > current:
            step /= 2
        parameters += step
        if np.abs(step).max() <= 1e-8:
            break
    slope = parameters[0] / scale
    return float(-slope), float(slope * middle - parameters[1])
