"""Fit machines from coarse to fine: first on a sample of their rows, with rounder corners."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.errors import FitError
from kernelflow_ml.gram.source import GramSource
from kernelflow_ml.landmarks.choice import sample
from kernelflow_ml.landmarks.descent import Descent, descend
from kernelflow_ml.landmarks.factors import whitening
from kernelflow_ml.landmarks.features import Features
from kernelflow_ml.landmarks.loss import Hinges
from kernelflow_ml.svm.formulations import Machine

# Each stage's share of the rows, and how many times wider its bands are.
_STAGES = ((1 / 8, 4.0), (1.0, 1.0))
_LEAST_ROWS, _LEAST_PER_LANDMARK = 1000, 4
_COARSE_TOLERANCE = 0.5


class Stages:
    """Fits machines on the same rows and landmarks. Samples take the rows by their `shares`."""

    def __init__(
        self, source: GramSource, rows: Indices, shares: Floats, landmarks: Indices
    ) -> None:
        self._shares = shares
        kept, matrix = whitening(source.exact, landmarks)
        if not len(kept):
            raise FitError("The kernel is 0 for every landmark. Check the features and the kernel.")
        self._exact = Features(source.exact, rows, landmarks[kept], matrix)
        self._rough = source.rough
        self._rounding = float(np.sqrt(np.mean(source.rounding[rows] ** 2)))
        # How wrong a row's features are in float32: much, if the landmarks are nearly dependent.
        self._noise = self._rounding * float(np.linalg.norm(matrix))

    def solve(
        self, losses: Sequence[Hinges], tolerance: float, report: Callable[[float], None]
    ) -> list[tuple[Machine, Floats]]:
        """Each loss's machine, with its f(x) for the rows. `report` gets the share that is done."""
        total, size = len(self._shares), len(self._exact.landmarks)
        least = max(_LEAST_ROWS, _LEAST_PER_LANDMARK * size)
        counts = np.array([min(max(total * part, least), total) for part, _ in _STAGES])
        features = self._first_features(losses)
        machines, stage = [Descent(size) for _ in losses], 0

        def report_stage(share: float) -> None:
            report((counts[:stage].sum() + share * counts[stage]) / counts.sum())

        while stage < len(_STAGES):
            is_last = stage == len(_STAGES) - 1
            rows, factors = sample(self._shares, counts[stage], seed=1)
            coarse = [loss.coarsened(total, rows, factors, _STAGES[stage][1]) for loss in losses]
            aim = tolerance if is_last else max(tolerance, _COARSE_TOLERANCE)
            descend(machines, coarse, features.subset(rows), aim, report_stage)
            if features is not self._exact and self._is_blurred(machines, coarse, aim):
                features = self._exact  # And the same stage again.
            else:
                stage += 1
        pairs = zip(machines, losses, strict=True)
        return [(self._solution(one, loss), one.values) for one, loss in pairs]

    def _first_features(self, losses: Sequence[Hinges]) -> Features:
        """In float32, unless its rounding would plainly drown them, or the Hessian."""
        stiffness = max(np.abs(loss.limits).max() / loss.width for loss in losses)
        if self._rough and max(self._noise, stiffness * self._rounding) < 0.01:
            return replace(self._exact, gram=self._rough)
        return self._exact

    def _is_blurred(
        self, machines: Sequence[Descent], losses: Sequence[Hinges], tolerance: float
    ) -> bool:
        """Whether float32 could matter to a machine's gap, or to a row's place in the band."""
        norm, allowed = np.linalg.norm, math.sqrt(tolerance) / 4
        return any(
            self._noise * norm(one.pulls) > allowed * norm(one.normal)
            or self._rounding * norm(one.normal @ self._exact.whitening) > allowed * loss.width
            for one, loss in zip(machines, losses, strict=True)
        )

    def _solution(self, machine: Descent, loss: Hinges) -> Machine:
        features, normal = self._exact, machine.normal
        coefficients = normal @ features.whitening
        unbiased = solve_triangular(features.whitening, normal, lower=True, check_finite=False)
        order = features.landmarks.argsort()
        return Machine(
            rows=features.landmarks[order],
            coefficients=coefficients[order],
            at_bound=np.zeros(len(order), bool),
            bias=machine.bias,
            squared_norm=float(normal @ normal),
            decisions=unbiased[order] + machine.bias,
            objective=float(normal @ normal) / 2 + loss.loss(machine.values),
            gap=machine.gap,
            steps=machine.steps,
        )
