"""From the decision values of two-class machines to classes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.svm import voting
from kernelflow_ml.svm.decisions import Decider
from kernelflow_ml.svm.machines import Machines
from kernelflow_ml.team import assemble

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
    """Two-class machines that together choose among `class_count` classes.

    `platt`, if fitted, has each machine's A and B in P(positive) = 1 / (1 + exp(A d + B)).
    """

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
        """Classify the rows of x: by probability if `platt` is fitted, and else by score.

        A tie goes to the earlier class.
        """
        shape = (len(x), self.class_count)
        result = Prediction(
            np.empty(len(x), np.intp),
            np.empty(shape) if scores else None,
            np.empty(shape) if probabilities else None,
        )
        with assemble(resources) as team:
            decider = Decider(self.machines, team, resources.memory_bytes)

            def predict_span(span: slice) -> None:
                if scores or probabilities or self.platt is not None:
                    self._write(result, span, decider.exact(x[span]))
                else:
                    result.codes[span] = self._codes(decider, x[span])

            decider.each_span(predict_span, len(x))
        return result

    @property
    def _is_pairwise(self) -> bool:
        return self.class_count > 2 and self.multiclass == "one_vs_one"

    def _write(self, result: Prediction, span: slice, decisions: Floats) -> None:
        ranking = scores = self._scores(decisions)
        if self.platt is not None:
            ranking = self._calibrated(-(self.platt[:, :1] * decisions + self.platt[:, 1:]))
        result.codes[span] = ranking.argmax(axis=0)
        if result.scores is not None:
            result.scores[span] = scores.T
        if result.probabilities is not None:
            chances = voting.normalised_logistic(scores) if self.platt is None else ranking
            result.probabilities[span] = chances.T

    def _scores(self, decisions: Floats) -> Floats:
        if self._is_pairwise:
            return voting.votes(decisions, decisions, self.class_count)
        return np.vstack([-decisions, decisions]) if self.class_count == 2 else decisions

    def _calibrated(self, log_odds: Floats) -> Floats:
        if self._is_pairwise:
            return voting.couple(log_odds, self.class_count)
        return voting.normalised_logistic(self._scores(log_odds))

    def _codes(self, decider: Decider, x: Floats) -> Indices:
        """The classes that float64 gives, found in float32 for all rows but the close calls."""
        codes, doubtful = np.empty(len(x), np.intp), np.ones(len(x), bool)
        if rough := decider.rough(x):
            worst, best = self._score_range(*rough)
            codes = worst.argmax(axis=0)
            doubtful = (best >= worst.max(axis=0)).sum(axis=0) != 1
        if doubtful.any():
            codes[doubtful] = self._scores(decider.exact(x[doubtful])).argmax(axis=0)
        return codes

    def _score_range(self, decisions: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """The lowest and highest score that each class may truly have."""
        low, high = decisions - errors, decisions + errors
        if self._is_pairwise:
            count = self.class_count
            return voting.votes(low, high, count), voting.votes(high, low, count)
        if self.class_count == 2:
            return np.vstack([-high, low]), np.vstack([-low, high])
        return low, high
