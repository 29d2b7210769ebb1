"""k-medoids by the kernel's distance, d² = K(x, x) + K(z, z) − 2 K(x, z)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kernelflow_ml.arrays import TIE, Floats, Indices, first_least, spans
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.methods.nearness import nearest, remoteness, squared_kernel_distances
from kernelflow_ml.methods.whole_gram import (
    TILE,
    gram_matrix,
    kernel_values,
    require_distances,
    require_matrices,
)
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.team import Team, assemble

_OUT_OF_SIGHT = 3.0  # The remoteness of rows whose likeness is about 1/10,000.


@dataclass(frozen=True, eq=False)
class Clustering:
    # The row of x that stands for each cluster, ascending.
    medoids: Indices
    # Each row's cluster, and its distance from that cluster's medoid.
    codes: Indices
    distances: Floats


def fit_medoids(
    x: Floats, ranks: Indices, kernel: Kernel, count: int, resources: Resources = DEFAULT_RESOURCES
) -> Clustering:
    """Partitioning around medoids: choose them greedily, then make the best swap while one helps.

    It minimises the sum of the rows' distances from their medoids, and draws nothing at random.
    Of rows that would serve equally well, that with the lowest rank does.
    """
    require_distances(kernel)
    require_matrices(resources, x.shape[0], 1)
    order = np.argsort(ranks, kind="stable")
    with assemble(resources) as team:
        medoids = np.sort(order[_find(kernel, x[order], count, team)])
        centres, bands = x[medoids], spans(x.shape[0], TILE)
        codes = np.concatenate([nearest(kernel, x[b], centres, 1, team).argmax(1) for b in bands])
        distances = kernel_values(partial(_distances, kernel), centres, x, team)
    return Clustering(medoids, codes, distances[codes, np.arange(x.shape[0])])


def _find(kernel: Kernel, x: Floats, count: int, team: Team) -> Indices:
    distances = gram_matrix(partial(_distances, kernel), x, team, 0.4)
    found = _improve(distances, _choose(distances, count, team, 0.3), team)
    sample = x[:: x.shape[0] // TILE + 1]
    if np.median(remoteness(kernel, sample, x[found]).min(axis=1)) < _OUT_OF_SIGHT:
        return found
    # Most choices cost the same, and the first has won. Start again from the medoids by a distance
    # that does not level off. There is room for one matrix at a time.
    del distances
    unbounded = gram_matrix(partial(remoteness, kernel), x, team, 0)
    start = _improve(unbounded, _choose(unbounded, count, team, 0), team)
    del unbounded
    distances = gram_matrix(partial(_distances, kernel), x, team, 0)
    other = _improve(distances, start, team)
    own, others = (distances[medoids].min(axis=0).sum() for medoids in (found, other))
    return other if others <= own * (1 + TIE) else found


def _distances(kernel: Kernel, x: Floats, z: Floats) -> Floats:
    return np.sqrt(np.maximum(squared_kernel_distances(kernel, x, z), 0))


def _improve(distances: Floats, medoids: Indices, team: Team) -> Indices:
    while swap := _best_swap(distances, medoids, team):
        medoids[swap[0]] = swap[1]
    return medoids


def _choose(distances: Floats, count: int, team: Team, share: float) -> Indices:
    medoids, closest = np.empty(count, np.intp), np.full(len(distances), np.inf)
    for number in range(count):
        if not closest.any():
            raise FitError(
                f"The kernel tells only {number} of the rows apart, too few for {count} clusters. "
                "Lower 'clusters'."
            )
        team.advance(share / count)
        bands = spans(len(distances), TILE)
        costs = np.concatenate([np.minimum(distances[band], closest).sum(axis=1) for band in bands])
        medoids[number] = first_least(np.where(closest > 0, costs, np.inf))
        closest = np.minimum(closest, distances[medoids[number]])
    return medoids


def _best_swap(distances: Floats, medoids: Indices, team: Team) -> tuple[int, int] | None:
    """Which medoid to replace, and by which row; None if no swap lowers the cost."""
    ranked = np.sort(np.vstack([distances[medoids], np.full(len(distances), np.inf)]), axis=0)
    closest, second = ranked[:2]
    members = np.eye(len(medoids))[distances[medoids].argmin(axis=0)]

    def costs_with(band: slice) -> Floats:
        # With a candidate added; and on top of that, what the rows of the medoid that goes lose.
        added = np.minimum(distances[band], closest)
        losses = (np.minimum(distances[band], second) - added) @ members
        costs: Floats = added.sum(axis=1, keepdims=True) + losses
        return costs

    costs = np.vstack(team.map(costs_with, spans(len(distances), TILE)))
    row, medoid = np.unravel_index(first_least(costs.ravel()), costs.shape)
    return (int(medoid), int(row)) if costs[row, medoid] < closest.sum() * (1 - TIE) else None
