"""From the decision values of two-class machines to classes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.svm.machines import Machines

Multiclass: TypeAlias = Literal["one_vs_one", "one_vs_rest"]
Sides: TypeAlias = tuple[int, int | None]


def sides_of(class_count: int, multiclass: Multiclass) -> list[Sides]:
    """Each machine's positive and negative class, with None for "the rest"."""
    if class_count == 2:
        return [(1, 0)]
    if multiclass == "one_vs_rest":
        return [(code, None) for code in range(class_count)]
    return list(combinations(range(class_count), 2))


@dataclass(frozen=True, eq=False)
class Prediction:
    """Each row's class and, if asked for, a score and a probability for every class."""

    codes: Indices
    scores: Floats | None
    probabilities: Floats | None


@dataclass(frozen=True, eq=False)
class Classifier:
    """Two-class machines that together choose among `class_count` classes."""

    machines: Machines
    class_count: int
    multiclass: Multiclass
    platt: Floats | None

    @property
    def sides(self) -> list[Sides]:
        """Each machine's positive and negative class, with None for "the rest"."""
        return sides_of(self.class_count, self.multiclass)

    def predict(
        self,
        x: Floats,
        resources: Resources = DEFAULT_RESOURCES,
        *,
        scores: bool = False,
        probabilities: bool = False,
    ) -> Prediction:
        """Classify the rows of x. A tie goes to the earlier class."""
        values = self._scores(self.machines.decide(x, resources))
        logistic = np.exp(-np.logaddexp(0, -values))
        return Prediction(
            values.argmax(axis=1),
            values if scores else None,
            logistic / logistic.sum(axis=1, keepdims=True) if probabilities else None,
        )

    def _scores(self, decisions: Floats) -> Floats:
        if self.class_count == 2:
            return np.hstack([-decisions, decisions])
        if self.multiclass == "one_vs_rest":
            return decisions
        votes = np.zeros((len(decisions), self.class_count))
        sums = np.zeros_like(votes)
        for values, (positive, negative) in zip(decisions.T, self.sides, strict=True):
            votes[:, positive] += values >= 0
            votes[:, negative] += values < 0
            sums[:, positive] += values
            sums[:, negative] -= values
        return votes + sums / (3 * (np.abs(sums) + 1))
