"""What each threshold on a score makes of some rows. A row at or above it counts as positive."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Outcomes:
    """For each threshold, from the highest down."""

    thresholds: Floats
    true_positives: Indices
    false_positives: Indices
    positives: int
    negatives: int

    @classmethod
    def of(cls, positive: Mask, scores: Floats, thresholds: Floats) -> Self:
        """A row whose score is NaN never passes."""

        def passing(rows: Mask) -> Indices:
            return np.searchsorted(np.sort(-scores[rows]), -thresholds, side="right")

        return cls(
            thresholds,
            passing(positive),
            passing(~positive),
            int(positive.sum()),
            int((~positive).sum()),
        )

    @property
    def false_negatives(self) -> Indices:
        return self.positives - self.true_positives

    @property
    def true_negatives(self) -> Indices:
        return self.negatives - self.false_positives

    @property
    def recall(self) -> Floats:
        return self.true_positives / self.positives

    @property
    def precision(self) -> Floats:
        """NaN where no row passes."""
        with np.errstate(invalid="ignore"):
            return self.true_positives / (self.true_positives + self.false_positives)

    @property
    def f1(self) -> Floats:
        return (
            2 * self.true_positives / (self.true_positives + self.false_positives + self.positives)
        )


def distinct_thresholds(scores: Floats, low: float, high: float) -> Floats:
    """One halfway between each two distinct scores, one that no row passes, and one that all do.

    `low` and `high` are bounds of any score.
    """
    values = np.unique(scores[~np.isnan(scores)])[::-1]
    # Halfway between two neighbouring floats may round to the lower one.
    middles = np.maximum((values[:-1] + values[1:]) / 2, np.nextafter(values[1:], np.inf))
    return np.concatenate([[np.nextafter(high, np.inf)], middles, [low]])
