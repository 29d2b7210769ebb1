"""From the decision values of two-class machines to classes."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask, Rows, Selection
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

    def predict(
        self,
        x: Rows,
        resources: Resources = DEFAULT_RESOURCES,
        *,
        scores: bool = False,
        probabilities: bool = False,
    ) -> Prediction:
        """Classify the rows of x: by probability if `platt` is fitted, and else by score.

        A tie goes to the earlier class.
        """
        shape = (x.shape[0], self.class_count)
        result = Prediction(
            np.empty(x.shape[0], np.intp),
            np.empty(shape) if scores else None,
            np.empty(shape) if probabilities else None,
        )
        is_open = np.ones(x.shape[0], bool)

        def screen(span: slice, decisions: Floats, errors: Floats) -> None:
            result.codes[span], is_open[span] = self._clear_cases(decisions, errors)

        with assemble(resources) as team:
            decider = Decider(self.machines, team, resources)
            if not scores and not probabilities and self.platt is None:
                decider.rough(x, screen)
            decider.exact(x, partial(self._write, result), np.flatnonzero(is_open))
        return result

    @property
    def _is_pairwise(self) -> bool:
        return self.class_count > 2 and self.multiclass == "one_vs_one"

    def _write(self, result: Prediction, rows: Selection, decisions: Floats) -> None:
        ranking = scores = self._scores(decisions)
        if self.platt is not None:
            ranking = self._calibrated(-(self.platt[:, :1] * decisions + self.platt[:, 1:]))
        result.codes[rows] = ranking.argmax(axis=0)
        if result.scores is not None:
            result.scores[rows] = scores.T
        if result.probabilities is not None:
            chances = voting.normalised_logistic(scores) if self.platt is None else ranking
            result.probabilities[rows] = chances.T

    def _scores(self, decisions: Floats) -> Floats:
        if self._is_pairwise:
            return voting.votes(decisions, self.class_count)
        return np.vstack([-decisions, decisions]) if self.class_count == 2 else decisions

    def _calibrated(self, log_odds: Floats) -> Floats:
        if self._is_pairwise:
            return voting.couple(log_odds, self.class_count)
        return voting.normalised_logistic(self._scores(log_odds))

    def _clear_cases(self, decisions: Floats, errors: Floats) -> tuple[Indices, Mask]:
        """Each row's class, and the rows for which the errors leave that open."""
        if self.class_count == 2:
            return (decisions[0] > 0).astype(np.intp), ~(np.abs(decisions[0]) > errors[0])
        if not self._is_pairwise:
            low, high = decisions - errors, decisions + errors
            return low.argmax(axis=0), (high >= low.max(axis=0)).sum(axis=0) != 1
        # A class is clear if it surely wins against every other.
        wins = voting.tally(decisions > errors, decisions < -errors, self.class_count)
        return wins.argmax(axis=0), wins.max(axis=0) < self.class_count - 1
