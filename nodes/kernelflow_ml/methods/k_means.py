"""k-means by Lloyd's algorithm, with KNIME's rules for ties and for empty clusters."""

import math
from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, spans
from kernelflow_ml.team import Team

# How many numbers are worked on at a time, so that they stay in the processor's cache.
_BLOCK = 2**17
# Inner products give a squared distance to within this share of the squared lengths.
_ROUNDING = 1e-12
# Up to so many, the rows are summed afresh in every iteration, as KNIME sums them.
_FEW_ROWS = 10_000
# Starts are compared once their centres' squared moves are this share of a column's variance.
_NEARLY_STILL = 1e-4


@dataclass(frozen=True, eq=False)
class Clustering:
    centres: Floats
    # Each row's nearest centre.
    codes: Indices
    iterations: int
    converged: bool


class Points:
    """Rows, made ready for measuring their distances from centres."""

    def __init__(self, x: Floats, team: Team) -> None:
        self.x, self._team = np.ascontiguousarray(x), team
        # Far from 0, inner products would lose the digits that tell rows apart.
        self._origin = x.mean(axis=0) if len(x) else np.zeros(x.shape[1])
        self._centred = self.x - self._origin
        self.lengths: Floats = np.einsum("ij,ij->i", self._centred, self._centred)

    def squares(self, centres: Floats, rows: Indices | slice = slice(None)) -> Floats:
        """The squared distances, up to rounding: a row of them for each centre."""
        self._team.checkpoint()
        centres = centres - self._origin
        own = self._centred[rows] if isinstance(rows, slice) else self._centred.take(rows, axis=0)
        squares: Floats = (-2 * centres) @ own.T
        squares += (centres**2).sum(axis=1)[:, None]
        squares += self.lengths[rows]
        return squares

    def nearest(self, centres: Floats, rows: Indices | None = None) -> tuple[Indices, Floats]:
        """Each row's nearest centre, the first of equals; and how much further the next one is."""
        count = len(self.x if rows is None else rows)
        codes, leads = np.empty(count, np.intp), np.empty(count)
        furthest = ((centres - self._origin) ** 2).sum(axis=1).max()
        for span in spans(count, max(_BLOCK // sum(centres.shape), 64)):
            some = span if rows is None else rows[span]
            squares = self.squares(centres, some)
            own, least = squares.argmin(axis=0), squares.min(axis=0)
            squares[own, np.arange(len(own))] = np.inf
            doubt = _ROUNDING * (self.lengths[some] + furthest)
            second = np.maximum(squares.min(axis=0) - doubt, 0)
            leads[span] = np.sqrt(second) - np.sqrt(np.abs(least) + doubt)
            if (close := leads[span] <= 0).any():
                own[close] = _exact_squares(self.x[some][close], centres).argmin(axis=1)
            codes[span] = own
        return codes, leads

    def squared_errors(self, found: Clustering) -> Floats:
        """Each row's squared distance from its centre."""
        errors = np.empty(len(self.x))
        for span in spans(len(errors), max(_BLOCK // self.x.shape[1], 1)):
            offsets = self.x[span] - found.centres.take(found.codes[span], axis=0)
            errors[span] = np.einsum("ij,ij->i", offsets, offsets)
        return errors


def _sums(x: Floats, codes: Indices, count: int) -> Floats:
    """Of each cluster's rows, added in their order."""
    from scipy.sparse import csc_array

    members = csc_array((np.ones(len(x)), codes, np.arange(len(x) + 1)), (count, len(x)))
    return np.asarray(members @ x)


def _exact_squares(x: Floats, centres: Floats) -> Floats:
    squares = np.zeros((len(x), len(centres)))
    for values, places in zip(x.T, centres.T, strict=True):
        squares += (values[:, None] - places) ** 2
    return squares


def lloyd(points: Points, centres: Floats, max_iterations: int, still: float = 0) -> Clustering:
    """Move each centre to the mean of its rows, until no row changes its cluster.

    It gives up early once the centres' squared moves sum to less than `still`. A cluster without
    rows keeps its centre.
    """
    (codes, leads), x, count = points.nearest(centres), points.x, len(centres)
    sums, is_exact = _sums(x, codes, count), True
    for iteration in range(1, max_iterations + 1):
        sizes = np.bincount(codes, minlength=count)[:, None]
        before, centres = centres, np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
        moves = np.linalg.norm(centres - before, axis=1)
        # Only a row whose lead the moves may have used up is measured again (Hamerly, 2010).
        leads -= (moves + moves.max()).take(codes)
        rows = np.flatnonzero(leads <= 0)
        old = codes[rows]
        codes[rows], leads[rows] = points.nearest(centres, rows)
        has_moved = codes[rows] != old
        if (converged := is_exact and not has_moved.any()) or moves @ moves < still:
            return Clustering(centres, codes, iteration, converged)
        # Correcting the sums is quicker but rounds otherwise, so the last ones are taken afresh.
        rows, old = rows[has_moved], old[has_moved]
        if is_exact := len(x) <= _FEW_ROWS or not len(rows):
            sums = _sums(x, codes, count)
        else:
            sums += _sums(x[rows], codes[rows], count) - _sums(x[rows], old, count)
    return Clustering(centres, codes, max_iterations, False)


def spread_out(points: Points, count: int, random: np.random.Generator) -> Floats:
    """Greedy k-means++: each centre is the best of a few rows, drawn by their squared distance."""
    x = points.x
    chosen = [int(random.integers(len(x)))]
    least = np.maximum(points.squares(x[chosen])[0], 0)
    while len(chosen) < count:
        totals = least.cumsum()
        drawn = totals.searchsorted(random.random(2 + int(math.log(count))) * totals[-1])
        with_each = np.clip(points.squares(x[drawn]), 0, least)
        best = with_each.sum(axis=1).argmin()
        chosen.append(int(drawn[best]))
        least = with_each[best]
    return x[chosen]


def best_of_starts(
    points: Points, team: Team, count: int, starts: int, seed: int, max_iterations: int
) -> Clustering:
    """The clusters are numbered by their size, the largest first."""
    still = _NEARLY_STILL * points.lengths.mean() / points.x.shape[1]

    def attempt(start: int) -> tuple[float, int, Floats]:
        centres = spread_out(points, count, np.random.default_rng([seed, start]))
        found = lloyd(points, centres, max_iterations - 1, still)
        team.advance(1 / (starts + 1))
        return float(points.squared_errors(found).sum()), found.iterations, found.centres

    _, done, centres = min(team.map(attempt, range(starts)), key=lambda one: one[0])
    found = lloyd(points, centres, max_iterations - done)
    by_size = found.centres[np.argsort(-np.bincount(found.codes, minlength=count), kind="stable")]
    return Clustering(by_size, points.nearest(by_size)[0], done + found.iterations, found.converged)
