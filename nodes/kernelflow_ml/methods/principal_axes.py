"""Ordinary principal components: the eigenvectors of the covariance matrix."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Mask, spans
from kernelflow_ml.team import Team

# How many numbers are centred at a time, so that they stay in the processor's cache.
_BLOCK = 2**16
# Loadings or variances that differ by a smaller share count as equal.
_ALIKE = 1e-9


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    means: Floats
    # A unit vector in each row, whose largest entry is positive: the first, if several are equal.
    directions: Floats
    # Along each direction, the largest first.
    variances: Floats

    @property
    def is_arbitrary(self) -> Mask:
        """Which have the variance of another, so that any rotation of those would do as well."""
        rounding = len(self.means) * np.finfo(np.float64).eps * self.variances[0]
        as_next = -np.diff(self.variances) <= _ALIKE * self.variances[1:] + rounding
        return np.append(as_next, False) | np.append(False, as_next)


def principal_axes(x: Floats, team: Team) -> PrincipalAxes:
    """As many as `x` has columns or, if fewer, rows. It needs two rows."""
    means = x.mean(axis=0)
    # The mean of a constant may be off by rounding, which would pass for variance.
    for column in np.flatnonzero(x[0] == x[-1]):
        means[column] = np.clip(means[column], x[:, column].min(), x[:, column].max())
    if len(x) < x.shape[1]:
        _, lengths, directions = np.linalg.svd(x - means, full_matrices=False)
        squares = lengths**2
    else:
        scatter = np.zeros((x.shape[1], x.shape[1]))
        for span in _blocks(x):
            centred = x[span] - means
            scatter += centred.T @ centred
            team.advance(len(centred) / len(x) / 2)
        values, vectors = np.linalg.eigh(scatter)
        squares, directions = np.maximum(values[::-1], 0), vectors.T[::-1]
    sizes = np.abs(directions)
    largest = (sizes >= (1 - _ALIKE) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    signs = np.sign(directions[np.arange(len(directions)), largest])
    return PrincipalAxes(means, directions * signs[:, None], squares / (len(x) - 1))


def project(x: Floats, means: Floats, directions: Floats, team: Team) -> Floats:
    """For each direction, every row's place along it."""
    places = np.empty((len(directions), len(x)))
    for span in _blocks(x):
        np.matmul(directions, (x[span] - means).T, out=places[:, span])
        team.checkpoint()
    return places


def _blocks(x: Floats) -> list[slice]:
    return spans(len(x), max(_BLOCK // x.shape[1], 512))
