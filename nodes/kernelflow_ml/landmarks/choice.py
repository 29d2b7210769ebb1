"""Draw rows at random, the same ones on every run: as landmarks, and as samples of the rest."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Rows


def lots(count: int, seed: int) -> Floats:
    """A number between 0 and 1 for each row. NumPy promises that this stream will never change."""
    return np.random.RandomState(seed).random_sample(count)


def importance(codes: Indices, weights: Floats) -> Floats:
    """Each row's share of a draw. Half goes by weight, and half is split evenly among classes."""
    totals = np.bincount(codes, weights)
    shares: Floats = weights / 2 * (1 / totals.sum() + 1 / (len(totals) * totals))[codes]
    return shares


def draw_landmarks(x: Rows, codes: Indices, shares: Floats, count: int) -> Indices:
    """At most `count` rows, each class's first one before any second. No class repeats a row."""
    (rows,) = shares.nonzero()
    delays = -np.log1p(-lots(len(rows), seed=0)) / shares[rows]
    rows = rows[delays.argsort()]
    own = codes[rows].astype(np.min_scalar_type(codes.max()))  # Short integers sort quickly.
    queues = np.split(rows[own.argsort(kind="stable")], np.cumsum(np.bincount(own))[:-1])
    drawn = [np.fromiter(islice(_distinct(x, queue), count), np.intp) for queue in queues]
    # The classes take turns, each as often as its share says, until it runs out of rows.
    rates = np.bincount(codes, shares)
    turns = np.concatenate([np.arange(len(own)) / rates[codes[own]] for own in drawn])
    return np.concatenate(drawn)[turns.argsort(kind="stable")[:count]]


def sample(shares: Floats, count: float, seed: int) -> tuple[Indices, Floats]:
    """About `count` rows, drawn by their shares, and for how many rows each of them stands."""
    if np.count_nonzero(shares) <= count:
        chances = np.sign(shares)
    else:
        chances = np.minimum(shares * (count / shares.sum()), 1)
    rows = np.flatnonzero(lots(len(shares), seed) < chances)
    return rows, 1 / chances[rows]


def _distinct(x: Rows, rows: Indices) -> Iterator[int]:
    seen = set()
    for row in rows:
        if isinstance(x, np.ndarray):
            cells = x[row].tobytes()
        else:
            span = slice(x.indptr[row], x.indptr[row + 1])
            cells = x.indices[span].tobytes() + x.data[span].tobytes()
        if cells not in seen:
            seen.add(cells)
            yield row
